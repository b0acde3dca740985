"""The files that circler and its peers read."""

from pathlib import Path

import numpy as np
import polars
import pyarrow
from numpy.typing import NDArray
from pyarrow import parquet

CIRCLE_FIELDS = 7  # see circle_file.h
CLUSTERS = 40


def read_circles(path: Path) -> NDArray[np.float32]:
    return np.fromfile(path, np.float32).reshape(-1, CIRCLE_FIELDS)


def write_scene(path: Path, circles: NDArray[np.float32]) -> Path:
    """Writes each circle as a JSON object, as a script would."""
    objects = ",\n".join(
        f'{{"x": {x:.6f}, "y": {y:.6f}, "r": {radius:.6f}, '
        f'"color": [{red:.3f}, {green:.3f}, {blue:.3f}], "alpha": {alpha:g}}}'
        for x, y, radius, red, green, blue, alpha in circles.tolist()
    )
    path.write_text(f'{{"circles": [\n{objects}\n]}}\n')
    return path


def clustered_points(rows: int) -> dict[str, NDArray[np.float64]]:
    """Clusters of points in the unit square, in random order."""
    random = np.random.default_rng(1)
    cluster = random.integers(CLUSTERS, size=rows)
    spread = random.uniform(0.01, 0.06, CLUSTERS)[cluster]
    return {
        axis: random.normal(random.uniform(0.15, 0.85, CLUSTERS)[cluster], spread) for axis in "xy"
    }


def write_array(path: Path, rows: int) -> Path:
    np.save(path, np.stack(list(clustered_points(rows).values()), axis=1).astype(np.float32))
    return path


def write_chosen_rows(path: Path, array: Path) -> Path:
    """What compare.py's formulas make of a .npy array, computed by NumPy."""
    x, y = np.load(array).astype(np.float64).T
    kept = x + y > 0.8
    np.save(path, np.stack([x[kept], y[kept] + 0.5 * np.log10(1 + x[kept])], axis=1))
    return path


def write_table(path: Path, rows: int, unused_columns: int) -> Path:
    columns = clustered_points(rows)
    unused = np.random.default_rng(2).random(rows)
    columns |= {f"unused{number}": unused for number in range(unused_columns)}
    polars.DataFrame(columns).write_csv(path, float_precision=6)
    return path


def write_parquet(path: Path, rows: int, writer: str) -> Path:
    """Each writer has its defaults: snappy for pyarrow, and so for pandas, and zstd for polars."""
    columns = clustered_points(rows) | {"unused": np.random.default_rng(2).random(rows)}
    if writer == "polars":
        polars.DataFrame(columns).write_parquet(path)
    else:
        parquet.write_table(pyarrow.table(columns), path)
    return path


def write_repeated(path: Path, rows: int, times: int) -> Path:
    """The same x, y and z again and again, as Parquet or as the coordinates of an HDF5 file."""
    columns = clustered_points(rows) | {"z": np.zeros(rows)}
    if path.suffix == ".parquet":
        table = pyarrow.table(columns)
        parquet.write_table(pyarrow.concat_tables([table] * times), path, use_dictionary=False)
        return path
    import h5py

    points = np.stack(list(columns.values()), axis=1)
    with h5py.File(path, "w") as file:
        array = file.create_dataset("Coordinates", (rows * times, 3), points.dtype)
        for start in range(0, rows * times, rows):
            array[start : start + rows] = points
    return path
