"""Draws points by category with axes and a legend in matplotlib, for figures.py.

Usage: plot_figure.py plot|scatter INFO.json INPUT OUTPUT.png

`plot` stacks the categories, each stamped with one prepared marker, which is by far the quickest
way. `scatter` mixes them, as circler does.

INFO.json is circler's `info --json`, so the peer is spared choosing a view, colours and a layout.
For each line of standard input it reads and draws once, and prints the seconds that this took.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from plot import FAST_PNG, POINTS_PER_INCH, draw_on_request

FONT_PIXELS = 18


def read_table(path: str) -> polars.DataFrame:
    if path.endswith(".npy"):
        array = np.load(path, mmap_mode="r")
        return polars.DataFrame({name: np.array(array[name]) for name in array.dtype.names})
    return polars.read_csv(path)


def draw_points(axes: Axes, way: str, table: polars.DataFrame, layer: dict[str, Any]) -> None:
    size = 2 * layer["radius_pixels"]
    colors = {category["name"]: category["color"] for category in layer["categories"]}
    if way == "scatter":  # the rows are in random order already
        places = {name: place for place, name in enumerate(colors)}
        rows = table["cluster"].cast(polars.String).replace_strict(places).to_numpy()
        palette = to_rgba_array(list(colors.values()))
        axes.scatter(table["x"], table["y"], s=size**2, c=palette[rows], linewidths=0)
    stacked = table.partition_by("cluster", as_dict=True) if way == "plot" else {}
    groups = {str(name): group for (name,), group in stacked.items()}
    for name, color in colors.items():
        x, y = (groups.get(name, table.clear())[axis].to_numpy() for axis in "xy")
        axes.plot(x, y, "o", color=color, label=name, markersize=size, markeredgewidth=0)


def draw(way: str, info: dict[str, Any], path: str, output: str) -> None:
    (width, height), (left, top, across, down) = info["size"], info["plot_area"]
    x0, y0, x1, y1 = info["view"]
    figure = Figure((width / POINTS_PER_INCH, height / POINTS_PER_INCH), dpi=POINTS_PER_INCH)
    place = (left / width, 1 - (top + down) / height, across / width, down / height)
    axes = figure.add_axes(place, xlim=(x0, x1), ylim=(y0, y1))
    draw_points(axes, way, read_table(path), info["layers"][0])
    axes.tick_params(labelsize=FONT_PIXELS)
    axes.set_xlabel("x", fontsize=FONT_PIXELS)
    axes.set_ylabel("y", fontsize=FONT_PIXELS)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), title="cluster", fontsize=FONT_PIXELS)
    figure.savefig(output, pil_kwargs=FAST_PNG)


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[1] not in ("plot", "scatter"):
        sys.exit(__doc__)
    described = json.loads(Path(sys.argv[2]).read_text())
    draw_on_request(lambda: draw(sys.argv[1], described, sys.argv[3], sys.argv[4]))
