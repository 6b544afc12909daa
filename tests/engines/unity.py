"""Building the Unity add-on into the test game of unity_game/."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tarinoi_debugger.base.files import resource

# Neither the compiler nor the game needs ICU, which a small machine may lack.
ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


def build(folder):
    """The command that runs the game, or None if there is no SDK. Calling the compiler directly needs no NuGet."""
    dotnet = shutil.which("dotnet")
    listed = dotnet and subprocess.run([dotnet, "--list-sdks"], capture_output=True, text=True, check=False).stdout
    if not listed:
        return None
    version, _, place = listed.splitlines()[-1].partition(" ")
    sdk = Path(place.strip("[]")) / version
    settings = json.loads((sdk / "dotnet.runtimeconfig.json").read_text(encoding="utf-8"))
    framework = settings["runtimeOptions"]["framework"]
    (folder / "game.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
    packs = sdk.parent.parent / "packs" / "Microsoft.NETCore.App.Ref"
    major = framework["version"].partition(".")[0]
    libraries = [*max(packs.glob(f"{major}.*/ref/*")).glob("*.dll"), shutil.copy(sdk / "Newtonsoft.Json.dll", folder)]
    sources = [*resource("recorders", "unity").glob("*.cs"), *Path(__file__).with_name("unity_game").glob("*.cs")]
    options = ["-nologo", "-langversion:9", "-debug:portable", "-warnaserror", "-nowarn:1701,1702"]
    arguments = [
        f'-out:"{folder / "game.dll"}"',
        *(f'-r:"{each}"' for each in libraries),
        *(f'"{each}"' for each in sources),
    ]
    (folder / "arguments").write_text("\n".join([*options, *arguments]), encoding="utf-8")
    compiler = [dotnet, sdk / "Roslyn" / "bincore" / "csc.dll", f"@{folder / 'arguments'}"]
    built = subprocess.run(compiler, capture_output=True, text=True, env=os.environ | ENVIRONMENT, check=False)
    assert built.returncode == 0, built.stdout + built.stderr
    return [dotnet, str(folder / "game.dll")]
