"""Writing whichever reports were asked for."""

from collections.abc import Callable
from pathlib import Path

from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.ci.report import Report
from tarinoi_debugger.cli.ci.sarif import as_sarif
from tarinoi_debugger.cli.ci.summary import as_markdown


def write_reports(make: Callable[[], Report], source: str, markdown: Path | None, sarif: Path | None) -> None:
    if not (markdown or sarif):
        return
    report = make()
    if markdown:
        write_atomically(expanded(markdown), as_markdown(report), make_folder=True)
    if sarif:
        write_atomically(expanded(sarif), as_sarif(report, source), make_folder=True)
