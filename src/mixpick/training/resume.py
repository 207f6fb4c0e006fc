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

    def __init__(self, folder: Path, key: str, first_format_key: str | None = None) -> None:
        """`first_format_key` is what release 0.1.0 called the same run."""
        self.path = checkpoint_path(folder, key)
        self._first_format = checkpoint_path(folder, first_format_key or key)

    def load(self) -> dict[str, Any] | None:
        for killed_save in self.path.parent.glob(f".{self.path.name}.*.partial"):
            killed_save.unlink()
        path = self.path if self.path.exists() else self._first_format
        if not path.exists():
            for other in self.path.parent.glob(PATTERN):
                logger.info("not resuming from %s: it has other settings, data or code", other)
            return None
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:  # torch raises a different kind for each kind of damage.
            raise MixpickError(
                f"the checkpoint {path} is damaged; delete it to start this run again"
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


def optimiser_state(saved: dict[str, Any], fresh: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The saved state as `torch.optim` has it. Format 1 kept AdamW's moments by parameter name."""
    if saved["format"] > 1:
        return saved["optimiser"]
    (adamw,), keys = fresh, {"mean": "exp_avg", "square": "exp_avg_sq", "updates": "step"}
    state = {
        index: {keys[key]: tensor for key, tensor in saved["optimiser"][name].items()}
        for group in adamw["param_groups"]
        for index, name in zip(group["params"], group["param_names"], strict=True)
    }
    return [adamw | {"state": state}]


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
