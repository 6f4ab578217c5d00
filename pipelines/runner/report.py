# SPDX-License-Identifier: MIT
"""What a recipe tells its user."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from tqdm import tqdm


class Failure(Exception):
    """Ends the recipe. The text names the cause."""


def say(text: str) -> None:
    """Above the progress bar, if there is one."""
    tqdm.write(f"{os.path.basename(sys.argv[0])}: {text}", file=sys.stderr)


def leave_out(what: str) -> None:
    say(f"leaving out {what}")


def leave_out_tags(names: Iterable[str]) -> None:
    if listed := ", ".join(sorted({name.lower() for name in names})):
        leave_out(f"the tags {listed}")


def leave_out_bits(kept: int, depth: int) -> None:
    if kept < depth:
        leave_out(f"all but {kept} of the {depth} bits of each sample")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, hundredths = divmod(max(round(seconds * 100), 0), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


@dataclass
class Stretch:
    start: float
    end: float
    frames: int


class Misses:
    """The stretches of a clip in which a model has found nothing."""

    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.frames = 0
        self.stretches: list[Stretch] = []
        self.found_last = 1

    def add(self, time: float, found: int) -> None:
        self.frames += 1
        if not found:
            if self.found_last:
                self.stretches.append(Stretch(time, time, 0))
            self.stretches[-1].end = time
            self.stretches[-1].frames += 1
        self.found_last = found

    def summarize(self) -> None:
        missed = sum(stretch.frames for stretch in self.stretches)
        if self.frames == 1:
            number = count(self.found_last, self.subject)
            say(f"found no {self.subject}" if missed else f"found {number}")
            return
        lines = [
            f"found a {self.subject} in {self.frames - missed} of {self.frames} frames"
        ]
        if missed:
            lines[0] += f", and no {self.subject} in these:"
        for stretch in self.stretches:
            times = f"{clock(stretch.start)} to {clock(stretch.end)}"
            lines.append(f"  {times} ({count(stretch.frames, 'frame')})")
        say("\n".join(lines))
