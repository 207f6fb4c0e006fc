import subprocess
import sys

import pytest

from mixpick.files import read_json, write_json
from mixpick.locations import PROJECT

WITHOUT_SNAKEMAKE = """
import runpy, sys
sys.modules["snakemake"] = None
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("gpu", run_name="__main__")
"""


@pytest.mark.slow
def test_the_papers_hours_follow_from_the_figures_of_the_parts_before(tmp_path):
    # Each run then trains for an hour and forecasts for half an hour.
    for model, batch in {"chronos": 384, "moirai": 3500}.items():
        for work, rate in {
            "training": 50_000 * batch / 3600,
            "forecasting": 371_330 / 1800,
        }.items():
            figures = {"finished": True, "small": False, "per_second": {"mixpick": rate}}
            write_json(tmp_path / f"{model}-{work}.json", figures)
    part = [PROJECT / "benchmarks", "hours", "--device", "cpu", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", WITHOUT_SNAKEMAKE, *part], check=True)
    figures = read_json(tmp_path / "hours.json")
    assert (figures["finished"], figures["hours"]) == (True, pytest.approx(52 * 1.5))
