"""The exact jobs that each change reruns. Every case is also in a folder that was moved."""

import pytest
from sales_study import ANALYSIS

from mixpick.generators.registry import papers_generators

pytestmark = pytest.mark.slow
MODELS = ("chronos", "moirai")
BLENDS = ("real75", "real50", "real25")
CORPORA = (*papers_generators(), "real", "mixed11", *BLENDS)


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
        ({"analysis": {"replicates": 200}}, {"resample_scores", "make_tables", "make_report"}),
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
        ("report/study_page.py", {"make_report"}),
        ("models/moirai/sampling.py", runs(["moirai"], stages=["evaluate"]) | ANALYSIS),
        ("generators/ets.py", built_on_ets() | ANALYSIS),
        ("models/moirai/network.py", runs(["moirai"]) | ANALYSIS),
        ("models/chronos/forecasting.py", runs(["chronos"], stages=["evaluate"]) | ANALYSIS),
        ("report/figures/build.py", {"make_figures", "make_report"}),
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
    moved.edit("src/mixpick/training/loop.py", "VERSION = 1", "VERSION = (\n1)")
    assert moved.plan("--cores", 7, "--set-resources", "train_model:mem_mb=1") == set()


def test_what_is_forced_is_computed_with_all_that_is_built_on_it(moved):
    assert moved.plan("--forcerun", "evaluate_model") == runs(stages=["evaluate"]) | ANALYSIS
    shard = "results/miniature/shards/ets/00001.arrow"
    expected = {"generate_shard ets 00001", "build_corpus ets"} | runs(corpora=["ets"]) | ANALYSIS
    assert moved.plan("all", "--forcerun", shard) == expected
