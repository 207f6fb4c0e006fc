"""Chronos, Chronos-Bolt and Chronos-2, through chronos-forecasting's own pipelines."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from mixpick.errors import MixpickError
from mixpick.models.devices import pick_device, seeded
from mixpick.models.forecaster import DECILES, Forecaster
from mixpick.models.references.extras import import_extra
from mixpick.models.settings import ForecastSettings

VERSION = 1
_BATCH = 32  # Fixed, because the draws of a pipeline that samples depend on it.


class Pipeline(Forecaster):
    def __init__(self, source: str, settings: Mapping[str, Any], device: str) -> None:
        self.settings, self.device = ForecastSettings.parse(settings), pick_device(device)
        library = import_extra("chronos", str(source))
        name, _, revision = source.partition("@") if isinstance(source, str) else (source, "", "")
        try:
            self.pipeline = library.BaseChronosPipeline.from_pretrained(
                name, revision=revision or "main"
            )
        except (OSError, ValueError) as error:
            raise MixpickError(f"cannot load the Chronos model {source}: {error}") from error
        self.pipeline.inner_model.to(self.device)
        self.context = self.pipeline.model_context_length

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        pasts = [torch.tensor(each[-self.context :], dtype=torch.float32) for each in contexts]
        deciles: list[torch.Tensor] = []
        with seeded(self.seed if seed is None else seed, self.device), torch.no_grad():
            for start in range(0, len(pasts), _BATCH):
                batch = pasts[start : start + _BATCH]
                deciles += self.pipeline.predict_quantiles(batch, horizon, list(DECILES))[0]
        # Chronos-2 gives each series an axis of variates as well.
        return np.array([each.reshape(horizon, -1).T.float().numpy() for each in deciles], float)
