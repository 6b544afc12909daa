"""Installed away from the checkout, the product still has its resources and plays its sample."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(
    not os.environ.get("TEST_INSTALL"), reason="downloads the build backend; set TEST_INSTALL=1 to run it"
)

LOCATE_SAMPLE = """
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.sources import open_project
print(resource("sample"))
print(open_project(str(resource("sample"))).story().starts[0])
"""


def pip(command, *arguments):
    subprocess.run([sys.executable, "-m", "pip", command, "--quiet", "--no-deps", *arguments], check=True)


def wheel(folder):
    pip("wheel", "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installed_copy_plays_its_own_sample(origin, tmp_path):
    site = tmp_path / "site"
    pip("install", "--target", site, origin(tmp_path))
    environment = {**os.environ, "PYTHONPATH": str(site), "TARINOI_DEBUGGER_HOME": str(tmp_path / "home")}

    def run(*command):
        return subprocess.check_output(command, input="quit\n", cwd=tmp_path, env=environment, encoding="utf-8")

    sample, start = run(sys.executable, "-c", LOCATE_SAMPLE).splitlines()
    resources = site / "tarinoi_debugger" / "resources"
    assert Path(sample) == resources / "sample"
    assert (resources / "icons" / "app.svg").is_file()

    reply = json.loads(run(site / "bin" / "tarinoi-debugger", "play", sample, "--json", f"--start={start}"))
    assert "said" in [event["kind"] for event in reply["events"]]
