"""Muon (Jordan et al., 2024): momentum, with each matrix's update made orthogonal.

`torch.optim.Muon` always works in bf16, which a CPU without that type runs 20 times slower, and
takes one matrix at a time. This one takes all of a shape together, in fp32 on a CPU.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from mixpick.models.devices import uses_bfloat16

_ITERATIONS = 5
_A, _B, _C = 3.4445, -4.7750, 2.0315
_ADAMW_SIZE = 0.2  # The typical size of AdamW's update. Matching it lets one rate serve both.


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of each of (count, rows, columns) near one, by Newton-Schulz."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    x = x.bfloat16() if uses_bfloat16(x.device) else x
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=_B, alpha=_C), x, beta=_A)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], momentum: float, weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": alike} for alike in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices, rate = group["params"], group["lr"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]  # It holds the momentum of the whole group.
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            state["momentum"].lerp_(gradients, 1 - group["momentum"])
            updates = orthogonalise(gradients.lerp_(state["momentum"], group["momentum"]))
            size = rate * _ADAMW_SIZE * math.sqrt(max(matrices[0].shape))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - rate * group["weight_decay"]).sub_(update, alpha=size)
