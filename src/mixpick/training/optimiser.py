"""AdamW and Muon, with a schedule and clipping."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from mixpick.models.settings import TrainingSettings
from mixpick.training.muon import Muon


def learning_rate(settings: TrainingSettings, step: int) -> float:
    """The rate at `step`, counted from zero."""
    if step < settings.warmup_steps:
        return settings.learning_rate * step / settings.warmup_steps
    done = (step - settings.warmup_steps) / (settings.steps - settings.warmup_steps)
    left = 1 - done if settings.decay == "linear" else (1 + math.cos(math.pi * done)) / 2
    return settings.learning_rate * left


class Optimiser:
    def __init__(
        self, network: torch.nn.Module, settings: TrainingSettings, decays: Callable[[str], bool]
    ) -> None:
        self.settings = settings
        self.parameters = {n: p for n, p in network.named_parameters() if p.requires_grad}
        groups: dict[float, list[tuple[str, torch.nn.Parameter]]] = {}
        matrices = []
        for name, parameter in self.parameters.items():
            # A weight that a step does not reach still decays, and keeps its momentum.
            parameter.grad = torch.zeros_like(parameter)
            if parameter.ndim == 2 and settings.takes_muon(name):
                matrices.append(parameter)
                continue
            decay = settings.weight_decay if decays(name) else 0.0
            groups.setdefault(decay, []).append((name, parameter))
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(
                [{"params": named, "weight_decay": decay} for decay, named in groups.items()],
                betas=settings.betas,
                eps=settings.epsilon,
                fused=True,
            )
        ]
        if matrices:
            self.optimisers.append(Muon(matrices, settings.betas[0], settings.weight_decay))

    @property
    def state(self) -> list[dict[str, Any]]:
        return [each.state_dict() for each in self.optimisers]

    def restore(self, state: Sequence[dict[str, Any]]) -> None:
        for each, saved in zip(self.optimisers, state, strict=True):
            each.load_state_dict(saved)

    def step(self, step: int, loss: torch.Tensor) -> bool:
        """Apply and clear the gradients. If they or the loss are not finite, only clear them."""
        norm = torch.nn.utils.clip_grad_norm_(self.parameters.values(), self.settings.clip)
        finite = math.isfinite(norm + loss)
        for each in self.optimisers:
            if finite:
                for group in each.param_groups:
                    group["lr"] = learning_rate(self.settings, step)
                each.step()
            each.zero_grad(set_to_none=False)
        return finite
