"""One card, written out as rich text for the Card panel."""

from collections.abc import Sequence
from html import escape

from PySide6.QtGui import QColor

from tarinoi_debugger.gui.features.card.draft_changes import changes_html
from tarinoi_debugger.gui.shell.speaker_colors import speaker_color
from tarinoi_debugger.gui.shell.theme import colors, isolate_quotes, isolated, mono_font
from tarinoi_debugger.gui.widgets.highlight import JSON, colored_html
from tarinoi_debugger.gui.widgets.speech import pin_name, speech
from tarinoi_debugger.story.expressions import Call, Expression, Variable, walk
from tarinoi_debugger.story.graph import DECORATIONS, DEFAULT_PIN, END, Card
from tarinoi_debugger.story.phrases import card_title, flaw_text, phrase, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage

AVATAR_URL = "avatar:speaker"
AVATAR_SIDE = 48
_MOST_ROWS = 200
_MOST_CHARACTERS = 20_000
_ROLES = {"player": "player", "npc": "NPC"}


class CardPage:
    """`links[N]` is where the link `link:N` goes: ("card", id) or ("find", name). No author's text is ever a URL.

    `usage` is None while it is being worked out.
    """

    def __init__(self, story: Story, card: Card, usage: Usage | None, problems: Sequence[str], *, raw: bool) -> None:
        self.card, self.raw = card, raw
        self.playable = card.kind not in DECORATIONS
        self.links: list[tuple[str, str]] = []
        self._story = story
        details = story.details(card.id)
        if raw:
            self.html = _mono(colored_html(details.raw[:_MOST_CHARACTERS], JSON) + _rest(details.raw))
            return
        properties = [_row(name, _plain(value)) for name, value in details.properties]
        self.html = "".join(
            [
                self._head(),
                changes_html(details.changes) if card.draft else "",
                _section("Problems", [_plain(isolate_quotes(sentence)) for sentence in problems]),
                _section("Only if", [self._expression(card.condition)] if card.condition else []),
                _section("Does", [self._expression(effect) for effect in card.effects]),
                _section("Picks a pin by", [self._expression(card.selector)] if card.selector else []),
                _section("Leads to", self._ways_out()),
                _section("Reached from", self._ways_in(usage)),
                _section("Find other uses of", self._names()),
                _table("Properties", properties),
                _table("About", [*self._facts(), *(_row(name, _plain(value)) for name, value in details.facts)]),
            ]
        )

    def _head(self) -> str:
        card, current = self.card, colors()
        who = card.speaker.label if card.speaker else card.kind
        tags = [_tinted(f"<b>{escape(shorten(who).upper())}</b>", speaker_color(self._story, card))]
        if card.once:
            tags.append(_tinted("shown once", current.spent))
        if card.draft:
            tags.append(_tinted("uncommitted", current.warning))
        title = _speech_html(card) or _plain(card_title(self._story, card.id))
        side = f'width="{AVATAR_SIDE}" height="{AVATAR_SIDE}"'
        avatar = f'<img src="{AVATAR_URL}" {side} style="float:right">' if card.speaker else ""
        who = f'<p dir="ltr" style="margin:0">{" &nbsp; ".join(tags)}{avatar}</p>'
        return f'{who}<p style="margin:4px 0; font-size:large">{isolated(title)}</p>'

    def _expression(self, expression: Expression) -> str:
        source = f"<small>{_mono(colored_html(expression.source[:_MOST_CHARACTERS]))}</small>"
        said = phrase(self._story, expression)
        if expression.tree and said == expression.source and not expression.flaw:
            return _plain(said)
        words = f"{_plain(said)}<br>" if expression.tree else ""
        flaw = f"<br>{_tinted('⚠ ' + _plain(flaw_text(expression)), colors().warning)}" if expression.flaw else ""
        return words + source + flaw

    def _ways_out(self) -> list[str]:
        card, current = self.card, colors()
        rows = [f"{_tinted('jump', current.muted)} {self._card_link(card.jump)}"] if card.jump else []
        for pin, condition in card.pins.items():
            name = "" if list(card.pins) == [DEFAULT_PIN] else f"{_tinted(_plain(pin_name(card, pin)), current.muted)} "
            targets = [self._card_link(wire.target) for wire in card.wires if wire.pin == pin]
            if condition:
                rows.append(f"{name}if {self._expression(condition)}")
            rows += [f"{name}→ {target}" for target in targets or [_tinted("no wire", current.muted)]]
        rows += [_tinted(f"⚠ A wire with no target: {_plain(wire)}", current.bad) for wire in card.broken_wires]
        return rows or ([_tinted("Nowhere: it has no wires.", current.muted)] if self.playable else [])

    def _ways_in(self, usage: Usage | None) -> list[str]:
        if not self.playable:
            return []
        if usage is None:
            return [_tinted("Looking through the project…", colors().muted)]
        nothing = "Only the game starts here." if self.card.is_start else "Nothing leads to this card."
        sources = usage.sources.get(self.card.id, ())
        return [f"← {self._card_link(source)}" for source in sources] or [_tinted(nothing, colors().muted)]

    def _card_link(self, card_id: str) -> str:
        other, title = self._story.card(card_id), shorten(card_title(self._story, card_id), 80)
        if other is None:
            return escape(title) if card_id == END else _tinted(f"⚠ {escape(title)}", colors().bad)
        speaker = f"{isolated(other.speaker.label)}: " if other.speaker else ""
        link = self._link("card", card_id, speaker + isolated(title))
        board = isolated(self._story.boards[other.board].label)
        return link if other.board == self.card.board else f"{link} {_tinted(f'on {escape(board)}', colors().muted)}"

    def _facts(self) -> list[str]:
        card, board = self.card, self._story.boards[self.card.board]
        rows = [_row("Kind", _plain(card.kind))]
        if speaker := card.speaker:
            notes = filter(None, (_ROLES.get(card.role), "" if speaker.known else "not in the project"))
            rows.append(_row("Speaker", _plain(", ".join([speaker.label, *notes]))))
        return [
            *rows,
            _row("Board", _plain(" › ".join([*board.folder, board.label]))),
            _row("Id", _mono(_plain(card.id))),
        ]

    def _names(self) -> list[str]:
        nodes = [node for _, expression in self.card.expressions() for node in walk(expression.tree)]
        names = [node.name for node in nodes if isinstance(node, Variable)] + list(self.card.queries)
        names += [n.function for n in nodes if isinstance(n, Call) and not self._story.function(n.function).builtin]
        return [self._link("find", name, name) for name in dict.fromkeys(names)]

    def _link(self, kind: str, target: str, text: str) -> str:
        self.links.append((kind, target))
        style = f"color:{colors().accent.name()}; text-decoration:none"
        return f'<a href="link:{len(self.links) - 1}" style="{style}">{escape(text)}</a>'


def _speech_html(card: Card) -> str:
    spans = []
    for run in speech(card.text, card.runs, colors().text) if card.runs else ():
        tags = {"b": run.bold, "i": run.italic, "s": run.struck, "u": run.underlined, "small": run.small}
        markup = _tinted(_plain(run.text), colors().warning if run.shaded else QColor(run.color))
        for tag in filter(tags.get, tags):
            markup = f"<{tag}>{markup}</{tag}>"
        spans.append(markup)
    return "".join(spans)


def _section(heading: str, rows: Sequence[str]) -> str:
    paragraphs = "".join(f'<p dir="ltr" style="margin:3px 0">{row}</p>' for row in rows[:_MOST_ROWS])
    return _heading(heading, rows) + paragraphs


def _table(heading: str, rows: Sequence[str]) -> str:
    table = f'<table cellspacing="0" cellpadding="1" width="100%">{"".join(rows[:_MOST_ROWS])}</table>'
    return _heading(heading, rows) + table if rows else ""


def _heading(heading: str, rows: Sequence[str]) -> str:
    if len(rows) > _MOST_ROWS:
        heading += f" (the first {_MOST_ROWS} of {len(rows):,})"
    return f'<p style="margin:12px 0 2px 0"><b>{_tinted(heading, colors().muted)}</b></p>' if rows else ""


def _row(name: str, value: str) -> str:
    return f'<tr><td width="28%">{_tinted(_plain(name), colors().muted)}</td><td>{value}</td></tr>'


def _plain(text: str) -> str:
    return f'<span style="white-space:pre-wrap">{escape(text[:_MOST_CHARACTERS])}</span>{_rest(text)}'


def _rest(text: str) -> str:
    more = len(text) - _MOST_CHARACTERS
    return _tinted(f"… and {more:,} more characters", colors().muted) if more > 0 else ""


def _tinted(markup: str, color: QColor) -> str:
    return f'<span style="color:{color.name()}">{markup}</span>'


def _mono(markup: str) -> str:
    return f"<span style=\"font-family:'{mono_font().family()}',monospace\">{markup}</span>"
