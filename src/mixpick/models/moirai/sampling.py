"""Drawing from Moirai's mixture."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from mixpick.models.moirai.mixture import COMPONENTS, NORMAL_SCALE, positive


def sample(raw: Tensor, paths: int) -> Tensor:
    """Draws of shape (paths, *points), in float64. Only each draw's own component is sampled.

    A point with any raw number that is not finite gets NaN, so that it fails the evaluation.
    """
    shape = (paths, *raw.shape[1:])
    finite = raw.isfinite().all(0)
    # `torch.poisson` asserts that its rates are numbers.
    raw = raw.where(finite, 0).flatten(1).double()
    thresholds = raw[:COMPONENTS].softmax(0).cumsum(0)[:-1, None]
    uniforms = torch.rand(paths, raw.shape[1], device=raw.device)
    component = (thresholds <= uniforms).sum(0).flatten()
    draws = torch.randn(len(component), device=raw.device).double()

    def chosen(index: int, parameters: slice) -> tuple[Tensor, Tensor]:
        places = (component == index).nonzero()[:, 0]
        return places, raw[parameters].index_select(1, places % raw.shape[1])

    def gamma(concentration: Tensor) -> Tensor:
        return torch.distributions.Gamma(concentration, 1.0, validate_args=False).sample()

    places, (df, mid, scale) = chosen(0, slice(4, 7))
    half = 1 + 0.5 * softplus(df)
    draws[places] = mid + positive(scale) * draws[places] * (half / gamma(half)).sqrt()
    places, (mid,) = chosen(1, slice(7, 8))
    draws[places] = mid + NORMAL_SCALE * draws[places]
    places, (count, logit) = chosen(2, slice(8, 10))
    draws[places] = torch.poisson((gamma(positive(count)) * logit.exp()).clamp(max=1e18))
    places, (mid, scale) = chosen(3, slice(10, 12))
    draws[places] = (mid + positive(scale) * draws[places]).exp()
    return draws.view(shape).where(finite, torch.nan)
