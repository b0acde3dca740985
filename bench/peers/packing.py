"""Draws a LAMMPS dump with OVITO, as circler's --spheres does, for compare.py.

Usage: packing.py cold|warm RENDERER DUMP PICTURE

A warm process prints the seconds of reading, drawing and writing for each line of its input. Each
renderer has occlusion, and the four samples to a pixel that circler takes.
"""

import math
import sys
import time
from pathlib import Path

import numpy as np

RENDERERS = ("standard", "tachyon", "ospray")
SIDE = 1024
RADIUS = 0.5
CELLS = 63  # along each edge, with four atoms in each
CELL = 1.55
MIDDLE = CELLS * CELL / 2
HALF_VIEW = 1.65 * MIDDLE
AZIMUTH, ELEVATION = 30, 20
COLORS = ((255, 102, 102), (102, 102, 255))

CIRCLER_OPTIONS = (
    "--spheres",
    f"--size={SIDE}",
    f"--radius={RADIUS}",
    f"--camera={AZIMUTH},{ELEVATION}",
    f"--view={-HALF_VIEW},{-HALF_VIEW},{HALF_VIEW},{HALF_VIEW}",
    "--colormap=" + ",".join(f"#{bytes(color).hex()}" for color in COLORS),
)


def write_dump(path: Path) -> Path:
    """A hot crystal of a million atoms in no order, with a ball of a second type at one corner."""
    random = np.random.default_rng(1)
    basis = np.array([[0, 0, 0], [0, 2, 2], [2, 0, 2], [2, 2, 0]]) / 4 + 0.25
    sites = (np.indices((CELLS,) * 3).reshape(3, -1, 1).T + basis[:, None]).reshape(-1, 3)
    positions = random.permutation(random.normal(CELL * sites, 0.1))
    types = 1 + (np.linalg.norm(positions - [2 * MIDDLE, 0, 2 * MIDDLE], axis=1) < MIDDLE)
    header = (
        f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(types)}\nITEM: BOX BOUNDS pp pp pp\n"
        + f"0 {2 * MIDDLE}\n" * 3
        + "ITEM: ATOMS id type x y z"
    )
    rows = np.column_stack([1 + np.arange(len(types)), types, positions])
    np.savetxt(path, rows, "%d %d %g %g %g", header=header, comments="")
    return path


def draw_seconds(renderer: str, dump: str, picture: str) -> float:
    from ovito import io, vis

    start = time.perf_counter()
    pipeline = io.import_file(dump)
    data = pipeline.compute()
    data.cell.vis.enabled = False
    data.particles.vis.radius = RADIUS
    pipeline.add_to_scene()
    turn, rise = math.radians(AZIMUTH), math.radians(ELEVATION)
    away = np.array([-math.sin(turn), math.cos(turn), -math.tan(rise)]) * math.cos(rise)
    view = vis.Viewport(
        type=vis.Viewport.Type.Ortho,
        camera_dir=away,
        camera_pos=MIDDLE - 4 * MIDDLE * away,
        fov=HALF_VIEW,
    )
    if renderer == "standard":
        engine = vis.StandardRenderer(ambient_occlusion=True, antialiasing_level=2)
    elif renderer == "tachyon":
        engine = vis.TachyonRenderer(antialiasing_samples=3, shadows=False)  # it adds one
    else:
        engine = vis.OSPRayRenderer(
            samples_per_pixel=4,
            refinement_iterations=1,
            max_ray_recursion=1,
            denoising_enabled=False,
        )
    view.render_image(size=(SIDE, SIDE), filename=picture, renderer=engine)
    seconds = time.perf_counter() - start
    pipeline.remove_from_scene()
    return seconds


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["cold", renderer, dump, picture] if renderer in RENDERERS:
            draw_seconds(renderer, dump, picture)
        case ["warm", renderer, dump, picture] if renderer in RENDERERS:
            for _ in sys.stdin:
                print(draw_seconds(renderer, dump, picture), flush=True)
        case _:
            sys.exit(__doc__)
