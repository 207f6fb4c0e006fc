"""Reading stored files, and writing them so that an interruption leaves none that looks whole."""

import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mixpick.errors import MixpickError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: PathLike, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise MixpickError(f"cannot read {path}: {error}") from error


def require_format(path: PathLike, record: Any, newest: int) -> None:
    """Refuse a stored record that has no format number, or one from a later release."""
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise MixpickError(f"{path} was not written by mixpick: it has no format version")
    if record["format"] > newest:
        raise MixpickError(f"{path} has format {record['format']}: upgrade mixpick")


def require_output(path: Path, suffixes: Sequence[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that is one of the `inputs`."""
    if path.is_dir():
        raise MixpickError(f"cannot write {path}: it is a folder")
    if suffixes and path.suffix.lower() not in suffixes:
        endings = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise MixpickError(f"cannot write {path}: its name must end in {endings}")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise MixpickError(f"the results would overwrite {path}, which is an input: name another")
    require_writable(path.parent)


def require_writable(folder: Path) -> None:
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise MixpickError(f"cannot write in {existing.absolute()}: {error.strerror}") from None
