"""Scout's forecasts. They draw nothing at random, and no series affects another's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mixpick.models.devices import pick_device, working_memory
from mixpick.models.forecaster import Forecaster
from mixpick.models.inference import in_batches
from mixpick.models.scout import checkpoint
from mixpick.models.scout.features import LEVELS, describe
from mixpick.models.scout.patches import Tokens, tokenise
from mixpick.models.scout.settings import ScoutForecast

VERSION = 1
_MEDIAN = LEVELS // 2
_LEADS_AT_ONCE = 2048
_FURTHEST_SQUASHED = 12.0
_FLOOR_SHARE, _FLOOR_VISITS = 0.02, 3
_FLOAT64_MAX = np.finfo(np.float64).max


class ScoutForecaster(Forecaster):
    settings: ScoutForecast

    def __init__(self, folder: Path, settings: Mapping[str, Any], device: str) -> None:
        self.settings = ScoutForecast.parse(settings)
        self.device = pick_device(device)
        self.network = checkpoint.load(folder).to(self.device).requires_grad_(False)
        net = self.network.settings
        self._window = int(self.network.trained_tokens) * net.patch
        self.context = self.settings.context or self._window
        if not net.periods:
            self.context = min(self.context, self._window)

    def predict(
        self, contexts: Sequence[np.ndarray], horizon: int, seed: int | None = None
    ) -> np.ndarray:
        if not len(contexts) or not horizon:
            return np.empty((len(contexts), LEVELS, horizon))
        pasts = [_newest(context, self.context) for context in contexts]
        lengths = np.array([len(past) for past in pasts])
        net = self.network.settings
        floats = lengths.max() * (16 * net.patches_read + 16 * net.width // net.patch)
        floats += min(horizon, _LEADS_AT_ONCE) * (2000 + 8 * net.head_width) + 64 * horizon
        return in_batches(
            lambda rows: self._forecast([pasts[row] for row in rows], horizon),
            np.argsort(lengths, kind="stable"),
            working_memory(self.device) // int(16 * floats),
        )

    def _forecast(self, pasts: Sequence[np.ndarray], horizon: int) -> np.ndarray:
        rows = np.full((len(pasts), max(1, *map(len, pasts))), np.nan)
        for row, past in zip(rows, pasts, strict=True):
            row[len(row) - len(past) :] = past
        # A power of two changes no digit, and keeps squares within float64 at any level.
        exponents = np.frexp(np.fmax.reduce(np.abs(rows), axis=1, initial=0))[1][:, None]
        rows = np.ldexp(rows, -exponents)
        lowest = np.fmin.reduce(rows, axis=1, keepdims=True)
        floor = np.full(lowest.shape, -np.inf)
        if self.settings.non_negative:
            floor[lowest >= 0] = 0
        if self.network.settings.periods:
            deciles = self._with_periods(rows, horizon)
            visits = (rows == lowest).sum(axis=1, keepdims=True)
            needed = np.maximum(_FLOOR_VISITS, _FLOOR_SHARE * (rows >= lowest).sum(axis=1))
            floor = np.where(visits >= needed[:, None], lowest, floor)
        else:
            deciles = self._plain(rows, horizon)
        median = deciles[:, [_MEDIAN]]
        deciles = median + self.settings.widen * (deciles - median)
        # The gaps between deciles are positive, but their sums are rounded.
        deciles = np.maximum.accumulate(np.maximum(deciles, floor[..., None]), axis=1)
        with np.errstate(over="ignore"):
            return np.ldexp(deciles, exponents[..., None]).clip(-_FLOAT64_MAX, _FLOAT64_MAX)

    def _read(self, rows: np.ndarray, empty: int) -> tuple[torch.Tensor, Tokens, np.ndarray]:
        """All states and tokens, with `empty` tokens for the future, and each row's last known one.

        Rows move left to their first patch. Attention is causal, so what follows changes nothing.
        """
        patch = self.network.settings.patch
        rows = rows[:, patch - self._window :]
        rows = np.pad(rows, ((0, 0), (-rows.shape[1] % patch, 0)), constant_values=np.nan)
        unused = np.isnan(rows).argmin(axis=1) // patch * patch
        moved = np.full((len(rows), rows.shape[1] + empty * patch), np.nan)
        for target, row, start in zip(moved, rows, unused, strict=True):
            target[: len(row) - start] = row[start:]
        tokens = tokenise(moved, self.network.settings)
        last = (rows.shape[1] - unused) // patch - 1
        return self.network.transformer(tokens.inputs.to(self.device)), tokens, last

    def _with_periods(self, rows: np.ndarray, horizon: int) -> np.ndarray:
        states, _, last = self._read(rows, empty=0)
        series = np.arange(len(rows))
        origins = np.column_stack([series, np.full(len(rows), rows.shape[1])])
        pieces = []
        for start in range(0, horizon, _LEADS_AT_ONCE):
            leads = np.arange(start, min(start + _LEADS_AT_ONCE, horizon)) + 1
            periods, leads = self.network.settings.periods, np.tile(leads, (len(rows), 1))
            centre, scale, *read = describe(rows, origins, leads, periods, torch.get_num_threads())
            features = (torch.from_numpy(each).to(self.device) for each in read)
            deciles = self.network.head(states[series, last], *features).cpu().numpy()
            pieces.append(centre[:, None] + scale[:, None] * deciles)
        return np.concatenate(pieces, axis=2)

    def _plain(self, rows: np.ndarray, horizon: int) -> np.ndarray:
        """One pass reaches as far as training's masked runs. Then the median becomes context."""
        net = self.network.settings
        step = net.patch * net.patches_ahead
        reach = max(1, self._window // 2 // step) * step
        pieces: list[np.ndarray] = []
        for start in range(0, horizon, reach):
            ahead = np.arange(-(-min(reach, horizon - start) // step)) * net.patches_ahead
            states, tokens, last = self._read(rows, empty=ahead[-1])
            chosen = np.arange(len(rows))[:, None], last[:, None] + ahead
            squashed = self.network.head(states[chosen]).clamp(
                -_FURTHEST_SQUASHED, _FURTHEST_SQUASHED
            )
            scaled = squashed.cpu().double().sinh().numpy() * tokens.scale[chosen][..., None]
            piece = np.concatenate((scaled + tokens.centre[chosen][..., None]).swapaxes(0, 1), 2)
            median = piece[:, [_MEDIAN]]
            if pieces:  # The median is smoother than the series, but the future is no surer.
                before = pieces[-1][..., -step:]
                spread = (before - before[:, [_MEDIAN]]).mean(axis=2, keepdims=True)
                piece = median + np.sign(spread) * np.maximum(abs(spread), abs(piece - median))
            pieces.append(piece)
            rows = np.concatenate([rows, median[:, 0]], axis=1)[:, -self._window :]
        return np.concatenate(pieces, axis=2)[..., :horizon]


def _newest(context: np.ndarray, count: int) -> np.ndarray:
    kept = np.asarray(context[-count:], np.float64)
    return np.where(np.isfinite(kept), kept, np.nan)
