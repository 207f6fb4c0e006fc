"""A feature space that is fitted on real windows alone (the paper's Appendix I)."""

import numpy as np

from mixpick.analysis.features import FEATURES, HEAVY_TAILED
from mixpick.analysis.results import Unavailable

CLIP = 10
"""Standardised features are cut off here, so that no single one decides a position."""
_IS_HEAVY_TAILED = np.array([name in HEAVY_TAILED for name in FEATURES])


class FeatureSpace:
    """Imputation, scaling and principal components, all taken from the reference's features."""

    def __init__(self, reference: np.ndarray) -> None:
        values = _compress(reference)
        # `fmax` skips NaN, so a feature that no window defines goes with the constant ones.
        self._kept = np.fmax.reduce(values) - np.fmin.reduce(values) > 1e-9
        if self._kept.sum() < 2 or len(values) < 3:
            raise Unavailable("the real windows are too few or too alike to span a plane")
        self._medians = np.nanmedian(values[:, self._kept], axis=0)
        filled = self._fill(reference)
        self._means, self._deviations = filled.mean(axis=0), filled.std(axis=0)
        standard = self.standardise(reference)
        self._centre = standard.mean(axis=0)
        _, singular, axes = np.linalg.svd(standard - self._centre, full_matrices=False)
        # An axis has no sign of its own. Fix one, or the picture flips between machines.
        leading = np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1)
        self._axes = (axes * np.sign(leading))[:2]
        self.explained = (singular**2 / np.sum(singular**2))[:2]

    def standardise(self, features: np.ndarray) -> np.ndarray:
        """The features that vary among real windows, in units of their spread there."""
        return np.clip((self._fill(features) - self._means) / self._deviations, -CLIP, CLIP)

    def project(self, features: np.ndarray) -> np.ndarray:
        """Positions on the first two principal components, of shape (count, 2)."""
        return (self.standardise(features) - self._centre) @ self._axes.T

    def _fill(self, features: np.ndarray) -> np.ndarray:
        values = _compress(features)[:, self._kept]
        return np.where(np.isnan(values), self._medians, values)


def _compress(features: np.ndarray) -> np.ndarray:
    return np.where(_IS_HEAVY_TAILED, np.sign(features) * np.log1p(np.abs(features)), features)
