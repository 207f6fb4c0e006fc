"""The names of the files in which an unfinished run keeps its progress. This loads no torch."""

from pathlib import Path

PATTERN = "resume-*.pt"


def checkpoint_path(folder: Path, key: str) -> Path:
    return folder / PATTERN.replace("*", key)


def discard_checkpoints(folder: Path) -> None:
    """Delete a finished run's checkpoints, those made under earlier settings too."""
    for path in folder.glob(PATTERN):
        path.unlink(missing_ok=True)
