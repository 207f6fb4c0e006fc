"""The package's logger, and progress on long work."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("mixpick")
reading_logger = logger.getChild("reading")
"""One line on each file of series that is read, which commands and jobs show."""
_progress_logger = logger.getChild("progress")
SECONDS_BETWEEN_PROGRESS_LINES = 20


@contextmanager
def showing_what_is_read() -> Iterator[None]:
    handler = logging.StreamHandler()
    reading_logger.addHandler(handler)
    reading_logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        reading_logger.removeHandler(handler)
        reading_logger.setLevel(logging.NOTSET)


@contextmanager
def without_warnings() -> Iterator[None]:
    """For reading a file ahead of the job that reads it again, and then says what it found."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        yield
    finally:
        logging.disable(before)


class _LogLines:
    """A stream that turns each redraw of a progress bar into a line of the log."""

    def write(self, text: str) -> None:
        if text.strip():
            _progress_logger.info("%s", text.strip())

    def flush(self) -> None:
        pass


def progress(description: str, total: int, unit: str, done: int = 0) -> "tqdm":
    """A progress meter: a bar on a terminal, and an occasional line in a job's log."""
    from tqdm import tqdm  # It would double the start-up of a short job.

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
