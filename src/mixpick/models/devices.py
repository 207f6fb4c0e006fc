"""Choosing the device, and how work is sized for it."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from mixpick.errors import MixpickError, unknown

# Beyond this, a CPU only waits longer for memory: its matrix products are already at full speed.
_CPU_WORKING_MEMORY = 256 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def pick_device(choice: str) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`. A GPU that was paid for is never left idle."""
    if choice not in ("auto", "cpu", "cuda"):
        raise unknown("device", choice, ["auto", "cpu", "cuda"])
    if choice != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if choice == "cuda":
        raise MixpickError(f"device is cuda, but torch {torch.__version__} sees no GPU")
    if choice == "auto" and os.environ.get("SLURM_GPUS_ON_NODE", "0") != "0":
        raise MixpickError(
            f"SLURM gave this job a GPU, but torch {torch.__version__} cannot see it on "
            f"{platform.node()}: check the driver there, or set `device: cpu`"
        )
    return torch.device("cpu")


def use_threads(threads: int) -> None:
    """Set this process up for a job that has `threads` cores to itself."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # The tails of a softmax would slow a CPU many times over.
    if platform.libc_ver()[0] == "glibc":
        # Keep freed tensors' pages, which the next step would have to fault in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = platform.processor() or platform.machine()
    if (description := Path("/proc/cpuinfo")).exists():
        lines = (line for line in description.read_text().splitlines() if "model name" in line)
        name = next(lines, name).split(": ")[-1]
    return f"{name}, {torch.get_num_threads()} thread(s)"


def uses_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def precision(device: torch.device) -> str:
    return "bf16" if uses_bfloat16(device) else "fp32"


def autocast(device: torch.device) -> torch.autocast:
    """bf16 on a GPU that has it, and fp32 elsewhere."""
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bfloat16(device))


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch within the block, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def working_memory(device: torch.device) -> int:
    """The bytes that one batch's intermediate results may take."""
    if device.type != "cuda":
        return _CPU_WORKING_MEMORY
    free, _ = torch.cuda.mem_get_info(device)
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return (free + cached) // 2
