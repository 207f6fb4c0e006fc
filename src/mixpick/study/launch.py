"""The Snakemake command behind `mixpick run`, which works in any folder."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from mixpick.locations import PROJECT
from mixpick.study.yaml_files import SHIPPED, find_study, read_mapping

_STUDY_OPTIONS = ("--configfile", "--configfiles")
_SETTING_OPTIONS = ("--config", "-C")
_SAY_WHERE_TO_RUN = ("--profile", "--executor", "--cores", "--jobs", "-e", "-c", "-j")


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Snakemake's own arguments, with the shipped studies and profile found by name.

    Snakemake would take a target after `--configfile` or `--config` for one more of their values.
    """
    passed: list[str] = []
    targets: list[str] = []
    option = ""
    for argument in _split_at_equals(arguments):
        if argument.startswith("-"):
            option = argument
            passed.append(argument)
        elif option in _STUDY_OPTIONS and (passed[-1] == option or _names_a_study(argument)):
            passed.append(_checked_study(argument))
        elif option in _STUDY_OPTIONS or (option in _SETTING_OPTIONS and "=" not in argument):
            targets.append(argument)
        elif (passed[-1:], argument) == (["--profile"], "slurm") and not Path("slurm").is_dir():
            passed.append(str(PROJECT / "profiles" / "slurm"))
        else:
            passed.append(argument)
    cores = [] if any(each.startswith(_SAY_WHERE_TO_RUN) for each in passed) else ["--cores", "all"]
    snakefile = ["--snakefile", str(PROJECT / "Snakefile")]
    return [sys.executable, "-m", "snakemake", *targets, *snakefile, *cores, *passed]


def _split_at_equals(arguments: Sequence[str]) -> Iterator[str]:
    for argument in arguments:
        is_ours = argument.partition("=")[0] in (*_STUDY_OPTIONS, "--profile")
        yield from argument.split("=", 1) if is_ours else [argument]


def _names_a_study(argument: str) -> bool:
    is_file_name = argument.lower().endswith((".yaml", ".yml", ".json"))
    return argument in SHIPPED or (is_file_name and Path(argument).parts[0] != "results")


def _checked_study(name_or_path: str) -> str:
    """Snakemake reads the file before the workflow can, and would not say what is wrong with it."""
    read_mapping(path := find_study(name_or_path))
    return str(path)
