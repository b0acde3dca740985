"""Writes .npz and HDF5 files with NumPy, h5py and anndata, and prints what they hold.

Usage: arrays.py npz|groups|snapshots|h5md|anndata|netcdf|faulty|samples
       arrays.py public FOLDER
"""

import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias
from unittest import mock

import h5py
import numpy as np
from expected import Frame, expect
from numpy.typing import NDArray

RANDOM = np.random.default_rng(1)
ROWS = 300
NUMBER_TYPES = ("<f2", ">f4", "<f8", ">f8", "i1", ">i2", "<i4", ">i8", "u1", "<u2", "<u8", "?")

Array: TypeAlias = NDArray[Any]


def values(*shape: int, kind: str = "<f4") -> Array:
    return RANDOM.uniform(-100 * ("u" not in kind), 100, shape).astype(kind)


def words() -> Array:
    return RANDOM.choice(["", "a", "Zürich", "long " * 9], ROWS)


def parts(array: Array, names: str) -> dict[str, Array]:
    """`names` has one name for each column, or their stem."""
    numbered = [f"{names}_{i + 1}" for i in range(array.shape[1])]
    return dict(zip(names.split() if " " in names else numbered, array.T, strict=True))


def npz() -> None:
    numbers = {f"n{i}": values(ROWS, kind=kind) for i, kind in enumerate(NUMBER_TYPES)}
    positions, spin = values(ROWS, 3), np.asfortranarray(values(ROWS, 4, kind=">f8"))
    days, word = RANDOM.integers(20000, size=ROWS), words()
    arrays: dict[str, Any] = {
        "box": values(6),
        "word": word,
        "positions": positions,
        "spin": spin,
        **numbers,
    }
    arrays |= {"day": days.astype("M8[D]"), "pickled": word.astype(object), "step": np.array(5)}
    columns = parts(positions, "x y z") | {"word": word} | parts(spin, "spin") | numbers
    for save in (np.savez, np.savez_compressed):
        for limit in (zipfile.ZIP64_LIMIT, 10):
            path = f"{save.__name__}-{limit}.npz"
            with mock.patch.object(zipfile, "ZIP64_LIMIT", limit):
                save(path, **arrays)
            expect(path, Frame(columns | {"day": days}))

    film, mass, charge = np.asfortranarray(values(4, ROWS, 2)), values(ROWS), values(4, ROWS)
    np.savez_compressed("film.npz", pos=film, mass=mass, charge=charge)
    frames = [Frame(parts(film[i], "x y") | {"mass": mass, "charge": charge[i]}) for i in range(4)]
    expect("film.npz", *frames)
    np.savez("xy.npz", x=charge, y=-charge)
    expect("xy.npz", *(Frame({"x": row, "y": -row}) for row in charge))

    records = np.zeros(ROWS, [("u", ">f4"), ("name", "S3"), ("v", "i2")])
    records["u"], records["name"], records["v"] = mass, "abc", days
    np.savez("records.npz", records)
    expect("records.npz", Frame({"u": mass, "name": ["abc"] * ROWS, "v": days}))
    np.savez("two.npz", train=positions, test=spin[:20], score=mass[:20])
    expect("two.npz", Frame(parts(spin[:20], "test") | {"score": mass[:20]}), dataset="test")
    np.savez("cloud.npz", normals=-positions, points=positions)
    expect("cloud.npz", Frame(parts(positions, "points") | parts(-positions, "normals")))
    np.savez("transposed.npz", pos=positions.T)
    np.savez("one.npz", positions[:2, :2].round())


def write_group(group: h5py.Group, arrays: Mapping[str, Array], **options: object) -> None:
    for name, array in arrays.items():
        group.create_dataset(name, data=array, **options)


def groups() -> None:
    numbers = {f"n{i:02}": values(ROWS, kind=kind) for i, kind in enumerate(NUMBER_TYPES)}
    positions, word = values(ROWS, 3, kind="<f8"), words()
    encoded = np.char.encode(word)
    arrays = numbers | {"pos": positions, "s": encoded, "t": encoded.astype(h5py.string_dtype())}
    frame = Frame(parts(positions, "x y z") | numbers | {"s": word, "t": word})
    storages: list[dict[str, Any]] = [{}, {"chunks": True}, {"compression": 4, "shuffle": True}]
    for number, storage in enumerate(storages):
        versions = (("earliest", "v108", "v110")[number], "v110")
        with h5py.File(f"{number}.h5", "w", libver=versions, userblock_size=512 * number) as file:
            write_group(file.create_group("run/points"), arrays, **storage)
        expect(f"{number}.h5", frame)
    expect("0.h5", frame, dataset="/run/points/")
    with h5py.File("blocked.h5", "w", userblock_size=1024) as file:
        write_group(file, arrays)
    expect("blocked.h5", frame)

    records = np.zeros(ROWS, [("id", ">i4"), ("name", "S50"), ("vel", "f8", 3)])
    records["id"], records["name"], records["vel"] = numbers["n06"], encoded, positions
    with h5py.File("several.h5", "w") as file:
        file["table"] = records
        file["linked"] = h5py.ExternalLink("0.h5", "run/points")
        file["nowhere"] = h5py.SoftLink("/absent")
        joined = h5py.VirtualLayout((2 * ROWS, 3), "f8")
        for i in range(2):
            joined[i * ROWS : (i + 1) * ROWS] = h5py.VirtualSource(
                "1.h5", "run/points/pos", (ROWS, 3)
            )
        file.create_virtual_dataset("joined/pos", joined)
    table = {"id": records["id"], "name": word} | parts(positions, "vx vy vz")
    expect("several.h5", Frame(table), dataset="table")
    expect("several.h5", frame, dataset="linked")
    expect("several.h5", Frame(parts(np.tile(positions, (2, 1)), "x y z")), dataset="joined")

    # Longer than one answer of the reading process, and than the largest view of the file.
    for name, storage in (("long.h5", {}), ("long-chunks.h5", {"chunks": (70000, 2)})):
        with h5py.File(name, "w") as file:
            file.create_dataset("pos", data=np.arange(4.5e6).reshape(-1, 3), **storage)


def snapshots() -> None:
    gas, dark, masses, speeds = (
        values(ROWS, 3),
        values(7, 3, kind="<f8"),
        values(ROWS),
        values(7, 3),
    )
    for name, box in (("gadget.hdf5", 25.0), ("swift.hdf5", [1.0, 2.0, 3.0])):
        with h5py.File(name, "w") as file:
            time = 0.5 if name == "gadget.hdf5" else [0.5]
            file.create_group("Header").attrs.update(BoxSize=box, Time=time, MassTable=[0, 0.25])
            write_group(file.create_group("PartType0"), {"Coordinates": gas, "Masses": masses})
            write_group(file.create_group("PartType1"), {"Coordinates": dark, "Velocities": speeds})
        bounds = np.broadcast_to(box, 3).tolist()
        expect(name, Frame(parts(gas, "x y z") | {"Masses": masses}, time=0.5, box=bounds))
        columns = parts(dark, "x y z") | parts(speeds, "vx vy vz") | {"Masses": np.full(7, 0.25)}
        expect(name, Frame(columns, time=0.5, box=bounds), dataset="PartType1")
    for part, counts in enumerate(([ROWS, 0], [0, 7])):
        with h5py.File(f"split.{part}.hdf5", "w") as file:
            header = file.create_group("Header").attrs
            header.update(NumFilesPerSnapshot=2, NumPart_ThisFile=counts, NumPart_Total=[ROWS, 7])
            file[f"PartType{part}/Coordinates"] = dark if part else gas


def h5md() -> None:
    positions, speeds, species = values(5, 40, 3), values(5, 40, 3), values(40, kind="u1")
    steps, edges = np.arange(5) * 10 + 100, RANDOM.integers(1, 9, (5, 3, 3)) * np.tri(3)
    for name in ("listed.h5md", "regular.h5md"):
        with h5py.File(name, "w") as file:
            file.create_group("h5md")
            group = file.create_group("particles/solvent")
            elements = {"position": positions, "velocity": speeds, "force": speeds}
            write_group(
                group, {f"{key}/value": each for key, each in elements.items()}, chunks=(2, 9, 2)
            )
            write_group(
                group, {"species": species, "force/step": steps + 1, "velocity/step": steps}
            )
            if name == "listed.h5md":
                write_group(group, {"position/step": steps, "position/time": steps / 4})
                write_group(group, {"box/edges/value": edges, "box/edges/step": steps})
            else:
                group["position/step"], group["position/time"], group["box/edges"] = (
                    10,
                    2.5,
                    [4, 5, 6],
                )
                group["position/step"].attrs["offset"] = 100
                group["position/time"].attrs["offset"] = 25
        frames = []
        for i, step in enumerate(steps):
            columns = parts(positions[i], "x y z") | {"species": species}
            box = edges[i].sum(axis=0) if name == "listed.h5md" else [4, 5, 6]
            frames.append(Frame(columns | parts(speeds[i], "vx vy vz"), int(step), step / 4, box))
        expect(name, *frames)
        expect(name, *frames, dataset="particles/solvent/position")


def expect_anndata(path: str, index: str, embedding: str, dataset: str = "") -> None:
    import anndata

    data = anndata.read_h5ad(path)
    table = data.obs.reset_index(names=index)
    with h5py.File(path) as file:
        in_records = isinstance(file["obs"], h5py.Dataset)
    columns: dict[str, Any] = parts(data.obsm[embedding], embedding)
    for name in table if in_records else sorted(table):
        cells = (
            table[name].cat.rename_categories(str)
            if table[name].dtype == "category"
            else table[name]
        )
        columns[name] = cells.astype(object).where(cells.notna(), None)
    for name in sorted(set(data.obsm) - {embedding}):
        columns |= parts(data.obsm[name], name)
    expect(path, Frame(columns), dataset=dataset)


def anndata_files() -> None:
    import anndata
    import pandas as pd

    codes = RANDOM.integers(-1, 3, ROWS)
    cells = {
        "kind": pd.Categorical.from_codes(codes, ["T", "B", "NK", "unused"]),
        "batch": pd.Categorical.from_codes(codes, [10, 20, 30]),
        "count": pd.arrays.IntegerArray(values(ROWS, kind="i8"), codes == 1),
        "flag": codes > 0,
        "score": values(ROWS),
    }
    embeddings = {"X_pca": values(ROWS, 5), "X_umap": values(ROWS, 2)}
    table = pd.DataFrame(cells, index=pd.Index([f"cell {i}" for i in range(ROWS)], dtype=object))
    anndata.AnnData(obs=table, obsm=embeddings).write_h5ad("cells.h5ad", compression="gzip")
    expect_anndata("cells.h5ad", "_index", "X_umap")
    expect_anndata("cells.h5ad", "_index", "X_pca", dataset="obsm/X_pca")
    places = pd.DataFrame(embeddings["X_umap"], table.index, ["y", "x"])
    others: dict[str, Any] = {"X_pca": embeddings["X_pca"], "spatial": places}
    anndata.AnnData(obs=table[["score"]], obsm=others).write_h5ad("places.h5ad")
    columns = {"_index": table.index, "x": places.x, "y": places.y, "score": table.score}
    expect("places.h5ad", Frame(columns))
    others["UMAP"] = others.pop("spatial").to_numpy()
    anndata.AnnData(obs=table, obsm=others).write_h5ad("from-r.h5ad")
    expect_anndata("from-r.h5ad", "_index", "UMAP")
    expect_anndata("from-r.h5ad", "_index", "X_pca", dataset="pca")
    with h5py.File("0.7.h5ad", "w") as file:
        file.create_group("var")
        write_group(
            file, {"obs/kind": codes, "obs/__categories/kind": np.array([b"T", b"B", b"NK"])}
        )
        file["obsm/X_tsne"] = embeddings["X_umap"]
    kinds = np.array(["T", "B", "NK", ""])[codes]
    expect("0.7.h5ad", Frame(parts(embeddings["X_umap"], "X_tsne") | {"kind": kinds}))


def netcdf() -> None:
    """Arrays with NetCDF's attributes, and the groups that pandas' to_hdf() writes."""
    with h5py.File("packed.nc", "w") as file:
        write_group(
            file, {"lon": np.array([-9999, 2, 7], "i2"), "lat": np.array([1, 1e20, 3], "f4")}
        )
        file["lon"].attrs.update(_FillValue=np.int16(-9999), scale_factor=0.25, add_offset=100)
        file["lat"].attrs.update(missing_value=np.float32(1e20), scale_factor=0.5)
    expect("packed.nc", Frame({"lat": [1, None, 3], "lon": [None, 100.5, 101.75]}))
    with h5py.File("pandas.h5", "w") as file:
        block = {"block0_items": np.array([b"mass", b"x", b"y"]), "block0_values": values(ROWS, 3)}
        write_group(file.create_group("frame"), block)


def public(folder: str) -> None:
    expect_anndata(f"{folder}/squidpy.h5ad", "_index", "X_umap")
    expect_anndata(f"{folder}/cellxgene_old_layout.h5ad", "index", "X_umap")
    with np.load(path := f"{folder}/hexagons.npz") as arrays:
        columns = parts(arrays["positions"], "x y z")
        expect(path, Frame(columns | parts(arrays["orientations"], "orientations")))
    with h5py.File(path := f"{folder}/camels_snap.hdf5") as file:
        gas = {name: array[...] for name, array in file["PartType0"].items()}
        columns = parts(gas.pop("Coordinates"), "x y z") | gas
        expect(path, Frame(columns, time=file["Header"].attrs["Time"]))
    with h5py.File(path := f"{folder}/cu.h5md") as file:
        atoms, frames = file["particles/atoms"], []
        for i, step in enumerate(atoms["position/step"]):
            columns = {}
            for name, names in (("position", "x y z"), ("forces", "fx fy fz"), ("momentum",) * 2):
                columns |= parts(atoms[name]["value"][i], names)
            columns["species"] = atoms["species/value"][i]
            box = atoms["box/edges/value"][i].clip(0).sum(axis=0)
            frames.append(Frame(columns, step, atoms["position/time"][i], box))
        expect(path, *frames)


def faulty() -> None:
    with h5py.File("faulty.h5", "w") as file:
        file.create_dataset("claimed/pos", (3_000_000_000, 3), "f8", chunks=(1000, 3))[0] = 1
        file.create_dataset("unwritten/pos", (1000, 3), "f8")
        file.create_dataset("lzf/pos", data=values(ROWS, 2), compression="lzf")
        lost = h5py.VirtualLayout((5, 2), "f4")
        lost[:] = h5py.VirtualSource("lost.h5", "pos", (5, 2))
        file.create_virtual_dataset("virtual/pos", lost)
    # libhdf5 walks the objects of a heap by their sizes, and stands still at one of size 0.
    with h5py.File("loops.h5", "w") as file:
        write_group(file, {"pos": values(1, 2), "name": np.array(["a"], h5py.string_dtype())})
    content = bytearray(Path("loops.h5").read_bytes())
    first_object = content.index(b"GCOL") + 16
    content[first_object : first_object + 16] = bytes(16)
    Path("loops.h5").write_bytes(content)


def samples() -> None:
    """The small files of tests/fuzz/corpus, in its folder."""
    points: dict[str, Any] = {
        "pos": RANDOM.random((60, 3), np.float32),
        "vel": values(60, 2, kind="<f2"),
    }
    points |= {
        "mass": RANDOM.integers(1, 9, 60, "u1"),
        "kind": RANDOM.choice([b"A", b"B", b"C"], 60),
    }
    np.savez_compressed("npz/points.npz", **points)
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 10):
        np.savez("npz/film.npz", pos=values(2, 3, 2), name=np.array(["a", "b", "é"]))
    np.savez("npz/records.npz", np.zeros(2, [("x", "f4"), ("y", ">i2"), ("t", "M8[s]")]))
    with h5py.File("hdf5/points.h5", "w", libver=("v108", "v110")) as file:
        write_group(file.create_group("run"), points)


if __name__ == "__main__":
    ACTIONS: list[Any] = [npz, groups, snapshots, h5md, netcdf, faulty, samples, public]
    ({each.__name__: each for each in ACTIONS} | {"anndata": anndata_files})[sys.argv[1]](
        *sys.argv[2:]
    )
