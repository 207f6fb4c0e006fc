"""Layers that both models use, with shortcuts where torch's own are slow on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_DRAW_VALUES = 2**16
_EAGER_DEVICE = "cpu"


def is_eager_cpu(tensor: Tensor) -> bool:
    """Whether each operation is a separate pass over memory, with no fused kernel to call."""
    return tensor.device.type == _EAGER_DEVICE and not torch.compiler.is_compiling()


class _Normalise(torch.autograd.Function):
    """x / rms(x), in a third of the passes that autograd would make."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, epsilon: float) -> Tensor:
        inverse = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
        inverse.square_().div_(x.shape[-1]).add_(epsilon).rsqrt_()
        unit = x * inverse
        ctx.save_for_backward(unit, inverse)
        return unit

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        unit, inverse = ctx.saved_tensors
        along = torch.linalg.vecdot(gradient, unit).unsqueeze(-1)
        return torch.addcmul(gradient, unit, along, value=-1 / unit.shape[-1]).mul_(inverse), None


class RMSNorm(nn.Module):
    def __init__(self, width: int, epsilon: float, gain: float = 1.0) -> None:
        super().__init__()
        self.epsilon = epsilon
        self.weight = nn.Parameter(torch.full((width,), gain))

    def forward(self, x: Tensor) -> Tensor:
        if is_eager_cpu(x):
            return _Normalise.apply(x, self.epsilon) * self.weight
        return functional.rms_norm(x.float(), x.shape[-1:], self.weight, self.epsilon)


def dropout(x: Tensor, rate: float) -> Tensor:
    """Dropout. On a CPU, one 64-bit draw decides four values, so the rate is rounded to 2^-16."""
    if not rate:
        return x
    if not is_eager_cpu(x):
        return functional.dropout(x, rate)
    dropped = round(rate * _DRAW_VALUES)
    words = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.int16)[: x.numel()].view(x.shape)
    kept = draws.ge_(dropped - _DRAW_VALUES // 2).to(x.dtype)
    return x * kept.mul_(_DRAW_VALUES / (_DRAW_VALUES - dropped))
