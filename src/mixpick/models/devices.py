"""Choosing the device, and how work is sized for it."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from mixpick.errors import MixpickError, unknown
from mixpick.logs import logger
from mixpick.memory import keep_freed_memory
from mixpick.models.cards import slurm_gave_a_gpu, visible_cards

# Beyond this, a CPU only waits longer for memory: its matrix products are already at full speed.
_CPU_WORKING_MEMORY = 256 * 2**20
# Not cuDNN's, which torch prefers on an H100: it makes a slow new plan for every shape.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def require_device(choice: str) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`. A card that does not work is an error."""
    if choice not in ("auto", "cpu", "cuda"):
        raise unknown("device", choice, ["auto", "cpu", "cuda"])
    if choice == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        _require_working_card()
        return torch.device("cuda")
    if torch.version.cuda and visible_cards():
        raise MixpickError(
            f"the driver on {platform.node()} does not work with torch {torch.__version__}, which "
            f"needs CUDA {torch.version.cuda}{_why_cuda_fails()}. Update the driver, install a "
            "torch for an older CUDA (docs/gpu.md), or choose the device cpu"
        )
    if choice == "auto" and not slurm_gave_a_gpu():
        return torch.device("cpu")
    wish = "SLURM gave this job a GPU" if slurm_gave_a_gpu() else "the device is cuda"
    remedy = (
        "See that `nvidia-smi` lists a card and CUDA_VISIBLE_DEVICES does not hide it"
        if torch.version.cuda
        else "This torch is built without CUDA: install another (docs/gpu.md)"
    )
    raise MixpickError(
        f"no card: {wish}, but torch {torch.__version__} sees no GPU on {platform.node()}. "
        f"{remedy}, or choose the device cpu"
    )


def pick_device(choice: str) -> torch.device:
    """The same for forecasts, where `auto` may pass over a broken card that nobody pays for."""
    try:
        return require_device(choice)
    except MixpickError as error:
        if choice != "auto" or slurm_gave_a_gpu():
            raise
        logger.warning("using the CPU, because %s", error)
        return torch.device("cpu")


@cache
def _require_working_card() -> None:
    """torch calls a card available even if it has no kernels for it."""
    try:
        square = torch.ones(8, 8, device="cuda")
        (square @ square).sum().item()
    except RuntimeError as error:
        raise card_fault(error) from error


def card_fault(error: RuntimeError) -> MixpickError:
    """An error of CUDA's, with its remedy."""
    said = str(error).partition("\n")[0]
    if "no kernel image" in said or "ARCH_MISMATCH" in said:
        remedy = "Install a torch that is built for this card (docs/gpu.md)"
    else:
        remedy = "See with `nvidia-smi` whether another program holds it, or use another card"
    return MixpickError(
        f"the card on {platform.node()} fails under torch {torch.__version__} ({said}). {remedy}"
    )


def _why_cuda_fails() -> str:
    try:
        torch.cuda.init()
    except RuntimeError as error:
        return f" ({str(error).splitlines()[0].partition('. ')[0]})"
    return ""


def use_threads(threads: int) -> None:
    """Set this process up for a job that has `threads` cores to itself."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # The tails of a softmax would slow a CPU many times over.
    keep_freed_memory()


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


def compiles(device: torch.device) -> bool:
    """Whether training compiles its step."""
    return device.type == "cuda" and os.environ.get("TORCH_COMPILE_DISABLE") != "1"


@contextmanager
def autocast(device: torch.device) -> Iterator[None]:
    """bf16 on a GPU that has it, and fp32 elsewhere."""
    with (
        torch.autocast(device.type, torch.bfloat16, enabled=uses_bfloat16(device)),
        sdpa_kernel(_ATTENTION) if device.type == "cuda" else nullcontext(),
    ):
        yield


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
