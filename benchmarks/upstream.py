"""The upstream libraries at work, as peers for models.py.

Their wheels hold no training script, so these loops are ours, around their models, transforms,
tokenizer and packer. Each function returns a callable that does one piece of work and counts it.
Each imports its own library, since a machine may have only one of the two.
"""

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from gluonts.dataset.common import FileDataset
from gluonts.transform import ExpectedNumInstanceSampler, InstanceSplitter
from torch.utils.data import DataLoader, IterableDataset

Work = Callable[[], int]
Forecast = Callable[[list[np.ndarray]], int]
CROPS_IN_A_ROW, PACKED_AT_ONCE = 36.5, 192


class Examples(IterableDataset):
    def __init__(self, produce: Callable[[], Iterator[dict]]) -> None:
        self.produce = produce

    def __iter__(self) -> Iterator[dict]:
        return self.produce()


def _workers(device: torch.device) -> int:
    return 4 if device.type == "cuda" else 0


def _trainer(
    network: torch.nn.Module,
    loss_and_count: Callable[[dict], tuple[torch.Tensor, int]],
    loader: Iterator[dict],
    accumulation: int,
    device: torch.device,
    bf16: bool,
) -> Work:
    optimiser = torch.optim.AdamW(network.to(device).train().parameters(), 1e-5, fused=True)

    def work() -> int:
        examples = 0
        torch.set_float32_matmul_precision("high" if device.type == "cuda" else "highest")
        for _ in range(5 if device.type == "cuda" else 1):
            for batch in islice(loader, accumulation):
                with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                    loss, count = loss_and_count({k: v.to(device) for k, v in batch.items()})
                (loss / accumulation).backward()
                examples += count
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
        torch.set_float32_matmul_precision("highest")
        return examples

    return work


def chronos_training(
    folder: Path, shard: Path, batch: int, device: torch.device, bf16: bool
) -> Work:
    from chronos import ChronosPipeline

    pipeline = ChronosPipeline.from_pretrained(folder)
    sampler = ExpectedNumInstanceSampler(
        num_instances=1, min_instances=1, min_past=60, min_future=64
    )
    splitter = InstanceSplitter(
        "target", "is_pad", "start", "forecast_start", sampler, 512, 64, dummy_value=np.nan
    )

    def produce() -> Iterator[dict]:
        rng = np.random.default_rng(0)
        for entry in cycle(FileDataset(shard, freq="h")):
            gappy = np.where(rng.random(1024) < rng.uniform(0, 0.2), np.nan, entry["target"])
            for split in splitter([{**entry, "target": gappy}], is_train=True):
                past, future = (
                    torch.tensor(split[f"{key}_target"])[None] for key in ("past", "future")
                )
                ids, mask, scale = pipeline.tokenizer.context_input_transform(past)
                labels, labelled = pipeline.tokenizer.label_input_transform(future, scale)
                labels = labels.where(labelled, -100)
                yield {"input_ids": ids[0], "attention_mask": mask[0], "labels": labels[0]}

    network = pipeline.model.model
    loader = iter(DataLoader(Examples(produce), batch // 4, num_workers=_workers(device)))
    return _trainer(
        network, lambda b: (network(**b).loss, len(b["labels"])), loader, 4, device, bf16
    )


def moirai_training(
    folder: Path, shard: Path, batch: int, device: torch.device, bf16: bool
) -> Work:
    from uni2ts.data.loader import DataLoader as PackingLoader
    from uni2ts.data.loader import PackCollate
    from uni2ts.loss.packed import PackedNLLLoss
    from uni2ts.model.moirai import MoiraiModule, MoiraiPretrain
    from uni2ts.transform import GetPatchSize
    from uni2ts.transform.patch import FixedPatchSizeConstraints

    network = MoiraiModule.from_pretrained(folder)
    pretraining = MoiraiPretrain(2, 0.15, 0.5, 128, 50_000, 1000, module=network)
    transform = pretraining.train_transform_map[None]()
    for stage in transform.transformations:
        if isinstance(stage, GetPatchSize):  # Its own look-up of "hourly" fails on current pandas.
            stage.patch_size_constraints = FixedPatchSizeConstraints(32, 64)

    def produce() -> Iterator[dict]:
        for entry in cycle(FileDataset(shard, freq="h")):
            yield transform({"target": [entry["target"].copy()], "freq": "h"})

    packer = PackCollate(512, pretraining.seq_fields, pretraining.pad_func_map)
    rows = round(batch / CROPS_IN_A_ROW)
    loader = PackingLoader(
        Examples(produce),
        rows,
        batch_size_factor=PACKED_AT_ONCE / rows,
        collate_fn=packer,
        num_workers=_workers(device),
    )
    likelihood = PackedNLLLoss()

    def loss_and_count(rows: dict) -> tuple[torch.Tensor, int]:
        scored = {key: rows[key] for key in rows.keys() - {"time_id", "patch_size"}}
        return likelihood(pred=network(**rows), **scored), int(rows["sample_id"].amax(1).sum())

    return _trainer(network, loss_and_count, iter(loader), 1, device, bf16)


def chronos_forecasting(folder: Path, horizon: int, device: torch.device, bf16: bool) -> Forecast:
    from chronos import ChronosPipeline

    pipeline = ChronosPipeline.from_pretrained(folder)
    pipeline.model.to(device, torch.bfloat16 if bf16 else torch.float32)
    size = 256 if device.type == "cuda" else 4
    return lambda contexts: len(pipeline.predict(torch.tensor(np.array(contexts[:size])), horizon))


def moirai_forecasting(folder: Path, horizon: int, device: torch.device, bf16: bool) -> Forecast:
    from uni2ts.model.moirai import MoiraiForecast, MoiraiModule

    forecast = MoiraiForecast(
        horizon, 1, 0, 0, 512, None, MoiraiModule.from_pretrained(folder), 32, 20
    )
    predictor = forecast.create_predictor(512 if device.type == "cuda" else 32, device.type)
    start = pd.Period("2000", "h")

    def work(contexts: list[np.ndarray]) -> int:
        entries = [{"start": start, "target": context} for context in contexts]
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            return len(list(predictor.predict(entries)))

    return work


TRAINING = {"chronos": chronos_training, "moirai": moirai_training}
FORECASTING = {"chronos": chronos_forecasting, "moirai": moirai_forecasting}
