"""An array that the system would grant but could not back is refused before it is asked for."""

import resource
from types import SimpleNamespace

import psutil
import pytest

import mixpick
from mixpick.errors import MixpickError
from mixpick.generators import memory

WINDOWS_PER_GB = 10**9 // 4096


def assert_room_for_one_gb_but_not_three():
    memory.require_memory(WINDOWS_PER_GB, 1024)
    with pytest.raises(MixpickError, match=r"do not fit in memory: they need 3\.0 GB"):
        mixpick.generate("ets", 3 * WINDOWS_PER_GB)


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    """It has a terabyte free, and its control groups are in `tmp_path`."""
    machine = SimpleNamespace(available=10**12)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(memory, "_GROUPS_OF_PROCESS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    return machine


def test_the_free_memory_is_the_limit(machine):
    machine.available = 2 * 10**9
    assert_room_for_one_gb_but_not_three()


@pytest.mark.parametrize(
    ("groups", "file", "unlimited"),
    [
        ("0::/job/step\n", "job/memory.max", "max"),
        ("5:cpu,cpuacct:/\n4:memory:/job/step\n", "memory/job/memory.limit_in_bytes", 2**63),
    ],
)
def test_a_jobs_share_of_a_large_machine_is_the_limit(tmp_path, groups, file, unlimited):
    (tmp_path / "cgroup").write_text(groups)
    job = tmp_path / file
    (job.parent / "step").mkdir(parents=True)
    (job.parent / "step" / job.name).write_text(f"{unlimited}\n")
    job.write_text(f"{psutil.Process().memory_info().rss + 2 * 10**9}\n")
    assert_room_for_one_gb_but_not_three()


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces this limit")
def test_the_address_space_is_the_limit():
    before = resource.getrlimit(resource.RLIMIT_AS)
    limit = psutil.Process().memory_info().vms + 2 * 10**9
    resource.setrlimit(resource.RLIMIT_AS, (limit, before[1]))
    try:
        assert_room_for_one_gb_but_not_three()
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
