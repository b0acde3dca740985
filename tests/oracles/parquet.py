"""Writes Parquet files with pyarrow, and prints what pyarrow reads from them.

Usage: parquet.py seeded|folders|shapes|samples
       parquet.py read FILE...
"""

import itertools
import struct
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from expected import Cell, Frame, expect

RANDOM = np.random.default_rng(1)
CODECS = ("none", "snappy", "gzip", "zstd", "lz4")
PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}
ROUNDING = 3e-16  # a long decimal is rounded to a double before it is scaled


def text_of(value: bytes) -> str:
    try:
        return value.hex() if 0 in value else value.decode()
    except UnicodeDecodeError:
        return value.hex()


def cells_of(array: pa.Array) -> list[Cell]:
    kind = array.type
    if pa.types.is_temporal(kind):
        counts = array.view(pa.int32() if kind.bit_width == 32 else pa.int64()).to_pylist()
        parts = PER_SECOND[kind.unit] if pa.types.is_time(kind) else 1
        return [None if count is None else count / parts for count in counts]
    return [text_of(each) if isinstance(each, bytes) else each for each in array.to_pylist()]


def flat_columns(name: str, array: pa.Array) -> Iterator[tuple[str, list[Cell]]]:
    if isinstance(array, pa.ExtensionArray):
        yield from flat_columns(name, array.storage)
    elif pa.types.is_struct(array.type):
        for field, child in zip(array.type, array.flatten(), strict=True):
            yield from flat_columns(f"{name}_{field.name}", child)
    elif name == "geometry" and pa.types.is_binary(array.type):
        points = [struct.unpack("<BIdd", each) for each in array.to_pylist()]
        yield "geometry_x", [point[2] for point in points]
        yield "geometry_y", [point[3] for point in points]
    elif not pa.types.is_nested(array.type):
        yield name, cells_of(array)


def expect_table(path: str, table: pa.Table) -> None:
    columns: dict[str, list[Cell]] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        columns.update(flat_columns(name, column.combine_chunks()))
    has_decimals = any(pa.types.is_decimal(kind) for kind in table.schema.types)
    expect(path, Frame(columns), tolerance=ROUNDING * has_decimals)


def random_table(rows: int, null_share: float) -> pa.Table:
    def column(values: Any, kind: pa.DataType = None) -> pa.Array:  # noqa: ANN401
        return pa.array(values, kind, mask=RANDOM.random(rows) < null_share)

    def integers(kind: str) -> Any:  # noqa: ANN401
        return RANDOM.integers(np.iinfo(kind).min, np.iinfo(kind).max, rows, kind, endpoint=True)

    small = RANDOM.integers(-30000, 30000, rows, np.int32)
    words = RANDOM.choice(["", "a", "ab", "abc", "Zürich", "星", "x" * 70], rows).tolist()
    columns = {f"{sign}int{bits}": column(integers(f"{sign}int{bits}"))
               for sign in ("", "u") for bits in (8, 32, 64)}  # fmt: skip
    columns |= {f"float{bits}": column(RANDOM.normal(size=rows).astype(f"float{bits}"))
                for bits in (16, 32, 64)}  # fmt: skip
    for digits in (7, 15, 30):
        amounts = [Decimal(int(each) * 3 ** (2 * (digits - 6))).scaleb(-3) for each in small]
        columns[f"decimal{digits}"] = column(amounts, pa.decimal128(digits, 3))
    for unit in PER_SECOND:
        columns[unit] = column(integers("int64") // 10**7, pa.timestamp(unit, "UTC"))
    inner = pa.StructArray.from_arrays([column(words)], ["b"], mask=pa.array(small % 5 == 0))
    return pa.table(
        columns
        | {
            "rising": column(np.arange(rows) // 50),
            "flag": column(small > 0),
            "day": column(small, pa.date32()),
            "clock": column(abs(small), pa.time32("ms")),
            "list": column([[1.5] * (each % 3) for each in small], pa.list_(pa.float32())),
            "word": column(words, pa.string()),
            "serial": column([f"row {each}" for each in small], pa.string()),
            "category": pa.DictionaryArray.from_arrays(
                column(small % 3), ["c", "b", "a", "unused"]
            ),
            "map": column([[("key", 1)]] * rows, pa.map_(pa.string(), pa.int8())),
            "bytes": column([RANDOM.bytes(5) for _ in small], pa.binary(5)),
            "nothing": pa.nulls(rows),
            "nested": pa.StructArray.from_arrays(
                [column(small), inner], ["a", "inner"], mask=pa.array(small % 7 == 0)
            ),
        }
    )


def layouts() -> list[dict[str, Any]]:
    integers = ["int8", "int32", "int64", "uint32", "uint64", "rising", "day", "ns", "nested.a"]
    fixed = ["bytes", "decimal30", "float16"]
    encodings = [
        dict.fromkeys(integers, "DELTA_BINARY_PACKED")
        | dict.fromkeys(["serial", *fixed], "DELTA_BYTE_ARRAY")
        | {"word": "DELTA_LENGTH_BYTE_ARRAY", "flag": "RLE"},
        dict.fromkeys([*integers, *fixed, "float32", "float64"], "BYTE_STREAM_SPLIT"),
    ]
    return [
        {},
        {"dictionary_pagesize_limit": 300, "write_page_checksum": True},
        {"use_dictionary": False, "store_decimal_as_integer": True},
        {"use_deprecated_int96_timestamps": True, "data_page_size": 1 << 20},
        *({"use_dictionary": False, "column_encoding": each} for each in encodings),
    ]


def seeded() -> None:
    cases = itertools.product(("1.0", "2.0"), (0, 0.3), layouts())
    for number, (version, null_share, layout) in enumerate(cases):
        table = random_table(int(RANDOM.integers(1100, 1500)), null_share)
        options = {"row_group_size": 1050, "data_page_size": 700, "write_batch_size": 97} | layout
        path, codec = f"{number}.parquet", CODECS[number % len(CODECS)]
        pq.write_table(table, path, compression=codec, data_page_version=version, **options)
        read(path)
    for rows, null_share in ((0, 0), (1, 0), (40, 1)):
        pq.write_table(random_table(rows, null_share), f"{rows}-rows.parquet")
        read(f"{rows}-rows.parquet")


def folders() -> None:
    table = random_table(120, 0.1).drop_columns(["category", "map"])
    Path("parts").mkdir()
    for part in range(12):
        pq.write_table(table.slice(part * 10, 10), f"parts/part.{part}.parquet")
    Path("parts/_SUCCESS").touch()
    Path("parts/.part.0.parquet.crc").write_text("crc")
    expect_table("parts", table)

    keys = {"year": [999, 2020, 2020], "site": ["a/b =c", "Zürich", None]}
    table = pa.table({"x": [1.0, 2.0, 3.0], **keys})
    pq.write_to_dataset(table, "hive", partition_cols=list(keys))
    expect_table("hive", table)

    Path("changed").mkdir()
    first = {"x": pa.array([1], pa.int8()), "t": pa.array([5], pa.timestamp("us")), "a": [None]}
    second = {"b": [7], "a": ["text"], "t": pa.array([2], pa.timestamp("ms")), "x": [0.5]}
    pq.write_table(pa.table(first), "changed/1")
    pq.write_table(pa.table(second), "changed/2")
    joined = {"x": [1, 0.5], "t": [5, 2000], "a": [None, "text"], "b": [None, 7]}
    expect_table("changed", pa.table(joined))

    Path("clash").mkdir()
    pq.write_table(pa.table({"x": [1]}), "clash/1")
    pq.write_table(pa.table({"x": ["one"]}), "clash/2")
    pq.write_table(pa.table({"x": [1.0] * 99, "y": [2.0] * 99}), "brotli", compression="brotli")
    pq.write_table(pa.table({"id": [2**62, None, 2**62 + 1, -5]}), "ids")


def shapes() -> None:
    """Points in WKB: both byte orders, with z as ISO and as PostGIS write it, and a null."""
    points = [
        struct.pack("<BIdd", 1, 1, 1, 2),
        struct.pack(">BIddd", 0, 1001, 3, 4, 9),
        None,
        struct.pack("<BIIddd", 1, 0xA0000001, 4326, 5, 6, 9),
    ]
    others: dict[str, list[Any]] = {"people": [70, 10, 20, 30], "area": [0.5, 0.1, 0.9, 0.2]}
    columns: dict[str, list[Any]] = {"geom_x": [1, 3, None, 5], "geom_y": [2, 4, None, 6]}
    for name in ("dictionary", "plain"):
        table = pa.table({"geom": points} | others)
        pq.write_table(table, name, use_dictionary=name == "dictionary", row_group_size=3)
        expect(name, Frame(columns | others))
    line = struct.pack("<BIIdddd", 1, 2, 2, 0, 0, 1, 1)
    pq.write_table(pa.table({"geometry": [*points[:3], line]} | others), "line")
    pq.write_table(pa.table({"geometry": ["POINT (1 2)"]}), "text")
    expect("text", Frame({"geometry": ["POINT (1 2)"]}))


def samples() -> None:
    """The small files of tests/fuzz/corpus/parquet."""
    for number, layout in enumerate(layouts()):
        names = [
            "int32",
            "uint64",
            "float32",
            "decimal30",
            "ns",
            "flag",
            "word",
            "serial",
            "nested",
        ]
        table = random_table(20, 0.2).select([*names, "list"])
        options = {"data_page_version": f"{1 + number % 2}.0", "write_statistics": False} | layout
        codec = CODECS[(number + 2) % len(CODECS)] if number < 3 else "none"
        pq.write_table(table, f"{number}.parquet", compression=codec, store_schema=False, **options)
    points = {name: RANDOM.random(60, np.float32) for name in ("x", "y", "z", "vx", "vy")}
    points |= {"mass": pa.array(RANDOM.integers(1, 9, 60), mask=RANDOM.random(60) < 0.1)}
    table = pa.table(points | {"kind": RANDOM.choice(["A", "B", "C"], 60)})
    pq.write_table(table, "points.parquet", row_group_size=40, store_schema=False)


def read(*paths: str) -> None:
    for path in paths:
        expect_table(path, pq.ParquetFile(path).read())


if __name__ == "__main__":
    if sys.argv[1] == "read":
        read(*sys.argv[2:])
    else:
        {"seeded": seeded, "folders": folders, "shapes": shapes, "samples": samples}[sys.argv[1]]()
