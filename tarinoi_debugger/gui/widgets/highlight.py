"""Syntax colours for expressions and JSON."""

import html
from collections.abc import Iterator
from typing import ClassVar

from pygments import token
from pygments.lexer import Lexer, RegexLexer
from pygments.lexers.data import JsonLexer
from PySide6.QtGui import QColor

from tarinoi_debugger.gui.shell.theme import colors


class _ExpressionLexer(RegexLexer):
    """Reads an expression as authored, and as `phrases.phrase` words it."""

    tokens: ClassVar = {
        "root": [
            (r'"[^"]*"?|“[^”]*”?', token.String),
            (r"\b(Fn|Var|Ent|Ls|Card)\.", token.Name.Namespace),
            (r"(true|false|null|unset)\b", token.Keyword.Constant),
            (r"(and|or|not)\b|&&|\|\||[!≥≤≠<>=+]", token.Operator),
            (r"[^\W\d]\w*(?=\s*\()", token.Name.Function),
            (r"[^\W\d]\w*", token.Name),
            (r"-?\d+(\.\d+)?", token.Number),
            (r"[(),.]", token.Punctuation),
            (r"\s+|.", token.Text),
        ]
    }


EXPRESSION: Lexer = _ExpressionLexer()
JSON: Lexer = JsonLexer()

_COLOR_NAMES = {
    token.String: "good",
    token.Number: "warning",
    token.Keyword: "warning",
    token.Operator: "accent",
    token.Name.Function: "spent",
    token.Name.Namespace: "muted",
    token.Name.Tag: "accent",
    token.Punctuation: "muted",
}


def colored(text: str, lexer: Lexer = EXPRESSION) -> Iterator[tuple[str, QColor]]:
    """The whole text in pieces, each with its colour in the present theme."""
    current = colors()
    for _, kind, piece in lexer.get_tokens_unprocessed(text):
        name = next((name for family, name in _COLOR_NAMES.items() if token.is_token_subtype(kind, family)), "text")
        yield piece, getattr(current, name)


def colored_html(text: str, lexer: Lexer = EXPRESSION) -> str:
    """Escaped, with its spaces kept. Ask again when the theme changes."""
    spans = (f'<span style="color:{color.name()}">{html.escape(piece)}</span>' for piece, color in colored(text, lexer))
    return f'<span style="white-space:pre-wrap">{"".join(spans)}</span>'
