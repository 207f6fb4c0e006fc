"""AdamW with a schedule and clipping.

It calls torch's functional AdamW: the optimiser class would import the compiler, which costs each
small job seconds.
"""

import math
from collections.abc import Callable

import torch
from torch.optim.adamw import adamw

from mixpick.models.settings import TrainingSettings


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
        self.state = {
            name: {
                "mean": torch.zeros_like(parameter),
                "square": torch.zeros_like(parameter),
                "updates": parameter.new_zeros((), dtype=torch.float32),  # As CUDA reads it.
            }
            for name, parameter in self.parameters.items()
        }
        self._names_by_decay: dict[float, list[str]] = {}
        for name, parameter in self.parameters.items():
            parameter.grad = torch.zeros_like(parameter)
            decay = settings.weight_decay if decays(name) else 0.0
            self._names_by_decay.setdefault(decay, []).append(name)
        self._gradients = {n: p.grad for n, p in self.parameters.items() if p.grad is not None}

    def restore(self, state: dict[str, dict[str, torch.Tensor]]) -> None:
        for name, moments in self.state.items():
            for key, tensor in moments.items():
                tensor.copy_(state[name][key])

    @torch.no_grad()
    def step(self, step: int, loss: torch.Tensor) -> bool:
        """Apply and clear the gradients. If they or the loss are not finite, only clear them."""
        norm = torch.nn.utils.clip_grad_norm_(self.parameters.values(), self.settings.clip)
        finite = math.isfinite(norm + loss)
        if finite:
            for decay, names in self._names_by_decay.items():
                self._update(names, learning_rate(self.settings, step), decay)
        torch._foreach_zero_(list(self._gradients.values()))
        return finite

    def _update(self, names: list[str], rate: float, decay: float) -> None:
        adamw(
            [self.parameters[name] for name in names],
            [self._gradients[name] for name in names],
            [self.state[name]["mean"] for name in names],
            [self.state[name]["square"] for name in names],
            [],
            [self.state[name]["updates"] for name in names],
            fused=True,
            amsgrad=False,
            beta1=self.settings.betas[0],
            beta2=self.settings.betas[1],
            lr=rate,
            weight_decay=decay,
            eps=self.settings.epsilon,
            maximize=False,
        )
