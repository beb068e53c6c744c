"""Run the paper's experiments on the twin, and print their tables as Markdown.

    python examples/paper_experiments.py --out runs/paper

It collects, trains and benchmarks whatever is missing from --out, so the same command resumes.
"""

import json
import struct
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer
from matplotlib.figure import Figure
from tensorboardX.proto.event_pb2 import Event

SEEN_SHAPES = ("circle", "square", "triangle")
ALL_SHAPES = (*SEEN_SHAPES, "hexagon", "semicircle")
FIRST_SEED = 700_000
SHIFTED = ("world.look=shifted", "world.renderer=raycast")

# With no goal to observe there is no hindsight, and 1 mm would never be hit by chance.
VISION = ("trainer.modality=vision", "environment.tolerance_mm=20", "environment.goal_noise_mm=0")
# All but the shipped recipe are trained more briefly, so that two cores can do the whole study.
BRIEF = ("trainer.steps=5000",)
NO_SRM = ("augmentation=null", "pretrainer.passes=0.15", *BRIEF)
# A policy that never comes down would otherwise be rendered for 30 s in every episode.
SHORT = ("safety.time_limit_s=12",)
IN_VIEW = ("world.start_in_view=true", *SHORT)


class Variant(NamedTuple):
    """One trained policy."""

    title: str
    training: tuple[str, ...] = ()
    encoder_of: str | None = None
    running: tuple[str, ...] = ()
    recipe: str = "default"


VARIANTS = {
    "full_srm": Variant("Full, SRM"),
    "position": Variant("Position only", ("trainer.modality=position", *BRIEF)),
    "vision_srm": Variant("Vision only, SRM", VISION + BRIEF, "full_srm", IN_VIEW),
    "paper_recipe": Variant("Full, `paper` recipe", BRIEF, "full_srm", SHORT, "paper"),
    "full": Variant("Full, no SRM", NO_SRM),
    "vision": Variant("Vision only, no SRM", VISION + NO_SRM, "full", IN_VIEW),
}


def peg_skill(*words: object, overrides: tuple[str, ...] = ()) -> bytes:
    """Run one command and return its output."""
    arguments = [*map(str, words), *(f"--set={override}" for override in overrides)]
    print("peg-skill", *arguments, file=sys.stderr, flush=True)
    done = subprocess.run([sys.executable, "-m", "peg_sdk.cli", *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        raise typer.Exit(done.returncode)
    return done.stdout


class Experiments(NamedTuple):
    """Makes each result when it is first asked for, and keeps it under `out`."""

    out: Path
    data: Path
    episodes: int
    slow_episodes: int
    workers: tuple[str, ...]

    def weights(self, name: str) -> Path:
        """Return a variant's weights file."""
        variant, path = VARIANTS[name], self.out / name / "train/weights.safetensors"
        if not path.exists():
            source = ["--data", self.data]
            if variant.encoder_of:
                stages = self.weights(variant.encoder_of).parents[1]
                source = ["--pretrained", stages / "pretrain/weights.safetensors"]
            command = ["train", variant.recipe, "--out", self.out / name, *source]
            peg_skill(*command, overrides=variant.training)
        return path

    def bench(self, name: str, label: str, shapes: tuple[str, ...], *overrides: str) -> Any:
        """Return the `taught` suite's summary for the `paper` cell with a variant's policy."""
        # Episodes that run to their time limit cost ten times as much.
        is_slow = SHORT[0] in VARIANTS[name].running
        episodes = min(self.episodes, self.slow_episodes) if is_slow else self.episodes
        path = self.out / name / f"{label}-{episodes}.json"
        if not path.exists():
            policy = f"policy.weights={json.dumps(str(self.weights(name)))}"
            command = ["bench", "taught", "--cell=paper", "--json", *self.workers]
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
            points = [average(part, axis=0) for part in np.array_split(read_curve(curves, tag), 10)]
            axes.plot(*np.transpose(points), label=variant.title.replace("`", ""))
    reward.set(xlabel="Environment steps", ylabel="Mean episode reward")
    error.set(xlabel="Environment steps", ylabel="Median final error (mm)", yscale="log")
    figure.legend(*reward.get_legend_handles_labels(), loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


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
    episodes: Annotated[int, typer.Option(min=5, help="For each row.")] = 200,
    slow_episodes: Annotated[
        int, typer.Option(min=5, help="The most for vision-only and `paper` recipe rows.")
    ] = 30,
    workers: Annotated[int | None, typer.Option(min=1, help="By default one a core.")] = None,
    figure: Annotated[Path | None, typer.Option(help="By default in --out.")] = None,
) -> None:
    """Run the paper's experiments on the twin."""
    run = Experiments(
        out,
        data or out / "data",
        episodes,
        slow_episodes,
        (f"--workers={workers}",) * bool(workers),
    )
    if data is None:
        peg_skill("collect", "--out", run.data, *run.workers)
    draw_learning_curves(run, figure or out / "learning-curves.png")
    for look, overrides in ("trained", ()), ("shifted", SHIFTED):
        rows = {
            variant.title: run.bench(name, look, SEEN_SHAPES, *overrides)
            for name, variant in sorted(VARIANTS.items())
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
