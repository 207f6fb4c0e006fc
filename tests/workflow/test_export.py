"""Corpora outside the workflow, and real data inside an augmentation."""

import contextlib
import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sales_study import trained, write_sales_study

import mixpick
from mixpick.cli import main
from mixpick.corpus.shards import open_shard
from mixpick.files import read_json


@pytest.mark.slow
def test_a_studys_corpus_leaves_it_with_real_windows_that_are_up_to_date(sales, monkeypatch):
    monkeypatch.chdir(sales.folder)

    def draw(name, count, **options):
        return mixpick.generate(name, count, study="miniature.yaml", **options)

    real, smooth = (mixpick.Corpus(sales.results / f"corpora/{x}.json") for x in ("real", "smooth"))
    real, smooth = real.read(np.arange(120)), smooth.read(np.arange(120))
    assert sorted(map(bytes, draw("smooth", 120))) == sorted(map(bytes, smooth))
    np.testing.assert_array_equal(draw("real", 300, length=20), np.tile(real, (3, 1))[:300, :20])
    longer = draw({"real": 1, "ets": 1}, 10, length=100)
    np.testing.assert_array_equal(longer[1::2, :64], real[:5])
    assert np.isnan(longer).sum(axis=1).tolist() == [0, 36] * 5
    stream = pickle.loads(pickle.dumps(mixpick.WindowStream("real", 7, study="miniature.yaml")))
    np.testing.assert_array_equal(next(iter(stream)), real[:7])

    sales.configure(benchmark={"horizon": 30})
    with pytest.raises(mixpick.MixpickError, match="has yet to make its real windows"):
        draw("real", 1)


@pytest.mark.slow
def test_augmented_real_data_count_as_real_and_follow_the_cut(sales):
    flipped = {"kind": "flip", "of": "real", "options": {"chance": 1}}
    sales.configure(
        augmentations={"flipped": flipped},
        corpora={"blend": {"flipped": 1, "ets": 3}},
        train_on=["flipped", "blend", "smooth"],
    )
    assert trained(sales.jobs_run()) == {"moirai flipped 42", "moirai blend 42"}
    ours, real = (
        open_shard(sales.results / f"shards/{x}/00000.arrow") for x in ("flipped", "real")
    )
    np.testing.assert_array_equal(ours.blocks[0], -real.blocks[0])
    results = mixpick.load_results(sales.results)
    shares = {name: corpus.real_share for name, corpus in results.corpora.items()}
    assert shares == {"flipped": 1, "blend": 0.25, "smooth": 0}
    assert not [caution for caution in results.cautions if "manifest" in caution]
    table = pd.read_csv(sales.results / "tables/table16_corpora.csv", comment="#")
    assert table["Real windows"].tolist()[:3] == [120, 30, 0]

    sales.configure(benchmark={"horizon": 30})
    assert trained(sales.plan()) == {"moirai flipped 42", "moirai blend 42"}


def test_a_function_draws_the_same_by_itself_by_name_and_in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "exported.py").write_text("def walk(rng, n):\n    return rng.random(n).cumsum()\n")
    from exported import walk

    study = mixpick.load_study("paper", {"own_generators": {"walk": "exported:walk"}})
    expected = mixpick.generate("walk", 6, study=study)
    np.testing.assert_array_equal(mixpick.generate(walk, 6), expected)
    command = "generate exported:walk=1,ets=1 --count 12 --out both.npy"
    assert CliRunner().invoke(main, command).exit_code == 0
    np.testing.assert_array_equal(np.load("both.npy")[1::2], expected)
    twins = {(lambda rng, n: rng.random(n)): 1, (lambda rng, n: rng.random(n) + 0): 1}
    assert len(np.unique(mixpick.generate(twins, 10, length=16), axis=0)) == 10
    with pytest.raises(mixpick.MixpickError, match="name the study too"):
        mixpick.generate({"real": 1, "ets": 1}, 1)


def test_an_object_that_cannot_be_hashed_is_a_generator_too():
    @dataclass
    class Noise:
        scale: float

        def __call__(self, rng, length):
            return self.scale * rng.normal(size=length)

    np.testing.assert_array_equal(mixpick.generate(Noise(2), 3), 2 * mixpick.generate(Noise(1), 3))


@pytest.mark.parametrize(
    ("name", "study", "message"),
    [
        ("mixup", None, "a kind of augmentation"),
        ("ets", {"name": "mine"}, "study must be a name, a file or a loaded study"),
    ],
)
def test_a_mistaken_name_or_study_is_explained(name, study, message):
    with pytest.raises(mixpick.MixpickError, match=message):
        mixpick.generate(name, 1, study=study)


@pytest.mark.slow
def test_a_search_over_real_data_runs_and_its_mixture_leaves_the_study(project, monkeypatch):
    write_sales_study(
        project.folder,
        augmentations={"flipped": {"kind": "flip", "of": "real"}},
        search={"over": ["real", "flipped", "waveform"], "proxies": 6},
    )
    proposal = "results/miniature/search/learned-moirai.json"
    project.run(proposal, "results/miniature/real/audit.json", "--cores", 1)
    monkeypatch.chdir(project.folder)
    by_name, by_weight = (
        mixpick.generate(learned | {"sde": 1}, 40, study="miniature.yaml")
        for learned in ({"learned-moirai": 1}, read_json(proposal)["weights"])
    )
    np.testing.assert_array_equal(by_name, by_weight)


def test_a_preview_shows_each_name_and_spares_other_files(tmp_path):
    with contextlib.chdir(tmp_path):
        done = CliRunner().invoke(main, "preview waveform sde=1,ets=1 --length 64 --out look")
        assert "look/gallery.png and look/pca.png" in done.output
        figures = pd.read_json("look/index.json", typ="series")["figures"]
        shown = [[panel["description"].split()[:3] for panel in x["panels"]] for x in figures]
        assert [words[2] for words in shown[0]] == ["real.", "waveform.", "sde=1,ets=1."]
        assert [words[0] for words in shown[1]] == ["waveform", "sde=1,ets=1"]
        done = CliRunner().invoke(main, "preview real --length 64 --out look")
        assert "Wrote look/gallery.png. There is no feature space: it needs" in done.output
        pictures = {path.name for path in (tmp_path / "look").rglob("*.png")}
        assert pictures == {"gallery.png", "gallery-0.png"}
        (tmp_path / "look/ranking.png").touch()
        assert "would overwrite" in CliRunner().invoke(main, "preview ets --out look").output
        assert not (tmp_path / "results").exists()
