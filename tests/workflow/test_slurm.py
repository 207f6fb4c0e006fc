"""The shipped profile against real slurmctld and slurmd."""

import os
import re
import signal
from pathlib import Path

import pytest
from slurm_cluster import obstacle, running_cluster, wait_for

pytestmark = pytest.mark.slow
PROFILE = (
    *("--profile", "slurm", "--slurm-status-command", "squeue", "--latency-wait", 3),
    *("--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1),
)
SITE = "cpu_partition: cores\ngpu_partition: cards\nmax_minutes: 30\n"


@pytest.fixture
def cluster():
    if reason := obstacle():
        pytest.skip(reason)
    with running_cluster() as running:
        yield running


def jobs_of(cluster, rule):
    return [job for job in cluster.jobs() if rule in job["Comment"]]


def test_a_study_through_sbatch_gives_the_tables_of_a_local_run(cluster, project, moved):
    for each in (project, moved):
        each.configure(train_on=["ets", "real50"], train_models=["moirai"])
    moved.run("tables", "--cores", 2)
    (project.folder / "config/cluster.yaml").write_text(SITE)
    project.run("tables", *PROFILE, environment=cluster.environment)

    def tables(each):
        return {path.name: path.read_text() for path in (each.results / "tables").iterdir()}

    assert tables(project) == tables(moved) != {}
    jobs = cluster.jobs()
    assert len(jobs) == 8  # Two for the 12 shards, the real sample, the baseline, and two a run.
    assert {(job["Partition"], job["JobState"]) for job in jobs} == {("cores", "COMPLETED")}
    assert not any("gpu" in job["TRES"] for job in jobs)


def test_only_gpu_rules_ask_for_a_gpu_and_a_job_that_cannot_see_it_fails(cluster, moved):
    moved.configure(device="auto", threads=16, train_on=["ets"], generator_seeds=[1])
    (moved.folder / "config/cluster.yaml").write_text(SITE)
    (moved.results / "shards/ets/00001.arrow").unlink()
    moved.run(
        "results/miniature/runs/moirai/ets/seed1/model",
        *PROFILE,
        environment=cluster.environment,
        succeeds=False,
    )
    shard, *attempts = cluster.jobs()
    assert (shard["Partition"], shard.get("TresPerJob")) == ("cores", None)
    requests = [(job["Partition"], job["TresPerJob"], job["NumCPUs"]) for job in attempts]
    assert set(requests) == {("cards", "gres:gpu:1", "16")}
    memory = [int(re.sub(r"\D", "", job["MinMemoryNode"])) for job in attempts]
    assert memory[0] < memory[1] < memory[2]
    assert [job["TimeLimit"] for job in attempts] == ["00:21:00", "00:30:00", "00:30:00"]
    log = moved.results / "logs/train/moirai/ets/seed1.log"
    assert "SLURM gave this job a GPU, but torch" in log.read_text()


def training_process(job_id):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command, variables = ((process / name).read_bytes() for name in ("cmdline", "environ"))
        except OSError:
            continue
        in_job = f"SLURM_JOB_ID={job_id}".encode() in variables.split(b"\0")
        if in_job and command.endswith(b"train_model.py\0") and b"\0-c\0" not in command:
            return int(process.name)
    raise AssertionError(f"job {job_id} is not training")


def test_a_run_survives_cancel_kill_and_time_out_while_another_fails(
    cluster, moved, finished, tmp_path
):
    reference = finished.copy(tmp_path / "reference")
    long_run = {"moirai": {"training": {"steps": 1500}}}
    for each in (moved, reference):
        each.configure(train_on=["ets"], train_models=["moirai"], models=long_run)
    weights = "runs/moirai/ets/seed42/model/model.safetensors"
    reference.run("train", "--cores", 1)

    moved.configure(generator_seeds=[42, 1])
    (moved.folder / "config/cluster.yaml").write_text(f"{SITE}checkpoint_minutes: 0.02\n")
    doomed = moved.results / "runs/moirai/ets/seed1"
    (doomed / "resume-0.pt").mkdir(parents=True)  # Cannot be cleared away, so the job fails.
    run = moved.results / "runs/moirai/ets/seed42"
    with (tmp_path / "output").open("w") as output:
        options = {"environment": cluster.environment, "output": output}
        snakemake = moved.start("train", *PROFILE, "--retries", 3, **options)

    def saved_at():
        return max((path.stat().st_mtime for path in run.glob("resume-*.pt")), default=0)

    def attempts():
        return jobs_of(cluster, "moirai_ets_42")

    def time_out(job):
        os.kill(training_process(job), signal.SIGSTOP)  # SLURM takes a while to notice the time.
        cluster.call("scontrol", "update", f"JobId={job}", "EndTime=now+1")

    faults = [
        lambda job: cluster.call("scancel", job),
        lambda job: os.kill(training_process(job), signal.SIGKILL),
        time_out,
    ]
    try:
        for number, fault in enumerate(faults):
            wait_for(lambda n=number: len(attempts()) > n)
            before = saved_at()
            wait_for(lambda b=before: saved_at() > b)
            fault(attempts()[number]["JobId"])
        assert snakemake.wait(300) == 1
    finally:
        snakemake.kill()
        print((tmp_path / "output").read_text())

    assert [job["JobState"] for job in attempts()] == [
        "CANCELLED",
        "FAILED",
        "TIMEOUT",
        "COMPLETED",
    ]
    assert "resuming after step" in (moved.results / "logs/train/moirai/ets/seed42.log").read_text()
    assert (moved.results / weights).read_bytes() == (reference.results / weights).read_bytes()
    assert not (doomed / "model").exists()
