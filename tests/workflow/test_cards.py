"""Stub jobs on a machine with two stub cards."""

import os
from itertools import combinations

import pytest

pytestmark = pytest.mark.slow
STUBS = """
import os, time

def note(job):
    started = time.time()
    time.sleep(0.7)
    with open("turns", "a") as turns:
        print(job, os.environ["CUDA_VISIBLE_DEVICES"], started, time.time(), file=turns)

def train_model(*arguments):
    note("train")
    (arguments[-2] / "model").mkdir()
    (arguments[-2] / "training.json").write_text("{}")

def check(subjects, machine):
    note("check")
    return "passed"

def _set_up_device(machine):
    return "bf16"
"""


def test_each_card_has_one_job_at_a_time_and_all_wait_for_the_check(project):
    (project.folder / "src/stubs.py").write_text(STUBS)
    stubbed = {"steps": "train_model", "check_command": "check", "job": "_set_up_device"}
    for module, name in stubbed.items():
        with (project.folder / f"src/mixpick/study/{module}.py").open("a") as file:
            file.write(f"from stubs import {name}\n")
    driver = project.folder / "nvidia-smi"
    driver.write_text("#!/bin/sh\necho 'GPU 0: A (UUID: GPU-a)'; echo 'GPU 1: A (UUID: GPU-b)'\n")
    driver.chmod(0o755)
    machine = {"PATH": f"{project.folder}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "0,1"}
    study = {"device": "auto", "train_on": ["real"], "train_models": ["moirai"]}
    project.configure(**study, seeds=[1, 2, 3, 4, 5], cluster={"gpu_model": "a100-80gb"})
    project.run("train", "--cores", 32, environment=machine)

    lines = map(str.split, (project.folder / "turns").read_text().splitlines())
    check, *runs = [(job, card, float(start), float(end)) for job, card, start, end in lines]
    assert [job for job, *_ in (check, *runs)] == ["check", *["train"] * 5]
    assert check[3] < min(start for _, _, start, _ in runs)
    at_once = [{a[1], b[1]} for a, b in combinations(runs, 2) if a[2] < b[3] and b[2] < a[3]]
    assert at_once
    assert all(cards == {"0", "1"} for cards in at_once)

    project.configure(seeds=[1, 6])
    assert project.plan("train", environment=machine) == {"train_model moirai real 6"}
    jobs = project.plan("train", "--forcerun", "check_device", environment=machine)
    assert sorted(job.split()[0] for job in jobs) == ["check_device", "train_model"]


def test_several_cards_for_one_run_are_refused(project):
    request = ("--set-resources", "train_model:gpu=2")
    said = project.run("-n", "--profile", "slurm", *request, succeeds=False)
    assert "Error: gpu is 2, but a run uses one GPU" in said
