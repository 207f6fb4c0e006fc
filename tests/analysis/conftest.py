"""Study folders in the workflow's layout, with scores that the test chooses."""

import zlib

import numpy as np
import pandas as pd
import pytest

from mixpick.analysis.bootstrap import resample, write_bootstrap
from mixpick.analysis.comparisons import compare, write_comparisons
from mixpick.analysis.published import read_published
from mixpick.analysis.release import CONDITIONS, MODELS, released_runs
from mixpick.analysis.source_features import write_features
from mixpick.benchmark.benchmarks import Benchmark
from mixpick.benchmark.leaderboard import CRPS, MASE, PREFIX
from mixpick.benchmark.tasks import Task
from mixpick.benchmark.windows import Windows
from mixpick.corpus.manifest import write_manifest
from mixpick.corpus.shards import write_shard
from mixpick.files import write_json
from mixpick.layout import Layout, Run
from mixpick.report.figures.build import write_figures
from mixpick.report.study_page import write_report
from mixpick.report.tables.build import build_tables, write_study_tables, write_tables
from mixpick.weights import apportion, shares

WINDOWS, LENGTH = 120, 128
TASKS = pd.Series(
    {
        f"set{number}/H/{term}": ("Energy", "Sales")[number % 2]
        for number in range(12)
        for term in ("short", "medium", "long")[: 1 + 2 * (number % 4 == 0)]
    }
)
CORPORA = {
    "walk": {"walk": 1},
    "wave": {"wave": 1},
    "noise": {"noise": 1},
    "mix": {"walk": 1, "wave": 1, "noise": 1},
    "real": {"real": 1},
    "half": {"real": 3, "walk": 1, "wave": 1, "noise": 1},
    "most": {"real": 9, "walk": 1, "wave": 1, "noise": 1},
}


def seeded(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def source_windows(source, length=LENGTH):
    random = seeded(source)
    noise = random.normal(size=(WINDOWS, length))
    wave = np.sin(np.arange(length) * 2 * np.pi / random.integers(4, 24, (WINDOWS, 1)))
    if source == "real":
        windows = noise.cumsum(1) * random.random((WINDOWS, 1)) + 3 * wave + 50
        windows[::7, length * 45 // 64 :] = np.nan
        return windows
    return {"walk": noise.cumsum(1), "noise": noise}.get(source, wave + 0.2 * noise)


def write_scores(path, domains, crps, mase):
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = {PREFIX + CRPS: crps, PREFIX + MASE: mase, "domain": domains}
    frame = pd.DataFrame(columns, index=domains.index)
    frame.sample(frac=1, random_state=seeded(path.parts[-3:])).to_csv(path, index_label="dataset")


def evaluation(tasks, level):
    wave = np.sin(np.arange(60) / 2).tolist()
    bands = [[level * value + z for value in wave[48:]] for z in np.linspace(-0.4, 0.4, 9)]
    example = {"context": [None, *wave[1:48]], "label": wave[48:], "quantiles": bands}
    return {
        "format": 1,
        "benchmark": "embedded",
        "forecast": {"samples": 20},
        "seconds": 2.0,
        "examples": [{"task": tasks.index[0], **example}],
    }


def training(corpus, length):
    floor = seeded(corpus).random()
    return {
        "format": 1,
        "settings": {"network": {"width": 8}, "training": {"rate": 0.001}},
        "steps": 30,
        "batch": 4,
        "windows_seen": 120,
        "skipped_steps": 0,
        "corpus_windows": WINDOWS,
        "window_length": length or LENGTH,
        "parameters": 1234,
        "seconds": 5.0,
        "device": "cpu",
        "precision": "fp32",
        "hardware": "a processor",
        "code": "0123",
        "versions": {"torch": "2.7"},
        "loss": {"step": list(range(1, 31)), "value": (floor + 3 / np.arange(1, 31)).tolist()},
    }


def write_benchmark(layout, benchmark, scores, tasks):
    naive = seeded("naive").uniform(0.5, 3, (2, len(tasks)))
    write_scores(layout.baseline(benchmark) / "all_results.csv", tasks, *naive)
    write_json(layout.baseline(benchmark) / "evaluation.json", evaluation(tasks, 0.5))
    for run, ratios in scores.items():
        folder = layout.scores(Run(*run), benchmark)
        write_scores(folder / "all_results.csv", tasks, *(naive * ratios))
        write_json(folder / "evaluation.json", evaluation(tasks, 0.9))


def write_corpora(layout, length, used):
    shards = {}
    for source in {source for weights in used.values() for source in weights}:
        shards[source] = [layout.shard(source, 0, length)]
        windows = source_windows(source, length or LENGTH)
        write_shard(shards[source][0], [windows], length or LENGTH, {"source": source})
    for corpus, weights in used.items():
        write_manifest(layout.manifest(corpus, length), apportion(weights, WINDOWS), shards)
    if "real" in shards:
        keys = ("name", "freq", "domain", "windows", "backfilled", "short", "simulated")
        rows = [
            ("grid", "H", "Energy", 70, 5, 0, True),
            ("meters", "H", "Energy", 20, 0, 3, False),
            ("shops", "D", "Sales", 30, 1, 15, False),
            ("unused", "W", "Sales", 0, 0, 0, False),
        ]
        files = {"files_read": 2, "files_total": 2}
        datasets = [dict(zip(keys, row, strict=True)) | files for row in rows]
        datasets[0]["files_total"] = 9
        audit = {"format": 1, "origin": "embedded", "overlapping": True, "datasets": datasets}
        audit |= {"left_out": ["tides", "winds"], "too_short": []}
        write_json(layout.real(length) / "audit.json", audit)


def write_study(folder, scores, corpora, tasks=TASKS, small_scale=False, further=(), **described):
    """`scores` maps (model, corpus, seed) to the normalised CRPS and MASE of each task.

    `further` maps the name of a further benchmark to its tasks, and each corpus's score there.
    """
    layout, lengths = Layout(folder), described.get("lengths", {})
    write_benchmark(layout, None, scores, tasks)
    for name, (its_tasks, levels) in dict(further).items():
        write_benchmark(layout, name, {run: levels[run[1]] for run in scores}, its_tasks)
        described.setdefault("benchmarks", {})[name] = {"origin": "embedded"}
    by_length = {}
    for model, corpus, seed in scores:
        record = training(corpus, lengths.get(model))
        if "kinds" in described:  # The compute of each size is worked out from real settings.
            record["settings"] = {"network": {}, "training": {"steps": 30, "warmup_steps": 0}}
        write_json(layout.run(Run(model, corpus, seed)) / "training.json", record)
        by_length.setdefault(lengths.get(model), {})[corpus] = corpora[corpus]
    for length, used in by_length.items():
        write_corpora(layout, length, used)
    used = {corpus: corpora[corpus] for _, corpus, _ in scores}
    description = {
        "format": 1,
        "name": folder.name,
        "small_scale": small_scale,
        "settings": {"corpora": used},
        "corpora": {name: {k: float(v) for k, v in shares(w).items()} for name, w in used.items()},
        "runs": [dict(zip(("model", "corpus", "seed"), run, strict=True)) for run in scores],
    }
    for corpus in described.get("learned", {}):
        proposal = {"format": 1, "weights": description["corpora"].pop(corpus), "proxies": 48}
        proposal |= {"tasks": list(tasks.index), "explained": 0.6, "predicted_change": -0.04}
        write_json(folder / "search" / f"{corpus}.json", proposal)
    write_json(folder / "study.json", description | described)
    return folder


@pytest.fixture(scope="session")
def make_study(tmp_path_factory):
    """Build a study from {corpus: (its true score, its number of seeds)}.

    `models` may map each model to such levels of its own.
    """

    def make(levels, models=("moirai",), corpora=None, tasks=TASKS, noise=0.02, **options):
        scores = {
            (model, corpus, seed): level
            * np.exp(seeded(model, corpus, seed).normal(0, noise, (2, len(tasks))))
            for model in models
            for corpus, (level, seeds) in (
                models[model] if isinstance(models, dict) else levels
            ).items()
            if options.get("learned", {}).get(corpus, model) == model
            for seed in range(42, 42 + seeds)
        }
        folder = tmp_path_factory.mktemp("study")
        return write_study(folder, scores, CORPORA | (corpora or {}), tasks, **options)

    return make


@pytest.fixture(scope="session")
def make_benchmark():
    """A benchmark with a task for each list of series, tested on their last 8 points."""

    def make(*groups):
        tasks = [
            Task(f"set{n}/H/short", "", "H", "short", "", 8, 1, True) for n in range(len(groups))
        ]
        return Benchmark("made", tasks, lambda task: Windows(task, groups[tasks.index(task)]))

    return make


@pytest.fixture(scope="session")
def analyse(make_benchmark):
    """Do what the workflow does with a study's scores. Its benchmark is made of random walks."""
    data = make_benchmark(list(seeded("benchmark").normal(size=(40, 72)).cumsum(1)))

    def write(folder, benchmark=None, published=None):
        out = Layout(folder).scored(benchmark)
        stored = out / "statistics"
        write_comparisons(folder, stored / "comparisons.json", benchmark, published)
        write_bootstrap(folder, stored / "bootstrap.json", benchmark, replicates=100)
        write_features(folder, stored / "features.json", benchmark, data=data, feature_windows=100)
        write_study_tables(folder, out / "tables", benchmark)
        write_figures(folder, out / "figures", benchmark)
        write_report(folder, out / "report.html", benchmark)
        return folder

    return write


@pytest.fixture(scope="session")
def tabulate():
    """The tables of a `Results`, from statistics in memory. They are written if there is `out`."""

    def tables(results, out=None, replicates=100, published=None):
        statistics = compare(results, published), resample(results, replicates)
        return (
            write_tables(results, *statistics, out) if out else build_tables(results, *statistics)
        )

    return tables


@pytest.fixture(scope="session")
def published_folder(reference_data):
    return reference_data("MIXPICK_TEST_PUBLISHED") / "results"


@pytest.fixture(scope="session")
def published(published_folder):
    return read_published(published_folder)


def arrange_as_study(published, folder):
    """The authors' scores under mixpick's names, with each blend named by its real share."""
    names = {"real_reference": "real", "mixed_all11": "mixed11", "mixed_real_7525": "real25"}
    names |= {"mixed_real_5050": "real50", "mixed_real_2575": "real75"}
    names = {each.label: names.get(each.folder) or each.generators[0] for each in CONDITIONS}
    runs = {(run.model, run.corpus, run.seed): run for run in published.runs}
    scores = {
        (model, names[each.label], seed): runs[MODELS[model], each.label, seed]
        .scores.loc[published.tasks.index]
        .to_numpy()
        .T
        for model, each, seed, _ in released_runs()
    }
    corpora = {names[label]: dict(corpus.shares) for label, corpus in published.corpora.items()}
    return write_study(folder, scores, corpora, published.tasks["domain"])


@pytest.fixture(scope="session")
def paper_study(published, tmp_path_factory):
    return arrange_as_study(published, tmp_path_factory.mktemp("paper"))
