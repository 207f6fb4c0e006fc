"""A site's settings, and what each job asks of its scheduler. None of this shapes a result."""

import math
from typing import Any

from pydantic import Field, PositiveFloat

from mixpick.settings import Settings


class ClusterSettings(Settings):
    account: str | None = None
    """The SLURM account. Default: the user's own."""
    cpu_partition: str | None = None
    """The partition for jobs without a GPU. Default: the cluster's."""
    gpu_partition: str | None = None
    """The partition for training and evaluation. Default: the cluster's."""
    gpu_model: str | None = None
    """The kind of GPU to ask for, as in `--gpus=h100:1`. Default: any."""
    max_minutes: int = Field(1440, ge=1)
    """The site's time limit. No job asks for more, and a longer run resumes in further jobs."""
    gpu_tflops: PositiveFloat = 50
    """The speed that time limits and cost estimates assume of a GPU, in sustained bf16 TFLOP/s."""
    checkpoint_minutes: float = Field(10, ge=0)
    """How often training saves its progress."""
    store: str = Field("results/_store", min_length=1)
    """The folder of the results that the project's studies share. It may be on a scratch disk."""

    def memory(self, mem_mb: float, attempt: int) -> int:
        """Memory grows over the first retries. Later ones are a long run's further jobs."""
        return math.ceil(mem_mb * min(attempt, 3))

    def runtime(self, minutes: float, attempt: int) -> int:
        return min(self.max_minutes, math.ceil(minutes * attempt))

    def time_warning(self) -> str:
        """The sbatch option by which a job is told to save shortly before its time is up."""
        return f"--signal=TERM@{min(120, 15 * self.max_minutes)}"

    def placement(self, gpu: bool) -> dict[str, Any]:
        wishes = {
            "slurm_account": self.account,
            "slurm_partition": self.gpu_partition if gpu else self.cpu_partition,
            "gpu": int(gpu),
            "gpu_model": self.gpu_model if gpu else None,
        }
        return {resource: value for resource, value in wishes.items() if value}
