"""Timing rivals in turns, and printing a figure beside its target."""

import shutil
import sys
import time
from collections.abc import Callable
from statistics import median

Side = Callable[[], float]


def in_turns(rounds: int, *sides: Side) -> list[float]:
    """Each side's median. The order rotates, so that the machine's load hits them all alike."""
    figures: list[list[float]] = [[] for _ in sides]
    for round in range(rounds):
        for place in range(len(sides)):
            index = (round + place) % len(sides)
            figures[index].append(sides[index]())
    return [median(each) for each in figures]


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> Side:
    def milliseconds() -> float:
        start = clock()
        work()
        return (clock() - start) * 1000

    return milliseconds


def judge(text: str, figure: float, *, most: float = float("inf"), least: float = 0) -> bool:
    """Print the figure after its text, and say whether it is within the bound."""
    met = least <= figure <= most
    target = f"at least {least:.3g}" if least else f"at most {most:.3g}"
    print(f"{text} {round(figure, 2):g} ({target}: {'met' if met else 'MISSED'})", flush=True)
    return met


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(
        f"{name} is not on the PATH. See docs/design/performance.md."
    )
