"""Which of a study's runs are done, running or failed, read from their outputs and logs."""

import re
import time
from collections import Counter
from pathlib import Path

from mixpick.jobs import INTERRUPTED
from mixpick.study.loading import last_start, results_folder
from mixpick.study.schema import Run, Study

# A living job logs its progress far more often than this, once it has compiled.
_SILENT_MINUTES = 30
_RECORD = re.compile(r"^\d{4}-\S+ \S+ ([A-Z]+) (.*)$", re.MULTILINE)


def _last_record(log: Path) -> tuple[str, str]:
    """The level and the first line of a log's last message, which are empty if it has none."""
    records = _RECORD.findall(log.read_text(encoding="utf-8")) if log.exists() else []
    return records[-1] if records else ("", "")


def _last_words(results: Path, since: float) -> dict[tuple[str, str], Path]:
    """The last record of each log written since a time. One that many logs have is kept once."""
    logs = (log for log in results.glob("logs/**/*.log") if log.stat().st_mtime >= since)
    return {_last_record(log): log for log in sorted(logs, reverse=True)}


def _errors(last_words: dict[tuple[str, str], Path]) -> list[str]:
    records = last_words.items()
    return [f"Error: {message} ({log})" for (level, message), log in records if level == "ERROR"]


def why_stopped(results: Path, since: float) -> str:
    """Why the workflow ended early, as far as its jobs' logs tell."""
    last_words = _last_words(results, since)
    lines = _errors(last_words)
    if ("INFO", INTERRUPTED) in last_words:
        lines.append("Stopped on request. Finished work is kept, and the same command goes on.")
    return "\n".join(lines)


def state_of(results: Path, run: Run) -> tuple[str, str]:
    """`done`, `waiting`, `running` or `failed`, and a few words more."""
    folder = results / "runs" / run.path
    record, scores = folder / "training.json", folder / "all_results.csv"
    trained = record.exists()
    # Old scores stay in place while a run is trained again.
    if trained and scores.exists() and scores.stat().st_mtime >= record.stat().st_mtime:
        return "done", ""
    stage = "evaluate" if trained else "train"
    log = results / "logs" / stage / f"{run.path}.log"
    level, message = _last_record(log)
    if not level or message.startswith(("finished in", INTERRUPTED)):
        return "waiting", f"to {stage}"
    if level == "ERROR":
        return "failed", f"{message} ({log})"
    silence = (time.time() - log.stat().st_mtime) / 60
    if silence > _SILENT_MINUTES:
        return "failed", f"silent for {silence:.0f} minutes, so probably killed ({log})"
    return "running", message


def summary(study: Study) -> str:
    results = results_folder(study)
    if not results.is_dir():
        others = sorted(path.parent.name for path in results.parent.glob("*/logs"))
        hint = f" Name one that has: {', '.join(others)}." if others else ""
        return f"The study {study.name} has not been started in this folder.{hint}"
    states = {run.path: state_of(results, run) for run in study.runs}
    width = max(map(len, states))
    lines = [f"{run:{width}}  {state:8} {more}".rstrip() for run, (state, more) in states.items()]
    totals = Counter(state for state, _ in states.values())
    counts = (f"{totals[state]} {state}" for state in ("done", "running", "failed", "waiting"))
    lines += _errors(_last_words(results, last_start(study)))
    return "\n".join([*lines, f"{study.name}: {', '.join(counts)}"])
