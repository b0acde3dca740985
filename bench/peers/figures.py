"""What axes, legends and text cost, for compare.py. Each function returns its commands' seconds."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars
from measure import Command, Runner, Warm, WrongResultError, first_run, require_alike, time_by_turns
from PIL import Image

POINTS, CLUSTERS = 1_000_000, 20
FILM_FRAMES = {"cpu": 100, "gpu": 10_000}  # the GPU needs many to outweigh its start
SAME_CLUSTERS = 0.85  # least correlation: circler shuffles them, and plot() stacks them
SAME_SNOW = 0.97  # the sky is shaded over the whole picture, so the plot has less of it
PEER = (sys.executable, Path(__file__).resolve().with_name("plot_figure.py"))


def write_clusters(path: Path) -> Path:
    """A CSV file names them in text, and an array by number."""
    random = np.random.default_rng(1)
    cluster = random.integers(CLUSTERS, size=POINTS, dtype=np.int32)
    spread = random.uniform(0.01, 0.04, CLUSTERS)[cluster]
    x, y = (random.normal(random.random(CLUSTERS)[cluster], spread) for _ in "xy")
    if path.suffix == ".npy":
        np.save(
            path, np.rec.fromarrays([x, y, cluster], [("x", "f4"), ("y", "f4"), ("cluster", "i4")])
        )
    else:
        names = np.char.add("type ", cluster.astype(str))
        polars.DataFrame({"x": x, "y": y, "cluster": names}).write_csv(path, float_precision=6)
    return path


def against_matplotlib(circler: Path, extension: str) -> list[float]:
    """circler, then matplotlib by plot(), then by scatter()."""
    path = write_clusters(Path(f"clusters.{extension}"))
    options: Command = [path, "-q", "--figure", "--color-by=cluster"]
    info = Path("info.json")
    info.write_text(first_run([circler, "info", "--json", *options]).output)
    ways = ("plot", "scatter")

    def verify(_: list[Runner]) -> None:
        for way in ways:
            require_alike(Path("ours.png"), Path(f"{way}.png"), SAME_CLUSTERS)

    ours: Command = [circler, "render", *options, "-o", "ours.png"]
    peers = [Warm([*PEER, way, info, path, f"{way}.png"]) for way in ways]
    return [runner.seconds for runner in time_by_turns([ours, *peers], verify)]


def has_gpu(circler: Path) -> bool:
    return "\ngpu 0:" in subprocess.check_output([circler, "--version"], text=True)


def film_with_and_without(circler: Path, backend: str) -> tuple[float, float]:
    """Frames are compressed and then discarded, so that no disk hides the difference."""
    frames = FILM_FRAMES[backend]
    figure = ["--figure", "--title=frame {frame}, {time} s"]
    render: Command = [circler, "render", "snow", "-q", f"--backend={backend}"]
    info = json.loads(first_run([circler, "info", "snow", "--json", "--frames=0", *figure]).output)
    left, top, width, height = info["plot_area"]

    def verify(_: list[Runner]) -> None:
        last = f"--frames={frames - 1}"
        first_run([*render, last, *figure, "-o", "figure.png"])
        first_run([*render, last, "-o", "plain.png"])
        with Image.open("figure.png") as picture, Image.open("plain.png") as plain:
            picture.crop((left, top, left + width, top + height)).resize(plain.size).save(
                "plot.png"
            )
            if np.asarray(picture)[: top - 4].std(axis=1).max() == 0:
                raise WrongResultError("the film has no title")
        require_alike(Path("plot.png"), Path("plain.png"), SAME_SNOW)

    film: Command = [*render, f"--frames=0:{frames}", "--format=png", "-o", "/dev/null"]
    with_figure, without = time_by_turns([[*film, *figure], film], verify)
    return with_figure.seconds, without.seconds


def against_earlier(circler: Path, earlier: Path) -> tuple[float, float]:
    """A picture so small that starting the program, font and all, is much of its time."""

    def verify(_: list[Runner]) -> None:
        with Image.open("0.png") as ours, Image.open("1.png") as theirs:
            if ours.tobytes() != theirs.tobytes():
                raise WrongResultError("the two releases drew different pixels")

    programs = enumerate([circler, earlier])
    first, second = time_by_turns(
        [[p, "render", "rgb", "-o", f"{i}.png"] for i, p in programs], verify
    )
    return first.seconds, second.seconds
