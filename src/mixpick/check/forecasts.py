"""Forecasts of awkward contexts on the device, beside those of fp32 on the CPU.

Sampled paths differ between devices, so the numbers from which they are drawn are compared.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mixpick.check.samples import awkward_contexts, ramps
from mixpick.check.subject import Subject
from mixpick.check.verdicts import relative_error, require_finite, require_within
from mixpick.models.chronos.forecasting import Decoding
from mixpick.models.chronos.tokens import FIRST_BIN, encode, scales
from mixpick.models.devices import autocast
from mixpick.models.inference import newest_points
from mixpick.models.moirai.mixture import OUTPUTS
from mixpick.models.registry import load_forecaster

ALLOWED = 0.05
_HORIZON = 12


@torch.no_grad()
def _chronos_logits(model: Any, contexts: list[np.ndarray]) -> np.ndarray:
    net, past = model.network.settings, newest_points(contexts, model.context)
    context = torch.from_numpy(encode(past, scales(past), net)).to(model.device)
    paths = torch.arange(2, device=model.device).expand(len(past), -1)
    steps = min(3, net.horizon)
    with autocast(model.device):
        decoding = Decoding(model.network, context, paths.shape[1], steps)
        logits = [decoding.next_logits(FIRST_BIN + step + paths) for step in range(steps)]
    return torch.stack(logits, 1).float().cpu().numpy()


def _moirai_mixtures(model: Any, contexts: list[np.ndarray]) -> np.ndarray:
    size = model.settings.patch_sizes(model.network.settings)[0]
    return model.outputs(contexts, _HORIZON, size)[:, :OUTPUTS]


def _scout_deciles(model: Any, contexts: list[np.ndarray]) -> np.ndarray:
    """Less their mean, beside which an error would look small."""
    deciles = model.predict(contexts, _HORIZON)
    return deciles - deciles.mean(axis=(1, 2), keepdims=True)


COMPARED: dict[str, Callable[[Any, list[np.ndarray]], np.ndarray]] = {
    "chronos": _chronos_logits,
    "moirai": _moirai_mixtures,
    "scout": _scout_deciles,
}
"""The kinds of model of which it is known what they draw at random, and what they can forecast."""


def check_forecasts(subject: Subject, folder: Path, device: torch.device) -> dict[str, float]:
    """Check the model in `folder`, and return how far off its worst forecast was."""
    settings = subject.settings.forecast.plain()
    model = load_forecaster(folder, settings, str(device))
    if subject.kind not in COMPARED:
        require_finite("a forecast", model.predict(list(ramps(2, subject.length)), _HORIZON))
        return {}
    named = awkward_contexts(subject.length)
    contexts, reference = list(named.values()), load_forecaster(folder, settings, "cpu")
    found, expected = (COMPARED[subject.kind](each, contexts) for each in (model, reference))
    deciles, errors = model.predict(contexts, _HORIZON), []
    for row, name in enumerate(named):
        require_finite(f"the forecast of {name}", deciles[row])
        errors.append(relative_error(found[row], expected[row]))
        require_within(f"the forecast of {name}", errors[-1], ALLOWED)
    return {"forecast": max(errors)}
