#!/usr/bin/env python3
"""Times whole `circler render` processes on large jobs, from the input to PNG files on a RAM disk.

Each job runs once to measure its memory, and then again to be timed. Every run must write all its
frames, no two alike, in the same bytes on every back end. Some frames, spread over the film, must
also decode, not be blank, and have the same pixels from both programs. A fault fails the run.
"""

import argparse
import hashlib
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BACKENDS = ("auto", "gpu", "cpu")
CLUSTERS = 9
ROWS_PER_TASK = 1 << 22
DECODED_FRAMES = 16
SNOW_ENTERS = 5  # the flakes start above the picture
POLL_SECONDS = 0.01
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PNG_RGB = 2
FILTER_NONE, FILTER_SUB, FILTER_UP = range(3)


class JobError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    name: str
    input: str  # a built-in scene, or the file that `write_input` makes
    options: tuple[str, ...]
    size: tuple[int, int]
    frames: int
    write_input: Callable[[Path], None] | None = None
    first_visible: int = 0  # earlier frames may be blank


@dataclass
class Measurement:
    seconds: float
    peak_bytes: int
    frame_bytes: float
    stats: dict[str, str]  # the lines of --stats for the quickest run, by their first word


def write_clusters(path: Path, shape: tuple[int, ...]) -> None:
    """Normal clusters of float32, in random order."""
    rows = np.lib.format.open_memmap(path, "w+", np.float32, shape).reshape(-1, shape[-1])
    centres = np.random.default_rng(3).uniform(-8, 8, (CLUSTERS, shape[-1])).astype(np.float32)

    def fill(first: int) -> None:
        random = np.random.default_rng(first)
        part = rows[first : first + ROWS_PER_TASK]
        random.standard_normal(dtype=np.float32, out=part)
        part += centres.take(random.integers(CLUSTERS, size=len(part)), axis=0)

    with ThreadPoolExecutor() as threads:
        list(threads.map(fill, range(0, len(rows), ROWS_PER_TASK)))


def write_packing(path: Path, side: int) -> None:
    """A cube of points a unit apart, each a little off its site, in random order."""
    random = np.random.default_rng(5)
    sites = np.stack(np.unravel_index(random.permutation(side**3), (side,) * 3), axis=1)
    np.save(path, (sites + 0.6 * random.random(sites.shape)).astype(np.float32))


def write_swirl(path: Path, frames: int, circles: int) -> None:
    formulas = [
        "d = sqrt(random())",
        "a = tau * random() + time / (d + 0.1)",
        "x = d * cos(a) + 0.05 * sin(7 * a)",
        "y = d * sin(a)",
    ]
    style = {"blend": "add", "color": "#f94", "alpha": 0.05, "radius": "1.2px"}
    generator = {"count": circles, "formulas": formulas}
    path.write_text(
        json.dumps({"frames": frames, "view": [-1, -1, 1, 1], **style, "generate": generator})
    )


def list_jobs(scale: float) -> list[Job]:
    def scaled(count: int, least: int = 2) -> int:
        return max(round(count * scale), least)

    def swirl(path: Path) -> None:
        write_swirl(path, scaled(300), scaled(5_000_000))

    def film(path: Path) -> None:
        write_clusters(path, (scaled(500), scaled(1_000_000), 3))

    def cloud(path: Path) -> None:
        write_clusters(path, (scaled(1_000_000_000), 2))

    def packing(path: Path) -> None:
        write_packing(path, round(scaled(10_000_000, 1000) ** (1 / 3)))

    turn = ("-x", "1", "-y", "2", "-z", "3", "--spheres", "--radius", "0.5", "--color-by", "3")
    turn_frames = scaled(600)
    columns = ("-x", "1", "-y", "2", "--color-by", "3")
    return [
        Job("snow", "snow", (), (1024, 1024), scaled(4000, SNOW_ENTERS + 2), None, SNOW_ENTERS),
        Job("snow-4k", "snow", (), (3840, 2160), scaled(300, SNOW_ENTERS + 2), None, SNOW_ENTERS),
        Job("formulas", "swirl.json", (), (1920, 1080), scaled(300), swirl),
        Job("film", "film.npy", columns, (1920, 1080), scaled(500), film),
        Job(
            "film-ordered", "film.npy", (*columns, "--order", "3"), (1920, 1080), scaled(500), film
        ),
        Job("points", "cloud.npy", (), (4096, 4096), 1, cloud),
        Job("density", "cloud.npy", ("--blend", "density"), (4096, 4096), 1, cloud),
        Job(
            "spheres",
            "packing.npy",
            (*turn, "--spin", "360", "--length", str(turn_frames)),
            (1920, 1080),
            turn_frames,
            packing,
        ),
    ]


def png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    if not data.startswith(PNG_SIGNATURE):
        raise ValueError("it has no PNG signature")
    at, kind = len(PNG_SIGNATURE), b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, at)
        end = at + 8 + size
        if struct.unpack_from(">I", data, end) != (zlib.crc32(data[at + 4 : end]),):
            raise ValueError("a chunk's checksum is wrong")
        yield kind, data[at + 8 : end]
        at = end + 4


def decode_png(data: bytes) -> NDArray[np.uint8]:
    """Reads what `--compression fast` writes on an opaque background."""
    chunks = list(png_chunks(data))
    width, height, depth, colour_type = struct.unpack_from(">IIBB", chunks[0][1])
    if (depth, colour_type) != (8, PNG_RGB):
        raise ValueError("it is not 8-bit RGB")
    filtered = zlib.decompress(b"".join(body for kind, body in chunks if kind == b"IDAT"))
    lines = np.frombuffer(filtered, np.uint8).reshape(height, 1 + 3 * width)
    pixels = lines[:, 1:].copy().reshape(height, width, 3)
    for row, method in enumerate(lines[:, 0].tolist()):
        if method == FILTER_SUB:
            pixels[row] = pixels[row].cumsum(axis=0, dtype=np.uint8)
        elif method == FILTER_UP and row > 0:
            pixels[row] += pixels[row - 1]
        elif method not in (FILTER_NONE, FILTER_UP):
            raise ValueError(f"row {row} has filter {method}, which this script cannot undo")
    return pixels


def digest_of_file(path: Path) -> bytes:
    return hashlib.sha1(path.read_bytes()).digest()


def digest_of_pixels(path: Path, size: tuple[int, int]) -> bytes:
    try:
        pixels = decode_png(path.read_bytes())
    except (ValueError, struct.error, zlib.error) as error:
        raise JobError(f"{path.name} does not decode: {error}") from error
    if pixels.shape[1::-1] != size:
        raise JobError(f"{path.name} is not {size[0]} x {size[1]}")
    if (pixels == pixels[:, :1]).all():  # a background varies only from row to row
        raise JobError(f"{path.name} is blank")
    return hashlib.sha1(pixels.data).digest()


def resident_bytes(process: int, left_out: Path) -> int:
    """Counted by mapping, since the totals lump a file on a RAM disk with CUDA's pinned memory."""
    try:
        lines = Path(f"/proc/{process}/smaps").read_text().splitlines()
    except (ProcessLookupError, PermissionError):  # it has just ended
        return 0
    kibibytes, is_counted = 0, True
    for line in lines:
        key, _, rest = line.partition(" ")
        if not key.endswith(":"):
            is_counted = not rest.endswith(f" {left_out}")
        elif key == "Rss:" and is_counted:
            kibibytes += int(rest.split()[0])
    return 1024 * kibibytes


class JobRunner:
    """Runs one job in a folder, and holds each run to the frames of those before it."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job = job
        self.folder = folder
        self.output = folder / "frames"
        self.log = folder / "stats.txt"
        self.files = [self.output / f"{frame:05}.png" for frame in range(job.frames)]
        self.file_digests: dict[str, list[bytes]] = {}  # by program
        self.pixel_digests: list[bytes] = []

    def start(self, program: str, backend: str) -> subprocess.Popen[bytes]:
        job = self.job
        command = [program, "render", job.input, *job.options, "--backend", backend, "--stats"]
        command += ["--size", "{}x{}".format(*job.size), "--frames", f"0:{job.frames}"]
        with self.log.open("wb") as log:
            return subprocess.Popen(
                [*command, "-o", f"{self.output.name}/%05d.png"], cwd=self.folder, stderr=log
            )

    def verify_pixels(self) -> None:
        first, last = self.job.first_visible, self.job.frames - 1
        chosen = np.unique(np.linspace(first, last, DECODED_FRAMES, dtype=int))
        with ThreadPoolExecutor() as threads:
            digests = list(
                threads.map(lambda i: digest_of_pixels(self.files[i], self.job.size), chosen)
            )
        if self.pixel_digests not in ([], digests):
            raise JobError("the two programs drew different pixels")
        self.pixel_digests = digests

    def verify_and_remove(self, program: str, status: int) -> int:
        """Returns the bytes that the run wrote."""
        if status != 0:
            raise JobError(f"the exit status was {status}: {self.log.read_text().strip()}")
        found = set(self.output.glob("*"))
        if found != set(self.files):
            raise JobError(f"expected {len(self.files)} numbered frames, found {len(found)} files")
        with ThreadPoolExecutor() as threads:
            digests = list(threads.map(digest_of_file, self.files))
        if program not in self.file_digests:
            self.verify_pixels()
        if self.file_digests.setdefault(program, digests) != digests:
            raise JobError("the files differ from those of an earlier run or back end")
        visible = digests[self.job.first_visible :]
        if len(set(visible)) < len(visible):
            raise JobError("two frames are the same")
        written = sum(path.stat().st_size for path in self.files)
        shutil.rmtree(self.output)
        return written

    def measure(self, program: str, backend: str, repeats: int) -> Measurement:
        # Reading a process's mappings slows it, so that run is not timed.
        result = Measurement(float("inf"), 0, 0, {})
        with self.start(program, backend) as process:
            while process.poll() is None:
                used = resident_bytes(process.pid, self.folder / self.job.input)
                result.peak_bytes = max(result.peak_bytes, used)
                time.sleep(POLL_SECONDS)
        result.frame_bytes = self.verify_and_remove(program, process.wait()) / self.job.frames
        for _ in range(repeats):
            start = time.perf_counter()
            status = self.start(program, backend).wait()
            seconds = time.perf_counter() - start
            self.verify_and_remove(program, status)
            if seconds < result.seconds:
                lines = (line.partition(" ") for line in self.log.read_text().splitlines())
                result.seconds = seconds
                result.stats = {key: " ".join(rest.split()) for key, _, rest in lines}
        return result


def print_row(*cells: object) -> None:
    print("{:13}{:>6}  {:9}{:9}{:>8}{:>9}{:>10}{:>7}  {:7}{}".format(*cells).rstrip(), flush=True)


def report_job(job: Job, folder: Path, arguments: argparse.Namespace) -> None:
    runner = JobRunner(job, folder)
    programs = {"this": arguments.program, "other": arguments.against}
    for backend in arguments.backends:
        our_seconds = 0.0
        for label, program in programs.items():
            if not program:
                continue
            try:
                result = runner.measure(program, backend, arguments.repeats)
            except JobError as error:
                sys.exit(f"{job.name}, {program} on {backend}: {error}")
            print_row(
                *(job.name, job.frames, backend, label, f"{result.seconds:.3f}"),
                *(f"{result.peak_bytes / 1e6:.0f}", f"{result.frame_bytes / 1e6:.3f}"),
                f"{result.seconds / our_seconds:.2f}x" if our_seconds else "",
                *(result.stats["limit"], result.stats["backend"].partition(" (")[0]),
            )
            if arguments.stats:
                print("   ", " | ".join(f"{key} {rest}" for key, rest in result.stats.items()))
            our_seconds = result.seconds


def program_path(text: str) -> str:
    found = shutil.which(text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return os.path.abspath(found)


def list_of(choices: tuple[str, ...]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if not set(text.split(",")) <= set(choices):
            raise argparse.ArgumentTypeError(f"expected some of {','.join(choices)}")
        return text.split(",")

    return parse


def usable_backends(program: str) -> list[str]:
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
    if "\ngpu 0:" in version.stdout:
        return list(BACKENDS)
    print("skipped: --backend gpu, since circler finds no GPU")
    return [backend for backend in BACKENDS if backend != "gpu"]


def parse_arguments() -> argparse.Namespace:
    names = tuple(job.name for job in list_jobs(1))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("program", nargs="?", type=program_path, default="build/circler", help="(build/circler)")
    add("--against", type=program_path, metavar="PROGRAM", help="another circler to compare with")
    add("--jobs", type=list_of(names), default=names, help=f"some of {','.join(names)}")
    add("--backends", type=list_of(BACKENDS), help=f"some of {','.join(BACKENDS)}")
    add("--scale", type=float, default=1, help="multiplies the frames and the points (1)")
    add("--repeats", type=int, default=2, help="timed runs, of which the quickest counts (2)")
    add("--folder", default="/dev/shm", help="for inputs and frames, up to 10 GB (/dev/shm)")
    add("--stats", action="store_true", help="also print each row's --stats")
    arguments = parser.parse_args()
    if not 0 < arguments.scale <= 1 or arguments.repeats < 1:
        parser.error("--scale must be above 0 and at most 1, and --repeats at least 1")
    arguments.backends = arguments.backends or usable_backends(arguments.program)
    return arguments


def main() -> None:
    arguments = parse_arguments()
    print_row(
        *("job", "frames", "backend", "program", "seconds", "host MB", "MB/frame", "ratio"),
        *("limit", "drawn by"),
    )
    with tempfile.TemporaryDirectory(prefix="circler-jobs-", dir=arguments.folder) as name:
        folder = Path(name).resolve()
        for job in list_jobs(arguments.scale):
            if job.name not in arguments.jobs:
                continue
            if not (folder / job.input).exists():
                for earlier_input in folder.glob("*.npy"):
                    earlier_input.unlink()
                if job.write_input:
                    job.write_input(folder / job.input)
            report_job(job, folder, arguments)


if __name__ == "__main__":
    main()
