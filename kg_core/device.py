"""Chooses where models run, and in what precision."""

import os
from contextlib import AbstractContextManager, nullcontext

import torch

from kg_core.errors import UserError

CPU = torch.device("cpu")


def available_devices() -> list[str]:
    """Best first."""
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, present in found.items() if present]


def choose_device(requested: str | None = None) -> torch.device:
    """The requested device, or else the one in KLAR_DEVICE, or else the best there is."""
    name = (requested or os.environ.get("KLAR_DEVICE") or "auto").lower()
    available = available_devices()
    available += [f"cuda:{card}" for card in range(torch.cuda.device_count())]
    if name not in ("auto", *available):
        raise UserError(f"The device {name!r} is not available. Choose from auto, {', '.join(available)}.")
    return torch.device(available[0] if name == "auto" else name)


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"GPU ({torch.cuda.get_device_name(device)})"
    return "Apple GPU (MPS)" if device.type == "mps" else "CPU"


def mixed_precision(device: torch.device, dtype: torch.dtype) -> AbstractContextManager[object]:
    """Matrix products in this 16-bit type, on a CUDA card that has instructions for it."""
    native = device.type == "cuda" and (
        dtype == torch.float16 or torch.cuda.is_bf16_supported(including_emulation=False)
    )
    return torch.autocast("cuda", dtype=dtype) if native else nullcontext()


def as_index(rows: object, device: torch.device) -> torch.Tensor:
    return torch.as_tensor(rows, dtype=torch.long, device=device)


def device_of(optimiser: torch.optim.Optimizer) -> torch.device:
    return torch.device(optimiser.param_groups[0]["params"][0].device)
