"""A study's results folder: whose it is, what it should hold, and putting a result into it."""

import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mixpick.errors import MixpickError
from mixpick.files import (
    PathLike,
    read_json,
    require_format,
    require_writable,
    write_json,
    write_text,
)
from mixpick.layout import RESULTS
from mixpick.store.entries import Entry, copy_files
from mixpick.store.results import Result, checksums
from mixpick.study.yaml_files import SHIPPED, find_study

FORMAT_VERSION = 1
_INCOMING = ".incoming-"
_SECONDS_FOR_A_GLANCE = 0.2  # `is_running` holds the lock for a moment.


@dataclass(frozen=True)
class SavedPlan:
    """What the study wanted when it last started."""

    files: list[str]
    changes: dict[str, Any]
    store: str
    keys: dict[str, str]
    """The key of each result, by its path."""
    forced: list[str]
    """The results that the user wants computed, whatever the store has."""
    started: float


class StudyFolder:
    def __init__(self, name: str) -> None:
        self.path = RESULTS / name
        self._owner_file = self.path / ".study-file"
        self._plan_file = self.path / ".plan"

    def saved_plan(self) -> SavedPlan | None:
        """None if the study never started, or last did so under release 0.1.0."""
        if not self._plan_file.exists():
            return None
        values = read_json(self._plan_file)
        require_format(self._plan_file, values, FORMAT_VERSION)
        del values["format"]
        return SavedPlan(**values)

    def require_owner(self, files: Sequence[PathLike]) -> None:
        """Refuse to work in a folder that another study file has filled."""
        if self.path.name == "published":
            raise MixpickError("name: results/published is kept for the authors' results")
        marker, wanted = self._owner_file, _owner(files)
        if marker.exists() and (owner := marker.read_text(encoding="utf-8")) != wanted:
            raise MixpickError(
                f"{self.path} holds the results of {owner}. Give {wanted} another `name` "
                f"or, if it is the same study in a new place, delete {marker}"
            )

    def owner_file(self) -> Path | None:
        """The user's study file that has filled the folder, if there is just one."""
        marker = self._owner_file
        file = Path(marker.read_text(encoding="utf-8")) if marker.exists() else None
        return file if file and file.is_file() else None

    def is_running(self) -> bool:
        try:
            self.lock_for_running().release()
        except MixpickError:
            return True
        return False

    def lock_for_running(self) -> FileLock:
        """The system releases it when the process ends, however that happens."""
        require_writable(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".running", thread_local=False)
        try:
            lock.acquire(timeout=_SECONDS_FOR_A_GLANCE)
        except Timeout:
            raise MixpickError(
                f"the study {self.path.name} is already running: wait for it, or stop it"
            ) from None
        return lock

    def save_plan(
        self,
        files: Sequence[PathLike],
        changes: Mapping[str, Any],
        store: Path,
        results: Sequence[Result],
        forced: Sequence[Result],
    ) -> None:
        keys = {str(result.path): result.key for result in results}
        paths = [str(result.path) for result in forced]
        plan = SavedPlan(_names(files), dict(changes), str(store), keys, paths, time.time())
        write_text(self._owner_file, _owner(files))
        for left_by_a_kill in self.path.glob(f"{_INCOMING}*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        with self._changing():
            write_json(self._plan_file, {"format": FORMAT_VERSION, **asdict(plan)})

    def require_wanted(self, result: Result) -> None:
        plan = self.saved_plan()
        if plan and plan.keys.get(str(result.path), result.key) != result.key:
            raise MixpickError(
                f"{result.path}: the study, its data or its code changed while it ran. "
                "Start it again if it is not running"
            )

    def install(self, result: Result, entry: Entry) -> None:
        """Put a result's files at their paths. The record goes first and comes back last, so
        whatever a kill leaves behind is known to be no result."""
        with tempfile.TemporaryDirectory(prefix=_INCOMING, dir=self.path) as scratch:
            staged, record = Path(scratch), entry.record
            copy_files(record, entry.folder.joinpath, staged)
            if result.relabel:
                result.relabel(staged)
                record = replace(record, checksums=checksums({x: staged / x for x in result.files}))
            with self._changing():
                self.require_wanted(result)  # A job may outlive its Snakemake, and its settings.
                result.record_path.unlink(missing_ok=True)
                for name, path in result.files.items():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if path.is_dir():
                        shutil.rmtree(path)
                    path.unlink(missing_ok=True)  # A copy would write through to the store's file.
                    shutil.move(staged / name, path)  # `shards/` may be a link to another disk.
                record.write(result.record_path)
        if result.tidy:
            result.tidy()

    def _changing(self) -> FileLock:
        return FileLock(self.path / ".changing")


def started_studies() -> list[StudyFolder]:
    names = sorted({log.parent.name for log in RESULTS.glob("*/logs")})
    planned = sorted(plan.parent.name for plan in RESULTS.glob("*/.plan"))
    return [StudyFolder(name) for name in dict.fromkeys([*planned, *names])]


def _names(files: Sequence[PathLike]) -> list[str]:
    """The study's files, named so that moving the project changes nothing."""
    shipped = {find_study(name).resolve(): name for name in SHIPPED}
    here = Path.cwd().resolve()
    paths = [find_study(file).resolve() for file in files or ["quick"]]
    return [
        shipped.get(path) or str(path.relative_to(here) if path.is_relative_to(here) else path)
        for path in paths
    ]


def _owner(files: Sequence[PathLike]) -> str:
    return " + ".join(f"the {name} study" if name in SHIPPED else name for name in _names(files))
