"""Which of a study's runs are done, running or failed, read from their outputs and logs."""

import re
import time
from collections import Counter
from pathlib import Path

from mixpick.study.loading import results_folder
from mixpick.study.schema import Run, Study

# A living job logs its progress far more often than this, once it has compiled.
_SILENT_MINUTES = 30
_RECORD = re.compile(r"^\d{4}-\S+ \S+ ([A-Z]+) (.*)$", re.MULTILINE)


def _last_record(log: Path) -> tuple[str, str]:
    """The level and the first line of a log's last message, which are empty if it has none."""
    records = _RECORD.findall(log.read_text(encoding="utf-8")) if log.exists() else []
    return records[-1] if records else ("", "")


def failures(results: Path, since: float) -> str:
    """Why jobs have failed since a time. Each cause is given once, with a log that has it."""
    causes: dict[str, Path] = {}
    for log in sorted(results.glob("logs/**/*.log")):
        level, message = _last_record(log) if log.stat().st_mtime >= since else ("", "")
        if level == "ERROR":
            causes.setdefault(message, log)
    return "\n".join(f"Error: {message} ({log})" for message, log in causes.items())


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
    if not level or message.startswith("finished in"):
        return "waiting", f"to {stage}"
    if level == "ERROR":
        return "failed", f"{message} ({log})"
    silence = (time.time() - log.stat().st_mtime) / 60
    if silence > _SILENT_MINUTES:
        return "failed", f"silent for {silence:.0f} minutes, so probably killed ({log})"
    return "running", message


def summary(study: Study) -> str:
    states = {run.path: state_of(results_folder(study), run) for run in study.runs}
    width = max(map(len, states))
    lines = [f"{run:{width}}  {state:8} {more}".rstrip() for run, (state, more) in states.items()]
    totals = Counter(state for state, _ in states.values())
    counts = (f"{totals[state]} {state}" for state in ("done", "running", "failed", "waiting"))
    return "\n".join([*lines, f"{study.name}: {', '.join(counts)}"])
