"""Writes trajectories with MDAnalysis and gsd, and prints what those libraries read from them.

Usage: simulations.py seeded|samples
       simulations.py read FILE...    for XTC, DCD and GSD
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import gsd.hoomd
import MDAnalysis
import numpy as np
from expected import Cell, Frame, expect
from MDAnalysis.coordinates.DCD import DCDReader
from MDAnalysis.lib.formats.libmdaxdr import XTCFile
from numpy.typing import ArrayLike, NDArray

RANDOM = np.random.default_rng(1)
SINGLE = 1e-6  # MDAnalysis keeps cells, times and numbers from text in single precision
CELLS = ((30, 40, 50, 90, 90, 90), (35.5, 35, 34.25, 80, 62, 45), (40, 40, 55, 90, 90, 120))
ATOMS = (  # residue, name, element
    ("ALA", "N", "N"),
    ("ALA", "CA", "C"),
    ("ALA", "HB12", "H"),
    ("CYS", "SG", "S"),
    ("HEM", "FE", "Fe"),
    ("TIP3", "OH2", "O"),
    ("CA", "CA", "Ca"),
    ("NA", "NA", "Na"),
    ("CLA", "CLA", "Cl"),
)


def named(names: str, values: ArrayLike) -> dict[str, list[Cell]]:
    columns = np.asarray(values).reshape(-1, len(names.split())).T.tolist()
    return dict(zip(names.split(), columns, strict=True))


def upper_corner(edges: ArrayLike) -> list[float] | None:
    if edges is None or not np.any(edges):
        return None
    return list(np.asarray(edges, np.float64).clip(min=0).sum(axis=0))


def read_xtc(path: str) -> None:
    with XTCFile(path) as file:
        frames = [
            Frame(named("x y z", each.x), each.step, each.time, upper_corner(each.box))
            for each in file
        ]
    expect(path, *frames)


def read_dcd(path: str) -> None:
    with DCDReader(path) as reader:
        header = reader._file.header
        frames = [
            Frame(
                named("x y z", each.positions),
                header["istart"] + each.frame * header["nsavc"],
                each.time,
                upper_corner(each.triclinic_dimensions),
            )
            for each in reader
        ]
    expect(path, *frames, tolerance=SINGLE)


def gsd_frame(frame: gsd.hoomd.Frame, has_steps: bool) -> Frame:
    particles = frame.particles
    lx, ly, lz, xy, xz, yz = map(float, frame.configuration.box)
    edges = np.array([[lx, 0, 0], [xy * ly, ly, 0], [xz * lz, yz * lz, lz]])
    columns = {
        **named("x y z", particles.position),
        "type": [particles.types[each] for each in particles.typeid],
        **named("typeid", particles.typeid),
        **named("diameter", particles.diameter),
        **named("ix iy iz", particles.image),
        **named("xu yu zu", particles.position + particles.image @ edges),
        **named("vx vy vz", particles.velocity),
        **{name: getattr(particles, name).tolist() for name in ("mass", "charge", "body")},
        **named(" ".join(f"orientation_{part}" for part in "1234"), particles.orientation),
    }
    if "particles/pair/energy" in frame.log:
        columns |= named("pair_energy", frame.log["particles/pair/energy"])
    step = int(frame.configuration.step) if has_steps else None
    return Frame(columns, step, None, list(np.abs(edges).sum(axis=0) / 2))


def read_gsd(path: str) -> None:
    with gsd.hoomd.open(path) as file:
        has_steps = bool(file.file.find_matching_chunk_names("configuration/step"))
        expect(path, *(gsd_frame(each, has_steps) for each in file), tolerance=1e-12)


def waters(count: int, side: float) -> NDArray[np.float64]:
    """Groups of close atoms, which XTC packs as runs of small steps of changing sizes."""
    group = np.cumsum(RANDOM.random(count) < 0.25)
    spread = RANDOM.choice([0.003, 0.05, 0.3], count + 1)[group // 20]
    middles = RANDOM.uniform(-0.1 * side, side, (count + 1, 3))[group]
    return middles + RANDOM.normal(size=(count, 3)) * spread[:, None]


def write_xtc(path: str, frames: list[NDArray[np.float64]], precision: float = 1000) -> str:
    with XTCFile(path, "w") as file:
        for number, positions in enumerate(frames):
            box = np.array([[1, 0, 0], [-0.25, 1, 0], [0.5, 0.25, 1.5]]) * (number != 1)
            file.write(positions, box, 500 * number, 0.1 * number, precision)
    return path


def seeded_xtc() -> Iterator[str]:
    for count in (1, 9, 10, 700):
        yield write_xtc(f"{count}.xtc", [waters(count, 5) for _ in range(3)])
    # A position takes up to 32 bits, up to 56, up to 72, and then bits for each axis.
    for side in (0.5, 100, 300, 15_000, 200_000):
        gas = RANDOM.random((300, 3)) * min(side, 15_000)  # the library cannot pack wider steps
        yield write_xtc(f"side-{side}.xtc", [waters(300, side), gas])
    for precision in (10, 100_000):
        yield write_xtc(f"precision-{precision}.xtc", [waters(300, 8)], precision)
    yield write_xtc("one-place.xtc", [np.ones((40, 3))])


def universe(repeats: int, frames: int, side: float) -> MDAnalysis.Universe:
    residues, names, elements = zip(*ATOMS * repeats, strict=True)
    count = len(names)
    atoms = MDAnalysis.Universe.empty(count, count, atom_resindex=np.arange(count))
    for attribute, values in {
        "names": names,
        "resnames": residues,
        "elements": elements,
        "resids": np.arange(count) + 7,
        "chainIDs": RANDOM.choice(list("AB"), count),
        "segids": ["PROT"],
        "occupancies": RANDOM.random(count),
        "tempfactors": RANDOM.uniform(0, 150, count),
        "altLocs": RANDOM.choice(["", "A"], count),
        "record_types": RANDOM.choice(["ATOM", "HETATM"], count),
    }.items():
        atoms.add_TopologyAttr(attribute, values)
    positions, velocities = RANDOM.uniform(-side, side, (2, frames, count, 3))
    cells = np.array(CELLS[:frames], np.float32)
    return atoms.load_new(positions, velocities=velocities / 10, dimensions=cells, order="fac")


def write_frames(path: str, atoms: MDAnalysis.Universe, **options: float) -> str:
    with MDAnalysis.Writer(path, len(atoms.atoms), **options) as writer:
        for _ in atoms.trajectory:
            writer.write(atoms)
    return path


def labels_of(atoms: MDAnalysis.AtomGroup) -> dict[str, list[Cell]]:
    return {
        "element": [element for _, _, element in ATOMS] * (len(atoms) // len(ATOMS)),
        "name": atoms.names.tolist(),
        "resname": atoms.resnames.tolist(),
        "resid": atoms.resids.tolist(),
    }


def seeded_pdb() -> None:
    path = write_frames("models.pdb", universe(20, 3, 900), multiframe=True)
    read = MDAnalysis.Universe(path)
    atoms = read.atoms
    constant = {
        **labels_of(atoms),
        "chain": atoms.chainIDs.tolist(),
        "segment": atoms.segids.tolist(),
        "occupancy": atoms.occupancies.tolist(),
        "bfactor": atoms.tempfactors.tolist(),
        "altloc": atoms.altLocs.tolist(),
        "record": atoms.record_types.tolist(),
        "serial": atoms.ids.tolist(),
    }
    box = CELLS[0][:3]  # MDAnalysis writes one CRYST1 for all models, and does not read it back
    frames = [Frame(named("x y z", ts.positions) | constant, box=box) for ts in read.trajectory]
    expect(path, *frames, tolerance=SINGLE)


def seeded_gro() -> None:
    """MDAnalysis has one frame in a file, so the frames are joined here."""
    written, frames, text = universe(20, 3, 5000), [], ""
    for _ in written.trajectory:
        written.atoms.write("one.gro")
        text += Path("one.gro").read_text()
        read = MDAnalysis.Universe("one.gro", convert_units=False)
        columns = named("x y z", read.atoms.positions) | labels_of(read.atoms)
        columns |= named("serial", read.atoms.ids) | named("vx vy vz", read.atoms.velocities)
        frames.append(Frame(columns, box=upper_corner(read.trajectory.ts.triclinic_dimensions)))
    Path("frames.gro").write_text(text)
    expect("frames.gro", *frames, tolerance=SINGLE)


def hoomd_frame(count: int, step: int, properties: str) -> gsd.hoomd.Frame:
    frame = gsd.hoomd.Frame()
    frame.configuration.step = step
    frame.configuration.box = [2, 2.5, 3, 0.25, -0.5, 0.125]
    frame.particles.N = count
    frame.particles.types = ["A", "long name", "C"]
    values = {
        "position": RANDOM.random((count, 3)),
        "typeid": RANDOM.integers(3, size=count),
        "diameter": RANDOM.random(count) / 4,
        "image": RANDOM.integers(-3, 4, (count, 3)),
        "velocity": RANDOM.normal(size=(count, 3)),
        "mass": RANDOM.random(count),
        "charge": RANDOM.normal(size=count),
        "body": RANDOM.integers(-1, 5, count),
        "orientation": RANDOM.normal(size=(count, 4)),
    }
    for name in properties.split() or values:
        setattr(frame.particles, name, values[name])
    return frame


def write_gsd(path: str, frames: list[gsd.hoomd.Frame]) -> str:
    with gsd.hoomd.open(path, "w") as file:
        file.extend(frames)
    return path


def logged(frame: gsd.hoomd.Frame) -> gsd.hoomd.Frame:
    frame.log["particles/pair/energy"] = RANDOM.normal(size=frame.particles.N)
    frame.log["volume"] = np.array([15.0])
    return frame


def seeded_gsd() -> Iterator[str]:
    later = [(50, "position"), (50, "velocity typeid"), (20, "position"), (0, "position"), (50, "")]
    frames = [hoomd_frame(count, 10 + step, names) for step, (count, names) in enumerate(later)]
    yield write_gsd("fallbacks.gsd", [hoomd_frame(50, 0, ""), *frames])
    yield write_gsd("logged.gsd", [logged(hoomd_frame(5, step, "position")) for step in range(99)])
    flat = hoomd_frame(8, 0, "position")
    flat.configuration.box = [4, 5, 0, 0.5, 0, 0]
    yield write_gsd("flat.gsd", [flat])


def read(path: str) -> None:
    {".xtc": read_xtc, ".dcd": read_dcd, ".gsd": read_gsd}[Path(path).suffix](path)


def seeded() -> None:
    for path in (*seeded_xtc(), *seeded_gsd()):
        read(path)
    read(write_frames("cells.dcd", universe(20, 3, 50), istart=100, nsavc=50, dt=0.1))
    seeded_pdb()
    seeded_gro()


def samples() -> None:
    """Small files of the same 18 atoms, which the fuzzers and other tests start from."""
    atoms = universe(2, 3, 1)
    write_frames("atoms.pdb", atoms, multiframe=True)
    write_frames("atoms.dcd", atoms)
    atoms.atoms.write("atoms.gro")
    write_xtc("atoms.xtc", [waters(18, 1) for _ in range(3)])
    write_xtc("wide.xtc", [waters(12, 15_000), waters(12, 200_000)])
    frames = [logged(hoomd_frame(18, step, "position typeid image")) for step in (0, 10, 20)]
    frames[0].particles.type_shapes = [
        {"type": "Sphere", "diameter": 0.25},
        {"type": "Polygon"},
        {},
    ]
    write_gsd("atoms.gsd", frames)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # about attributes that the files do without
    match sys.argv[1:]:
        case ["seeded"]:
            seeded()
        case ["samples"]:
            samples()
        case ["read", *paths]:
            for each in paths:
                read(each)
        case _:
            sys.exit(__doc__)
