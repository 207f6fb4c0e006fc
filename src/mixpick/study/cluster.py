"""A site's settings, and what each job asks of its scheduler. None of this shapes a result."""

import math
import re
from typing import Any, Self

from pydantic import Field, PositiveFloat, model_validator

from mixpick.errors import MixpickError
from mixpick.settings import Settings

_GRES = re.compile(r"gpu(?::(?P<model>(?!\d+$)[\w.-]+))?(?::(?P<count>\d+))?", re.ASCII)


def require_one_gpu(resource: str, value: object) -> None:
    """Refuse a `gpu` or `gres` that asks for several cards for one job."""
    count = str(value).strip("'\"")
    if resource == "gres":
        count = (request["count"] or "1") if (request := _GRES.fullmatch(count)) else "0"
    if count not in ("0", "1"):
        raise MixpickError(
            f"{resource} is {value}, but a run uses one GPU and would leave the others idle. "
            "Ask for one: the runs of a study spread over the cards by themselves"
        )


class ClusterSettings(Settings):
    account: str | None = None
    """The SLURM account. Default: the user's own."""
    cpu_partition: str | None = None
    """The partition for jobs without a GPU. Default: the cluster's."""
    gpu_partition: str | None = None
    """The partition for training and evaluation. Default: the cluster's."""
    gpu_model: str | None = Field(None, pattern=r"^[A-Za-z0-9_.-]+$")
    """The kind of GPU to ask for, such as `h100` or `a100-80gb`. Default: any."""
    gres: str | None = None
    """For a site that wants `--gres` in place of `--gpus`: `gpu:1`, or with a kind `gpu:h100:1`."""
    constraint: str | None = Field(None, min_length=1)
    """The features that the node of a GPU job must have, as in sbatch's `--constraint`."""
    qos: str | None = Field(None, min_length=1)
    """The quality of service of GPU jobs, as in sbatch's `--qos`."""
    check: bool = True
    """Run `mixpick check` as the first GPU job, on a cluster or not, and stop if it fails."""
    max_minutes: int = Field(1440, ge=1)
    """The site's time limit. No job asks for more, and a longer run resumes in further jobs."""
    gpu_tflops: PositiveFloat = 50
    """A GPU's sustained bf16 TFLOP/s, for time limits and cost estimates. Unless you set it, the
    speed that `mixpick check` has measured takes its place."""
    checkpoint_minutes: float = Field(10, ge=0)
    """How often training saves its progress."""
    store: str = Field("results/_store", min_length=1)
    """The folder of the results that the project's studies share. It may be on a scratch disk."""

    @model_validator(mode="after")
    def _asks_for_one_gpu(self) -> Self:
        if self.gres is None:
            return self
        if not (request := _GRES.fullmatch(self.gres)) or request["count"] == "0":
            raise MixpickError(f"gres must be like gpu:1 or gpu:h100:1, got {self.gres!r}")
        if self.gpu_model:
            raise MixpickError(f"set gres alone, as gpu:{self.gpu_model}:1, or gpu_model alone")
        require_one_gpu("gres", self.gres)
        return self

    def memory(self, mem_mb: float, attempt: int) -> int:
        """Memory grows over the first retries. Later ones are a long run's further jobs."""
        return math.ceil(mem_mb * min(attempt, 3))

    def runtime(self, minutes: float, attempt: int) -> int:
        return min(self.max_minutes, math.ceil(minutes * attempt))

    def placement(self, gpu: bool, warned: bool = False) -> dict[str, Any]:
        """Snakemake's resources. A `warned` job is told to save shortly before its time is up."""
        wishes: dict[str, Any] = {
            "slurm_account": self.account,
            "slurm_partition": self.cpu_partition,
        }
        options = [f"--signal=TERM@{min(120, 15 * self.max_minutes)}"] if warned else []
        if gpu:
            wishes["slurm_partition"] = self.gpu_partition
            wishes |= {"constraint": self.constraint, "qos": self.qos}
            request = _GRES.fullmatch(self.gres or "")
            model = request["model"] if request else self.gpu_model
            if (
                model and "-" in model
            ):  # The SLURM plugin takes it in neither `gpu_model` nor `gres`.
                options.append(f"--gpus-per-node={model}:1")
            else:
                wishes |= {"gres": self.gres} if self.gres else {"gpu": 1, "gpu_model": model}
        wishes["slurm_extra"] = " ".join(options)
        return {resource: value for resource, value in wishes.items() if value}
