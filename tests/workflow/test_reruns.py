"""The exact jobs that each change reruns. Every case is also in a folder that was moved."""

import re
import shutil

import pytest

from mixpick.study.schema import SOURCES

pytestmark = pytest.mark.slow
MODELS = ("chronos", "moirai")
BLENDS = ("real75", "real50", "real25")
CORPORA = (*SOURCES, "mixed11", *BLENDS)
ANALYSIS = {"describe_study", "collect_scores", "make_tables", "make_figures", "make_report"}


def runs(models=MODELS, corpora=CORPORA, seed=42, stages=("train", "evaluate")):
    return {f"{s}_model {m} {c} {seed}" for s in stages for m in models for c in corpora}


def built_on_ets():
    corpora = ("ets", "mixed11", *BLENDS)
    shards = {"generate_shard ets 00000", "generate_shard ets 00001"}
    return shards | {f"build_corpus {corpus}" for corpus in corpora} | runs(corpora=corpora)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"seeds": [42, 43]}, runs(corpora=("real", "mixed11", *BLENDS), seed=43) | ANALYSIS),
        (
            {"corpora": {"real10": {"real": 1, "mixed11": 9}}},
            {"build_corpus real10"} | runs(corpora=["real10"]) | ANALYSIS,
        ),
        ({"generators": {"ets": {"alpha": [0.1, 0.2]}}}, built_on_ets() | ANALYSIS),
        (
            {"models": {"moirai": {"training": {"learning_rate": 0.5}}}},
            runs(["moirai"]) | ANALYSIS,
        ),
        (
            {"models": {"chronos": {"forecast": {"samples": 5}}}},
            runs(["chronos"], stages=["evaluate"]) | ANALYSIS,
        ),
        ({"analysis": {"replicates": 200}}, {"make_tables", "make_report"}),
        (
            {"threads": 2, "device": "auto", "cluster": {"gpu_partition": "a", "max_minutes": 9}},
            set(),
        ),
    ],
    ids=["seed", "blend", "generator", "learning rate", "samples", "replicates", "site"],
)
def test_a_changed_setting(moved, change, expected):
    moved.configure(**change)
    assert moved.plan() == expected


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("../../workflow/scripts/make_report.py", {"make_report"}),
        ("models/moirai/sampling.py", runs(["moirai"], stages=["evaluate"]) | ANALYSIS),
        ("generators/ets.py", built_on_ets() | ANALYSIS),
        ("models/moirai/network.py", runs(["moirai"]) | ANALYSIS),
        ("models/chronos/forecasting.py", runs(["chronos"], stages=["evaluate"]) | ANALYSIS),
        ("analysis/figures/build.py", {"make_figures", "make_report"}),
    ],
)
def test_changed_code(moved, module, expected):
    with (moved.folder / "src/mixpick" / module).open("a") as source:
        source.write("\nEDITED = True\n")
    assert moved.plan() == expected


def test_comments_formatting_and_resources_rerun_nothing(moved):
    for path in [*moved.folder.glob("**/*.py"), *moved.folder.glob("config/*.yaml")]:
        path.write_text(f"# A remark.\n\n{path.read_text()}\n\n")
    moved.edit("src/mixpick/training/loop.py", '"""Training one', '"""Now training one')
    moved.edit("src/mixpick/training/loop.py", "FORMAT_VERSION = 1", "FORMAT_VERSION = (\n1)")
    assert moved.plan("--cores", 7, "--set-resources", "train_model:mem_mb=1") == set()


def test_a_change_that_snakemake_cannot_see_never_reaches_the_tables(moved):
    shutil.rmtree(moved.folder / ".snakemake")
    shutil.rmtree(moved.results / "tables")
    (moved.results / "study.json").unlink()
    moved.configure(
        models={"moirai": {"training": {"clip": 2}}}, generators={"ets": {"alpha": 0.1}}
    )
    output = moved.run("tables", "--cores", 1, succeeds=False)
    stale = set(re.findall(r"^results/miniature/(\S+)$", output, re.M))
    assert stale == {"shards/ets", *(f"runs/moirai/{corpus}/seed42" for corpus in CORPORA)}


def test_finished_runs_can_be_kept_across_an_upgrade(moved):
    moved.edit("src/mixpick/training/loop.py", "_CURVE_POINTS = 500", "_CURVE_POINTS = 400")
    assert moved.plan() == runs() | ANALYSIS
    moved.run("evaluate", "--touch", "--forceall", "--cores", 1)
    assert moved.plan() == set()
