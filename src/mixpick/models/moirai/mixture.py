"""Moirai's output: a mixture of a Student-t, a narrow normal, a negative binomial, a log-normal.

`raw` is the network's twelve numbers for each point, on its first axis: the four mixture logits;
the Student-t's degrees of freedom, location and scale; the normal's location; the negative
binomial's count and logit; the log-normal's location and scale.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

COMPONENTS, OUTPUTS = 4, 12
NORMAL_SCALE = 1e-3
_SMALLEST_SCALE = torch.finfo(torch.float32).eps
_LOG_SQRT_TAU = 0.5 * math.log(math.tau)


def positive(raw: Tensor) -> Tensor:
    return softplus(raw).clamp(min=_SMALLEST_SCALE)


def log_density(raw: Tensor, x: Tensor) -> Tensor:
    """The mixture's log density at `x`. A component adds nothing outside its support."""
    logits, rest = raw.split([COMPONENTS, OUTPUTS - COMPONENTS])
    df, t_mid, t_scale, normal_mid, count, logit, log_mid, log_scale = rest.unbind()
    df, t_scale, count, log_scale = 2 + softplus(df), *map(positive, (t_scale, count, log_scale))

    half = 0.5 * df
    student = (
        torch.lgamma(half + 0.5)
        - torch.lgamma(half)
        - torch.log(t_scale * torch.sqrt(math.pi * df))
        - (half + 0.5) * torch.log1p(((x - t_mid) / t_scale).square() / df)
    )
    normal = -0.5 * ((x - normal_mid) / NORMAL_SCALE).square()
    normal = normal - (math.log(NORMAL_SCALE) + _LOG_SQRT_TAU)

    # Outside a support, a harmless stand-in keeps NaN out of the gradient.
    events = x.clamp(min=0)
    binomial = (
        count * logsigmoid(-logit)
        + events * logsigmoid(logit)
        + (torch.lgamma(count + events) - torch.lgamma(1 + events))
        - torch.lgamma(count)
    )
    log_x = x.where(x > 0, 1.0).log()
    log_normal = -0.5 * ((log_x - log_mid) / log_scale).square() - log_scale.log()
    log_normal = log_normal - (log_x + _LOG_SQRT_TAU)

    binomial, log_normal = binomial.where(x >= 0, -math.inf), log_normal.where(x > 0, -math.inf)
    densities = torch.stack([student, normal, binomial, log_normal])
    return (densities + logits.log_softmax(0)).logsumexp(0)
