import pytest
import torch

from mixpick.models.chronos import sampling
from mixpick.models.chronos.settings import ChronosForecast
from mixpick.models.chronos.tokens import END


@pytest.mark.parametrize("top_k", [1, 7, 500])
def test_a_cpu_draws_the_tokens_that_torchs_topk_does(top_k, monkeypatch):
    random = torch.Generator().manual_seed(0)
    logits = torch.rand(40, 5, 100, generator=random).argsort().float() / 20  # No two are equal.
    logits[3, 2, 9] = torch.nan
    uniforms = torch.rand(40, 5, generator=random)
    settings = ChronosForecast(top_k=top_k, temperature=0.7)
    drawn = sampling.draw_tokens(logits.clone(), uniforms, settings)
    monkeypatch.setattr(sampling, "is_eager_cpu", lambda tensor: False)
    assert torch.equal(drawn, sampling.draw_tokens(logits, uniforms, settings))
    assert (drawn == END).nonzero().tolist() == [[3, 2]]


def test_tokens_with_equal_logits_are_drawn_equally_often():
    weights = torch.tensor([1.0, 9, 2, 3, 2, 2])  # The second is END's, which is never drawn.
    uniforms = (torch.arange(1000) + 0.5) / 1000
    drawn = sampling.draw_tokens(weights.log().repeat(1000, 1), uniforms, ChronosForecast())
    assert drawn.bincount().tolist() == [100, 0, 200, 300, 200, 200]
