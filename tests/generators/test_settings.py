import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mixpick
from mixpick.errors import MixpickError
from mixpick.generators.registry import GENERATORS, load_family, resolve
from mixpick.generators.settings import GeneratorSettings

DOCS = Path(__file__).parents[2] / "docs" / "generators"


def test_the_presets_differ_in_seven_named_settings():
    paper, released = GeneratorSettings(), GeneratorSettings.parse({"preset": "released"})
    differences = {
        f"{name}.{key}": (value, released.family(name)[key])
        for name in GENERATORS
        for key, value in paper.family(name).items()
        if value != released.family(name)[key]
    }
    assert differences == {
        "arima.coefficient_bound": (0.8, 0.3),
        "ets.additive_noise": ("absolute", "relative"),
        "fbm.time_step": ("one", "inverse_length"),
        "timesynth.product": ("multiply", "modulate"),
        "timesynth.car": ("rate", "retention"),
        "timesynth.pseudoperiodic": ("period", "angular_frequency"),
        "tsi.cycle_periods": (1, 2),
    }


def test_resolved_values_give_the_same_windows_as_the_preset_and_changes():
    changes = {"ets": {"alpha": ["5e-2", 0.2], "trend": {"none": 0}}, "tsi": {"cycle_periods": 1}}
    settings = GeneratorSettings.parse({"preset": "released", **changes})
    assert settings.family("tsi")["cycle_periods"] == 1
    assert settings.family("ets")["trend"] == {"none": 0, "additive": 1, "damped": 1}
    assert GeneratorSettings.parse(settings.plain()) == settings
    resolved = {name: settings.family(name) for name in GENERATORS}
    np.testing.assert_array_equal(
        mixpick.generate("mixed11", 220, length=32, settings=resolved),
        mixpick.generate("mixed11", 220, length=32, preset="released", settings=changes),
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"preset": "papers"}, "nearest valid one is 'paper'"),
        ({"etz": {}}, "nearest valid one is 'ets'"),
        ({"ets": {"alfa": 0.1}}, "ets: unknown key 'alfa'"),
        ({"ets": {"alpha": [0.3, 0.1]}}, r"ets.alpha: expected \[low, high\]"),
        ({"ets": {"alpha": [0.1, 0.2, 0.3]}}, r"ets.alpha: expected \[low, high\]"),
        ({"ets": {"alpha": [0, 2]}}, "ets.alpha: must lie between 0 and 1"),
        ({"ets": {"alpha": [0, float("nan")]}}, "ets.alpha.1: .*finite"),
        ({"ets": {"period": []}}, "ets.period: .*at least 1"),
        ({"ets": {"period": [4] * 64}}, "ets.period: .*at most 63"),
        ({"ets": {"trend": {"dampd": 1}}}, "ets.trend: .*nearest valid one is 'damped'"),
        ({"ets": {"trend": {"damped": -1}}}, "ets.trend.damped: must lie between"),
        ({"ets": {"error": {"additive": 0, "multiplicative": 0}}}, "ets.error: at least one"),
        ({"fbm": {"scale": [0, 1]}}, "fbm.scale: must lie between"),
        ({"tsi": {"period": [1, 5]}}, "tsi.period: must lie between"),
    ],
)
def test_bad_settings_are_refused_by_key(values, message):
    with pytest.raises(MixpickError, match=message):
        GeneratorSettings.parse(values)


def extremes(name, key):
    """Values for `key` at the edges of what validates: each variant alone, or the outer numbers."""
    default = load_family(name).Ranges.model_fields[key].default
    if isinstance(default, dict):
        return [{each: float(each == variant) for each in default} for variant in default]
    valid = []
    for size in (
        0,
        1e-6,
        1e-3,
        0.01,
        0.1,
        0.99,
        1,
        2,
        2.01,
        6,
        10,
        12,
        20,
        100,
        500,
        1e3,
        1e4,
        1e6,
    ):
        for value in (size, -size):
            try:
                resolve(name, "paper", {key: value})
                valid.append(value)
            except MixpickError:
                pass
    return [min(valid), max(valid)] if valid else []


@pytest.mark.parametrize("name", GENERATORS)
def test_every_setting_has_an_effect_and_its_extremes_give_finite_windows_or_an_error(name):
    default = mixpick.generate(name, 300, length=16)
    for key in load_family(name).Ranges.model_fields:
        released = load_family(name).Ranges.released
        changed = False
        for value in extremes(name, key) or [released[key]]:
            try:
                windows = mixpick.generate(name, 300, length=16, settings={name: {key: value}})
            except MixpickError as error:
                assert "is not finite" in str(error)
                changed = True
                continue
            assert np.isfinite(windows).all()
            changed |= not np.array_equal(windows, default)
        assert changed, key


def test_importing_and_validating_load_nothing_heavy():
    script = """
import sys, mixpick
assert not {"numpy", "pydantic"} & sys.modules.keys()
from mixpick.generators.settings import GeneratorSettings
GeneratorSettings.parse({"preset": "released"}).family("ets")
assert not {"numba", "torch", "scipy", "pandas"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_families_pages_are_current():
    build = runpy.run_path(str(DOCS / "build.py"))
    assert build["AUGMENTATIONS_PAGE"].read_text(encoding="utf-8") == build["augmentations_page"]()
    for name in GENERATORS:
        written = (DOCS / f"{name}.md").read_text(encoding="utf-8")
        assert written == build["page"](name), "run docs/generators/build.py"
