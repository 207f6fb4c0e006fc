"""The checkpoint from which an interrupted run resumes, and the warning that asks for one."""

import io
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from mixpick.errors import MixpickError
from mixpick.files import atomic_path
from mixpick.logs import logger
from mixpick.training.checkpoints import PATTERN, checkpoint_path

FORMAT_VERSION = 2


class ResumeFile:
    """A run's saved progress. Its name holds a digest of the settings, data and code."""

    def __init__(self, folder: Path, key: str) -> None:
        self.path = checkpoint_path(folder, key)

    def load(self) -> dict[str, Any] | None:
        for killed_save in self.path.parent.glob(f".{self.path.name}.*.partial"):
            killed_save.unlink()
        if not self.path.exists():
            for other in self.path.parent.glob(PATTERN):
                logger.info("not resuming from %s: it has other settings, data or code", other)
            return None
        try:
            return torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception as error:  # torch raises a different kind for each kind of damage.
            raise MixpickError(
                f"the checkpoint {self.path} is damaged; delete it to start this run again"
            ) from error

    def save(self, state: dict[str, Any]) -> None:
        # torch's own writer would report a full disk as an obscure failure of its zip format.
        buffer = io.BytesIO()
        torch.save({"format": FORMAT_VERSION, **state}, buffer)
        try:
            with atomic_path(self.path) as scratch:
                scratch.write_bytes(buffer.getbuffer())
        except OSError as error:
            raise MixpickError(
                f"cannot save {self.path}: {error.strerror}; any earlier checkpoint is kept"
            ) from error


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Collect Ctrl-C, and the SIGTERM by which SLURM warns of a time limit or a cancellation."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:  # The user will not wait for a save.
            raise KeyboardInterrupt
        received.append(number)

    can_listen = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGTERM, signal.SIGINT) if can_listen else ()
    previous = {number: signal.signal(number, note) for number in signals}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
