import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from mixpick.locations import PROJECT

UV = shutil.which(os.environ.get("UV", "uv"))


@pytest.mark.slow
@pytest.mark.skipif(not UV, reason="needs uv")
def test_the_wheel_plans_both_studies_and_runs_a_job_in_an_empty_folder(tmp_path):
    subprocess.run([UV, "build", "--wheel", "--quiet", "--out-dir", tmp_path, PROJECT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (work := tmp_path / "work").mkdir()

    def run(*arguments):
        command = [sys.executable, "-c", "from mixpick.cli import main; main()", "run", *arguments]
        options = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
        return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, **options)

    assert "results/paper/runs/chronos/real25/seed44" in run("--profile", "slurm", "-n")
    assert "site/mixpick/project/Snakefile" in run("results/quick/baseline/all_results.csv")
    assert (work / "results/quick/baseline/all_results.csv").stat().st_size
