"""Lines that mean something in one format or another, and the outside readers that judge what we make of them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.builders import npc, start

LINES = [
    "She said \"no\" and 'left'",
    "<b>bold</b> <<stop>> a < b > c",
    "<script>x</script> &amp; &lt; &#65;",
    "C:\\new\\N \\l \\G ends in \\",
    "two\nlines\r\nand a third",
    "{$gold} }{ [wave]x[/wave] a|b",
    "#1 fan #quot; #35; // not a comment",
    "`code` **bold** _it_ ~~no~~",
    "%% no comment %%{init: {}}%%",
    "go direction TB now",
    "style c1 fill:#f00; end",
    "fa:fa-car $$x^2$$ www.example.org",
    "-> not an option",
    "===",
    "1. first",
    "שלום עולם! مرحبا",
    "👩‍👩‍👧 🇫🇮 日本語 ﬂ°°60¶ß",
]
CONTROLS = "bell\x07 nul\x00 escape\x1b[31m \u202eflip \uffff"


def cards(lines, **more):
    """One after another."""
    ids = [f"l{number}" for number in range(len(lines))]
    chain = enumerate(zip(ids, [*ids[1:], "flow:end"], lines, strict=True))
    placed = (npc(id, to, text=text, x=320 * (n % 4), y=150 * (1 + n // 4), **more) for n, (id, to, text) in chain)
    return [start("s", ids[0], label="Begin"), *placed]


def node(script, question):
    """Run a script of this folder with the packages in TEST_NODE_PACKAGES. JSON goes in and comes out."""
    packages = os.environ.get("TEST_NODE_PACKAGES")
    if not (packages and shutil.which("node")):
        pytest.skip("needs node, and TEST_NODE_PACKAGES as .ci/run sets it")
    code = Path(__file__).with_name(script).read_text(encoding="utf-8")
    command = ["node", "--input-type=module", "--eval", code]
    done = subprocess.run(command, input=json.dumps(question).encode(), capture_output=True, cwd=packages, check=False)
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return json.loads(done.stdout)
