"""Prints what circler must read from a file, in the form that tests/support/oracle.c takes."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Cell = str | float | None


@dataclass
class Frame:
    columns: Mapping[str, Iterable[Cell]]  # all of them, in order
    step: int | None = None
    time: float | None = None
    box: Sequence[float] | None = None  # its upper bounds


def word(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"${cell}" if cell else "?"
    return "?" if cell is None or math.isnan(cell) else float(cell).hex()


def expect(path: str | Path, *frames: Frame, dataset: str = "", tolerance: float = 0) -> None:
    words = [str(path), dataset, word(tolerance), str(len(frames))]
    for frame in frames:
        box: Sequence[Cell] = [None] * 3 if frame.box is None else frame.box
        words += map(word, (frame.step, frame.time, *box))
        words.append(str(len(frame.columns)))
        for name, column in frame.columns.items():
            cells = list(map(word, column))
            words += [name, str(len(cells)), *cells]
    sys.stdout.buffer.write("".join(f"{each}\0" for each in words).encode())
