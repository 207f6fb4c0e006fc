"""The command line. Each command imports what it needs, so that `--help` is instant."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from mixpick.errors import EXPECTED, described
from mixpick.generators.registry import MAX_LENGTH, MIN_LENGTH, PRESETS
from mixpick.jobs import collect_garbage_rarely
from mixpick.logs import showing_what_is_read

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_LENGTH = click.IntRange(MIN_LENGTH, MAX_LENGTH)
_STUDY = click.option(
    "--study",
    metavar="STUDY",
    help="Take names, ranges, length, seed and real windows from this study.",
)
_READING = click.option(
    "--reading",
    multiple=True,
    metavar="KEY=VALUE",
    help="How to read your file, as in day_first=true or id_columns=store,item. Repeatable.",
)
_FORECAST = click.option(
    "--forecast",
    multiple=True,
    metavar="KEY=VALUE",
    help="A forecast setting, such as samples=100 or context=96. Repeatable.",
)
_SEED = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    help="The seed of the sampled paths.  [default: the run's own, or 42]",
)
_DEVICE = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="auto is CUDA where there is one.",
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        collect_garbage_rarely()
        try:
            with showing_what_is_read():
                return super().invoke(context)
        except EXPECTED as error:
            raise click.ClickException(described(error)) from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="mixpick")
def main() -> None:
    """Find out what to pretrain a time-series foundation model on.

    Start with `mixpick run`: a small study that ends in results/quick/report.html. To
    forecast your own series, see `mixpick forecast --help`.
    """


@main.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run a study in the current folder, or resume it.

    ARGUMENTS are a study, its targets, and Snakemake's options (see `snakemake --help`), all
    optional. A study is quick, laptop, scout, paper, released, or a file of yours. The targets are
    generate, corpora, train, evaluate, tables, all, crosscheck, published, and any file under
    results/.

    \b
    mixpick run                  the quick study, on all cores
    mixpick run my.yaml -n       list the jobs of your study
    mixpick run my.yaml tables   run it as far as its tables
    mixpick run --profile slurm  the paper's study, on a cluster
    """
    from mixpick.files import require_writable
    from mixpick.study.launch import snakemake_command

    command = snakemake_command(arguments)
    if not any(argument in ("-d", "--directory") for argument in arguments):
        require_writable(Path(".snakemake"))
    os.execv(sys.executable, command)


@main.command()
@click.argument("name")
@click.option("--count", type=int, required=True, help="How many windows to draw.")
@click.option("--out", type=_FILE, required=True, help="A .arrow, .parquet or .npy file.")
@_STUDY
@click.option("--length", type=_LENGTH, help="Points in each window.  [default: 1024]")
@click.option("--seed", type=int, help="The random seed of the windows.  [default: 42]")
@click.option("--start", default=0, help="The index of the first window.")
@click.option(
    "--preset",
    type=click.Choice(PRESETS),
    help="Follow the paper's text, or the authors' code.  [default: paper]",
)
@click.option("--threads", type=int, help="Cores to use.  [default: all]")
def generate(name: str, count: int, out: Path, **options: Any) -> None:
    """Write the windows of a generator or a corpus to a file.

    NAME is a generator such as ets or structural, a mixture such as mixplus or mixed11, a function
    of yours as module:name, or weights over those. The first use of a generator compiles it.

    \b
    mixpick generate mixplus --count 100000 --out mixplus.arrow
    mixpick generate ets=3,my_code:bursts=1 --count 500 --out blend.npy
    mixpick generate real50 --study quick --count 50000 --out real50.parquet
    """
    from mixpick.corpus.synthetic import write_generated

    length = write_generated(out, _mixture(name), count, **options)
    click.echo(f"Wrote {count:,} windows of {length:,} points to {out}.", err=True)


@main.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--out", type=_FOLDER, required=True, help="The folder for the two figures.")
@_STUDY
@click.option("--length", type=_LENGTH, help="Points in each window.  [default: 256]")
def preview(names: tuple[str, ...], out: Path, study: str | None, length: int | None) -> None:
    """Look at generators before any training.

    Draws a gallery of each, and its place among real windows in feature space. Each of NAMES is
    anything that `mixpick generate` takes.

    \b
    mixpick preview my_code:bursts mixplus --out preview
    """
    from mixpick.study.preview import preview

    click.echo(preview({name: _mixture(name) for name in names}, out, study, length))


@main.command(name="forecast")
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--horizon", type=click.IntRange(1), required=True, help="Steps to forecast.")
@click.option("--out", type=_FILE, required=True, help="A .csv, .xlsx or .parquet file.")
@click.option(
    "--model",
    default="scout",
    help="scout, a model folder, seasonal-naive, seasonal-quantiles, auto-ets, auto-arima, theta, "
    "a Chronos on the Hugging Face hub, or a function of yours as module:name.",
)
@click.option(
    "--plot", type=_FILE, help="Draw up to 12 of the series in a .png, .pdf or .svg file."
)
@click.option(
    "--season",
    type=click.IntRange(1),
    help="For the baselines: the steps in a season, such as 7 for days.  [default: from the data]",
)
@_READING
@_FORECAST
@_SEED
@_DEVICE
def forecast_series(
    data: Path, horizon: int, forecast: tuple[str, ...], reading: tuple[str, ...], **options: Any
) -> None:
    """Forecast each series of a file, as dated deciles.

    DATA is a CSV file, a workbook, or a Parquet or Arrow file, in long or wide layout.

    \b
    mixpick forecast sales.xlsx --horizon 28 --out forecasts.csv --plot forecasts.png
    """
    _wait_without_spinning()
    from mixpick.forecasting import dated

    options |= {"settings": _pairs(forecast), "reading": _pairs(reading)}
    rows = len(dated.forecast(data, horizon, **options))
    written = " and ".join(str(options[key]) for key in ("out", "plot") if options[key])
    click.echo(
        f"Forecast {rows // horizon:,} series {horizon:,} steps ahead in {written}.", err=True
    )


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
@click.option(
    "--season",
    type=click.IntRange(1),
    help="The season length for a file of your own, such as 7 for daily data.  "
    "[default: detected from the data before the test period]",
)
@_READING
@click.option("--task", "tasks", multiple=True, help="Only this task or data set. Repeatable.")
@click.option("--domain", "domains", multiple=True, help="Only this domain. Repeatable.")
@click.option("--term", "terms", multiple=True, help="Only short, medium or long. Repeatable.")
@click.option(
    "--reference",
    "references",
    multiple=True,
    metavar="MODEL",
    help="Also score and rank this model, or a leaderboard's all_results.csv. Repeatable.",
)
@_FORECAST
@_SEED
@_DEVICE
def evaluate(
    model: str,
    benchmark: Path,
    out: Path,
    forecast: tuple[str, ...],
    reading: tuple[str, ...],
    **options: Any,
) -> None:
    """Score a model zero-shot, and say whether it beats its references.

    MODEL is anything that `mixpick forecast --model` takes. If the command is interrupted, run it
    again to resume.

    \b
    mixpick evaluate seasonal-naive --benchmark GiftEval --out naive.csv
    mixpick evaluate scout --benchmark my.csv --horizon 14 --reference auto-ets --out scores.csv
    """
    _wait_without_spinning()
    from mixpick.report.evaluate_command import evaluate_command

    options |= {"forecast": _pairs(forecast), "reading": _pairs(reading)}
    click.echo(evaluate_command(model, benchmark, out, **options))


@main.command()
@click.argument(
    "results",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--out",
    type=_FOLDER,
    required=True,
    help="The folder for the tables.",
)
@click.option("--replicates", type=int, help="Bootstrap replicates.  [default: 10000]")
def tables(results: tuple[Path, ...], out: Path, replicates: int | None) -> None:
    """Write the paper's tables as CSV, Markdown and LaTeX.

    RESULTS is a study's results folder, or the authors' published one. Several studies that have
    the same benchmark are ranked together.

    \b
    mixpick tables results/quick --out tables
    """
    from mixpick.report.command import tables_command

    click.echo(tables_command(results, out, replicates=replicates))


@main.command()
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out",
    type=_FOLDER,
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
    type=_LENGTH,
    default=1024,
    help="The longest window. A shorter series is judged at its own length.",
)
@_READING
@click.option(
    "--benchmark-reading",
    multiple=True,
    metavar="KEY=VALUE",
    help="Like --reading, for the benchmark's file. Repeatable.",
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

    Finds which generators make series like yours, which of your series no generator resembles, and
    which are copies of each other or of a benchmark's, even at another scale. DATA is a CSV file, a
    workbook, or a Parquet or Arrow file.

    \b
    mixpick audit my.csv --out audit
    """
    from mixpick.report.audit.command import audit_command

    options = {"reading": _pairs(reading), "benchmark_reading": _pairs(benchmark_reading)}
    click.echo(audit_command(data, out, benchmark=benchmark, length=length, **options))


@main.command()
@click.argument("study", default="quick")
def cost(study: str) -> None:
    """Estimate a study's disk, core-hours and GPU-hours.

    STUDY is a study's name or file.
    """
    from mixpick.study.costs import summary
    from mixpick.study.loading import load_study

    click.echo(summary(load_study([study])))


@main.command()
@click.argument("study", required=False)
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    help="auto is CUDA where there is one.  [default: the study's, or auto]",
)
def check(study: str | None, device: str | None) -> None:
    """Check that this machine trains and forecasts correctly, and measure its speed.

    It takes about two minutes. With a STUDY it checks that study's models, and `mixpick cost` then
    uses the measured speed.
    """
    from mixpick.study.check_command import check_command

    click.echo(check_command(study, device))


@main.command()
@click.argument("study", default="quick")
def status(study: str) -> None:
    """Show which of a study's runs are done, running or failed.

    STUDY is a study's name or file. Run this where its results folder is.
    """
    from mixpick.study.status import study_named, summary

    click.echo(summary(study_named(study)))


@main.command()
@click.option("--delete", is_flag=True, help="Delete them, instead of only listing them.")
def clean(delete: bool) -> None:
    """List the stored results that no study in this folder uses.

    The results that an unfinished study needs are never listed.
    """
    from mixpick.study.cleaning import clean

    click.echo(clean(delete))


@main.command()
@click.argument("study", default="quick")
@click.option(
    "--only", multiple=True, metavar="MODULE", help="Declare only this module's edit. Repeatable."
)
def harmless(study: str, only: tuple[str, ...]) -> None:
    """Declare that your edits to the code change no result.

    STUDY's finished results are then kept, and its report names the edits. STUDY is a study's name
    or file.
    """
    from mixpick.study.harmless import declare_edits_harmless
    from mixpick.study.status import study_named

    click.echo(declare_edits_harmless(study_named(study), only))


def _wait_without_spinning() -> None:
    """If other programs keep a core busy, torch's spinning threads would starve each other."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _pairs(texts: Sequence[str]) -> dict[str, str]:
    """KEY=VALUE texts as a mapping."""
    pairs: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals or key in pairs:
            raise click.UsageError(f"expected KEY=VALUE with each key once, got {text!r}")
        pairs[key] = value
    return pairs


def _mixture(text: str) -> str | dict[str, float]:
    if "=" not in text:
        return text
    try:
        return {name: float(weight) for name, weight in _pairs(text.split(",")).items()}
    except ValueError:
        raise click.UsageError(f"weights must be numbers, as in ets=3, got {text!r}") from None
