import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import mixpick
from mixpick.corpus.shards import StoredWindows, write_shard
from mixpick.errors import MixpickError
from mixpick.generators.registry import AUGMENTATIONS
from mixpick.generators.sampling import Sampler
from mixpick.study.loading import load_study

WALKS = np.random.default_rng(0).normal(size=(400, 256)).cumsum(axis=1).astype(np.float32)


def study_with(**augmentations):
    return load_study([], {"augmentations": augmentations, "length": 256})


@pytest.fixture
def change(tmp_path):
    """An augmentation of given windows, which stand in for the real ones."""

    def change_(kind, windows=WALKS, length=None, count=None, **options):
        write_shard(tmp_path / "real.arrow", [windows], windows.shape[1], {})
        study = study_with(x={"kind": kind, "of": "real", "options": {"chance": 1} | options})
        real = StoredWindows([tmp_path / "real.arrow"]).fill
        sampler = Sampler(study.catalogue.source("x"), length or windows.shape[1], 1, real)
        return pickle.loads(pickle.dumps(sampler)).draw(0, count or len(windows))

    return change_


def test_flip_and_reverse_act_on_their_share_of_the_windows(change):
    np.testing.assert_array_equal(change("reverse"), WALKS[:, ::-1])
    signs = change("flip", chance=0.25) / WALKS
    assert set(np.unique(signs.mean(axis=1))) == {-1, 1}
    assert (signs[:, 0] < 0).mean() == pytest.approx(0.25, abs=0.06)


def test_censoring_clips_at_a_uniform_quantile(change):
    y = change("censor", above=1)
    np.testing.assert_array_equal(y, np.minimum(WALKS, y.max(axis=1, keepdims=True)))
    assert stats.kstest((y < WALKS).mean(axis=1), "uniform").pvalue > 0.001
    assert (change("censor", above=0) >= WALKS).all()


def test_modulation_is_linear_between_normal_knots(change):
    curves = change("modulate", np.ones((400, 201), np.float32), knots=1, spread=0.5)
    knots = curves[:, ::100]
    lines = [np.interp(range(201), [0, 100, 200], each) for each in knots]
    np.testing.assert_allclose(curves, lines, atol=1e-5)
    assert stats.kstest(knots.ravel(), stats.norm(1, 0.5).cdf).pvalue > 0.001


def test_gaps_have_their_share_and_length_and_spare_the_ends(change):
    y = change("gaps", share=0.2, run=5)
    blank = np.isnan(y)
    np.testing.assert_array_equal(y[~blank], WALKS[~blank])
    assert blank.mean() == pytest.approx(0.2, abs=0.015) and not blank[:, [0, -1]].any()
    assert 2 * blank.sum() / np.diff(blank).sum() == pytest.approx(5, rel=0.06)


def test_resampling_takes_means_or_interpolates(change):
    def by(method, length=64):
        weights = dict.fromkeys(("every", "mean", "interpolate"), 0) | {method: 1}
        return change("resample", length=length, factor=4, method=weights)

    np.testing.assert_array_equal(by("every"), WALKS[:, ::4])
    np.testing.assert_allclose(by("mean"), WALKS.reshape(400, 64, 4).mean(axis=2), atol=1e-5)
    lines = [np.interp(np.arange(64) / 4, range(256), each) for each in WALKS]
    np.testing.assert_allclose(by("interpolate"), lines, atol=1e-5)
    assert np.isnan(by("every", 256)).mean() == 0.75


def test_mixup_has_dirichlet_weights_on_mean_scaled_windows(change):
    impulses = np.eye(2000, dtype=np.float32) * np.arange(1, 2001)[:, None]
    weights = change("mixup", impulses, parts=3) / 2000
    np.testing.assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)
    assert ((weights > 0).sum(axis=1) == 3).all()
    assert stats.kstest(weights.diagonal(), stats.beta(1.5, 3).cdf).pvalue > 0.001
    alone = change("mixup", WALKS + 100, parts=1, scaling="deviation")
    np.testing.assert_allclose([alone.mean(axis=1) + 1, abs(alone).mean(axis=1)], 1, atol=1e-4)


@pytest.mark.parametrize("kind", AUGMENTATIONS)
def test_short_and_empty_real_windows_stay_padded_at_the_end(change, kind):
    windows = np.where(np.arange(256) < np.arange(400)[:, None] % 120, WALKS, np.nan)
    y = change(kind, windows)
    assert np.isnan(y[0]).all() and not np.isinf(y).any()
    assert np.isnan(y[:, 120:]).all() or kind == "resample"
    assert np.isfinite(y[20:90, 0]).all()


@pytest.mark.parametrize("kind", AUGMENTATIONS)
def test_a_window_depends_on_its_index_alone(kind):
    inner = {"kind": "flip", "of": {"waveform": 1, "sde": 2}}
    study = study_with(inner=inner, outer={"kind": kind, "of": {"inner": 3, "sde": 1}})
    whole = mixpick.generate("outer", 60, study=study, threads=1)
    part = mixpick.generate("outer", 25, start=31, study=study, threads=3)
    np.testing.assert_array_equal(part, whole[31:56])
    assert np.isfinite(whole).all() or kind == "gaps"


def test_two_flips_do_not_cancel():
    study = study_with(once={"kind": "flip", "of": "sde"}, twice={"kind": "flip", "of": "once"})
    twice, plain = (mixpick.generate(name, 200, study=study) for name in ("twice", "sde"))
    assert (twice == plain).all(axis=1).mean() == pytest.approx(0.5, abs=0.12)


def test_real_data_inside_one_count_as_real_and_it_gets_the_seeds_of_a_mixture():
    study = study_with(x={"kind": "mixup", "of": "real25"})
    assert study.catalogue.source("x").real_share == 0.25
    assert study.seeds_of("moirai", "x") == study.seeds and "x" in study.corpora_of("moirai")


@pytest.mark.parametrize(
    ("augmentations", "message"),
    [
        ({"x": {"kind": "flop", "of": "ets"}}, "augmentations.x: .*nearest valid one is 'flip'"),
        ({"x": {"kind": "flip", "of": "etz"}}, "augmentations.x: .*nearest valid one is 'ets'"),
        ({"x": {"kind": "flip", "of": "x"}}, "augmentations.x: contains itself"),
        ({"x": {"kind": "flip", "of": "ets", "options": {"chance": 2}}}, "chance: must lie"),
        ({"real50": {"kind": "flip", "of": "ets"}}, "the name 'real50' is already taken"),
    ],
)
def test_mistakes_are_refused(augmentations, message):
    with pytest.raises(MixpickError, match=message):
        study_with(**augmentations)


def test_long_windows_are_read_a_few_at_a_time():
    slower = {"kind": "resample", "options": {"factor": 16}}
    study = study_with(once=slower | {"of": "waveform"}, twice=slower | {"of": "once"})
    last = mixpick.generate("twice", 5, start=995, length=64, study=study)
    tracemalloc.start()
    windows = mixpick.generate("twice", 1000, length=64, study=study, threads=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6  # All 1,000 of 16,384 points take 66 MB.
    np.testing.assert_array_equal(windows[-5:], last)


def test_a_worker_in_another_folder_reads_the_same_real_windows(tmp_path, monkeypatch):
    for folder, windows in (("ours", WALKS), ("other", -WALKS)):
        (tmp_path / folder).mkdir()
        write_shard(tmp_path / folder / "real.arrow", [windows], 256, {})
    monkeypatch.chdir(tmp_path / "ours")
    stored = StoredWindows(["real.arrow"])
    monkeypatch.chdir(tmp_path / "other")
    pickle.loads(pickle.dumps(stored)).fill(0, np.arange(3), out := np.empty((3, 256), np.float32))
    np.testing.assert_array_equal(out, WALKS[:3])
