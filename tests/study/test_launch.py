import pytest
from click.testing import CliRunner
from snakemake.cli import parse_args

from mixpick.cli import main
from mixpick.locations import PROJECT
from mixpick.study.launch import snakemake_command


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("my.yaml", "more.yaml"):
        (tmp_path / name).write_text("name: my\nextends: quick\n")
    return tmp_path


def understood(arguments):
    """What Snakemake's own parser makes of `mixpick run ARGUMENTS`."""
    return parse_args(snakemake_command(arguments.split())[3:])[1]


@pytest.mark.parametrize(
    ("arguments", "studies", "targets"),
    [
        ("", [], []),
        ("--configfile my.yaml tables", ["my.yaml"], ["tables"]),
        ("tables --configfile=my.yaml -n", ["my.yaml"], ["tables"]),
        ("--configfile my.yaml -- tables", ["my.yaml"], ["tables"]),
        ("--configfile my.yaml more.yaml train all", ["my.yaml", "more.yaml"], ["train", "all"]),
        ("--configfile my.yaml results/my/study.json", ["my.yaml"], ["results/my/study.json"]),
        ("-n my.yaml evaluate", ["my.yaml"], ["evaluate"]),
        ("train --cores 2 my.yaml -c1 tables", ["my.yaml"], ["train", "tables"]),
        ("--profile slurm my.yaml --forcerun train_model", ["my.yaml"], []),
        ("my.yaml tables -n", ["my.yaml"], ["tables"]),
        ("results/my/study.json", [], ["results/my/study.json"]),
        ("--configfile paper", [str(PROJECT / "config/paper.yaml")], []),
        ("--config seeds=[1] name=one tables", [], ["tables"]),
    ],
)
def test_studies_and_targets_are_told_apart(arguments, studies, targets):
    parsed = understood(arguments)
    assert (list(map(str, parsed.configfile or [])), list(parsed.targets)) == (studies, targets)


def test_the_profile_is_found_in_any_folder_and_cores_are_the_users_to_choose():
    assert understood("--profile slurm").executor == "slurm"
    assert understood("--profile=slurm").cores is None
    assert (understood("-c1").cores, understood("-j 1").cores) == (1, None)
    assert understood("").cores >= 1


def test_only_a_plain_run_hides_each_jobs_files():
    assert understood("my.yaml --cores 2").quiet
    assert not understood("my.yaml -n").quiet
    assert not understood("--profile slurm").quiet


def test_status_says_if_a_study_was_never_started(folder):
    (folder / "results/other/logs").mkdir(parents=True)
    said = CliRunner().invoke(main, "status").output
    assert "quick has not been started in this folder. Name one that has: other." in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --configfile absent.yaml", "there is no study file"),
        ("run --configfile papr", "the nearest valid one is 'paper'"),
        ("run --configfile broken.yaml", "broken.yaml: line 2"),
        ("run --configfile wide.yaml", "save it as UTF-8"),
        ("run tabels -n", "unknown target 'tabels'; the nearest valid one is 'tables'"),
        ("run my.yaml report", "(choices: all, generate,"),
        ("run --config my.yaml", "unknown target 'my.yaml'"),
        ("cost broken.yaml", "broken.yaml: line 2"),
        ("status nope", "unknown study 'nope'"),
        ("generate etz --count 1 --out a.npy", "the nearest valid one is 'ets'"),
        ("generate ets --count 1 --out a.txt", "must end in .arrow"),
        ("generate ets --count 1 --out my.yaml/a.npy", "my.yaml"),
        ("generate ets --count 1000000000000 --out a.npy", "GB are free"),
        ("evaluate seasonal-naive --benchmark . --out a.csv", "holds no data set of GIFT-Eval"),
        ("evaluate seasonal-naive --benchmark my.yaml --out a.csv", "needs --horizon"),
        ("tables . --out tables", "neither a study's results folder"),
        ("audit my.yaml --out audit", "my.yaml"),
    ],
)
def test_an_expected_error_is_one_line(folder, arguments, message):
    (folder / "broken.yaml").write_text("name: my\n extends: quick\n")
    (folder / "wide.yaml").write_text("name: my\n", encoding="utf-16")
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    (line,) = result.output.splitlines()
    assert result.exit_code == 1
    assert line.startswith("Error: ")
    assert message in line


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_has_help(name):
    options = [each for each in main.commands[name].params if each.param_type_name == "option"]
    assert all(option.help for option in options)
    assert main.commands[name].help.split("\n")[0] in CliRunner().invoke(main, [name, "-h"]).output
