"""Times whole processes side by side, and checks that they drew the same picture."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Command = Sequence[str | Path]

ROUNDS = 5
PATIENCE_SECONDS = 20.0  # no round starts after this long
TURN_SECONDS = 0.3  # a quick command repeats for this long in each round
BLOCK = 4  # pictures are compared in blocks of pixels, as each tool smooths edges its own way


class WrongResultError(Exception):
    pass


@dataclass
class Runner:
    command: Command
    output: str
    peak_bytes: int
    times: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def first_run(command: Command) -> Runner:
    # A child's peak memory starts at its parent's, so a small parent has to measure it.
    done = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True)
    if done.returncode != 0:
        raise WrongResultError(f"{command[0]} failed: {done.stderr}")
    return Runner(command, done.stdout, int(done.stderr.split()[-1]) * 1024)


def time_once(command: Command) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    environment = dict(os.environ)
    start = time.perf_counter()
    child = os.posix_spawn(command[0], tuple(command), environment, file_actions=silence)
    _, status = os.waitpid(child, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise WrongResultError(f"{command[0]} failed")
    return seconds


def race(commands: Sequence[Command], verify: Callable[[list[Runner]], None]) -> list[Runner]:
    """Runs each command once and verifies the results, then times the commands by turns."""
    runners = [first_run(command) for command in commands]
    verify(runners)
    deadline = time.monotonic() + PATIENCE_SECONDS
    for _ in range(ROUNDS):
        for runner in runners:
            turn_end = time.monotonic() + TURN_SECONDS
            while time.monotonic() < turn_end:
                runner.times.append(time_once(runner.command))
        if time.monotonic() > deadline:
            break
    return runners


def blocks_on_white(path: Path) -> NDArray[np.float64]:
    with Image.open(path) as image:
        pixels = np.asarray(image.convert("RGBA"), dtype=np.float64)
    alpha = pixels[..., 3:] / 255
    flat = pixels[..., :3] * alpha + 255 * (1 - alpha)
    blocks: NDArray[np.float64] = flat.reshape(
        flat.shape[0] // BLOCK, BLOCK, flat.shape[1] // BLOCK, BLOCK, 3
    ).mean(axis=(1, 3))
    return blocks


def require_alike(ours: Path, theirs: Path, least: float) -> None:
    """In each channel, the correlation of the two pictures must reach `least`."""
    one, other = (blocks_on_white(path).reshape(-1, 3).T for path in (ours, theirs))
    for channel in range(3):
        likeness = np.corrcoef(one[channel], other[channel])[0, 1]
        if not likeness >= least:
            raise WrongResultError(
                f"{ours} and {theirs} differ: their correlation is {likeness:.3f}, under {least}"
            )
