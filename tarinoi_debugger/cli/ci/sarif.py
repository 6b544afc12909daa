"""A report as SARIF 2.1.0, which a code host shows beside the lines of a pull request."""

import json
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import quote

from tarinoi_debugger import __version__
from tarinoi_debugger.analysis.findings import SEVERITIES
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.ci.report import Entry, Report, card_in_words
from tarinoi_debugger.story.phrases import harmless, one_line

_PLACE = re.compile(r"(.*?)(?:, line (\d+))?", re.DOTALL)
_SPECIAL = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": r"\\"})  # Placeholders and links.


def as_sarif(report: Report, source: str) -> str:
    """What has no file of its own is placed in `source`."""
    rules = [
        {"id": rule, "shortDescription": {"text": rule.replace("_", " ").capitalize()}}
        for rule in sorted({each.rule for each in report.entries})
    ]
    uri, whole = cache(_uri), str(expanded(Path(source)))
    entries = sorted(report.entries, key=lambda each: SEVERITIES.index(each.level))
    run = {
        "tool": {"driver": {"name": f"tarinoi-debugger {report.command}", "version": __version__, "rules": rules}},
        "results": [_result(each, _location(report, each, whole, uri)) for each in entries],
        "properties": {"failed": report.failed, "verdict": report.verdict},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _result(entry: Entry, location: dict[str, object]) -> dict[str, object]:
    text = "\n".join(map(one_line, (entry.title, *entry.details)))
    return {
        "ruleId": entry.rule,
        "level": entry.level,
        "message": {"text": text.translate(_SPECIAL)},
        "locations": [location] if location else [],
        "partialFingerprints": {"tarinoi/v1": entry.id},
    }


def _location(report: Report, entry: Entry, source: str, uri: Callable[[str], str]) -> dict[str, object]:
    location: dict[str, object] = {}
    places = [entry.place, source]
    if entry.card and report.story.card(entry.card):
        places.insert(0, report.story.stored_at(entry.card))
        name = harmless(card_in_words(report.story, entry.card))
        location["logicalLocations"] = [{"name": entry.card, "fullyQualifiedName": name, "kind": "card"}]
    for place in filter(None, map(_PLACE.fullmatch, filter(None, places))):
        if found := uri(place[1]):
            region = {"startLine": int(place[2] or 1)}
            return location | {"physicalLocation": {"artifactLocation": {"uri": found}, "region": region}}
    return location


def _uri(name: str) -> str:
    """From the top of the repository, as a code host expects. It is empty for what is no file, such as an address."""
    if not os.path.exists(name):  # noqa: PTH110 (`Path.exists` raises for a name that no file could have.)
        return ""
    path, here = Path(name).resolve(), Path.cwd().resolve()
    for top in (_repository(here), _repository(path), here):
        if top and path.is_relative_to(top):
            return quote(os.fsencode(path.relative_to(top).as_posix()))
    return path.as_uri()


def _repository(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)
