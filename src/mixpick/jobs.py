"""Setting up a process that is mixpick's own: the workflow, one of its jobs, or a command."""

import atexit
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mixpick.errors import EXPECTED, described
from mixpick.files import PathLike
from mixpick.logs import logger

INTERRUPTED = "interrupted"


def collect_garbage_rarely() -> None:
    """Python's collector would walk all of torch's objects many times at import, and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def job(log: PathLike) -> Iterator[None]:
    """Run a job with its log appended to the file `log`. Progress and failures reach the console.

    A failure ends the process, and an expected one does so without a traceback. Scripts import
    inside the block, so that a library that does not load on some node is logged too.
    """
    collect_garbage_rarely()
    Path(log).parent.mkdir(parents=True, exist_ok=True)
    log_file = logging.FileHandler(log, encoding="utf-8")
    log_file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    console = logging.StreamHandler()
    shown = ("progress", "reading")
    console.addFilter(lambda line: line.levelno > logging.INFO or line.name.endswith(shown))
    logger.setLevel(logging.INFO)
    for each in (logger, logging.getLogger("py.warnings")):
        each.handlers = [log_file, console]
    logging.captureWarnings(True)
    started = time.perf_counter()
    logger.info("started")
    try:
        yield
    except KeyboardInterrupt:
        logger.info(INTERRUPTED)
        os._exit(128 + signal.SIGINT)  # A library that was cut short may fail to clean up, noisily.
    except Exception as error:
        logger.error("%s", described(error), exc_info=not isinstance(error, EXPECTED))
        sys.exit(1)
    logger.info("finished in %.1f s", time.perf_counter() - started)
