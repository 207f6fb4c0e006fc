"""What the sweep runs, in order. A step may read what an earlier one wrote."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sizes import HORIZON, NETWORKS, Size, training

MIXPICK = str(Path(sys.executable).with_name("mixpick"))
INPUTS = str(Path(__file__).resolve().with_name("inputs.py"))


class Step(NamedTuple):
    feature: str
    """Empty for a step that only prepares others."""
    interface: str
    command: list[str]


def workflow(feature: str, study: str, arguments: str) -> Step:
    options = ["--cores", "1", "--configfile", f"{study}.yaml"]
    return Step(feature, "workflow", [MIXPICK, "run", *arguments.split(), *options])


def command(feature: str, arguments: str) -> Step:
    return Step(feature, "command line", [MIXPICK, *arguments.split()])


def python(feature: str, *lines: str) -> Step:
    return Step(feature, "Python", [sys.executable, "-c", "\n".join(lines)])


def prepare(what: str, size_name: str) -> Step:
    return Step("", what, [sys.executable, INPUTS, what, size_name])


FIRST_USE = command("Compile the generators, once", "generate mixed11 --count 11 --out first.npy")


def steps(size_name: str, size: Size) -> Iterator[Step]:
    yield prepare("files", size_name)
    yield from _planning()
    yield from _generating(size)
    yield from _generating_more(size)
    yield from _analysing(size_name)
    yield from _own_data()
    for model in NETWORKS:
        yield from _modelling(model, size)
    yield from _forecasting()
    yield workflow("Search", "search", "results/search/search/learned-moirai.json")
    yield workflow("", "crosscheck", "evaluate")
    yield workflow("Crosscheck", "crosscheck", "crosscheck")


def _planning() -> Iterator[Step]:
    yield workflow("Plan", "synthetic", "--dry-run")
    yield command("Plan", "cost synthetic.yaml")
    yield python("Plan", "import mixpick", "mixpick.load_study('synthetic.yaml').runs")


def _generating(size: Size) -> Iterator[Step]:
    count, length = 11 * size.windows, size.length
    yield workflow("Generate", "synthetic", "generate")
    yield command("Generate", f"generate mixed11 --count {count} --length {length} --out all.arrow")
    yield python("Generate", "import mixpick", f"mixpick.generate('mixed11', {count}, {length=})")
    yield python(
        "Stream",
        "import itertools, mixpick",
        f"stream = mixpick.WindowStream('mixed11', batch_size=20, {length=})",
        f"for batch in itertools.islice(stream, {count // 20}): pass",
    )
    yield workflow("Own generator", "own-generator", "generate")


def _generating_more(size: Size) -> Iterator[Step]:
    count, length = 3 * size.windows, size.length
    yield command("", "generate mixplus --count 200 --out compiled.npy")
    yield workflow("Generate mixplus", "mixplus", "generate")
    options = f"--count {count} --length {length} --out plus.arrow"
    yield command("Generate mixplus", f"generate mixplus {options}")
    yield python(
        "Generate mixplus", "import mixpick", f"mixpick.generate('mixplus', {count}, {length=})"
    )
    yield command("Preview", f"preview mine:walk --length {length} --out preview")


def _forecasting() -> Iterator[Step]:
    options = f"series.csv --horizon {HORIZON} --out forecasts.csv"
    yield command("Forecast", f"forecast {options}")
    yield python("Forecast", "import mixpick", f"mixpick.forecast('series.csv', {HORIZON})")
    yield command("Forecast and plot", f"forecast {options} --plot forecasts.png")
    scores = "results/own/references/seasonal-quantiles/all_results.csv"
    yield workflow("Score a reference", "own", scores)
    yield _evaluating("Score a reference", "'seasonal-quantiles'")
    yield command("Check", "check own.yaml")


def _analysing(size_name: str) -> Iterator[Step]:
    one_run = "results/synthetic/runs/moirai/ets/seed0/all_results.csv"
    yield workflow("Manifests", "synthetic", "corpora")
    yield workflow("", "synthetic", f"{one_run} results/synthetic/baseline/all_results.csv")
    yield prepare("runs", size_name)
    yield workflow("Tables", "synthetic", "tables")
    yield command("Tables", "tables results/synthetic --out tables")
    yield python(
        "Tables",
        "from mixpick.report.command import Path, tables_command",
        "tables_command(Path('results/synthetic'), Path('tables-python'), replicates=10_000)",
    )
    yield command("Tables of two studies", "tables results/synthetic results/synthetic --out both")
    yield workflow("Figures and report", "synthetic", "all")
    yield command("Status", "status synthetic.yaml")


def _own_data() -> Iterator[Step]:
    yield workflow("Own CSV, to corpus and benchmark", "own", "corpora")
    options = f"--benchmark series.csv --horizon {HORIZON}"
    yield workflow("Score seasonal naive", "own", "results/own/baseline/all_results.csv")
    yield command("Score seasonal naive", f"evaluate seasonal-naive {options} --out naive.csv")
    yield _evaluating("Score seasonal naive", "'seasonal-naive'")
    yield command("Audit", "audit series.csv --out audit")
    yield python(
        "Audit",
        "from mixpick.report.audit.command import Path, audit_command",
        "audit_command(Path('series.csv'), Path('audit-python'))",
    )


def _modelling(model: str, size: Size) -> Iterator[Step]:
    run, title = f"results/own/runs/{model}/real/seed0", model.title()
    settings = {"network": NETWORKS[model], "training": training(model, size)}
    yield workflow(f"Train {title}", "own", f"{run}/model")
    yield python(
        f"Train {title}",
        "import mixpick",
        f"mixpick.train({model!r}, {settings}, 'results/own/corpora/real.json', 0, {model!r})",
    )
    options = f"--benchmark series.csv --horizon {HORIZON}"
    yield workflow(f"Score {title}", "own", f"{run}/all_results.csv")
    yield command(f"Score {title}", f"evaluate {run}/model {options} --out {model}.csv")
    yield _evaluating(f"Score {title}", f"mixpick.load_forecaster('{run}/model')")


def _evaluating(feature: str, model: str) -> Step:
    benchmark = f"mixpick.Benchmark.open('series.csv', horizon={HORIZON})"
    return python(
        feature, "import mixpick", f"mixpick.evaluate({model}, {benchmark}, 'python.csv')"
    )
