"""Light and dark: the colours, the fonts and the style sheet."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import lru_cache
from unicodedata import bidirectional

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QGuiApplication,
    QPalette,
)
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.base.files import resource
from tarinoi_debugger.gui.shell.application import widgets_kept
from tarinoi_debugger.story.events import Verdict

MODES = ("system", "light", "dark")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@dataclass(frozen=True)
class Colors:
    """These are shared: copy one (or use `faded` or `mix`) instead of changing it."""

    window: QColor
    panel: QColor
    canvas: QColor
    card: QColor
    border: QColor
    text: QColor
    muted: QColor
    accent: QColor
    selection: QColor
    player: QColor
    npc: QColor
    good: QColor
    bad: QColor
    spent: QColor
    warning: QColor


_LIGHT_AND_DARK = {
    "window": ("#f1f3f6", "#1a1e24"),
    "panel": ("#fbfcfd", "#1d2128"),
    "canvas": ("#eceff3", "#14171b"),
    "card": ("#ffffff", "#252b35"),
    "border": ("#d0d6de", "#343c48"),
    "text": ("#1c222b", "#e6e9ee"),
    "muted": ("#5f6a79", "#929cab"),
    "accent": ("#1766cc", "#5aa9ff"),
    "selection": ("#d9e8fc", "#26384f"),
    "player": ("#1766cc", "#5aa9ff"),
    "npc": ("#9a5b00", "#f0b452"),
    "good": ("#14773f", "#4cc790"),
    "bad": ("#c42f35", "#f87474"),
    "spent": ("#7343c4", "#b699f5"),
    "warning": ("#946200", "#f0b452"),
}
LIGHT, DARK = (Colors(**{name: QColor(pair[side]) for name, pair in _LIGHT_AND_DARK.items()}) for side in (0, 1))
_in_use = LIGHT


def colors() -> Colors:
    """The set that goes with the application's palette. Ask at each paint, since it changes with the theme."""
    return _in_use


def faded(color: QColor, opacity: float) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


def mix(base: QColor, other: QColor, share: float) -> QColor:
    """`base` with a share of `other` stirred in."""
    return QColor(_mixed(base.rgb(), other.rgb(), share))


@lru_cache(maxsize=1024)
def _mixed(base: int, other: int, share: float) -> int:
    pairs = zip(base.to_bytes(4), other.to_bytes(4), strict=True)
    return int.from_bytes(round(a + (b - a) * share) for a, b in pairs)


def verdict_color(verdict: Verdict) -> QColor:
    current = colors()
    match verdict:
        case Verdict.TAKEN | Verdict.OFFERED | Verdict.SKIPPED:
            return current.good
        case Verdict.CONDITION_FALSE | Verdict.MISSING:
            return current.bad
        case Verdict.SPENT:
            return current.spent
        case Verdict.DROPPED | Verdict.PREEMPTED | Verdict.UNKNOWN:
            return current.warning
        case _:
            return current.muted


def mono_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(max(QGuiApplication.font().pointSizeF() - 0.5, 8))
    return font


def small_font(font: QFont) -> QFont:
    smaller = QFont(font)
    smaller.setPointSizeF(max(font.pointSizeF() - 1, 7.5))
    return smaller


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup. This leaves it no doubt, and shows `text` as typed."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def runs_right_to_left(text: str) -> bool:
    """By most of its letters, since a line may begin with a name in another script."""
    if not _RIGHT_TO_LEFT.search(text):
        return False
    kinds = Counter(map(bidirectional, text))
    return kinds["R"] + kinds["AL"] >= kinds["L"]


def isolated(text: str) -> str:
    """Right-to-left words, fenced so that their punctuation stays with them inside a sentence of ours."""
    if not _RIGHT_TO_LEFT.search(text):
        return text
    return f"\u2067{text}\u2069" if runs_right_to_left(text) else f"\u2066{text}\u2069"


def isolate_quotes(sentence: str) -> str:
    if not _RIGHT_TO_LEFT.search(sentence):
        return sentence
    return re.sub("(?<=“)[^“”]+(?=”)", lambda quoted: isolated(quoted[0]), sentence)


@widgets_kept()
def apply_theme(app: QApplication, mode: str) -> None:
    """`mode` is one of `MODES`. Widgets learn of a change by `QEvent.PaletteChange` and `QEvent.StyleChange`."""
    global _in_use
    hints = app.styleHints()
    if app.property("theme_mode") is None:
        app.setStyle("Fusion")
        hints.colorSchemeChanged.connect(lambda: apply_theme(app, app.property("theme_mode")))
    app.setProperty("theme_mode", mode)
    dark = hints.colorScheme() == Qt.ColorScheme.Dark if mode == "system" else mode == "dark"
    if app.property("theme_dark") != dark:
        app.setProperty("theme_dark", dark)
        _in_use = DARK if dark else LIGHT
        app.setPalette(_palette(_in_use))
        app.setStyleSheet(_STYLE_SHEET % _style_values(_in_use))


@contextmanager
def unstyled() -> Iterator[None]:
    """For building the window. Under a style sheet, Qt styles a widget anew each time that it gets another parent."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = app.styleSheet()
    with widgets_kept():
        app.setStyleSheet("")
        try:
            yield
        finally:
            app.setStyleSheet(sheet)


def _palette(c: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(c.card, c.window)
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for color, roles in (
        (c.text, texts),
        (c.panel, (role.Base,)),
        (c.window, (role.AlternateBase,)),
        (c.card, (role.Button, role.ToolTipBase)),
        (c.muted, (role.PlaceholderText,)),
        (c.selection, (role.Highlight,)),
        (c.accent, (role.Link, role.LinkVisited, role.Accent)),
        (c.border, (role.Mid, role.Midlight)),
        (c.bad, (role.BrightText,)),
    ):
        for each in roles:
            palette.setColor(each, color)
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, mix(c.muted, c.window, 0.35))
    return palette


def _style_values(c: Colors) -> dict[str, str]:
    return {field.name: getattr(c, field.name).name() for field in fields(c)} | {
        "hover": mix(c.panel, c.text, 0.08).name(),
        "disabled": mix(c.muted, c.window, 0.35).name(),
        "handle": mix(c.border, c.muted, 0.3).name(),
        # The arrows of Qt's own file dialog are black in either theme.
        "behind_black": (mix(c.border, c.muted, 0.5) if c is DARK else c.window).name(),
        "arrow": resource("icons", "drop-down.svg").as_posix(),
        "tick": resource("icons", "tick.svg").as_posix(),
    }


_STYLE_SHEET = """
QMainWindow::separator { background: %(border)s; width: 1px; height: 1px; }
QMainWindow::separator:hover, QSplitter::handle:hover { background: %(accent)s; }
QSplitter::handle { background: %(border)s; }
QToolBar { background: %(window)s; border: 0; border-bottom: 1px solid %(border)s; padding: 4px 6px; spacing: 2px; }
QToolBar::separator { background: %(border)s; width: 1px; margin: 6px 8px; }
QToolButton { background: transparent; border: 1px solid transparent; border-radius: 6px; padding: 4px 7px; }
QToolButton:hover { background: %(hover)s; }
QToolButton:pressed, QToolButton:checked { background: %(selection)s; }
QToolButton::menu-indicator { image: none; width: 0; }
QToolButton#qt_toolbar_ext_button, QLineEdit QToolButton, QTabBar QToolButton { padding: 0; }
QTabBar QToolButton { background: %(window)s; border-radius: 0; }
QFileDialog QToolButton:!hover:!checked { background: %(behind_black)s; }
QPushButton { background: %(card)s; border: 1px solid %(border)s; border-radius: 6px; padding: 5px 12px; }
QPushButton:hover { background: %(hover)s; border-color: %(handle)s; }
QPushButton:pressed, QPushButton:checked, QPushButton:default { background: %(selection)s; border-color: %(accent)s; }
QPushButton:focus, QToolButton:focus { border-color: %(accent)s; outline: 0; }
QPushButton:disabled, QToolButton:disabled { color: %(disabled)s; }
QPushButton:disabled { background: transparent; border-color: %(border)s; }
QDockWidget::title { background: %(window)s; padding: 6px 10px; text-align: left; }
QTabWidget::pane { border: 0; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { background: transparent; color: %(muted)s; border: 0; border-bottom: 2px solid transparent;
    padding: 7px 2px 5px 2px; margin: 0 8px; }
QTabBar::tab:hover { color: %(text)s; }
QTabBar::tab:selected { color: %(text)s; border-bottom-color: %(accent)s; }
QTabBar::tab:selected:focus { background: %(selection)s; }
QLineEdit, QComboBox { background: %(card)s; border: 1px solid %(border)s; border-radius: 6px; padding: 4px 8px; }
QComboBox { padding-right: 0; combobox-popup: 0; }
QComboBox:hover { border-color: %(handle)s; }
QLineEdit:focus, QComboBox:focus { border-color: %(accent)s; }
QLineEdit:disabled, QComboBox:disabled { background: transparent; }
QComboBox::drop-down { border: 0; width: 18px; }
QComboBox::down-arrow { image: url("%(arrow)s"); width: 14px; height: 14px; }
QAbstractItemView QLineEdit, QAbstractItemView QComboBox { border-radius: 3px; padding: 0 3px; }
QComboBox QLineEdit { background: transparent; border: 0; padding: 0; }
QAbstractItemView, QTextEdit, QPlainTextEdit { background: %(panel)s; border: 0; }
QAbstractItemView, QTextBrowser { border: 1px solid %(panel)s; }
QAbstractItemView:focus, QTextBrowser:focus { border-color: %(accent)s; }
QHeaderView { border: 0; }
QComboBox QAbstractItemView { background: %(card)s; border: 1px solid %(handle)s; }
QScrollArea { border: 0; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QTreeView::item, QListView::item { padding: 3px 2px; }
QTreeView::item:hover, QListView::item:hover { background: %(hover)s; }
QTreeView::item:selected, QListView::item:selected, QTableView::item:selected {
    background: %(selection)s; color: %(text)s; }
QTableView { gridline-color: %(border)s; }
QCheckBox::indicator, QAbstractItemView::indicator {
    width: 12px; height: 12px; background: %(card)s; border: 1px solid %(muted)s; border-radius: 3px; }
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked { image: url("%(tick)s"); }
QCheckBox::indicator:focus { border-color: %(accent)s; }
QCheckBox::indicator:disabled { background: transparent; border-color: %(border)s; }
QHeaderView::section { background: %(panel)s; color: %(muted)s; border: 0; border-bottom: 1px solid %(border)s;
    padding: 4px 6px; }
QMenuBar { background: %(window)s; }
QMenuBar::item { background: transparent; padding: 4px 9px; border-radius: 4px; }
QMenu { background: %(card)s; border: 1px solid %(border)s; padding: 4px; }
QMenu::item { padding: 5px 22px 5px 14px; border-radius: 4px; }
QMenu::item:selected, QMenuBar::item:selected { background: %(selection)s; }
QMenu::item:disabled { color: %(disabled)s; }
QMenu::separator { background: %(border)s; height: 1px; margin: 4px 6px; }
QToolTip { background: %(card)s; color: %(text)s; border: 1px solid %(handle)s; padding: 4px; }
QStatusBar { background: %(window)s; color: %(muted)s; border-top: 1px solid %(border)s; }
QStatusBar::item { border: 0; }
QScrollBar { background: %(panel)s; border: 0; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: %(handle)s; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: %(muted)s; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider:horizontal { min-height: 18px; }
QSlider::groove:horizontal { background: %(border)s; height: 4px; border-radius: 2px; }
QSlider::sub-page:horizontal { background: %(accent)s; border-radius: 2px; }
QSlider::handle:horizontal { background: %(text)s; width: 14px; margin: -5px 0; border-radius: 7px; }
QSlider::handle:horizontal:focus { background: %(accent)s; }
QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled { background: %(border)s; }
QProgressBar { background: %(border)s; border: 0; border-radius: 3px; text-align: center; }
QProgressBar::chunk { background: %(accent)s; border-radius: 3px; }
"""
