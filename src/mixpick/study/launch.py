"""The Snakemake command behind `mixpick run`, which works in any folder."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from mixpick.errors import unknown
from mixpick.locations import PROJECT
from mixpick.study.targets import TARGETS
from mixpick.study.yaml_files import SHIPPED, find_study, read_mapping

_SNAKEFILE = PROJECT / "Snakefile"
_STUDY_OPTIONS = ("--configfile", "--configfiles")
_SETTING_OPTIONS = ("--config", "-C")
_CORE_OPTIONS = ("--cores", "--jobs", "-c", "-j")
_SAY_WHERE_TO_RUN = (*_CORE_OPTIONS, "--profile", "--executor", "-e")
_COMPLETE = re.compile(r"-n|--dry-run|-[cj]\w+")  # No value follows these.


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Snakemake's own arguments, with the shipped studies and profile found by name."""
    studies, targets, passed = _sort(arguments)
    options = [each for each in passed if each.startswith("-")]
    command = [sys.executable, "-m", "snakemake", *map(_checked_target, targets)]
    if studies:
        command += ["--configfile", *map(_checked_study, studies)]
    # Each job's files would bury the progress, but a dry run and a cluster need them.
    if all(option.startswith((*_SETTING_OPTIONS, *_CORE_OPTIONS)) for option in options):
        command += ["--quiet", "rules", "host"]
    if not any(option.startswith(_SAY_WHERE_TO_RUN) for option in options):
        command += ["--cores", "all"]
    return [*command, "--snakefile", str(_SNAKEFILE), *passed]


def _sort(arguments: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """The studies, the targets, and the rest.

    Snakemake would take a target after `--configfile` or `--config` for one more of their values.
    """
    studies: list[str] = []
    targets: list[str] = []
    passed: list[str] = []
    option = previous = ""
    for argument in _split_at_equals(arguments):
        if argument.startswith("-"):
            option = argument
            if option not in _STUDY_OPTIONS:
                passed.append(argument)
        elif option in ("", *_STUDY_OPTIONS):
            is_study = previous in _STUDY_OPTIONS or _names_a_study(argument)
            (studies if is_study else targets).append(argument)
        elif option in _SETTING_OPTIONS and "=" not in argument:
            targets.append(argument)
        elif (previous, argument) == ("--profile", "slurm") and not Path("slurm").is_dir():
            passed.append(str(PROJECT / "profiles" / "slurm"))
        else:
            passed.append(argument)
        previous = argument
        if _COMPLETE.fullmatch(argument) or (option in _SAY_WHERE_TO_RUN and argument != option):
            option = ""
    return studies, targets, passed


def _split_at_equals(arguments: Sequence[str]) -> Iterator[str]:
    for argument in arguments:
        is_ours = argument.partition("=")[0] in (*_STUDY_OPTIONS, "--profile")
        yield from argument.split("=", 1) if is_ours else [argument]


def _names_a_study(argument: str) -> bool:
    is_file_name = argument.lower().endswith((".yaml", ".yml", ".json"))
    return argument in SHIPPED or (is_file_name and "results" not in Path(argument).parts[:-2])


def _checked_study(name_or_path: str) -> str:
    """Snakemake reads the file before the workflow can, and would not say what is wrong with it."""
    read_mapping(path := find_study(name_or_path))
    return str(path)


def _checked_target(target: str) -> str:
    """Snakemake would blame the workflow's input functions for a name that no rule has."""
    if "/" not in target and target not in TARGETS:
        raise unknown("target", target, TARGETS)
    return target
