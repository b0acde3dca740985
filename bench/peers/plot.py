"""The Python peers. Each imports only what it uses, since its whole process is timed.

Usage: plot.py matplotlib-circles CIRCLES OUTPUT.png
       plot.py matplotlib-points|datashader TABLE.csv OUTPUT.png READER

Each draws the unit square on white at 1024 x 1024.
"""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIDE = 1024
POINT_RADIUS = 1.0  # pixels
POINT_ALPHA = 0.1  # much fainter, and matplotlib's 8-bit blending loses the ink
READERS = ("polars", "pyarrow")  # pandas, on its own parser, is several times slower than either
POINTS_PER_INCH = 72  # at this resolution, one of matplotlib's points is one pixel
FAST_PNG = {"compress_level": 1}


def read_points(path: str, reader: str) -> tuple[Any, Any]:
    if reader == "polars":
        import polars

        table = polars.read_csv(path, columns=["x", "y"])
    else:
        from pyarrow import csv

        table = csv.read_csv(path, convert_options=csv.ConvertOptions(include_columns=["x", "y"]))
    return table["x"].to_numpy(), table["y"].to_numpy()


def blank_axes() -> "Axes":
    from matplotlib.figure import Figure

    inches = SIDE / POINTS_PER_INCH
    figure = Figure(figsize=(inches, inches), dpi=POINTS_PER_INCH)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    return axes


def matplotlib_circles(path: str, output: str) -> None:
    import numpy as np

    circles = np.fromfile(path, np.float32).reshape(-1, 7)
    diameters = 2 * SIDE * circles[:, 2]
    axes = blank_axes()
    axes.scatter(*circles[:, :2].T, s=diameters**2, c=circles[:, 3:].clip(0, 1), linewidths=0)
    axes.figure.savefig(output, pil_kwargs=FAST_PNG)


def matplotlib_points(path: str, output: str, reader: str) -> None:
    axes = blank_axes()
    # plot() stamps one prepared marker, which is far quicker than scatter().
    axes.plot(
        *read_points(path, reader),
        "ok",
        markersize=2 * POINT_RADIUS,
        markeredgewidth=0,
        alpha=POINT_ALPHA,
    )
    axes.figure.savefig(output, pil_kwargs=FAST_PNG)


def datashader_points(path: str, output: str, reader: str) -> None:
    import datashader
    import pandas

    x, y = read_points(path, reader)
    canvas = datashader.Canvas(SIDE, SIDE, x_range=(0, 1), y_range=(0, 1))
    counts = canvas.points(pandas.DataFrame({"x": x, "y": y}, copy=False), "x", "y")
    picture = datashader.tf.shade(counts, cmap=["white", "black"], how="eq_hist")
    picture.to_pil().save(output, **FAST_PNG)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["matplotlib-circles", path, output]:
            matplotlib_circles(path, output)
        case ["matplotlib-points", path, output, reader]:
            matplotlib_points(path, output, reader)
        case ["datashader", path, output, reader]:
            datashader_points(path, output, reader)
        case _:
            sys.exit(__doc__)
