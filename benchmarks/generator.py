"""A Tarinoi project of any size, as a saved feed: `python -m benchmarks.generator FILE [--cards N]`.

Each board is one dialogue, a chain of hubs. A hub offers topics that are shown once, and a way on. On every
`dead_end_every`th board the last hub's way on is shown once too, so that the hub runs dry on a later visit.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.builders import card, function, npc, player, start, variable, write_feed

Document = dict[str, Any]

_WORDS = "the a lantern ferry debt sister harbour ledger storm key promise north owes hides keeps before under".split()  # noqa: SIM905
_TOPICS = 5
CARDS_AT_A_HUB = 3 + 3 * _TOPICS


@dataclass(frozen=True)
class Generated:
    """`dead_ends` are the hubs that were made to run dry."""

    path: Path
    starts: list[str]
    dead_ends: list[str]


def write_project(
    path: Path, *, cards: int = 8_000, variables: int = 11_000, dead_end_every: int = 10, hubs: int = 4, seed: int = 1
) -> Generated:
    """The same arguments give the same file. `cards` is rounded up to whole boards."""
    writer = _Writer(random.Random(seed), max(variables, 2))
    documents = [variable(f"flag{n}", False) for n in range(writer.flags)]
    documents += [variable(f"count{n}", 0) for n in range(writer.counters)]
    documents.append(function("PlaySound", "void", "side-effect", ["name"]))
    generated = Generated(path, [], [])
    for number in range(1, -(-cards // (1 + hubs * CARDS_AT_A_HUB)) + 1):
        board, planted = f"scene{number}", dead_end_every > 0 and number % dead_end_every == 0
        documents += writer.board(board, hubs, planted)
        generated.starts.append(f"{board}-start")
        if planted:
            generated.dead_ends.append(f"{board}-hub{hubs - 1}")
    write_feed(path, *documents)
    return generated


class _Writer:
    def __init__(self, chance: random.Random, variables: int) -> None:
        self._chance = chance
        self.counters = max(variables // 4, 1)
        self.flags = variables - self.counters

    def board(self, board: str, hubs: int, planted: bool) -> Iterator[Document]:
        yield start(f"{board}-start", f"{board}-hub0", label=board.title(), board=board, x=-300)
        for number in range(hubs):
            last = number == hubs - 1
            onward = "flow:end" if last else f"{board}-hub{number + 1}"
            yield from self._hub(board, f"{board}-hub{number}", number * 1400, onward, dries=planted and last)

    def _hub(self, board: str, hub: str, x: int, onward: str, *, dries: bool) -> Iterator[Document]:
        topics = [f"{hub}-topic{n}" for n in range(_TOPICS)]
        yield npc(hub, *topics, f"{hub}-leave", text=self._line(), board=board, x=x)
        for row, topic in enumerate(topics):
            place = {"board": board, "y": row * 160}
            when = self._condition() if row % 2 else None
            yield player(topic, f"{topic}-reply", text=self._line(), once=True, when=when, x=x + 340, **place)
            flag = f"Fn.tarinoi.SetFlag({self._flag()})"
            yield npc(f"{topic}-reply", f"{topic}-after", text=self._line(), do=flag, x=x + 680, **place)
            yield card(f"{topic}-after", hub, do=self._count(), x=x + 1020, **place)
        place = {"board": board, "y": _TOPICS * 160}
        yield player(f"{hub}-leave", f"{hub}-bye", text=self._line(), once=dries, x=x + 340, **place)
        effects = [self._count(), 'Fn.game.PlaySound("door")']
        yield npc(f"{hub}-bye", onward, text=self._line(), do=effects, x=x + 680, **place)

    def _line(self) -> str:
        return " ".join(self._chance.choices(_WORDS, k=self._chance.randint(4, 16))).capitalize() + "."

    def _flag(self) -> str:
        return f"Var.v.flag{self._chance.randrange(self.flags)}"

    def _counter(self) -> str:
        return f"Var.v.count{self._chance.randrange(self.counters)}"

    def _count(self) -> str:
        return f"Fn.tarinoi.IncrementCounter({self._counter()}, 1)"

    def _condition(self) -> str:
        return f"!Fn.tarinoi.FlagIsSet({self._flag()}) || Fn.tarinoi.NumberAtLeast({self._counter()}, 2)"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generator")
    parser.add_argument("file", type=Path)
    parser.add_argument("--cards", type=int, default=8_000)
    parser.add_argument("--variables", type=int, default=11_000)
    arguments = parser.parse_args()
    made = write_project(arguments.file, cards=arguments.cards, variables=arguments.variables)
    print(f"{made.path}: {len(made.starts):,} boards, {len(made.dead_ends):,} planted dead ends")
