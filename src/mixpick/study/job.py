"""One job: take its result from the store, or make it and publish it there."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import Timeout

from mixpick.errors import EXPECTED, MixpickError, described
from mixpick.jobs import Deferred, State, job_log, read_status, use_card, write_status
from mixpick.logs import logger
from mixpick.models.cards import slurm_gave_a_gpu
from mixpick.plugins import load_module
from mixpick.store.components import component
from mixpick.store.entries import Damaged, Entry, Store
from mixpick.store.results import Machine, Record, Result, checksum, entry_id, read_record
from mixpick.study.folder import StudyFolder

_SECONDS_FOR_A_LATE_FILE = 60


class Job(NamedTuple):
    result: Result
    study: str
    store: Path
    precision: str
    """What the study's device is expected to have."""
    entry: Entry | None = None
    """What to take from the store, if planning found it there."""


def was_deferred(result: Result) -> bool:
    """Whether its last job found another at work on it. The next then waits, without a GPU."""
    status = read_status(result.log)
    return status is not None and status.state is State.DEFERRED


def reuse_in_process(job: Job) -> bool:
    """Take the entry that planning found, and say whether that worked."""
    assert job.entry is not None
    try:
        # Another study may have forced it since, and the plan holds only for the same content.
        entry = Store(job.store).find(job.result, job.entry.record.entry)
        if entry and entry.record.content != job.entry.record.content:
            raise _changed(job.result, "the store's copy")
        if not entry or not _install_unless_damaged(job, entry):
            raise MixpickError(f"{job.entry.folder} was damaged or deleted: start the study again")
    except EXPECTED as error:
        write_status(job.result.log, State.FAILED, described(error))
        return False
    write_status(job.result.log, State.FINISHED)
    return True


def run(job: Job, machine: Machine) -> None:
    """A failure ends the process."""
    use_card(machine.card)
    only_waits = "SLURM_JOB_ID" in os.environ and was_deferred(job.result)
    with job_log(job.result.log):
        result, store, folder = job.result, Store(job.store), StudyFolder(job.study)
        folder.require_wanted(result)
        plan = folder.saved_plan()
        is_forced = plan is not None and str(result.path) in plan.forced
        with _claim(store, result):
            followed = [_record_of(each).content for each in result.follows]
            precision = None
            if result.on_device:
                precision = job.precision if only_waits else _set_up_device(machine)
            found = store.find(result, entry_id(result.key, precision, followed))
            if found and not is_forced and _install_unless_damaged(job, found):
                logger.info("taken from %s", found.folder)
            elif only_waits:
                raise MixpickError("the other study did not finish it, so the next job will")
            else:
                _make(job, machine, precision, followed)


@contextmanager
def _claim(store: Store, result: Result) -> Iterator[None]:
    claim = store.claim(result.key)
    try:
        claim.acquire(blocking=False)
    except Timeout:
        if slurm_gave_a_gpu():
            raise Deferred("another job is making it, so a job without a GPU will wait") from None
        logger.warning("%s: waiting for another job that is making it", result.path)
        claim.acquire(poll_interval=0.5)
    try:
        yield
    finally:
        claim.release()


def _set_up_device(machine: Machine) -> str:
    from mixpick.models.devices import precision, require_device, use_threads

    use_threads(machine.threads)
    return precision(require_device(machine.device))


def _make(job: Job, machine: Machine, precision: str | None, followed: list[str]) -> None:
    result, store = job.result, Store(job.store)
    assert result.make is not None
    _require_planned_code(result)
    inputs = _require_inputs(result)
    with store.scratch(result.key) as scratch:
        result.make(scratch, machine)
        # Whatever was swapped meanwhile may have entered the result, which then has no key.
        if any(_was_replaced(each, record) for each, record in inputs.items()):
            raise _changed(result, "an input")
        if any(take() != then for take, then in result.reads):
            raise _changed(result, "your data")
        doubts = [record.unverified for record in inputs.values() if record.unverified]
        files = {name: scratch / name for name in result.files}
        record = Record.of(result, files, precision, followed, next(iter(doubts), None))
        entry = Entry(scratch, record)
        if result.stored_as and not record.unverified:
            entry = store.publish(result, scratch, record)
        StudyFolder(job.study).install(result, entry)


def _install_unless_damaged(job: Job, entry: Entry) -> bool:
    try:
        StudyFolder(job.study).install(job.result, entry)
    except Damaged as error:
        logger.warning("%s, so it is removed from the store", error)
        Store(job.store).remove(entry.folder)
        return False
    return True


def _require_planned_code(result: Result) -> None:
    """The code is loaded first, so that an edit from here on cannot reach the result."""
    for module, identity in result.components.items():
        load_module(module)
        if component(module).identity != identity:
            raise _changed(result, f"the code of {module}")


def _require_inputs(result: Result) -> dict[Result, Record]:
    records = {}
    for need in result.needs:
        records[need.result] = record = _record_of(need.result)
        # No stored result and no table may come from a file that was overwritten or cut short.
        is_checked = result.stored_as or (need.result.stored_as and not result.on_device)
        for name, expected in record.checksums.items() if is_checked else ():
            top, path = need.result.files[name.partition("/")[0]], need.result.in_study(name)
            if top in need.paths and (not path.is_file() or checksum(path) != expected):
                raise MixpickError(f"{path} is not as it was made: delete {top} and run again")
    return records


def _record_of(result: Result) -> Record:
    patience = _SECONDS_FOR_A_LATE_FILE if "SLURM_JOB_ID" in os.environ else 0
    deadline = time.monotonic() + patience  # A node may see another's files late.
    while not (record := read_record(result.record_path)) or record.key != result.key:
        if time.monotonic() >= deadline:
            raise _changed(result, "it")
        time.sleep(1)
    return record


def _was_replaced(result: Result, record: Record) -> bool:
    """A deleted input is no harm, since its files stayed open or were read."""
    now = read_record(result.record_path)
    return now is not None and (now.key, now.content) != (record.key, record.content)


def _changed(result: Result, what: str) -> MixpickError:
    return MixpickError(f"{result.path}: {what} changed while the study ran. Start it again")


def machine_of(threads: int, resources: Any) -> Machine:
    """From a rule's resources. The device is one of them, since naming it anew reruns nothing."""
    default = Machine()
    seconds = resources.get("checkpoint_seconds", default.checkpoint_seconds)
    return Machine(threads, resources.get("device", default.device), seconds, resources.get("card"))
