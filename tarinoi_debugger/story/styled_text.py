"""Styled speech, free of any file format and of markup."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct


class StyledText(Struct, frozen=True, omit_defaults=True):
    """A stretch of speech in one style. A break's text is a space, and a tag or a command has none.

    `detail` is a query's key, an image's source, a tag (`mood=wary`) or a command (`Shake(“hard”)`).
    `link` is the target of the link that the run is part of. It is only ever shown, never followed.
    """

    text: str
    kind: Literal["text", "query", "break", "image", "tag", "command"] = "text"
    detail: str = ""
    bold: bool = False
    italic: bool = False
    strikethrough: bool = False
    link: str | None = None


Runs = tuple[StyledText, ...]


def plain_text(runs: Iterable[StyledText]) -> str:
    return "".join(run.text for run in runs)
