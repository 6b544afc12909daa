"""A condition taken apart: a row for each part, with its value, and which part decided."""

from collections.abc import Iterator
from itertools import islice, zip_longest

from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.rows import LONGEST_TEXT, Row, TextSpan, note, words
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    Check,
    Expression,
    ListOption,
    Node,
    Not,
    Or,
    Trace,
    Variable,
    children,
)
from tarinoi_debugger.story.operations import IS_SET, Operation
from tarinoi_debugger.story.phrases import flaw_text, leaf, phrase_node, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

MOST_PARTS = 40
_MOST_RUNS = 150
_STEP = 14
_DEEPEST_INDENT = 6 * _STEP


def check_rows(story: Story, check: Check, *, as_written: bool) -> list[Row]:
    """The rows start at no indent. `as_written` adds the expression as its author typed it."""
    expression, c = check.expression, colors()
    if expression.tree is None:
        rows = [Row(runs=(words(flaw_text(expression), c.warning),), mark=words("!", c.warning, bold=True))]
    elif check.role == "selector":
        answer = _code(f" → {show(check.trace.value)}") if check.trace else []
        runs = (*islice(_inline(story, expression.tree, check.trace), _MOST_RUNS), *answer)
        rows = [Row(runs=runs, mark=words("?", c.warning, bold=True), aside=_origin(check.trace, "needs an answer"))]
    else:
        unknown = "not evaluated" if check.trace else "needs an answer"
        parts = _part_rows(story, expression.tree, check.trace, 0, "", unknown, decides=None)
        rows = list(islice(parts, MOST_PARTS + 1))
        if len(rows) > MOST_PARTS:
            rows[-1] = note(f"Only the first {MOST_PARTS} parts are shown.")
    return [*rows, _source_row(expression)] if as_written else rows


def _part_rows(
    story: Story, node: Node, trace: Trace | None, indent: int, joiner: str, unknown: str, decides: bool | None
) -> Iterator[Row]:
    """`decides` is None while nothing stands beside the part, so that there is no point in singling it out."""
    negated = isinstance(node, Not) and isinstance(node.operand, And | Or)
    group = node.operand if negated and isinstance(node, Not) else node
    if not isinstance(group, And | Or):
        yield _part_row(list(islice(_inline(story, node, trace), _MOST_RUNS)), trace, indent, joiner, unknown, decides)
        return
    if negated or decides is not None:
        label = {
            (True, False): "all of",
            (False, False): "any of",
            (True, True): "not all of",
            (False, True): "none of",
        }
        heading = [words(label[isinstance(group, And), negated], colors().muted, mono=True)]
        yield _part_row(heading, trace, indent, joiner, unknown, False)
        indent = min(indent + _STEP, _DEEPEST_INDENT)
    inner = trace.parts[0] if trace and negated else trace
    parts = inner.parts if inner else ()
    # One part decides only where it cut the evaluation short: a false one under "and", a true one under "or".
    cut_short = inner is not None and inner.holds == isinstance(group, Or) and decides is not False
    for index, (operand, part) in enumerate(zip_longest(group.operands, parts)):
        word = "" if index == 0 else "and " if isinstance(group, And) else "or "
        yield from _part_rows(story, operand, part, indent, word, unknown, cut_short and index == len(parts) - 1)


def _part_row(
    runs: list[TextSpan], trace: Trace | None, indent: int, joiner: str, unknown: str, decides: bool | None
) -> Row:
    c = colors()
    if trace is None:
        text = words(joiner + "".join(run.text for run in runs), c.muted, mono=True)
        return Row(
            runs=(text,), mark=words("–", c.muted), aside=words(unknown, c.muted, small=True), indent=indent, space=2
        )
    sign, color = ("✓", c.good) if trace.holds else ("✕", c.bad)
    aside = words("decided", color, bold=True, small=True) if decides else _origin(trace, "")
    return Row(runs=(*_code(joiner), *runs), mark=words(sign, color, bold=True), aside=aside, indent=indent, space=2)


def _origin(trace: Trace | None, otherwise: str) -> TextSpan | None:
    origins = {"stub": "from a stub", "asked": "as answered", "unbound": "not bound", "game": "from the game"}
    text = ("failed" if trace.failure else origins.get(trace.origin)) if trace else otherwise
    return words(text, colors().muted, small=True) if text else None


def _inline(story: Story, node: Node, trace: Trace | None, *, nested: bool = False) -> Iterator[TextSpan]:
    """`coins (3) ≥ 5`: the part, with the value of everything in it that has one."""
    parts = zip_longest(children(node), trace.parts if trace else ())
    if isinstance(node, Not):
        # Without brackets, "not coins ≥ 5" or "not Has(key) → true" would read as a claim about the whole.
        operand, part = next(parts)
        bracketed = isinstance(operand, Call) and _core_test(story, operand) is not IS_SET
        yield from _code("not (" if bracketed else "not ")
        yield from _inline(story, operand, part, nested=True)
        yield from _code(")" if bracketed else "")
    elif (builtin := _core_test(story, node)) and not (trace and trace.origin != "builtin"):
        for index, (child, part) in enumerate(parts):
            yield from _code(f" {builtin.sign} " if index else "")
            yield from _inline(story, child, part, nested=True)
        return
    elif isinstance(node, Call | And | Or):
        yield from _code(f"{leaf(node.function)}(" if isinstance(node, Call) else "(")
        for index, (child, part) in enumerate(parts):
            if index:
                yield from _code(", " if isinstance(node, Call) else " and " if isinstance(node, And) else " or ")
            yield from _inline(story, child, part, nested=True)
        yield from _code(")")
    else:
        yield from _code(shorten(phrase_node(story, node), 200))
    yield from _outcome(node, trace, nested=nested)


def _core_test(story: Story, node: Node) -> Operation | None:
    """One that a writer reads without its function's name."""
    builtin = story.function(node.function).builtin if isinstance(node, Call) else None
    if builtin is None or builtin.writes or len(children(node)) != len(builtin.types):
        return None
    return builtin if builtin is IS_SET or builtin.sign else None


def _outcome(node: Node, trace: Trace | None, *, nested: bool) -> list[TextSpan]:
    """The value to write after a part. The mark before the row already tells that of a whole call."""
    if trace is None or (isinstance(node, ListOption) and trace.value == node.key):
        return []
    if isinstance(node, Variable | ListOption) or (nested and isinstance(node, Call)):
        value = shorten(show(trace.value), 200)
        told = f"→\u00a0{value}" if isinstance(node, Call) else f"({value})"
        return [words(f"\u00a0{told}", colors().warning, mono=True, bold=True)]
    return []


def _code(text: str) -> list[TextSpan]:
    from tarinoi_debugger.gui.widgets.highlight import colored

    return [words(piece, color, mono=True) for piece, color in colored(text)]


def _source_row(expression: Expression) -> Row:
    cut = [words("…", colors().muted)] if len(expression.source) > LONGEST_TEXT else []
    return Row(runs=(*_code(expression.source[:LONGEST_TEXT]), *cut), mark=words("", colors().muted), space=4)
