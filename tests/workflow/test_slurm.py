"""The shipped profile against real slurmctld and slurmd."""

import os
import re
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from slurm_cluster import obstacle, running_cluster, wait_for

from mixpick.jobs import read_status
from mixpick.locations import PROJECT
from mixpick.store.entries import RECORD, Store, key_of
from mixpick.store.results import read_record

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


@pytest.fixture
def study(project):
    project.configure(train_on=["ets"], train_models=["moirai"])
    (project.folder / "config/cluster.yaml").write_text(SITE)
    return project


def test_a_study_through_sbatch_gives_the_tables_of_a_local_run(cluster, study, tmp_path_factory):
    blend = {"blend": {"ets": 1, "real": 1}}
    study.configure(corpora=blend, train_on=["ets", "blend"], shard_windows=10)
    local = study.copy(tmp_path_factory.mktemp("local") / "project")
    local.run("tables", "--cores", 2)
    study.run("tables", *PROFILE, environment=cluster.environment)

    def tables(each):
        return {path.name: path.read_text() for path in (each.results / "tables").iterdir()}

    assert tables(study) == tables(local) != {}
    jobs = cluster.jobs()
    assert len(jobs) == 9  # Two for the 12 shards, two for the data, the baseline, and two a run.
    assert {(job["Partition"], job["JobState"]) for job in jobs} == {("cores", "COMPLETED")}
    assert not any("gpu" in job["TRES"] for job in jobs)


def test_the_sites_request_reaches_gpu_jobs_and_a_failed_check_stops_all_training(cluster, study):
    study.configure(device="auto", threads=16)
    site = f"{SITE}gpu_model: a100-80gb\nconstraint: fast\nqos: long\n"
    (study.folder / "config/cluster.yaml").write_text(site)
    said = study.run("train", *PROFILE, environment=cluster.environment, succeeds=False)

    attempts = jobs_of(cluster, "check_device")
    (shards,) = (job for job in cluster.jobs() if job not in attempts)
    assert (shards["Partition"], shards["Features"]) == ("cores", "(null)")
    assert "gpu" not in shards["TRES"] + shards.get("TresPerNode", "")
    requests = [(x["Partition"], x["TresPerNode"], x["Features"], x["NumCPUs"]) for x in attempts]
    assert requests == [("cards", "gres:gpu:a100-80gb:1", "fast", "16")] * 3
    assert cluster.submitted.read_text().count("--qos=long") == 3
    memory = [int(re.sub(r"\D", "", job["MinMemoryNode"])) for job in attempts]
    assert memory[0] < memory[1] < memory[2]
    assert [job["TimeLimit"] for job in attempts] == ["00:20:00", "00:30:00", "00:30:00"]
    assert "Error: no card: SLURM gave this job a GPU, but torch" in said
    assert not list(study.results.glob("logs/train/**/*.log"))


def test_the_profile_retries_waits_for_outputs_and_leaves_jobs_their_names():
    """The plugin finds its jobs by the name that it gives them."""
    profile = yaml.safe_load((PROJECT / "profiles/slurm/config.yaml").read_text())
    assert profile["retries"] >= 1
    assert profile["latency-wait"] >= 30
    assert not re.search("job-?name", str(profile))


def test_a_users_request_is_passed_on_and_an_output_that_is_late_is_awaited(cluster, study):
    study.configure(threads=16)
    study.run("corpora", "--cores", 1)
    record = study.results / "runs/moirai/ets/seed42/training.json"
    late = f"mv {record} hidden; (sleep 4; mv hidden {record}) >/dev/null 2>&1 &"
    with (study.folder / "workflow/scripts/make_result.py").open("a") as script:
        script.write(f"import os\nos.system({late!r})\n")
    requests = ("--set-resources", "train_model:gpu=1", "train_model:runtime=60")
    study.run("train", *PROFILE, "--latency-wait", 20, *requests, environment=cluster.environment)

    (job,) = cluster.jobs()
    request = (job["TresPerJob"], job["NumCPUs"], job["NumTasks"], job["TimeLimit"])
    assert (request, job["JobState"]) == (("gres:gpu:1", "16", "1", "01:00:00"), "COMPLETED")
    log = (study.results / "logs/train/moirai/ets/seed42.log").read_text()
    assert log.count("INFO started") == 1
    assert record.exists()


def training_process(job_id):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command, variables = ((process / name).read_bytes() for name in ("cmdline", "environ"))
        except OSError:
            continue
        in_job = f"SLURM_JOB_ID={job_id}".encode() in variables.split(b"\0")
        if in_job and command.endswith(b"make_result.py\0") and b"\0-c\0" not in command:
            return int(process.name)
    raise AssertionError(f"job {job_id} is not training")


def test_a_run_survives_cancel_kill_time_out_and_pre_emption_while_another_fails(
    cluster, study, tmp_path_factory
):
    study.configure(models={"moirai": {"training": {"steps": 3000}}})
    study.run("corpora", "--cores", 1)
    scratch = tmp_path_factory.mktemp("scratch")
    reference = study.copy(scratch / "reference")
    weights = "runs/moirai/ets/seed42/model/model.safetensors"
    reference.run("train", "--cores", 1)

    study.configure(generator_seeds=[42, 1])
    (study.folder / "config/cluster.yaml").write_text(f"{SITE}checkpoint_minutes: 0.01\n")
    fail = "assert snakemake.wildcards.seed != '1'"
    study.edit("workflow/scripts/make_result.py", "from mixpick", f"{fail}\nfrom mixpick")
    run = study.results / "runs/moirai/ets/seed42"
    with (scratch / "output").open("w") as output:
        options = {"environment": cluster.environment, "output": output}
        snakemake = study.start("train", *PROFILE, "--retries", 3, **options)

    def saved_at():
        return max((path.stat().st_mtime for path in run.glob("resume-*.pt")), default=0)

    def attempts():
        return jobs_of(cluster, "moirai_ets_42")

    def time_out(job):
        os.kill(training_process(job), signal.SIGSTOP)  # SLURM takes a while to notice the time.
        cluster.call("scontrol", "update", f"JobId={job}", "EndTime=now+1")

    def pre_empt(job):
        """As a site does that requeues: the job keeps its number, and Snakemake is not told."""
        cluster.call("scontrol", "requeue", job)
        wait_for(lambda: attempts()[-1]["JobState"] == "PENDING")
        cluster.call("scontrol", "update", f"JobId={job}", "StartTime=now")

    faults = [
        lambda job: cluster.call("scancel", job),
        lambda job: os.kill(training_process(job), signal.SIGKILL),
        time_out,
        pre_empt,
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
        print((scratch / "output").read_text())

    assert [job["JobState"] for job in attempts()] == [
        "CANCELLED",
        "FAILED",
        "TIMEOUT",
        "COMPLETED",
    ]
    assert attempts()[-1]["Restarts"] == "1"
    assert "resuming after step" in (study.results / "logs/train/moirai/ets/seed42.log").read_text()
    assert (study.results / weights).read_bytes() == (reference.results / weights).read_bytes()
    assert [job["JobState"] for job in jobs_of(cluster, "moirai_ets_1")] == ["FAILED"] * 4


def test_a_job_that_would_wait_for_another_study_gives_its_gpu_back(cluster, study):
    study.run("train", "--cores", 1)
    store = Store(study.folder / "results/_store")
    (in_fp32,) = store.root.glob("runs/*")
    shutil.rmtree(study.results / "runs")
    study.configure(device="cuda", cluster={"check": False})
    log = study.results / "logs/train/moirai/ets/seed42.log"
    with store.claim(key_of(in_fp32)), (study.folder / "output").open("w") as output:
        snakemake = study.start("train", *PROFILE, environment=cluster.environment, output=output)
        wait_for(lambda: "waiting for another job" in read_status(log).message, 120)
        # Stands in for the other study, which has a GPU.
        record = replace(read_record(in_fp32 / RECORD), precision="bf16")
        record.write(in_fp32 / RECORD)
        in_fp32.rename(in_fp32.with_suffix(".bf16"))
    assert snakemake.wait(120) == 0, (study.folder / "output").read_text()
    jobs = [(job["Partition"], job.get("TresPerJob"), job["JobState"]) for job in cluster.jobs()]
    assert jobs == [("cards", "gres:gpu:1", "FAILED"), ("cores", None, "COMPLETED")]
    assert cluster.submitted.read_text().count("--signal=TERM@120") == 2
    assert "taken from" in log.read_text()
