"""The Python peers. Each imports only what it uses, since its whole process may be timed.

Usage: plot.py MODE PEER INPUT OUTPUT.png READER

Each draws the unit square on white at 1024 x 1024. In the mode `cold` it does so once. In the mode
`warm` it reads and draws for each line of standard input, and prints the seconds that this took.
The mode `in-memory` is the same, but it reads the input only once, beforehand.
"""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIDE = 1024
POINT_RADIUS = 1.0  # pixels
POINT_ALPHA = 0.1  # much fainter, and matplotlib's 8-bit blending loses the ink
CSV_READERS = ("polars", "pyarrow")  # pandas' own parser is several times slower than either
PARQUET_READERS = ("polars", "pyarrow")
POINTS_PER_INCH = 72  # at this resolution, one of matplotlib's points is one pixel
FAST_PNG = {"compress_level": 1}

Columns = tuple[Any, ...]


def read_circles(path: str) -> Columns:
    import numpy as np

    return tuple(np.fromfile(path, np.float32).reshape(-1, 7).T)


def read_npy(path: str) -> Columns:
    import numpy as np

    return tuple(np.ascontiguousarray(np.load(path, mmap_mode="r").T))


def read_by_polars(path: str) -> Columns:
    import polars

    read = polars.read_parquet if path.endswith(".parquet") else polars.read_csv
    table = read(path, columns=["x", "y"])
    return table["x"].to_numpy(), table["y"].to_numpy()


def read_by_pyarrow(path: str) -> Columns:
    if path.endswith(".parquet"):
        from pyarrow import parquet

        table = parquet.ParquetFile(path, memory_map=True).read(["x", "y"])
    else:
        from pyarrow import csv

        options = csv.ConvertOptions(include_columns=["x", "y"])
        table = csv.read_csv(path, convert_options=options)
    return table["x"].to_numpy(), table["y"].to_numpy()


def blank_axes() -> "Axes":
    from matplotlib.figure import Figure

    inches = SIDE / POINTS_PER_INCH
    figure = Figure(figsize=(inches, inches), dpi=POINTS_PER_INCH)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    return axes


def matplotlib_circles(columns: Columns, output: str) -> None:
    import numpy as np

    x, y, radii, *channels = columns
    colours = np.stack(channels, axis=1).clip(0, 1)
    axes = blank_axes()
    axes.scatter(x, y, s=(2 * SIDE * radii) ** 2, c=colours, linewidths=0)
    axes.figure.savefig(output, pil_kwargs=FAST_PNG)


def matplotlib_points(columns: Columns, output: str) -> None:
    axes = blank_axes()
    # plot() stamps one prepared marker, which is far quicker than scatter().
    axes.plot(
        *columns,
        "ok",
        markersize=2 * POINT_RADIUS,
        markeredgewidth=0,
        alpha=POINT_ALPHA,
    )
    axes.figure.savefig(output, pil_kwargs=FAST_PNG)


def datashader_points(columns: Columns, output: str) -> None:
    import datashader
    import pandas

    x, y = columns
    canvas = datashader.Canvas(SIDE, SIDE, x_range=(0, 1), y_range=(0, 1))
    counts = canvas.points(pandas.DataFrame({"x": x, "y": y}, copy=False), "x", "y")
    picture = datashader.tf.shade(counts, cmap=["white", "black"], how="eq_hist")
    picture.to_pil().save(output, **FAST_PNG)


READERS = {
    "circles": read_circles,
    "npy": read_npy,
    "polars": read_by_polars,
    "pyarrow": read_by_pyarrow,
}
PEERS = {
    "matplotlib-circles": matplotlib_circles,
    "matplotlib-points": matplotlib_points,
    "datashader": datashader_points,
}


def draw_on_request(draw: Callable[[], None]) -> None:
    for _ in sys.stdin:
        start = time.perf_counter()
        draw()
        print(time.perf_counter() - start, flush=True)


def main(mode: str, peer: str, path: str, output: str, reader: str) -> None:
    read, draw = READERS[reader], PEERS[peer]
    if mode == "warm":
        draw_on_request(lambda: draw(read(path), output))
    elif mode == "in-memory":
        columns = read(path)
        draw_on_request(lambda: draw(columns, output))
    else:
        draw(read(path), output)


if __name__ == "__main__":
    if len(sys.argv) != 6 or sys.argv[1] not in ("cold", "warm", "in-memory"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
