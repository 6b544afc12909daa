"""A saved feed: the API's lines in a file."""

import re
from codecs import BOM_UTF8
from functools import partial
from pathlib import Path

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.conflicts import CONFLICT, CURE, marker
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.formats.tarinoi.documents import Documents, place

_ARRAY_OR_INDENTED = re.compile(rb"\s*(\{\s*$|\[\s*(\{|$))")


def read_feed(path: Path, progress: Progress) -> Documents:
    size = limits.check_size(path, limits.SOURCE_BYTES)
    documents, name = Documents(tombstones_delete=True), str(path)
    last, in_conflict = None, False
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, limits.LINE_BYTES + 1), b""), 1):
            if len(line) > limits.LINE_BYTES:
                megabytes = limits.LINE_BYTES // limits.MEGABYTE
                raise InputError(f"{path}, line {number}: it is over the limit of {megabytes} MB for one line.")
            line = line.removeprefix(BOM_UTF8)
            if not (last or documents.problems) and _ARRAY_OR_INDENTED.match(line):
                raise InputError(
                    f"{path}, line {number}: this JSON is indented or is an array, and a saved feed has one whole "
                    "document on each line. Save the API's answer as it comes, or open another source."
                )
            if sign := marker(line):
                if not in_conflict:
                    documents.report(f"This file has {CONFLICT}. {CURE}", place(name, number))
                in_conflict = sign != b">"
            elif line and not line.isspace() and (document := documents.decode(line, name, number)):
                documents.add(document)
                last = document
            if number % 2000 == 0:
                progress(done=file.tell(), total=size)
    if last and last.is_cursor and last.cursor is not None:
        message = "The feed ends with a cursor, which means that another page follows. Cards may be missing."
        documents.report(message, last.place, "warning")
    return documents
