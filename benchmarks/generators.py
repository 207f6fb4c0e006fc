"""Speed of the generators beside their peers, at length 1024. Needs the `benchmark` group.

    python benchmarks/generators.py

Prints Markdown tables, and exits with 1 if a target is missed. One-core rates are by CPU time,
the best of a few turns that alternate between mixpick and the peer.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.update(RAYON_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import polars
from sklearn.gaussian_process import kernels
from synforecast import SynAugment
from synforecast import generators as synforecast

import mixpick
from mixpick.corpus.shards import StoredWindows, write_shard
from mixpick.generators.kernel_bank import PERIODS
from mixpick.generators.registry import GENERATORS, papers_generators
from mixpick.generators.sampling import Sampler

LENGTH = 1024
POOL = 500
TURNS = 3
SECONDS_PER_TURN = 0.3
Draw = Callable[[int], object]

PEERS = {
    "arima": synforecast.SARIMAGenerator,
    "chaotic": synforecast.ChaoticSystemGenerator,
    "ets": synforecast.ETSGenerator,
    "fbm": synforecast.FractionalBrownianMotionGenerator,
    "garch": synforecast.GARCHGenerator,
    "kernelsynth": synforecast.KernelSynthGenerator,
    "sde": synforecast.RegimeSwitchingGenerator,
    "tsi": synforecast.TSIGenerator,
}


def ours(name: str, threads: int = 1) -> Draw:
    return partial(mixpick.generate, name, length=LENGTH, threads=threads)


def synforecast_peer(name: str) -> Draw:
    """Its default model of the family, as a Polars frame."""
    options = {"min_length": LENGTH, "max_length": LENGTH, "freq": "h", "seed": 42}
    return partial(PEERS[name](**options, engine="polars").generate, n_jobs=1)


def scikit_learn_kernelsynth(count: int) -> None:
    """The paper's bank of kernels as full matrices, sampled through a Cholesky factor."""
    scales = (0.1, 1, 10)
    bank = [
        *(kernels.ExpSineSquared(periodicity=period / LENGTH) for period in PERIODS),
        *(kernels.DotProduct(sigma_0=sigma) for sigma in (0, 1, 10)),
        *(kernels.RBF(scale) for scale in scales),
        *(kernels.RationalQuadratic(alpha=alpha) for alpha in scales),
        *(kernels.Matern(scale, nu=nu) for scale in scales for nu in (0.5, 1.5, 2.5)),
        kernels.WhiteKernel(0.1),
        kernels.ConstantKernel(),
    ]
    rng = np.random.default_rng(42)
    x = np.linspace(0, 1, LENGTH)[:, None]
    for _ in range(count):
        kernel, *others = (bank[i] for i in rng.integers(len(bank), size=rng.integers(1, 6)))
        for other in others:
            kernel = kernel + other if rng.random() < 0.8 else kernel * other
        covariance = kernel(x)
        covariance[np.diag_indices(LENGTH)] += 1e-8 * covariance.max()
        np.linalg.cholesky(covariance) @ rng.standard_normal(LENGTH)


def mixups(folder: str) -> tuple[Draw, Draw]:
    """Ours and synforecast's TSMixup of the same stored windows."""
    windows, shard = mixpick.generate("mixed11", POOL, length=LENGTH), f"{folder}/pool.arrow"
    write_shard(shard, [windows], LENGTH, {})
    study = mixpick.load_study("paper", {"augmentations": {"x": {"kind": "mixup", "of": "real"}}})
    sampler = Sampler(study.catalogue.source("x"), LENGTH, 42, StoredWindows([shard]).fill)
    series, steps = np.indices(windows.shape).reshape(2, -1)
    frame = polars.DataFrame({"unique_id": series.astype(str), "ds": steps, "y": windows.ravel()})
    peer = partial(SynAugment(seed=42).mixup, frame, include_original=False)
    # Whole passes over the pool, so that the peer's reading of it is spread over many windows.
    return lambda count: sampler.draw(0, POOL * count, 1), lambda count: peer(POOL * count)


def numpy_normals(count: int) -> None:
    np.random.default_rng(42).standard_normal((count, LENGTH), np.float32)


def seconds(draw: Draw, count: int, clock: Callable[[], float]) -> float:
    started = clock()
    draw(count)
    return clock() - started


def rates(*draws: Draw, clock: Callable[[], float] = time.process_time) -> list[float]:
    """Windows a second of each way to draw them."""
    counts = []
    for draw in draws:
        draw(len(papers_generators()))  # Compiles, or loads what is compiled.
        count = 16
        while seconds(draw, count, clock) < SECONDS_PER_TURN:
            count *= 2
        counts.append(count)
    turns = [
        [count / seconds(draw, count, clock) for draw, count in zip(draws, counts, strict=True)]
        for _ in range(TURNS)
    ]
    return list(np.max(turns, axis=0))


def compare(label: str, peer: str, mine: float, theirs: float, target: float) -> bool:
    met = mine / theirs >= target
    verdict = f"{target:g}" + ("" if met else " MISSED")
    print(f"| {label} | {mine:,.0f} | {peer} | {theirs:,.0f} | {mine / theirs:,.2f} | {verdict} |")
    return met


def command_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from mixpick.cli import main; main()", "generate", "ets"]

        def run(count: int) -> None:
            options = ["--count", str(count), "--out", f"{folder}/ets.arrow"]
            subprocess.run([*command, *options], check=True)

        return min(seconds(run, 100, time.perf_counter) for _ in range(TURNS))


def main() -> int:
    print("| mixpick | Windows/s | Peer | Windows/s | Ratio | Least ratio |")
    print("|---|--:|---|--:|--:|--:|")
    met = []
    for name in GENERATORS:
        if name in PEERS:
            met.append(compare(name, "synforecast", *rates(ours(name), synforecast_peer(name)), 2))
        else:
            print(f"| {name} | {rates(ours(name))[0]:,.0f} | | | | |")
    pair = rates(ours("kernelsynth"), scikit_learn_kernelsynth)
    met.append(compare("kernelsynth", "scikit-learn, Cholesky", *pair, 200))
    pair = rates(ours("mixed11"), numpy_normals)
    met.append(compare("mixed11", "NumPy float32 normals", *pair, 1 / 5))
    pair = rates(ours("mixplus"), numpy_normals)
    met.append(compare("mixplus", "NumPy float32 normals", *pair, 1 / 6))
    with tempfile.TemporaryDirectory() as folder:
        pair = [POOL * rate for rate in rates(*mixups(folder))]
    met.append(compare("mixup", "synforecast's TSMixup", *pair, 2))
    pair = rates(ours("mixed11", threads=2), ours("mixed11"), clock=time.perf_counter)
    met.append(compare("mixed11, two cores", "one core, by wall time", *pair, 1.8))
    start_up = command_seconds()
    met.append(start_up <= 1.5)
    print(f"\n`mixpick generate ets --count 100` takes {start_up:.2f} s (target: at most 1.5 s).")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
