"""Measures circler beside its peers on two cores, and prints each figure with its target.

Usage: compare.py BUILD [WORD...]    runs the rows whose names have one of the words, or all

circler is always a whole process. A Python peer is timed cold, as a whole process too; warm, with
its modules imported and its code compiled; and for datashader also with its points in memory.
A wrong result fails the run. A missed target is only marked.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import figures
import inputs
import packing
import plot
import trajectories
from measure import Command, Runner, Warm, WrongResultError, first_run, require_alike, time_by_turns

CORES = 2
MEGABYTE = 1e6
CAIRO_TARGETS = {"rand10k": 50, "rand100k": 250, "rand1M": 250, "biglittle": 120, "micro2M": 30}
MATPLOTLIB_SCENES = ("rand10k", "rand100k")
PNG_SCENES = ("rgb", "pattern", *CAIRO_TARGETS, "snowsingle", "hypnosis", "fireworks")
TABLE_ROWS = 10_000_000
FORMULA_ROWS = 100_000_000
TABLE_REPEATS = 10  # for the files that measure memory
TRAJECTORY_ATOMS, TRAJECTORY_FRAMES = 1_000_000, 20
SAME_CIRCLES = 0.97  # least correlation; Cairo draws a circle of one pixel as a coarse polygon
SAME_POINTS = 0.95  # the peers also move each point to the middle of its pixel
SAME_SPHERES = 0.95  # each renderer has its own light
SAME_FORMULAS = 0.9999  # NumPy's logarithm may differ in its last bit
OURS = Path("circler.png")
PLOT = (sys.executable, Path(plot.__file__).resolve())


@dataclass
class Figure:
    what: str
    ours: str
    theirs: str
    result: str
    target: str = ""
    met: bool = True


def speed(what: str, ours: float, theirs: float, target: float | None) -> Figure:
    figure = Figure(
        what, f"{ours * 1e3:,.1f} ms", f"{theirs * 1e3:,.1f} ms", f"{theirs / ours:.2f}x"
    )
    if target:
        figure.target, figure.met = f">= {target}x", theirs / ours >= target
    return figure


def overhead(what: str, ours: float, theirs: float, limit: float) -> Figure:
    figure = speed(what, ours, theirs, None)
    figure.result = f"{ours / theirs:.2f}x"
    figure.target, figure.met = f"<= {limit}x the time", ours <= limit * theirs
    return figure


def memory(ours: Runner, theirs: Runner | None, limit: float) -> Figure:
    def megabytes(size: float) -> str:
        return f"{size / MEGABYTE:,.0f} MB"

    used, peer = ours.peak_bytes, megabytes(theirs.peak_bytes) if theirs else ""
    return Figure("peak memory", megabytes(used), peer, "", f"<= {megabytes(limit)}", used <= limit)


def table_memory_limit(rows: int) -> float:
    return 40 * rows + 200 * MEGABYTE


def time_pictures(
    ours: Command, peers: Mapping[Path, Command | Warm], least: float
) -> list[Runner]:
    """`peers` has each peer's command under the picture that it writes."""

    def verify(_: list[Runner]) -> None:
        for picture in peers:
            require_alike(OURS, picture, least)

    return time_by_turns([ours, *peers.values()], verify)


def time_python_peer(
    ours: Command,
    peer: str,
    path: Path,
    readers: tuple[str, ...],
    targets: Mapping[str, float | None],
    least: float,
) -> Generator[Figure, None, tuple[Runner, Runner]]:
    """Yields a figure for each mode in `targets`, by the quickest reader. Returns the cold runs."""
    peers: dict[Path, Command | Warm] = {}
    for mode, reader in itertools.product(targets, readers):
        picture = Path(f"{mode}-{reader}.png")
        command: Command = [*PLOT, mode, peer, path, picture, reader]
        peers[picture] = command if mode == "cold" else Warm(command)
    circler, *others = time_pictures(ours, peers, least)
    best = {
        mode: min((run for run in others if mode in run.command), key=lambda run: run.seconds)
        for mode in targets
    }
    for mode, runner in best.items():
        by_reader = f", by {runner.command[-1]}" if len(readers) > 1 else ""
        yield speed(f"peer {mode}{by_reader}", circler.seconds, runner.seconds, targets[mode])
    return circler, best["cold"]


class Rows:
    """Each row works in an empty current folder."""

    def __init__(self, build: Path) -> None:
        self.circler = build / "circler"
        self.programs = build / "bench" / "peers"

    def render(self, scene: str | Path, *options: str) -> Command:
        return [self.circler, "render", scene, "-q", "-o", OURS, *options]

    def export(self, scene: str) -> Path:
        path = Path(f"{scene}.circles")
        with path.open("wb") as file:
            subprocess.run([self.programs / "export_circles", scene], stdout=file, check=True)
        return path

    def time_circles(self, ours: Command, peer: Command, target: float | None) -> Iterator[Figure]:
        picture = Path("peer.png")
        first, second = time_pictures(ours, {picture: [*peer, picture]}, SAME_CIRCLES)
        yield speed("whole process", first.seconds, second.seconds, target)

    def cairo(self, scene: str) -> Iterator[Figure]:
        peer: Command = [self.programs / "cairo_draw", self.export(scene)]
        return self.time_circles(self.render(scene, "--edges=smooth"), peer, CAIRO_TARGETS[scene])

    def matplotlib(self, scene: str) -> Iterator[Figure]:
        ours, circles = self.render(scene, "--edges=smooth"), self.export(scene)
        targets = {"cold": None, "warm": None}
        yield from time_python_peer(
            ours, "matplotlib-circles", circles, ("circles",), targets, SAME_CIRCLES
        )

    def one_call(self) -> Iterator[Figure]:
        circles = inputs.read_circles(self.export("rand10k"))[:100]
        circles.tofile("few.circles")
        ours = self.render(inputs.write_scene(Path("few.json"), circles))
        return self.time_circles(ours, [self.programs / "cairo_draw", "few.circles"], 3)

    def libpng(self, scene: str) -> Iterator[Figure]:
        first_run(self.render(scene))
        output = first_run([self.programs / "png_race", OURS]).output
        our_seconds, our_size, seconds, size = map(float, output.split())
        yield speed("encoding, one thread", our_seconds, seconds, 10)
        sizes = (f"{our_size / 1e3:,.0f} kB", f"{size / 1e3:,.0f} kB")
        yield Figure(
            "file size", *sizes, f"{our_size / size:.2f}x", "<= 1.4x", our_size <= 1.4 * size
        )

    def cjson(self) -> Iterator[Figure]:
        circles = inputs.read_circles(self.export("rand1M"))
        scene = inputs.write_scene(Path("million.json"), circles)
        first_run(self.render("rand1M", "--edges=smooth"))
        expected = OURS.rename("expected.png")

        def verify(runners: list[Runner]) -> None:
            require_alike(OURS, expected, SAME_CIRCLES)
            if int(runners[-1].output) != len(circles):
                raise WrongResultError("cJSON's tree has the wrong number of circles")

        # circler also draws and writes the picture; its peer only parses.
        commands = [self.render(scene), self.render(scene, "--threads=1")]
        ours, alone, peer = time_by_turns(
            [*commands, [self.programs / "cjson_tree", scene]], verify
        )
        for what, runner in (("whole process", ours), ("the same, one thread", alone)):
            yield speed(what, runner.seconds, peer.seconds, 1.5)
        yield memory(ours, peer, scene.stat().st_size + 100 * MEGABYTE)

    def table(
        self, peer: str, options: Command, targets: Mapping[str, float | None]
    ) -> Iterator[Figure]:
        table = inputs.write_table(Path("table.csv"), TABLE_ROWS, unused_columns=1)
        command = [*self.render(table, "--view=0,0,1,1"), *options]
        ours, theirs = yield from time_python_peer(
            command, peer, table, plot.CSV_READERS, targets, SAME_POINTS
        )
        yield memory(ours, theirs, table_memory_limit(TABLE_ROWS))

    def array(self, options: Command) -> Iterator[Figure]:
        array = inputs.write_array(Path("points.npy"), TABLE_ROWS)
        command = [*self.render(array, "--view=0,0,1,1"), *options]
        targets = {"cold": None, "in-memory": 1.25}
        yield from time_python_peer(command, "datashader", array, ("npy",), targets, SAME_POINTS)

    def parquet(self, writer: str, options: Command) -> Iterator[Figure]:
        table = inputs.write_parquet(Path("table.parquet"), TABLE_ROWS, writer)
        command = [*self.render(table, "--view=0,0,1,1"), *options]
        targets = {"cold": None, "warm": 1.25}
        yield from time_python_peer(
            command, "datashader", table, plot.PARQUET_READERS, targets, SAME_POINTS
        )

    def large_file(self, extension: str) -> Iterator[Figure]:
        """Equalised, the density of a table and of its repetitions is the same picture."""
        options = ("--view=0,0,1,1", "--blend=density", "--color-scale=equalize", "--radius=1px")
        once = inputs.write_repeated(Path(f"once.{extension}"), TABLE_ROWS, 1)
        first_run(self.render(once, *options))
        expected = OURS.rename("expected.png")
        large = inputs.write_repeated(Path(f"large.{extension}"), TABLE_ROWS, TABLE_REPEATS)
        ours = first_run(self.render(large, *options))
        require_alike(OURS, expected, SAME_POINTS)
        two_doubles = 16
        yield memory(ours, None, two_doubles * TABLE_ROWS * TABLE_REPEATS + 300 * MEGABYTE)

    def formulas(self) -> Iterator[Figure]:
        array = inputs.write_array(Path("points.npy"), FORMULA_ROWS)
        first_run(
            self.render(inputs.write_chosen_rows(Path("chosen.npy"), array), "--blend=density")
        )
        expected = OURS.rename("expected.png")
        plain = self.render(array, "--blend=density", "-x1")
        formulas = [*plain, "--where=`1` + `2` > 0.8", "-y", "`2` + 0.5 * log10(1 + `1`)"]
        without, ours = time_by_turns(
            [[*plain, "-y2", "-o", "plain.png"], formulas],
            lambda _: require_alike(OURS, expected, SAME_FORMULAS),
        )
        yield overhead("against none", ours.seconds, without.seconds, 1.5)

    def wide_table(self) -> Iterator[Figure]:
        rows = TABLE_ROWS // 10
        first_run(self.render(inputs.write_table(Path("narrow.csv"), rows, unused_columns=0)))
        expected = OURS.read_bytes()
        ours = first_run(self.render(inputs.write_table(Path("wide.csv"), rows, unused_columns=60)))
        if OURS.read_bytes() != expected:
            raise WrongResultError("unused columns changed the picture")
        yield memory(ours, None, table_memory_limit(rows))

    def trajectory(self, extension: str) -> Iterator[Figure]:
        path = Path(f"water.{extension}")
        low, high = trajectories.bounds(
            trajectories.write_water(path, TRAJECTORY_ATOMS, TRAJECTORY_FRAMES)
        )

        def verify(runners: list[Runner]) -> None:
            info = json.loads(runners[0].output)
            found = [info["rows"], *info["bounds"], *info["layers"][0]["color_range"]]
            rows = TRAJECTORY_ATOMS * TRAJECTORY_FRAMES
            if found != [rows, *low[:2], *high[:2], low[2], high[2]]:
                raise WrongResultError(f"circler's count and bounds are not its peer's: {found}")

        # circler also finds the bounds of all three coordinates; its peer only reads them.
        ours: Command = [self.circler, "info", path, "--json", "-q", "--color-by=z"]
        peer = (sys.executable, Path(trajectories.__file__).resolve())
        circler, cold, warm = time_by_turns(
            [ours, [*peer, "cold", path], Warm([*peer, "warm", path])], verify
        )
        yield speed("peer cold", circler.seconds, cold.seconds, None)
        yield speed("peer warm", circler.seconds, warm.seconds, 1.5)

    def ovito(self) -> Iterator[Figure]:
        dump = packing.write_dump(Path("packing.dump"))
        ours = self.render(dump, "--backend=cpu", *packing.CIRCLER_OPTIONS)

        def peer(mode: str, renderer: str) -> Command:
            script = Path(packing.__file__).resolve()
            return [sys.executable, script, mode, renderer, dump, f"{renderer}.png"]

        warm = {Path(f"{name}.png"): Warm(peer("warm", name)) for name in packing.RENDERERS}
        circler, *others = time_pictures(ours, warm, SAME_SPHERES)
        seconds = {name: run.seconds for name, run in zip(packing.RENDERERS, others, strict=True)}
        best = min(seconds, key=seconds.__getitem__)
        for name, theirs in seconds.items():
            target = 25 if name == best else None
            yield speed(f"peer warm, by {name}", circler.seconds, theirs, target)
        circler, cold = time_pictures(ours, {Path(f"{best}.png"): peer("cold", best)}, SAME_SPHERES)
        yield speed(f"peer cold, by {best}", circler.seconds, cold.seconds, None)

    def legend(self, extension: str) -> Iterator[Figure]:
        ours, stacked, shuffled = figures.against_matplotlib(self.circler, extension)
        yield speed("peer warm, by plot()", ours, stacked, 20)
        yield speed("peer warm, by scatter()", ours, shuffled, None)

    def titled_film(self, backend: str) -> Iterator[Figure]:
        if backend == "gpu" and not figures.has_gpu(self.circler):
            yield Figure("skipped: there is no GPU", "", "", "")
        else:
            seconds = figures.film_with_and_without(self.circler, backend)
            yield overhead("against no --figure --title", *seconds, 1.15)

    def start(self) -> Iterator[Figure]:
        if earlier := os.environ.get("CIRCLER_EARLIER"):
            seconds = figures.against_earlier(self.circler, Path(earlier))
            yield overhead("whole process", *seconds, 1.1)
        else:
            yield Figure("skipped: no CIRCLER_EARLIER", "", "", "")

    def by_name(self) -> dict[str, Callable[[], Iterator[Figure]]]:
        density = ["--blend=density", "--color-scale=equalize", "--colormap=white,black"]
        density += ["--background=white"]
        points = [f"--radius={plot.POINT_RADIUS}px", f"--alpha={plot.POINT_ALPHA}", "--color=black"]
        return {
            **{f"cairo/{scene}": partial(self.cairo, scene) for scene in CAIRO_TARGETS},
            "cairo/100-circles": self.one_call,
            **{
                f"matplotlib/{scene}": partial(self.matplotlib, scene)
                for scene in MATPLOTLIB_SCENES
            },
            **{f"libpng/{scene}": partial(self.libpng, scene) for scene in PNG_SCENES},
            "cjson/1M-circles": self.cjson,
            "csv-10M/datashader": partial(
                self.table, "datashader", density, {"cold": 3, "warm": None, "in-memory": None}
            ),
            "csv-10M/matplotlib": partial(
                self.table, "matplotlib-points", points, {"cold": 15, "warm": None}
            ),
            "npy-10M/datashader": partial(self.array, density),
            "parquet-10M/snappy": partial(self.parquet, "pyarrow", density),
            "parquet-10M/zstd": partial(self.parquet, "polars", density),
            **{f"{kind}-100M/memory": partial(self.large_file, kind) for kind in ("parquet", "h5")},
            "npy-100M/formulas": self.formulas,
            "csv-1M/62-columns": self.wide_table,
            **{f"{kind}-1M/mdanalysis": partial(self.trajectory, kind) for kind in ("xtc", "dcd")},
            "spheres-1M/ovito": self.ovito,
            **{f"figure-1M/{kind}": partial(self.legend, kind) for kind in ("npy", "csv")},
            **{f"figure-film/{side}": partial(self.titled_film, side) for side in ("cpu", "gpu")},
            "earlier-release/rgb": self.start,
        }


def print_line(name: str, figure: Figure) -> None:
    line = f"{name:<20} {figure.what:<27} {figure.ours:>11} {figure.theirs:>12} {figure.result:>8}"
    print(f"{line}  {figure.target}{'' if figure.met else '  MISSED'}".rstrip(), flush=True)


def main(build: str, *words: str) -> None:
    rows = Rows(Path(build).resolve()).by_name()
    chosen = [name for name in rows if any(word in name for word in words or [""])]
    if not chosen:
        sys.exit(f"no row has such a name; the rows are: {', '.join(rows)}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    print_line("row", Figure("measure", "circler", "peer", "ratio", "target"))
    for name in chosen:
        with tempfile.TemporaryDirectory(prefix="circler-peers-") as folder:
            os.chdir(folder)
            try:
                for figure in rows[name]():
                    print_line(name, figure)
            except WrongResultError as error:
                sys.exit(f"{name}: {error}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
