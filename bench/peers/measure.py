"""Times programs side by side, and checks that they drew the same picture."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Command = Sequence[str | Path]

ROUNDS = 5
LONGEST_SECONDS = 20.0  # no round starts after this long
TURN_SECONDS = 0.3  # a quick command repeats for this long in each round
BLOCK = 4  # pictures are compared in blocks of pixels, as each tool smooths edges its own way


class WrongResultError(Exception):
    pass


@dataclass
class Warm:
    """A command that stays running: for each line that it is sent, it prints one run's seconds."""

    command: Command


@dataclass
class Runner:
    command: Command
    output: str
    peak_bytes: int
    time_once: Callable[[], float]
    times: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def first_run(command: Command) -> Runner:
    # A child's peak memory starts at its parent's, so a small parent has to measure it.
    done = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True)
    if done.returncode != 0:
        raise WrongResultError(f"{command[0]} failed: {done.stderr}")
    return Runner(
        command, done.stdout, int(done.stderr.split()[-1]) * 1024, partial(time_process, command)
    )


def time_process(command: Command) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    environment = dict(os.environ)
    start = time.perf_counter()
    child = os.posix_spawn(command[0], tuple(command), environment, file_actions=silence)
    _, status = os.waitpid(child, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise WrongResultError(f"{command[0]} failed")
    return seconds


def first_warm_run(command: Command, processes: ExitStack) -> Runner:
    process = processes.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    )

    def time_once() -> float:
        assert process.stdin and process.stdout
        print(file=process.stdin, flush=True)
        answer = process.stdout.readline()
        if not answer:
            raise WrongResultError(f"{command[0]} failed")
        return float(answer)

    time_once()  # imports and compiles
    return Runner(command, "", 0, time_once)


def time_by_turns(
    commands: Sequence[Command | Warm], verify: Callable[[list[Runner]], None]
) -> list[Runner]:
    """Runs each command once, then times them by turns. Verifies the results before and after."""
    with ExitStack() as processes:
        runners = [
            first_warm_run(each.command, processes) if isinstance(each, Warm) else first_run(each)
            for each in commands
        ]
        verify(runners)
        deadline = time.monotonic() + LONGEST_SECONDS
        for _ in range(ROUNDS):
            for runner in runners:
                turn_end = time.monotonic() + TURN_SECONDS
                while time.monotonic() < turn_end:
                    runner.times.append(runner.time_once())
            if time.monotonic() > deadline:
                break
        verify(runners)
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
