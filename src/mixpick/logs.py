"""A job's log file, and progress on long work."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from mixpick.errors import MixpickError
from mixpick.files import PathLike

logger = logging.getLogger("mixpick")
_progress_logger = logger.getChild("progress")
SECONDS_BETWEEN_PROGRESS_LINES = 20


@contextmanager
def log_to(path: PathLike) -> Iterator[None]:
    """Run a job with its log appended to `path`. Progress and failures reach the console too.

    A failure ends the process, and an expected one does so without a traceback.
    """
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    log_file = logging.FileHandler(path, encoding="utf-8")
    log_file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    console = logging.StreamHandler()
    console.addFilter(lambda line: line.levelno > logging.INFO or line.name.endswith("progress"))
    logger.setLevel(logging.INFO)
    loggers = (logger, logging.getLogger("py.warnings"))
    for each in loggers:
        each.handlers = [log_file, console]
    logging.captureWarnings(True)
    started = time.perf_counter()
    logger.info("started")
    try:
        yield
        logger.info("finished in %.1f s", time.perf_counter() - started)
    except (MixpickError, OSError) as error:
        logger.error("%s", error)
        sys.exit(1)
    except Exception:
        logger.exception("the job failed")
        sys.exit(1)
    finally:
        logging.captureWarnings(False)
        for each in loggers:
            each.handlers = []
        log_file.close()


class _LogLines:
    """A stream that turns each redraw of a progress bar into a line of the log."""

    def write(self, text: str) -> None:
        if text.strip():
            _progress_logger.info("%s", text.strip())

    def flush(self) -> None:
        pass


def progress(description: str, total: int, unit: str, done: int = 0) -> tqdm:
    """A progress meter: a bar on a terminal, and an occasional line in a job's log."""
    meter = {"desc": description, "total": total, "unit": f" {unit}", "initial": done}
    if not logger.handlers and sys.stderr.isatty():
        return tqdm(**meter, delay=1)  # type: ignore[call-overload]
    return tqdm(  # type: ignore[call-overload]
        **meter,
        file=_LogLines(),
        delay=SECONDS_BETWEEN_PROGRESS_LINES,
        mininterval=SECONDS_BETWEEN_PROGRESS_LINES,
        maxinterval=10 * SECONDS_BETWEEN_PROGRESS_LINES,
        bar_format="{desc}: {n_fmt}/{total_fmt}{unit} [{elapsed}<{remaining}{postfix}]",
    )
