"""The steps that one read may take in all: its paths, the searches for callers, and the doubts."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sparklint.source.project import Project

FOR_A_GLANCE = 1_000
FOR_RULES = 5_000
FOR_FIXES = 100_000
FOR_A_SIDE_SEARCH = 30_000
"""One that can only lift a doubt has its own, so that it never costs a read what is known."""


class OverBudget(Exception):
    """Ends every search under way, so that no half answer is remembered for another read."""


@dataclass
class Budget:
    steps: float = math.inf

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget

    @contextmanager
    def limited(self, steps: float) -> Iterator[None]:
        before, self.steps = self.steps, steps
        try:
            yield
        finally:
            self.steps = before


def budget_of(project: Project) -> Budget:
    """One for the project, since a remembered value may be finished for a later read."""
    return project.remember("budget", Budget)
