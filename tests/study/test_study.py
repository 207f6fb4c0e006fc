import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mixpick.errors import MixpickError
from mixpick.study import costs
from mixpick.study.loading import load_study
from mixpick.weights import apportion


def test_the_papers_study_has_table_16s_corpora_and_52_runs():
    paper = load_study(["paper"])
    assert (len(paper.corpus_names), len(paper.runs), paper.length) == (16, 52, 1024)
    for corpus, real in {
        "real": 10**6,
        "real75": 750_000,
        "real50": 500_000,
        "real25": 250_000,
    }.items():
        assert paper.counts(corpus)["real"] == real
    assert sorted(paper.counts("mixed11").values()) == [90_909] * 10 + [90_910]
    assert {run.seed for run in paper.runs if run.corpus == "ets"} == {42}
    assert {run.seed for run in paper.runs if run.corpus == "real"} == {42, 43, 44}
    assert {paper.model(name).training.steps for name in paper.model_names} == {50_000}


def test_scout_joins_the_quick_study_and_no_other_unasked(tmp_path):
    quick = load_study("quick")
    scout = {run for run in quick.runs if run.model == "scout"}
    assert {run.corpus for run in scout} == {"real", "mixed11", "mixplus"}
    assert (len(scout), quick.model("scout").network.periods) == (6, 0)

    def extending(**changes):
        (tmp_path / "mine.yaml").write_text("{name: mine, extends: quick}")
        return set(load_study(tmp_path / "mine.yaml", changes).runs)

    assert extending() == set(quick.runs) - scout and len(extending()) == 42
    assert extending(train_models=["scout"]) == scout


def test_released_differs_from_paper_only_where_the_release_does():
    paper, released = load_study(["paper"]), load_study(["released"])
    assert released.model("chronos") == paper.model("chronos")
    assert (released.model("moirai").training.decay, released.runs) == ("cosine", paper.runs)
    assert released.generators.family("arima") != paper.generators.family("arima")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("windws: 5", "unknown key 'windws'; the nearest valid one is 'windows'"),
        ("models: {moria: {}}", "models: unknown model 'moria'; the nearest valid one is 'moirai'"),
        ("generators: {garhc: {}}", "'garhc'; the nearest valid one is 'garch'"),
        (
            "corpora: {a: {Kernelsynt: 1}}",
            "corpora.a: .*'Kernelsynt'; the nearest .* 'kernelsynth'",
        ),
        ("train_on: [mixed1]", "train_on: unknown corpus 'mixed1'; the nearest .* 'mixed11'"),
        ("train_models: [chrono]", "train_models: unknown model 'chrono'"),
        ("corpora: {a: {ets: -1}}", "corpora.a.ets: .* greater than or equal to 0, got -1"),
        ("corpora: {a: {ets: .nan}}", "corpora.a.ets: .*finite"),
        ("corpora: {a: {ets: 0}}", "corpora.a: at least one weight must be positive"),
        ("corpora: {a: {a: 1}}", r"corpora.a: contains itself \(a > a\)"),
        ("corpora: {mixed11: {real50: 1}}", "contains itself .*real50"),
        ("corpora: {ets: {tsi: 1}}", "corpora.ets: a source has this name"),
        ("corpora: {../up: {tsi: 1}}", r"corpora.\.\./up"),
        (
            "models: {chronos: {network: {context: 300}}}",
            "chronos.network.context is 300, which is longer",
        ),
        (
            "models: {moirai: {forecast: {context: 300}}}",
            "moirai.forecast.context is 300, which is longer",
        ),
        (
            "models: {moirai: {forecast: {patch_size: 64}}}",
            "patch_size is 64, which is never trained",
        ),
        (
            "models: {moirai: {network: {width: 100}}}",
            "models.moirai.network.width: .*multiple of 64",
        ),
        ("length: 16385", "length: .*less than or equal to 16384"),
        ("windows: 100_000_001", "windows: .*less than or equal to 100000000"),
        ("{windows: 10_001, shard_windows: 1}", "at most 10,000 shards"),
        ("models: {moirai: {training: {batch: 600_000}}}", "models.moirai.training.batch is 600"),
        ("seeds: [1, 1]", "seeds: .* lists a value twice"),
        ("crosscheck: {runs: [moirai/ets/seed43]}", "nearest valid one is 'moirai/ets/seed42'"),
        ("extends: papr", "extends: unknown study 'papr'; the nearest valid one is 'paper'"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(MixpickError, match=message):
        load_study(["quick"], {"extends": "paper", **yaml.safe_load(changes)})


def test_a_file_extends_another_and_gives_mixtures_whole(tmp_path):
    (tmp_path / "base.yaml").write_text(
        "name: base\nextends: quick\nmodels: {moirai: {training: {learning_rate: 1e-3}}}"
    )
    (tmp_path / "my.yaml").write_text("name: my\nextends: base.yaml\ncorpora: {mixed11: {ets: 1}}")
    study, quick = load_study([tmp_path / "my.yaml"]), load_study()
    assert study.model("moirai").training.learning_rate == 0.001
    assert study.model("moirai").training.steps == quick.model("moirai").training.steps
    assert study.counts("real50") == {"ets": quick.windows // 2, "real": quick.windows // 2}

    (tmp_path / "base.yaml").write_text("name: base\nextends: my.yaml")
    with pytest.raises(MixpickError, match="extends itself"):
        load_study([tmp_path / "my.yaml"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds: [1]\nwindows: 5\nseeds: [2]", "line 5: 'seeds' is given twice"),
        ("search:\n#  proxies: 50", "line 3: 'search' is empty"),
        ("seeds: [1", r"cannot read .*my.yaml: line 3: [^\n]*expected ',' or '\]'[^\n]*$"),
        ("real:\n\tpath: a", "line 4: .*found character '.t'"),
        pytest.param(f"seeds: {'[' * 5000}{']' * 5000}", "cannot read", id="nested"),
        pytest.param("#" * 10**6, "is over 1 MB", id="long"),
    ],
)
def test_yaml_that_would_be_misread_is_refused(tmp_path, text, message):
    (tmp_path / "my.yaml").write_text(f"name: my\nextends: quick\n{text}")
    with pytest.raises(MixpickError, match=message):
        load_study([tmp_path / "my.yaml"])


def test_an_option_in_scientific_notation_is_a_number(tmp_path):
    own = "own_generators: {a: {function: 'random:gauss', options: {sigma: 1e-3}}}"
    (tmp_path / "my.yaml").write_text(f"name: my\nextends: quick\n{own}")
    assert load_study([tmp_path / "my.yaml"]).own_generators["a"].options == {"sigma": 0.001}


def test_nesting_past_the_limit_is_refused():
    chain = {f"c{n}": {f"c{n - 1}" if n else "ets": 1, "tsi": 1} for n in range(900)}
    with pytest.raises(MixpickError, match="nest at most 32 deep"):
        load_study([], {"corpora": chain})


def test_corpora_past_the_limit_are_refused_in_a_short_line():
    with pytest.raises(MixpickError, match=r"corpora: .*at most 1000 items.{,150}$"):
        load_study([], {"corpora": {f"c{n}": {"ets": 1} for n in range(1001)}})


def test_runs_past_the_limit_are_refused_without_being_listed():
    corpora = {f"c{n}": {"ets": 1} for n in range(900)}
    with pytest.raises(MixpickError, match="may have 10,000 runs"):
        load_study([], {"corpora": corpora, "seeds": list(range(100_000))})
    changes = {
        "train_on": ["real"],
        "seeds": list(range(5000)),
        "train_models": ["chronos", "moirai"],
    }
    assert len(load_study([], changes).runs) == 10_000


@given(st.lists(st.floats(0.001, 1000), min_size=1, max_size=12), st.integers(0, 10**8))
def test_counts_are_exact_fair_and_blind_to_key_order(weights, total):
    named = {f"s{index}": weight for index, weight in enumerate(weights)}
    counts = apportion(named, total)
    assert sum(counts.values()) == total
    assert all(abs(counts[name] - total * named[name] / sum(weights)) < 1 + 1e-6 for name in named)
    assert apportion(dict(reversed(named.items())), total) == counts


def test_estimates_agree_with_the_models_sizes_and_follow_the_study():
    paper = load_study(["paper"])
    assert paper.model("chronos").parameters() == pytest.approx(20_456_192, rel=0.01)
    assert paper.model("moirai").parameters() == pytest.approx(13_827_528, rel=0.01)
    assert "49.2 in shards" in costs.summary(paper)  # 12 sources of 1M x 1024 x 4 bytes.
    assert costs.further_jobs(paper, costs.training) == 0
    short_jobs = load_study(["paper"], {"cluster": {"max_minutes": 30}})
    assert (
        30 * costs.further_jobs(short_jobs, costs.training)
        > costs.training(paper, "chronos").minutes
    )


def test_only_the_windows_that_a_wide_mixture_takes_are_drawn():
    study = load_study("paper", {"train_on": ["mixplus"]})
    for source, count in study.counts("mixplus").items():
        shards = range(study.shard_count(count))
        drawn = [row for n in shards for row in study.drawn_rows(source, n, 1024)]
        assert drawn == list(range(len(drawn)))
        assert count <= len(drawn) < 2 * count
    both = load_study("paper", {"train_on": ["mixplus", "mixed11"]})
    assert [len(both.drawn_rows(x, 0, 1024)) for x in ("ets", "pulses")] == [100_000, 32_768]
