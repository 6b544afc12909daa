"""The steps of a run and the place in it. Acting in the past starts a branch, and the old one is kept."""

from itertools import takewhile

from tarinoi_debugger.session.run.step import Moment


class Timeline:
    """`moments` is the current branch, indexed by step number; `branches` holds the last moment of every other."""

    def __init__(self, origin: Moment) -> None:
        self.now = origin
        self.moments = [origin]
        self.branches: list[Moment] = []

    @property
    def following(self) -> Moment | None:
        step = self.now.number + 1
        return self.moments[step] if step < len(self.moments) else None

    def is_on_branch(self, moment: Moment) -> bool:
        return moment.number < len(self.moments) and self.moments[moment.number] is moment

    def unshared(self, branch: Moment) -> list[Moment]:
        """The steps of another branch since it parted from the current one, in order."""
        return [*takewhile(lambda moment: not self.is_on_branch(moment), branch.backward())][::-1]

    def add(self, moment: Moment) -> None:
        if self.following:
            self.branches.append(self.moments[-1])
            del self.moments[moment.number :]
        self.moments.append(moment)
        self.now = moment

    def go_to(self, step: int) -> None:
        self.now = self.moments[max(0, min(step, len(self.moments) - 1))]

    def stand_at(self, moment: Moment) -> None:
        """Go to a moment of any branch."""
        if not self.is_on_branch(moment):
            for branch in reversed(self.branches):
                if next(each for each in branch.backward() if each.number <= moment.number) is moment:
                    self.switch_to(branch)
                    break
        self.now = moment

    def back(self) -> bool:
        """Undo the user's last action, if there is one."""
        if self.now.parent is None:
            return False
        self.now = next(moment for moment in self.now.parent.backward() if moment.rested)
        return True

    def switch_to(self, branch: Moment) -> None:
        """Make one of `branches` the current one, and stand at its end."""
        self.branches[self.branches.index(branch)] = self.moments[-1]
        own = self.unshared(branch)
        self.moments[branch.number + 1 - len(own) :] = own
        self.now = branch
