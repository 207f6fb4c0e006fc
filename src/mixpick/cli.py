"""The command line. Each command imports what it needs, so that `--help` is instant."""

import itertools
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from mixpick.errors import MixpickError
from mixpick.locations import PROJECT

_FILE = click.Path(dir_okay=False, path_type=Path)
_READING = click.option(
    "--reading",
    multiple=True,
    metavar="KEY=VALUE",
    help="What your file leaves open, as in day_first=true or id_columns=store,item. Repeatable.",
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (MixpickError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="mixpick")
def main() -> None:
    """Find out what to pretrain a time-series foundation model on."""


@main.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run a study in the current folder. ARGUMENTS go to Snakemake.

    \b
    mixpick run                                  the quick study, on all cores
    mixpick run --profile slurm -n               plan the paper's study
    mixpick run --configfile my.yaml -- tables   your own study, up to its tables
    """
    options = {argument.split("=")[0] for argument in arguments}
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(PROJECT / "Snakefile")]
    if not options & {"--profile", "--executor"} and not any(
        option.startswith(("-c", "-j", "--cores", "--jobs")) for option in options
    ):
        command += ["--cores", "all"]
    shipped_profile = str(PROJECT / "profiles" / "slurm")
    for previous, argument in itertools.pairwise(["", *arguments]):
        names_ours = (previous, argument) == ("--profile", "slurm") or argument == "--profile=slurm"
        if names_ours and not Path("slurm").is_dir():
            argument = argument.replace("slurm", shipped_profile)
        command.append(argument)
    os.execv(sys.executable, command)


@main.command()
@click.argument("name")
@click.option("--count", type=int, required=True, help="How many windows to draw.")
@click.option("--out", type=_FILE, required=True, help="A .arrow, .parquet or .npy file.")
@click.option("--length", default=1024, help="Points in each window, from 16 to 16,384.")
@click.option("--seed", default=42, help="Window i depends on this and on i, not on the count.")
@click.option("--start", default=0, help="The index of the first window.")
@click.option(
    "--preset",
    type=click.Choice(["paper", "released"]),
    default="paper",
    help="Follow the paper's text, or the authors' code.",
)
@click.option("--threads", type=int, help="Cores to use.  [default: all]")
def generate(name: str, count: int, out: Path, **options: Any) -> None:
    """Draw synthetic windows.

    NAME is a generator (arima, chaotic, ets, fbm, garch, kernelsynth, sde, stepfunction, timesynth,
    tsi, waveform), mixed11, or weights such as ets=3,kernelsynth=1.
    """
    from mixpick.corpus.synthetic import write_generated

    write_generated(out, _pairs(name.split(",")) if "=" in name else name, count, **options)


@main.command()
@click.argument("model")
@click.option(
    "--benchmark",
    type=click.Path(exists=True, path_type=Path),
    required=True,
    help="A GIFT-Eval folder, whole or in part, or a file of your own series.",
)
@click.option("--out", type=_FILE, required=True, help="The CSV file, in the leaderboard's format.")
@click.option(
    "--horizon", type=click.IntRange(1), help="Steps to forecast, for a file of your own."
)
@_READING
@click.option("--task", "tasks", multiple=True, help="Only this task or data set. Repeatable.")
@click.option("--domain", "domains", multiple=True, help="Only this domain. Repeatable.")
@click.option("--term", "terms", multiple=True, help="Only short, medium or long. Repeatable.")
@click.option(
    "--forecast",
    multiple=True,
    metavar="KEY=VALUE",
    help="A forecast setting, such as samples=100 or context=96. Repeatable.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=42, help="The seed of the sampled paths."
)
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="auto is CUDA where there is one.",
)
def evaluate(
    model: str,
    benchmark: Path,
    out: Path,
    forecast: tuple[str, ...],
    reading: tuple[str, ...],
    **options: Any,
) -> None:
    """Score a model zero-shot. If it is interrupted, the same command goes on.

    MODEL is a run's model folder, a Chronos or Moirai saved by upstream, or seasonal-naive.
    """
    from mixpick.benchmark.command import evaluate_command

    options |= {"forecast": _pairs(forecast), "reading": _pairs(reading)}
    click.echo(evaluate_command(model, benchmark, out, **options))


@main.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the tables.",
)
@click.option("--replicates", type=int, help="Bootstrap replicates.  [default: the paper's]")
def tables(results: Path, out: Path, replicates: int | None) -> None:
    """Write the paper's tables as CSV, Markdown and LaTeX.

    RESULTS is a study's results folder, or the authors' published one.
    """
    from mixpick.analysis.command import tables_command

    click.echo(tables_command(results, out, replicates=replicates))


@main.command()
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for audit.html and the CSV files.",
)
@click.option(
    "--benchmark",
    type=click.Path(exists=True, path_type=Path),
    help="Also look for overlap with this: a GIFT-Eval folder, or another file of series.",
)
@click.option(
    "--length",
    type=click.IntRange(16, 16_384),
    default=1024,
    help="The longest window. A shorter series is judged at its own length.",
)
@_READING
@click.option(
    "--benchmark-reading",
    multiple=True,
    metavar="KEY=VALUE",
    help="The same for a benchmark's file. Repeatable.",
)
def audit(
    data: Path,
    out: Path,
    benchmark: Path | None,
    length: int,
    reading: tuple[str, ...],
    benchmark_reading: tuple[str, ...],
) -> None:
    """Check your series, without training.

    Finds which generators make series like yours, which of yours none does, and which repeat each
    other or a benchmark, even at another scale. DATA is a CSV, Parquet or GluonTS Arrow file.
    """
    from mixpick.audit.command import audit_command

    options = {"reading": _pairs(reading), "benchmark_reading": _pairs(benchmark_reading)}
    click.echo(audit_command(data, out, benchmark=benchmark, length=length, **options))


@main.command()
@click.argument("study", default="quick")
def cost(study: str) -> None:
    """Estimate a study's disk, core-hours and GPU-hours.

    STUDY is quick, paper, released, or a study file.
    """
    from mixpick.study.costs import summary
    from mixpick.study.loading import load_study

    click.echo(summary(load_study([study])))


@main.command()
@click.argument("study", default="quick")
def status(study: str) -> None:
    """Show which of a study's runs are done, running or failed.

    STUDY is quick, paper, released, or a study file. Run this where its results folder is.
    """
    from mixpick.study.loading import load_study
    from mixpick.study.status import summary

    click.echo(summary(load_study([study])))


def _pairs(texts: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE texts as a mapping, with numbers as numbers."""
    pairs: dict[str, Any] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals or key in pairs:
            raise click.UsageError(f"expected KEY=VALUE with each key once, got {text!r}")
        try:
            pairs[key] = float(value)
        except ValueError:
            pairs[key] = value
    return pairs
