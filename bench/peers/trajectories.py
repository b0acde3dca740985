"""Reads every position of a trajectory with MDAnalysis, for compare.py.

Usage: trajectories.py cold|warm FILE

It takes the format's reader directly, which is quicker than through a Universe, and computes
nothing. XTC's offsets are those that an earlier run has stored. A warm process prints one reading's
seconds for each line of its input.
"""

import sys
import time
import warnings
from pathlib import Path

import MDAnalysis
import numpy as np
from MDAnalysis.coordinates.base import ReaderBase
from MDAnalysis.coordinates.core import get_reader_for

warnings.filterwarnings("ignore", module="MDAnalysis")  # about its next release

SIDE = 215.0  # in angstroms, which gives a million atoms the density of water


def write_water(path: Path, atoms: int, frames: int) -> Path:
    """Molecules of three atoms in no order, as in a liquid that has mixed."""
    random = np.random.default_rng(1)
    universe = MDAnalysis.Universe.empty(atoms, trajectory=True)
    universe.dimensions = [SIDE, SIDE, SIDE, 90, 90, 90]
    molecule = np.arange(atoms) // 3
    with MDAnalysis.Writer(str(path), atoms) as writer:
        for frame in range(frames):
            bonds = random.normal(size=(atoms, 3))
            bonds /= np.linalg.norm(bonds, axis=1, keepdims=True)
            bonds[::3] = 0
            universe.atoms.positions = random.uniform(0, SIDE, (atoms, 3))[molecule] + bonds
            universe.trajectory.ts.frame = frame
            writer.write(universe)
    return path


def open_reader(path: Path) -> ReaderBase:
    return get_reader_for(str(path))(str(path), convert_units=False)


def bounds(path: Path) -> tuple[list[float], list[float]]:
    """The lowest and highest x, y and z of all frames."""
    with open_reader(path) as reader:
        corners = np.array([(ts.positions.min(axis=0), ts.positions.max(axis=0)) for ts in reader])
    return corners[:, 0].min(axis=0).tolist(), corners[:, 1].max(axis=0).tolist()


def read_seconds(path: Path) -> float:
    start = time.perf_counter()
    with open_reader(path) as reader:
        for _ in reader:
            pass
    return time.perf_counter() - start


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["cold", name]:
            read_seconds(Path(name))
        case ["warm", name]:
            for _ in sys.stdin:
                print(read_seconds(Path(name)), flush=True)
        case _:
            sys.exit(__doc__)
