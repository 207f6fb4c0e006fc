"""Setting up a process that is mixpick's own, and the status that a job keeps beside its log."""

import atexit
import gc
import logging
import os
import platform
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mixpick.errors import EXPECTED, MixpickError, described
from mixpick.files import read_json, write_json
from mixpick.logs import logger

STATUS_SUFFIX = ".status"
_HEARTBEAT_SECONDS = 20
_SILENT_SECONDS = 6 * _HEARTBEAT_SECONDS


class State(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    DEFERRED = "deferred"
    KILLED = "killed"


class Status(NamedTuple):
    state: State
    message: str
    time: float


class Deferred(MixpickError):
    """The job gives its GPU back, since it could only wait."""


def collect_garbage_rarely() -> None:
    """Python's collector would walk all of torch's objects many times at import, and at exit."""
    gc.set_threshold(100_000)
    atexit.register(_skip_the_last_collection)


def _skip_the_last_collection() -> None:
    if "triton" not in sys.modules:  # It would print pages on what it takes for leaks.
        gc.freeze()


def use_card(card: str | None) -> None:
    """Hide the machine's other GPUs from this process, which must not have started CUDA yet."""
    if card:
        os.environ["CUDA_VISIBLE_DEVICES"] = card


def write_status(log: Path, state: State, message: str = "") -> None:
    process = {"host": platform.node(), "pid": os.getpid(), "born": _birth(os.getpid())}
    status = {"state": state, "message": message.partition("\n")[0], **process}
    with suppress(OSError):  # A full disk must not hide the failure that it caused.
        write_json(log.with_suffix(STATUS_SUFFIX), status)


def read_status(log: Path) -> Status | None:
    """A job on this machine is looked for. One on another must have been heard from lately."""
    path = log.with_suffix(STATUS_SUFFIX)
    if not path.exists():
        return None
    saved, heard = read_json(path), path.stat().st_mtime
    state = State(saved["state"])
    if state is State.RUNNING:
        if saved["host"] == platform.node():
            is_alive = _birth(saved["pid"]) == saved["born"]
        else:
            is_alive = time.time() - heard < _SILENT_SECONDS
        state = State.RUNNING if is_alive else State.KILLED
    return Status(state, saved["message"], heard)


def _birth(pid: int) -> int | None:
    """Seconds from boot to the start of a living process, which tell it from a later namesake."""
    import psutil

    try:
        process = psutil.Process(pid)
        is_over = process.status() == psutil.STATUS_ZOMBIE
        return None if is_over else round(process.create_time() - psutil.boot_time())
    except psutil.Error:
        return None


class _Heartbeat(logging.Handler):
    """Keeps a running job's status fresh, with its latest message."""

    def __init__(self, log: Path) -> None:
        super().__init__()
        self._log, self._message, self._stopped = log, "started", threading.Event()
        write_status(log, State.RUNNING, self._message)
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        self._message = record.getMessage()

    def _beat(self) -> None:
        while not self._stopped.wait(_HEARTBEAT_SECONDS):
            write_status(self._log, State.RUNNING, self._message)

    def end(self, state: State, message: str = "") -> None:
        self._stopped.set()
        self._thread.join()
        write_status(self._log, state, message)


@contextmanager
def job_log(log: Path) -> Iterator[None]:
    """Run a job with its log appended to the file `log`. Progress and failures reach the console.

    A failure ends the process, and an expected one does so without a traceback. Jobs import
    inside the block, so that a library that does not load on some node is logged too.
    """
    collect_garbage_rarely()
    log.parent.mkdir(parents=True, exist_ok=True)
    log_file = logging.FileHandler(log, encoding="utf-8")
    log_file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    console = logging.StreamHandler()
    shown = ("progress", "reading")
    console.addFilter(lambda line: line.levelno > logging.INFO or line.name.endswith(shown))
    heartbeat = _Heartbeat(log)
    logger.setLevel(logging.INFO)
    for each in (logger, logging.getLogger("py.warnings")):
        each.handlers = [log_file, console, heartbeat]
    logging.captureWarnings(True)
    started = time.perf_counter()
    logger.info("started")
    try:
        yield
    except KeyboardInterrupt:
        logger.info("interrupted")
        heartbeat.end(State.INTERRUPTED)
        os._exit(128 + signal.SIGINT)  # A library that was cut short may fail to clean up, noisily.
    except Exception as error:
        logger.error("%s", described(error), exc_info=not isinstance(error, EXPECTED))
        heartbeat.end(
            State.DEFERRED if isinstance(error, Deferred) else State.FAILED, described(error)
        )
        sys.exit(1)
    logger.info("finished in %.1f s", time.perf_counter() - started)
    heartbeat.end(State.FINISHED)
