"""The exact jobs that each change reruns. Every case is also in a folder that was moved."""

import pytest

from mixpick.study.schema import SOURCES

pytestmark = pytest.mark.slow
MODELS = ("chronos", "moirai")
BLENDS = ("real75", "real50", "real25")
CORPORA = (*SOURCES, "mixed11", *BLENDS)
ANALYSIS = {"collect_scores", "make_tables", "make_figures", "make_report"}
NEW_STUDY = ANALYSIS | {"describe_study"}


def runs(models=MODELS, corpora=CORPORA, seed=42, stages=("train", "evaluate")):
    return {f"{s}_model {m} {c} {seed}" for s in stages for m in models for c in corpora}


def built_on_ets():
    corpora = ("ets", "mixed11", *BLENDS)
    shards = {"generate_shard ets 00000", "generate_shard ets 00001"}
    return shards | {f"build_corpus {corpus}" for corpus in corpora} | runs(corpora=corpora)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"seeds": [42, 43]}, runs(corpora=("real", "mixed11", *BLENDS), seed=43) | NEW_STUDY),
        (
            {"corpora": {"real10": {"real": 1, "mixed11": 9}}},
            {"build_corpus real10"} | runs(corpora=["real10"]) | NEW_STUDY,
        ),
        ({"generators": {"ets": {"alpha": [0.1, 0.2]}}}, built_on_ets() | NEW_STUDY),
        (
            {"models": {"moirai": {"training": {"learning_rate": 0.5}}}},
            runs(["moirai"]) | NEW_STUDY,
        ),
        (
            {"models": {"chronos": {"forecast": {"samples": 5}}}},
            runs(["chronos"], stages=["evaluate"]) | NEW_STUDY,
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
    for path in [*moved.folder.glob("src/**/*.py"), *moved.folder.glob("config/*.yaml")]:
        path.write_text(f"# A remark.\n\n{path.read_text()}\n\n")
    moved.edit("src/mixpick/training/loop.py", '"""Training one', '"""Now training one')
    moved.edit("src/mixpick/training/loop.py", "FORMAT_VERSION = 1", "FORMAT_VERSION = (\n1)")
    assert moved.plan("--cores", 7, "--set-resources", "train_model:mem_mb=1") == set()
