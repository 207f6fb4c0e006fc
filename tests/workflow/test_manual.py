"""The manual's code blocks, page by page, in a checkout whose quick study is the miniature."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mixpick.analysis.release import DOWNLOAD_FOLDER, require_release
from mixpick.locations import PROJECT
from mixpick.settings import merge

pytestmark = pytest.mark.slow
# Installing is test_install.py's, and the checks are CI's own commands.
NOT_RUN = ("source", "pip", "pytest", "ruff")
TOO_LARGE = {"slurm", "paper", "one-gpu.yaml", "laptop", "scout"}
TINY_SCOUT = {"length": 64, "network": {"patch": 8}, "training": {"steps": 4, "batch": 8}}
ONE_SEED = ("--config", "seeds=[42]", "generator_seeds=[42]")


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(sh|python|yaml)\n(.*?)^```", text, re.M | re.S)


PAGES = [page for page in (PROJECT / "README.md", *PROJECT.glob("docs/*.md")) if blocks(page)]


class Reader:
    """Does what a page says."""

    def __init__(self, folder):
        self.folder = folder

    def call(self, *words):
        environment = {"PYTHONPATH": str(self.folder / "src")}
        program = Path(sys.executable).with_name(words[0])
        done = subprocess.run(
            [program, *words[1:]],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{shlex.join(words)}\n{done.stdout}{done.stderr}"

    def follow(self, language, code):
        if named := re.match(r"# (\S+\.(?:py|yaml))\n", code):
            (self.folder / named[1]).write_text(code)
        elif language == "python":
            self.call("python", "-c", code)
        elif language == "yaml":
            study = {"name": "fragment", "extends": "paper"} | yaml.safe_load(code)
            (self.folder / "fragment.yaml").write_text(yaml.safe_dump(study))
            self.call("mixpick", "cost", "fragment.yaml")
        else:
            for line in code.replace("\\\n", " ").splitlines():
                self.type(line.replace("$GIFT_EVAL", "results/quick/benchmark"))

    def type(self, line):
        words = shlex.split(re.sub(r"^python3 bootstrap.py( --(group|extra) \w+)?", "", line), True)
        if words[0] in NOT_RUN:
            return
        if words[:2] == ["mixpick", "run"] and TOO_LARGE & set(words):
            words.append("--dry-run")
        elif words[1] == "run" and words[-1].endswith(".yaml"):
            words += ONE_SEED
        self.call(*words)


@pytest.fixture
def reader(moved):
    quick = moved.folder / "config/config.yaml"
    miniature = yaml.safe_load((moved.folder / "miniature.yaml").read_text())
    shrunk = merge(yaml.safe_load(quick.read_text()), miniature)
    shrunk = merge(shrunk, {"models": {"scout": TINY_SCOUT}, "train_models": ["chronos", "moirai"]})
    quick.write_text(yaml.safe_dump(shrunk | {"name": "quick", "extends": "paper"}))
    (moved.results.rename(moved.folder / "results/quick") / ".study-file").unlink()
    (moved.folder / "results/quick/.plan").unlink()
    days = pd.date_range("2024-01-01", periods=200)
    index = pd.MultiIndex.from_product([["north", "south"], days], names=["store", "date"])
    sales = pd.Series(np.random.default_rng(0).poisson(100, 400), index, name="sales")
    sales.to_csv(moved.folder / "sales.csv")
    return Reader(moved.folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_shows_works(page, reader, reference_data):
    code = "".join(code for _, code in blocks(page))
    if "crosscheck" in code:
        pytest.importorskip("chronos", reason="needs the reference dependency group")
    if "published" in code:
        release = require_release(reference_data("MIXPICK_TEST_PUBLISHED"))
        for place in (DOWNLOAD_FOLDER, "mix-dont-pick/results/tstr"):
            shutil.copytree(release, reader.folder / place)
    if "auto-ets" in code:
        pytest.importorskip("statsforecast", reason="needs the reference dependency group")
    if "harmless" in code:
        reader.type("mixpick run evaluate")
    for block in blocks(page):
        reader.follow(*block)
    for promised in re.findall(r"results/\w+/report\.html", page.read_text(encoding="utf-8")):
        assert promised.split("/")[1] in TOO_LARGE or (reader.folder / promised).exists()


def test_the_rule_graph_is_the_workflows(project):
    targets = ("all", "crosscheck", "published")
    dot = project.run(*targets, "--rulegraph", study="config/paper.yaml")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    page = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8")
    drawn = set(re.findall(r"(\w+) --> (?=(\w+))", page))
    assert drawn <= edges
    assert {rule for edge in drawn for rule in edge} == set(names.values()) - set(targets)
