"""Which of a study's runs are done, running or failed, by their keys and their jobs' statuses."""

from collections import Counter
from pathlib import Path

from mixpick.jobs import STATUS_SUFFIX, State, Status, read_status
from mixpick.layout import Layout, Run
from mixpick.study.analysis_recipes import AnalysisRecipes
from mixpick.study.folder import StudyFolder, started_studies
from mixpick.study.loading import load_study
from mixpick.study.plan import Plan
from mixpick.study.recipes import Recipes
from mixpick.study.schema import Study
from mixpick.study.yaml_files import SHIPPED

_KILLED = "killed, as by a time limit, a lack of memory or a restart"


def study_named(name_or_path: str) -> Study:
    """A study by its file, by a shipped name, or by the name of its results folder."""
    if not Path(name_or_path).is_file():
        folder = StudyFolder(name_or_path)
        if plan := folder.saved_plan():
            return load_study(plan.files, plan.changes)
        if name_or_path not in SHIPPED and (file := folder.owner_file()):
            return load_study(file)
    return load_study(name_or_path)


def _statuses(folder: Path, since: float) -> dict[Path, Status]:
    logs = (path.with_suffix(".log") for path in Layout(folder).logs.rglob(f"*{STATUS_SUFFIX}"))
    return {log: x for log in sorted(logs) if (x := read_status(log)) and x.time >= since}


def _errors(statuses: dict[Path, Status]) -> list[str]:
    """A cause that many jobs share is given once."""
    causes: dict[str, Path] = {}
    for log, status in statuses.items():
        if status.state in (State.FAILED, State.KILLED):
            causes.setdefault(_KILLED if status.state is State.KILLED else status.message, log)
    return [f"Error: {cause} ({log})" for cause, log in causes.items()]


def why_stopped(folder: Path, since: float) -> str:
    """Why the workflow ended early, as far as its jobs tell."""
    statuses = _statuses(folder, since)
    lines = _errors(statuses)
    if any(status.state is State.INTERRUPTED for status in statuses.values()):
        lines.append("Stopped on request. Finished work is kept, and the same command resumes.")
    return "\n".join(lines)


def state_of(plan: Plan, run: Run) -> tuple[str, str]:
    """`done`, `waiting`, `running` or `failed`, and a few words more."""
    scores = [("evaluate", plan.recipes.scores(run, name)) for name in plan.study.all_benchmarks]
    for stage, result in [("train", plan.recipes.run(run)), *scores]:
        if plan.is_current(result) and all(map(Path.exists, result.files.values())):
            continue
        match read_status(result.log):
            case Status(State.RUNNING, message):
                return "running", message
            case Status(State.KILLED):
                return "failed", f"{_KILLED} ({result.log})"
            case Status(State.FAILED, message):
                return "failed", f"{message} ({result.log})"
        return "waiting", f"to {stage}"
    return "done", ""


def summary(study: Study) -> str:
    folder = StudyFolder(study.name)
    if not folder.path.is_dir():
        others = [each.path.name for each in started_studies()]
        hint = f" Name one that has: {', '.join(others)}." if others else ""
        return f"The study {study.name} has not been started in this folder.{hint}"
    saved = folder.saved_plan()
    plan = Plan(AnalysisRecipes(Recipes(study)))
    states = {run.path: state_of(plan, run) for run in study.runs}
    width = max(map(len, states))
    lines = [f"{run:{width}}  {state:8} {more}".rstrip() for run, (state, more) in states.items()]
    totals = Counter(state for state, _ in states.values())
    counts = (f"{totals[state]} {state}" for state in ("done", "running", "failed", "waiting"))
    lines += _errors(_statuses(folder.path, saved.started if saved else 0))
    return "\n".join([*lines, f"{study.name}: {', '.join(counts)}"])
