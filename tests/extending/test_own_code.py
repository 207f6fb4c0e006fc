import itertools
import sys
import textwrap

import numpy as np
import pytest

from mixpick.errors import MixpickError
from mixpick.generators.sampling import Sampler
from mixpick.generators.sources import Function
from mixpick.models.registry import load_forecaster, new_trainee
from mixpick.study.loading import load_study

_numbers = itertools.count()


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Write a module into the working directory, and return its name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source):
        name = f"user_code_{next(_numbers)}"
        (tmp_path / f"{name}.py").write_text(f"import numpy as np\n{textwrap.dedent(source)}")
        return name

    return write


@pytest.fixture
def sampler(module):
    def build(expression, name="mine", seed=42):
        function = module(f"def draw(rng, length): return {expression}") + ":draw"
        return Sampler(Function(name, function, {}), 32, seed)

    return build


def test_a_window_depends_on_name_seed_and_index_alone(sampler):
    noise = "rng.normal(size=length)"
    windows = sampler(noise).draw(0, 10)
    np.testing.assert_array_equal(sampler(noise).draw(7, 3), windows[7:])
    others = [sampler(noise, seed=43).draw(0, 10), sampler(noise, name="other").draw(0, 10)]
    assert len(np.unique(np.vstack([windows, *others]), axis=0)) == 30


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("np.zeros((1, length))", r"shape \(32,\), but window 0 is float64 of shape \(1, 32\)"),
        ("None", "window 0 is object"),
        ("np.ones(length) * 1j", "window 0 is complex128"),
        ("np.full(length, 1e39)", "window 0 is not finite"),
        ("np.full(length, np.nan if rng.random() < 0.02 else 1)", r"window [1-9]\d* is not finite"),
        ("np.random.default_rng(0).random(length)", "the same window every time"),
        ("np.random.rand(length)", "take every random number from `rng`"),
    ],
)
def test_a_bad_window_is_reported_under_the_generators_name(sampler, expression, message):
    with pytest.raises(
        MixpickError, match=rf"the generator mine \(user_code_\d+:draw\).*{message}"
    ):
        sampler(expression).draw(0, 1000)


def test_a_mistaken_reference_is_refused_without_running_the_module(module):
    name = module("raise SystemExit\ndef bursts(rng, length): ...")
    assert "b" in load_study([], {"own_generators": {"b": f"{name}:bursts"}}).corpus_names
    for generators, message in [
        ({"b": f"{name}:burst"}, "own_generators.b.function: .*nearest valid one is 'bursts'"),
        ({"b": "absent:bursts"}, "there is no Python module 'absent'"),
        ({"b": f"{name}.py:bursts"}, "without .py"),
        ({"b": f"{name}.py"}, "expected module:name"),
        ({"b": module("def (") + ":f"}, "line 2: invalid syntax"),
        ({"ets": f"{name}:bursts"}, "the name 'ets' is already taken"),
    ]:
        with pytest.raises(MixpickError, match=message):
            load_study([], {"own_generators": generators})


def own_model(implementation, **options):
    network = {"implementation": implementation, "context": 8, "options": options}
    return new_trainee("mine", {"network": network, "training": {"steps": 1, "batch": 1}}, seed=0)


def test_a_model_that_breaks_the_protocol_is_named(module, tmp_path):
    name = module("""
        import torch
        class Bare(torch.nn.Module):
            def loss(self): ...
        class Flat(Bare):
            def __init__(self, context): super().__init__()
            def batch(self, windows, rng): return windows
            def forecast(self, past, horizon, samples): return past[:, :horizon]
    """)
    with pytest.raises(MixpickError, match=r"must be a subclass of torch\.nn\.Module"):
        own_model("shutil:rmtree")
    with pytest.raises(MixpickError, match="Bare lacks the methods batch, forecast"):
        own_model(f"{name}:Bare")
    with pytest.raises(MixpickError, match="unexpected keyword argument 'depth'"):
        own_model(f"{name}:Flat", depth=2)
    flat = own_model(f"{name}:Flat")
    with pytest.raises(MixpickError, match="Flat: batch must return a tuple"):
        flat.cut(np.zeros((2, 16)), None, 1)
    flat.save(tmp_path)
    with pytest.raises(MixpickError, match=r"Flat must forecast .*\(1, 20, 4\), but gave \(1, 4\)"):
        load_forecaster(tmp_path).sample([np.ones(9)], 4, seed=0)
