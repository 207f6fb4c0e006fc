"""A task's scores from upstream code alone: its predictors, and GluonTS's windows and metrics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from gluonts.dataset.split import split
from gluonts.ev.metrics import MASE, MeanWeightedSumQuantileLoss
from gluonts.model import SampleForecast, evaluate_forecasts

from mixpick.benchmark.metrics import DECILES
from mixpick.benchmark.windows import Windows
from mixpick.errors import MixpickError
from mixpick.files import PathLike

Predict = Callable[[Sequence[dict[str, Any]], int], Iterator[SampleForecast]]
_BATCH = 16
_START = pd.Period("2000-01-01", "s")  # No model or metric reads the dates.


def _chronos(folder: PathLike, settings: Mapping[str, Any], device: torch.device) -> Predict:
    from chronos import ChronosPipeline

    pipeline = ChronosPipeline.from_pretrained(folder)
    pipeline.model.to(device)

    def predict(entries: Sequence[dict[str, Any]], horizon: int) -> Iterator[SampleForecast]:
        for first in range(0, len(entries), _BATCH):
            batch = entries[first : first + _BATCH]
            paths = pipeline.predict(
                [torch.tensor(entry["target"]) for entry in batch],
                horizon,
                num_samples=settings["samples"],
                temperature=settings["temperature"],
                top_k=settings["top_k"],
            )
            for entry, samples in zip(batch, paths.numpy(), strict=True):
                yield SampleForecast(samples, entry["start"] + len(entry["target"]))

    return predict


def _moirai(folder: PathLike, settings: Mapping[str, Any], device: torch.device) -> Predict:
    from uni2ts.model.moirai import MoiraiForecast, MoiraiModule

    module = MoiraiModule.from_pretrained(folder)

    def predict(entries: Sequence[dict[str, Any]], horizon: int) -> Iterator[SampleForecast]:
        forecast = MoiraiForecast(
            module=module,
            prediction_length=horizon,
            context_length=settings["context"],
            patch_size=settings["patch_size"],
            num_samples=settings["samples"],
            target_dim=1,
            feat_dynamic_real_dim=0,
            past_feat_dynamic_real_dim=0,
        )
        return forecast.create_predictor(_BATCH, device.type).predict(entries)

    return predict


def load_predictor(
    model: str, folder: PathLike, settings: Mapping[str, Any], device: torch.device
) -> Predict:
    try:
        return {"chronos": _chronos, "moirai": _moirai}[model](folder, settings, device)
    except ImportError as error:
        raise MixpickError(
            f"the crosscheck needs the upstream libraries ({error}): "
            "run it with `bootstrap.py --group reference`, or with conda environments"
        ) from error


def score(predict: Predict, windows: Windows) -> dict[str, float]:
    """The task's MASE and CRPS, under the leaderboard's names."""
    horizon = windows.task.horizon
    # Series may differ in their number of windows, so each window is split off by itself.
    series = [
        {"start": _START, "target": np.array(values[: len(values) - later * horizon])}
        for values, count in zip(windows.series, windows.counts.tolist(), strict=True)
        for later in reversed(range(count))
    ]
    test = split(series, offset=-horizon)[1].generate_instances(horizon)
    scores = evaluate_forecasts(
        predict(list(test.input), horizon),
        test_data=test,
        metrics=[MASE(), MeanWeightedSumQuantileLoss(DECILES)],
        seasonality=windows.task.season,
    )
    return {name: float(value) for name, value in scores.iloc[0].items()}
