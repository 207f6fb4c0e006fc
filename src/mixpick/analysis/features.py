"""Summary features of windows, computed for whole arrays at once."""

from collections.abc import Iterator

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import entr

FEATURES = (
    "mean",
    "log_deviation",
    "skewness",
    "kurtosis",
    "outlier_share",
    "acf1",
    "acf10",
    "acf_timescale",
    "difference_acf1",
    "crossing_rate",
    "flat_share",
    "time_asymmetry",
    "spectral_entropy",
    "spectral_centroid",
    "hurst",
    "kpss",
    "arch_lm",
    "lumpiness",
    "stability",
    "changepoint_density",
    "period",
    "trend_strength",
    "seasonal_strength",
    "remainder_acf1",
    "missing_share",
)
HEAVY_TAILED = frozenset(
    {"mean", "skewness", "kurtosis", "acf_timescale", "time_asymmetry", "arch_lm", "lumpiness"}
    | {"kpss", "period"}
)
MIN_LENGTH = 16
ARCH_LAGS = 4
_POINTS_AT_ONCE = 1 << 15  # Keeps the temporaries in the processor's cache.

Named = Iterator[tuple[str, np.ndarray]]


def window_features(windows: np.ndarray) -> np.ndarray:
    """The `FEATURES` of windows of shape (count, length), as an array of shape (count, features).

    NaN on the right is padding. A feature that a window does not define is NaN: most of those of
    a constant window, and nearly all of one that has a gap or fewer than `MIN_LENGTH` points.
    """
    features = np.full((len(windows), len(FEATURES)), np.nan)
    finite = np.isfinite(windows)
    lengths = finite.sum(axis=1)
    features[:, FEATURES.index("missing_share")] = 1 - lengths / windows.shape[1]
    has_gap = np.any(finite[:, 1:] > finite[:, :-1], axis=1)
    lengths[has_gap] = 0
    for length in np.unique(lengths[lengths >= MIN_LENGTH]).tolist():
        rows = np.flatnonzero(lengths == length)
        step = max(1, _POINTS_AT_ONCE // length)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            with np.errstate(divide="ignore", invalid="ignore"):
                for name, values in _features(windows[block, :length].astype(np.float64)):
                    features[block, FEATURES.index(name)] = values
    features[~np.isfinite(features)] = np.nan
    return features


def _features(x: np.ndarray) -> Named:
    mean = x.mean(axis=1)
    z = x - mean[:, None]
    steps = np.diff(x)
    flat_share = np.mean(steps == 0, axis=1)
    varies = flat_share < 1
    deviation = np.sqrt(_mean_square(z)) * varies
    yield "mean", mean
    yield "log_deviation", np.log(deviation)
    yield "flat_share", flat_share
    scale = np.where(varies, 1 / deviation, 0)[:, None]
    z *= scale
    for group in (_shape(z, steps * scale), _correlation(z), _variation(z), _decomposition(z)):
        for name, values in group:
            yield name, np.where(varies, values, np.nan)


def _shape(z: np.ndarray, steps: np.ndarray) -> Named:
    squares = z * z
    yield "skewness", np.vecdot(squares, z) / z.shape[1]
    yield "kurtosis", _mean_square(squares) - 3
    yield "outlier_share", np.mean(squares > 9, axis=1)
    above = z > 0
    yield "crossing_rate", np.mean(above[:, 1:] != above[:, :-1], axis=1)
    cubes = np.vecdot(steps * steps, steps) / steps.shape[1]
    yield "time_asymmetry", cubes / _mean_square(steps) ** 1.5
    yield "difference_acf1", _acf1(steps)


def _correlation(z: np.ndarray) -> Named:
    length = z.shape[1]
    acf = _autocovariance(z, length // 2 + 3)
    yield "acf1", acf[:, 1]
    yield "acf10", np.vecdot(acf[:, 1:11], acf[:, 1:11])
    decayed = acf < 1 / np.e
    decayed[:, -1] = True
    yield "acf_timescale", decayed.argmax(axis=1)

    power = _power(z, length)[:, 1:]
    power /= power.sum(axis=1, keepdims=True)
    yield "spectral_entropy", entr(power).sum(axis=1) / np.log(power.shape[1])
    yield "spectral_centroid", power @ (np.arange(1, power.shape[1] + 1) / length)

    sums = np.cumsum(z, axis=1)
    lags = int(np.ceil(12 * (length / 100) ** 0.25))  # Schwert's rule.
    bartlett = 1 - np.arange(1, lags + 1) / (lags + 1)
    yield "kpss", _mean_square(sums) / (length * (1 + 2 * acf[:, 1 : lags + 1] @ bartlett))
    yield "hurst", _fluctuation_exponent(sums)


def _fluctuation_exponent(sums: np.ndarray) -> np.ndarray:
    """Detrended fluctuation analysis, on blocks of 4, 8, ... points up to a quarter of all."""
    widths = 2 ** np.arange(2, max(3, int(np.log2(sums.shape[1] / 4))) + 1)
    log_fluctuations = []
    for width in widths.tolist():
        blocks = _blocks(sums, width).reshape(-1, width)
        fitted = (blocks @ _line_basis(width)).reshape(len(sums), -1)
        blocks = blocks.reshape(len(sums), -1)
        residual = (np.vecdot(blocks, blocks) - np.vecdot(fitted, fitted)) / blocks.shape[1]
        log_fluctuations.append(np.log(residual) / 2)
    centred = _centred(np.log(widths))
    return centred @ np.array(log_fluctuations) / (centred @ centred)


def _variation(z: np.ndarray) -> Named:
    blocks = _blocks(z, _block_width(z.shape[1]))
    width = blocks.shape[2]
    means = blocks.mean(axis=2)
    variances = (np.vecdot(blocks, blocks) - width * means**2) / (width - 1)
    yield "lumpiness", variances.var(axis=1, ddof=1)
    yield "stability", means.var(axis=1, ddof=1)
    # A change is a jump between neighbouring blocks of over twice the usual spread within one.
    jumps = np.diff(means) ** 2
    yield "changepoint_density", np.mean(jumps > 4 * variances.mean(axis=1)[:, None], axis=1)
    yield "arch_lm", _arch_lm(z * z)


def _arch_lm(squares: np.ndarray) -> np.ndarray:
    """Engle's statistic: n R² of the squares regressed on their own lags."""
    rows = squares.shape[1] - ARCH_LAGS
    lagged = np.lib.stride_tricks.sliding_window_view(_centred(squares), rows, axis=1)
    means = lagged.mean(axis=2)
    moments = np.vecdot(lagged[:, :, None], lagged[:, None]) / rows
    covariance = moments - means[:, :, None] * means[:, None]
    cross, variance = covariance[:, :-1, -1], covariance[:, -1, -1]
    # Lags of a periodic signal are collinear, and a tiny ridge keeps them solvable.
    ridge = (1e-12 * moments.max(axis=(1, 2)) + 1e-30)[:, None, None] * np.eye(ARCH_LAGS)
    weights = np.linalg.solve(covariance[:, :-1, :-1] + ridge, cross[:, :, None])[:, :, 0]
    return np.where(variance > 1e-12, rows * np.vecdot(weights, cross) / variance, np.nan)


def _decomposition(z: np.ndarray) -> Named:
    """The classical additive decomposition, at each window's own period."""
    count, length = z.shape
    periods = _periods(z)
    yield "period", periods
    half, even = periods // 2, periods % 2 == 0
    # Padded running sums give each row a moving average of its own width from shifted views.
    margin = int(half.max())
    sums = np.zeros((count, length + 2 * margin + 1))
    np.cumsum(z, axis=1, out=sums[:, margin + 1 : margin + 1 + length])
    shifted = np.lib.stride_tricks.sliding_window_view(sums, length, axis=1)
    rows = np.arange(count)
    trend = shifted[rows, margin + half + 1] - shifted[rows, margin - half]
    trend += shifted[rows, margin + half + 1 - even] - shifted[rows, margin - half + even]
    trend /= 2 * periods[:, None]

    time = np.arange(length, dtype=np.int32)
    inside = ((time >= half[:, None]) & (time < length - half[:, None])).astype(np.float64)
    detrended = (z - trend) * inside
    phase = time % periods.astype(np.int32)[:, None] + (rows * periods.max())[:, None]
    totals, visits = (np.bincount(phase.ravel(), each.ravel()) for each in (detrended, inside))
    season = (totals / visits)[phase]

    def centred(values: np.ndarray) -> np.ndarray:
        return (values - (np.vecdot(values, inside) / (length - 2 * half))[:, None]) * inside

    remainder = centred(detrended - season)
    for name, part in (("trend_strength", z - season), ("seasonal_strength", detrended)):
        # Rounding error must not pass for a component, hence the floor under both variances.
        unexplained = (_mean_square(remainder) + 1e-12) / (_mean_square(centred(part)) + 1e-12)
        yield name, np.maximum(0, 1 - unexplained)
    yield "remainder_acf1", _acf1(remainder)


def _periods(z: np.ndarray) -> np.ndarray:
    """The lag of the highest peak of the detrended autocorrelation, or else the block width."""
    length = z.shape[1]
    line = _line_basis(length)
    acf = _autocovariance(z - (z @ line) @ line.T, length // 4 + 2)
    middle = acf[:, 2:-1]
    # A peak counts by its rise from the lowest point before it: a ripple on a slow decay is none.
    rise = middle - np.minimum.accumulate(acf, axis=1)[:, 2:-1]
    is_peak = (middle > acf[:, 1:-2]) & (middle >= acf[:, 3:]) & (middle > 0)
    is_peak &= rise > acf[:, :1] * 8 / np.sqrt(max(length, 256))
    highest = np.where(is_peak, middle, -np.inf).argmax(axis=1) + 2
    return np.where(is_peak.any(axis=1), highest, _block_width(length))


def _block_width(length: int) -> int:
    return max(4, length // 32)


def _blocks(values: np.ndarray, width: int) -> np.ndarray:
    return values[:, : values.shape[1] // width * width].reshape(len(values), -1, width)


def _line_basis(length: int) -> np.ndarray:
    """Orthonormal columns that span the straight lines."""
    basis = np.stack([np.ones(length), _centred(np.arange(length))], axis=1)
    return basis / np.linalg.norm(basis, axis=0)


def _power(values: np.ndarray, size: int) -> np.ndarray:
    spectrum = rfft(values, size)
    return spectrum.real**2 + spectrum.imag**2


def _autocovariance(centred: np.ndarray, lags: int) -> np.ndarray:
    size = next_fast_len(centred.shape[1] + lags, real=True)
    return irfft(_power(centred, size), size)[:, :lags] / centred.shape[1]


def _acf1(values: np.ndarray) -> np.ndarray:
    centred = _centred(values)
    return np.vecdot(centred[:, 1:], centred[:, :-1]) / np.vecdot(centred, centred)


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=-1, keepdims=True)


def _mean_square(values: np.ndarray) -> np.ndarray:
    return np.vecdot(values, values) / values.shape[-1]
