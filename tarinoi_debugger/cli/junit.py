"""Results as JUnit XML, which CI servers show as a list of tests."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from msgspec import Struct

from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.story.phrases import harmless

JunitOutcome = Literal["passed", "failure", "error", "skipped"]

# Like most control characters, these have no spelling at all in XML 1.0.
_NOT_XML = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


class JunitCase(Struct, frozen=True):
    """A `failure` is a problem found; an `error` is input that could not be tested. `message` is one line."""

    name: str
    outcome: JunitOutcome = "passed"
    message: str = ""
    details: str = ""


def write_junit(path: Path, suite: str, cases: Sequence[JunitCase]) -> None:
    outcomes = [case.outcome for case in cases]
    totals = {
        "name": _text(suite),
        "tests": str(len(cases)),
        "failures": str(outcomes.count("failure")),
        "errors": str(outcomes.count("error")),
    }
    root = ElementTree.Element("testsuites", totals)
    parent = ElementTree.SubElement(root, "testsuite", totals, skipped=str(outcomes.count("skipped")))
    named = Counter[str]()
    for case in cases:
        named[case.name] += 1  # A CI server takes two tests of one name for one, and two lines may have the same words.
        name = case.name if named[case.name] == 1 else f"{case.name} ({named[case.name]})"
        element = ElementTree.SubElement(parent, "testcase", classname=_text(suite), name=_text(name))
        if case.outcome != "passed":
            ElementTree.SubElement(element, case.outcome, message=_text(case.message)).text = _text(case.details)
        elif case.details:
            ElementTree.SubElement(element, "system-out").text = _text(case.details)
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n", make_folder=True)


def _text(text: str) -> str:
    return _NOT_XML.sub(lambda character: f"\\u{ord(character[0]):04x}", harmless(text))
