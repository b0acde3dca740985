#!/usr/bin/env python3
"""Times whole processes that draw a large .npy of points at 4096 x 4096.

Usage: bench/points.py CIRCLER COUNT...

The points are twelve normal clusters in float32, written to $TMPDIR and so in the page cache.
It needs a GPU. Memory is the process's own: the mapped file is left out, unless $TMPDIR is a RAM
disk. Fails if the back ends draw different pictures.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

BLOCK = 1 << 22
CLUSTERS = 12
POLL_SECONDS = 0.005


def write_points(path: Path, count: int) -> None:
    points = np.lib.format.open_memmap(path, "w+", np.float32, (count, 2))
    centres = np.random.default_rng(0).uniform(-8, 8, (CLUSTERS, 2)).astype(np.float32)

    def fill(first: int) -> None:
        random = np.random.default_rng(first + 1)
        block = points[first : first + BLOCK]
        random.standard_normal(dtype=np.float32, out=block)
        block += centres.take(random.integers(CLUSTERS, size=len(block)), axis=0)

    with ThreadPoolExecutor() as threads:
        list(threads.map(fill, range(0, count, BLOCK)))
    points.flush()


def own_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return (
        sum(int(row.split()[1]) for row in lines if row.startswith(("RssAnon", "RssShmem"))) / 1024
    )


def measure(command: list[str]) -> tuple[float, float]:
    """Returns the seconds and the peak megabytes of one run."""
    start = time.perf_counter()
    peak = 0.0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            peak = max(peak, own_megabytes(process.pid))
            time.sleep(POLL_SECONDS)
    if process.returncode != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, peak


def report(circler: str, count: int, folder: Path) -> None:
    points, picture = folder / "points.npy", folder / "picture.png"
    write_points(points, count)
    first_pictures: dict[str, bytes] = {}
    for blend, backend in itertools.product(("over", "density"), ("auto", "gpu")):
        options = ["--size", "4096", "--blend", blend, "--backend", backend, "-o", str(picture)]
        seconds, megabytes = measure([circler, "render", str(points), *options])
        if first_pictures.setdefault(blend, picture.read_bytes()) != picture.read_bytes():
            sys.exit(f"{backend} drew another picture with --blend {blend}")
        print(f"{count:>13,} {blend:8} {backend:7} {seconds:7.2f} {megabytes:6.0f}", flush=True)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print(f"{'points':>13} {'blend':8} {'backend':7} {'seconds':>7} {'MB':>6}")
    for count in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            report(sys.argv[1], int(float(count)), Path(folder))


if __name__ == "__main__":
    main()
