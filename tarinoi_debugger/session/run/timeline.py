"""The steps of a run and the place in it. Acting in the past starts a branch, and the old one is kept."""

from itertools import takewhile

from tarinoi_debugger.session.run.step import Step


class Timeline:
    """`steps` is the current branch, indexed by step number; `branches` holds the last step of every other."""

    def __init__(self, origin: Step) -> None:
        self.now = origin
        self.steps = [origin]
        self.branches: list[Step] = []

    @property
    def following(self) -> Step | None:
        step = self.now.number + 1
        return self.steps[step] if step < len(self.steps) else None

    def is_on_branch(self, step: Step) -> bool:
        return step.number < len(self.steps) and self.steps[step.number] is step

    def unshared(self, branch: Step) -> list[Step]:
        """The steps of another branch since it parted from the current one, in order."""
        return [*takewhile(lambda step: not self.is_on_branch(step), branch.backward())][::-1]

    def add(self, step: Step) -> None:
        if self.following:
            self.branches.append(self.steps[-1])
            del self.steps[step.number :]
        self.steps.append(step)
        self.now = step

    def go_to(self, step: int) -> None:
        self.now = self.steps[max(0, min(step, len(self.steps) - 1))]

    def stand_at(self, step: Step) -> None:
        """Go to a step of any branch."""
        if not self.is_on_branch(step):
            for branch in reversed(self.branches):
                if next(each for each in branch.backward() if each.number <= step.number) is step:
                    self.switch_to(branch)
                    break
        self.now = step

    def back(self) -> bool:
        """Undo the user's last action, if there is one."""
        if self.now.parent is None:
            return False
        self.now = next(step for step in self.now.parent.backward() if step.rested)
        return True

    def switch_to(self, branch: Step) -> None:
        """Make one of `branches` the current one, and stand at its end."""
        self.branches[self.branches.index(branch)] = self.steps[-1]
        own = self.unshared(branch)
        self.steps[branch.number + 1 - len(own) :] = own
        self.now = branch
