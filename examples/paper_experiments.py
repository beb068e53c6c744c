"""Run the paper's experiments on the twin, and print their tables as Markdown.

    python examples/paper_experiments.py --out runs/paper

It collects, trains and benchmarks whatever is missing from --out, so the same command resumes.
"""

import json
import os
import shlex
import struct
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer
from joblib import cpu_count
from matplotlib.figure import Figure
from tensorboardX.proto.event_pb2 import Event

SEEN_SHAPES = ("circle", "square", "triangle")
ALL_SHAPES = (*SEEN_SHAPES, "hexagon", "semicircle")
FIRST_SEED = 700_000
SHIFTED = ("world.look=shifted", "world.renderer=raycast")

# With no goal to observe there is no hindsight, and 1 mm would never be hit by chance.
VISION = ("trainer.modality=vision", "environment.tolerance_mm=20", "environment.goal_noise_mm=0")
NO_SRM = ("augmentation=null",)
# A policy that never comes down would otherwise be rendered for 30 s in every episode.
SHORT = ("safety.time_limit_s=12",)
IN_VIEW = ("world.start_in_view=true", *SHORT)


class Variant(NamedTuple):
    """One trained policy."""

    title: str
    training: tuple[str, ...] = ()
    encoder: str | None = None
    running: tuple[str, ...] = ()
    recipe: str = "default"

    @property
    def is_slow(self) -> bool:
        """Whether it fails to learn in the usual steps, and its episodes run to their limit."""
        return SHORT[0] in self.running


ENCODERS = {"srm": (), "plain": NO_SRM}
VARIANTS = {
    "full_srm": Variant("Full, SRM", (), "srm"),
    "full": Variant("Full, no SRM", NO_SRM, "plain"),
    "position": Variant("Position only", ("trainer.modality=position",)),
    "vision_srm": Variant("Vision only, SRM", VISION, "srm", IN_VIEW),
    "vision": Variant("Vision only, no SRM", VISION + NO_SRM, "plain", IN_VIEW),
    "paper_recipe": Variant("Full, `paper` recipe", (), "srm", SHORT, "paper"),
}


def peg_skill(*words: object, overrides: tuple[str, ...] = (), threads: int = 1) -> bytes:
    """Run one command and return its output."""
    arguments = [*map(str, words), *(f"--set={override}" for override in overrides)]
    sys.stderr.write(f"peg-skill {shlex.join(arguments)}\n")
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    command = [sys.executable, "-m", "peg_sdk.cli", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=environment)
    if done.returncode:
        raise typer.Exit(done.returncode)
    return done.stdout


def side_by_side(jobs: list[Callable[[int], None]]) -> None:
    """Share the cores among jobs, each of which takes its number of threads."""
    threads = max(1, cpu_count() // max(1, len(jobs)))
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(lambda job: job(threads), jobs))


class Experiments(NamedTuple):
    """Makes each result when it is first asked for, and keeps it under `out`."""

    out: Path
    data: Path | None
    device: str
    slow_steps: int
    episodes: int
    slow_episodes: int

    def train_all(self) -> None:
        """Make the encoders and then the policies, side by side where there are the cores."""
        data = self.data or self.out / "data"
        encoders = [name for name in ENCODERS if not self.weights(name, "pretrain").exists()]
        if encoders and self.data is None:
            peg_skill("collect", "--out", data)
        side_by_side([partial(self._pretrain, name, data) for name in encoders])
        policies = [name for name in VARIANTS if not self.weights(name).exists()]
        side_by_side([partial(self._train, name) for name in policies])

    def weights(self, name: str, stage: str = "train") -> Path:
        """Return where a policy's or an encoder's weights are kept."""
        return self.out / name / stage / "weights.safetensors"

    def _pretrain(self, name: str, data: Path, threads: int) -> None:
        command = ["pretrain", "--out", self.out / name, "--data", data, "--device", self.device]
        peg_skill(*command, overrides=ENCODERS[name], threads=threads)

    def _train(self, name: str, threads: int) -> None:
        variant = VARIANTS[name]
        command = ["train", variant.recipe, "--out", self.out / name, "--device", self.device]
        if variant.encoder:
            command += ["--pretrained", self.weights(variant.encoder, "pretrain")]
        longer = (f"trainer.steps={self.slow_steps}",) * variant.is_slow
        peg_skill(*command, overrides=variant.training + longer, threads=threads)

    def bench(self, name: str, label: str, shapes: tuple[str, ...], *overrides: str) -> Any:
        """Return the `taught` suite's summary for the `paper` cell with a variant's policy."""
        episodes = self.slow_episodes if VARIANTS[name].is_slow else self.episodes
        path = self.out / name / f"{label}-{episodes}.json"
        if not path.exists():
            policy = f"policy.weights={json.dumps(str(self.weights(name)))}"
            command = ["bench", "taught", "--cell=paper", "--json"]
            command += [f"--episodes={episodes}", f"--seed={FIRST_SEED}"]
            command += [f"--shapes={','.join(shapes)}"]
            overrides = (policy, *VARIANTS[name].running, *overrides)
            path.write_bytes(peg_skill(*command, overrides=overrides))
        return json.loads(path.read_bytes())


def read_curve(folder: Path, tag: str) -> np.ndarray:
    """Return one TensorBoard curve as rows of step and value."""
    points = {}
    for file in sorted(folder.iterdir()):
        records, at = file.read_bytes(), 0
        while at + 12 <= len(records):  # A length, a checksum, the event, a checksum.
            end = at + 12 + struct.unpack_from("<Q", records, at)[0]
            if end <= len(records):
                event = Event.FromString(records[at + 12 : end])
                values = event.summary.value
                points.update((event.step, v.simple_value) for v in values if v.tag == tag)
            at = end + 4
    return np.array(sorted(points.items()))


def draw_learning_curves(experiments: Experiments, path: Path) -> None:
    """Fig. 5, from the episodes played without exploration."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    reward, error = figure.subplots(1, 2)
    for name, variant in VARIANTS.items():
        curves = experiments.weights(name).with_name("curves")
        for axes, tag, average in (reward, "reward", np.mean), (error, "error_mm", np.median):
            points = [average(part, axis=0) for part in _parts(read_curve(curves, tag))]
            axes.plot(*np.transpose(points), label=variant.title.replace("`", ""))
    reward.set(xlabel="Environment steps", ylabel="Mean episode reward", xscale="log")
    error.set(
        xlabel="Environment steps", ylabel="Median final error (mm)", xscale="log", yscale="log"
    )
    figure.legend(*reward.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def _parts(curve: np.ndarray) -> list[np.ndarray]:
    """Cut a curve into stretches that are about evenly spaced on a logarithmic axis."""
    ends = np.unique(np.geomspace(min(3, len(curve)), len(curve), 12).astype(int))
    return np.split(curve, ends[:-1:2])


def print_table(title: str, rows: dict[str, Any]) -> None:
    """Print one line for each summary."""
    shapes = [shape for shape in ALL_SHAPES if shape in next(iter(rows.values()))["by_shape"]]
    heads = [title, "Success (95% interval)", "Time, s", "Peak force, N", *map(str.title, shapes)]
    print("\n|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    for name, row in rows.items():
        low, high = (f"{100 * bound:.0f}" for bound in row["wilson_95"])
        cells = [name, f"{row['successes']} of {row['episodes']} ({low} to {high}%)"]
        cells += _time_and_force(row)
        for figures in (row["by_shape"][shape] for shape in shapes):
            cells.append(" / ".join([f"{figures['success_rate']:.0%}", *_time_and_force(figures)]))
        print("|", " | ".join(cells), "|", flush=True)


def _time_and_force(row: Any) -> tuple[str, str]:
    time_s = f"{row['mean_duration_s']:.1f}" if row["successes"] else "-"
    return time_s, f"{row['mean_peak_force_n']:.1f}"


def main(
    out: Annotated[Path, typer.Option(help="Keeps every finished step.")] = Path("runs/paper"),
    data: Annotated[Path | None, typer.Option(help="A dataset, in place of collecting.")] = None,
    device: Annotated[str, typer.Option(help="A torch device to train on.")] = "cpu",
    slow_steps: Annotated[
        int, typer.Option(min=600, help="To train vision only and the `paper` recipe.")
    ] = 50_000,
    episodes: Annotated[int, typer.Option(min=5, help="For each row.")] = 200,
    slow_episodes: Annotated[
        int, typer.Option(min=5, help="For each row of those slow learners.")
    ] = 60,
    tables: Annotated[bool, typer.Option(help="Benchmark after training.")] = True,
) -> None:
    """Run the paper's experiments on the twin."""
    run = Experiments(out, data, device, slow_steps, episodes, slow_episodes)
    run.train_all()
    draw_learning_curves(run, out / "learning-curves.png")
    if not tables:
        return
    for look, overrides in ("trained", ()), ("shifted", SHIFTED):
        rows = {
            variant.title: run.bench(name, look, SEEN_SHAPES, *overrides)
            for name, variant in VARIANTS.items()
        }
        if not overrides:
            blank = run.bench("full_srm", "blank", SEEN_SHAPES, "policy.blank_image=true")
            rows["Full, SRM, image blanked"] = blank
        print_table(f"Policy, {look} look", rows)
    rows = {
        "Policy alone": run.bench("full_srm", "alone", ALL_SHAPES, "compliance=null"),
        "With impedance": run.bench("full_srm", "impedance", ALL_SHAPES),
    }
    print_table("Control", rows)


if __name__ == "__main__":
    typer.run(main)
