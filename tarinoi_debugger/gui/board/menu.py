"""A card's menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from tarinoi_debugger.gui.shell.actions import menu_text
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.workspace import QUICK_TO_DECODE, Workspace
from tarinoi_debugger.story.graph import DECORATIONS, Card
from tarinoi_debugger.story.phrases import card_title, jump_destination, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage

_MOST_STARTS = 30

PlayFrom = Callable[[str | None], None]
"""Takes the start whose seen set is to be used."""


def fill_card_menu(menu: QMenu, workspace: Workspace, card: Card) -> None:
    story = workspace.story
    if card.kind not in DECORATIONS:
        plays: dict[str, PlayFrom] = {"Play from here": partial(workspace.talk, card.id)}
        if workspace.session.now.visit:
            plays["Start afresh from here"] = partial(workspace.restart, card.id)
        _add_plays(menu, story, card, plays)
        menu.addSeparator()
    if card.kind == "jump":
        go = menu.addAction(_plain(f"Go to {jump_destination(story, card)}"), lambda: workspace.reveal(card.jump or ""))
        go.setEnabled(story.card(card.jump or "") is not None)
    if card.text:
        menu.addAction("Copy text", lambda: QGuiApplication.clipboard().setText(card.text))
    menu.addAction("Copy id", lambda: QGuiApplication.clipboard().setText(card.id))


def _add_plays(menu: QMenu, story: Story, card: Card, plays: dict[str, PlayFrom]) -> None:
    """On a large board the menu opens at once, and the starts to choose from follow."""
    board = story.boards[card.board]
    slow = len(board.cards) > QUICK_TO_DECODE
    starts: list[str] = []
    if story.format.keeps_seen:
        starts = list(board.starts) if slow else _starts_reaching(story, card)
    task = Task(lambda _: _starts_reaching(story, card), menu) if slow and len(starts) > 1 else None
    for title, play in plays.items():
        menu.addAction(title, partial(play, None))
        if len(starts) > 1:
            choices = menu.addMenu(f"{title}, with the seen set of")
            if task:
                choices.addAction("Looking for the starts that lead here…").setEnabled(False)
                task.succeeded.connect(partial(_list_starts, choices, story, play))
            else:
                _list_starts(choices, story, play, starts)


def _list_starts(choices: QMenu, story: Story, play: PlayFrom, starts: list[str]) -> None:
    choices.clear()
    for start in starts[:_MOST_STARTS]:
        label = f"{story.boards[story[start].board].label} › {card_title(story, start)}"
        choices.addAction(_plain(label)).triggered.connect(lambda _=False, start=start: play(start))
    if not starts:
        choices.addAction("No start on this board leads here").setEnabled(False)


def _plain(text: str) -> str:
    return menu_text(shorten(text, 70))


def _starts_reaching(story: Story, card: Card) -> list[str]:
    """Nearest first. In a large project only the card's own board is searched, to spare decoding the others."""
    small = story.card_count <= QUICK_TO_DECODE
    usage = story.usage if small else Usage(story.cards(card.board), story.functions)
    return [each for each in usage.above(card.id) if story[each].kind == "start"]
