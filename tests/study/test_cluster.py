"""What GPU jobs ask for, as the SLURM plugin's own functions turn it into sbatch's options."""

from types import SimpleNamespace

import pytest
from snakemake.iocontainers import ResourceList
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra

from mixpick.errors import MixpickError
from mixpick.study.cluster import ClusterSettings


@pytest.mark.parametrize(
    ("site", "option"),
    [
        ({}, "--gpus=1"),
        ({"gpu_model": "h100"}, "--gpus=h100:1"),
        ({"gpu_model": "a100-80gb"}, "--gpus-per-node=a100-80gb:1"),
        ({"gres": "gpu:1"}, "--gres=gpu:1"),
        ({"gres": "gpu:3g.40gb:1"}, "--gres=gpu:3g.40gb:1"),
        ({"gres": "gpu:a100-80gb:1"}, "--gpus-per-node=a100-80gb:1"),
    ],
)
def test_a_gpu_is_asked_for_once_and_only_by_gpu_jobs(site, option):
    settings = ClusterSettings.parse(site | {"constraint": "a|b", "qos": "long"})
    job = SimpleNamespace(resources=ResourceList(fromdict=settings.placement(True, warned=True)))
    validate_slurm_extra(job)
    options = f"{set_gres_string(job)} {job.resources.slurm_extra}".split()
    assert set(options) == {option, "--signal=TERM@120"}
    assert settings.placement(gpu=False) == {}


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ({"gres": "gpu:2"}, "a run uses one GPU"),
        ({"gres": "gpu:a100-80gb:4"}, "a run uses one GPU"),
        ({"gres": "gpu:0"}, "must be like gpu:1"),
        ({"gres": "h100"}, "must be like gpu:1"),
        ({"gres": "gpu:1", "gpu_model": "h100"}, "gres alone, as gpu:h100:1"),
        ({"gpu_model": "h100:2"}, "gpu_model: String should match"),
    ],
)
def test_a_request_that_would_fail_or_waste_a_card_is_refused_at_once(site, message):
    with pytest.raises(MixpickError, match=message):
        ClusterSettings.parse(site)
