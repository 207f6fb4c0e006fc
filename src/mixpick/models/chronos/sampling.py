"""Drawing the next token of each path from its logits."""

import numpy as np
import torch
from torch import Tensor

from mixpick.models.chronos.settings import ChronosForecast
from mixpick.models.chronos.tokens import END
from mixpick.models.layers import is_eager_cpu


def draw_tokens(logits: Tensor, uniforms: Tensor, settings: ChronosForecast) -> Tensor:
    """One token for each row of logits, by inverting the distribution of the likeliest."""
    logits[..., END] = -torch.inf
    kept = min(settings.top_k, logits.shape[-1] - 1)
    top, tokens = (_largest(logits, kept), None) if is_eager_cpu(logits) else logits.topk(kept)
    cumulative = (top.float() / settings.temperature).softmax(-1).cumsum(-1)
    rank = torch.searchsorted(cumulative, uniforms[..., None].contiguous()).clamp_(max=kept - 1)
    drawn = _token_of(logits, top, rank) if tokens is None else tokens.gather(-1, rank)[..., 0]
    # Logits that are not numbers must fail the evaluation, not pass for some token.
    return drawn.where(cumulative[..., -1].isfinite(), END)


def _largest(logits: Tensor, count: int) -> Tensor:
    """`topk`'s values. NumPy sorts with vector instructions, several times as fast as torch."""
    largest = np.partition(logits.float().numpy(), -count)[..., -count:]
    return torch.from_numpy(np.sort(largest)).flip(-1)


def _token_of(logits: Tensor, top: Tensor, rank: Tensor) -> Tensor:
    """The token whose logit has this `rank` in `top`. Equal logits take their ranks in order."""
    value = top.gather(-1, rank)
    holders = logits.float().numpy() == value.numpy()
    tokens = holders.argmax(-1)
    before = top.gather(-1, (rank - 1).clamp_(min=0))
    if (tied := ((before == value) & (rank > 0))[..., 0].numpy()).any():
        turn = rank[tied] - (top[tied] > value[tied]).sum(-1, keepdim=True)
        tokens[tied] = (holders[tied].cumsum(-1) > turn.numpy()).argmax(-1)
    return torch.from_numpy(tokens)
