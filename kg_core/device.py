"""Chooses where models run."""

import os

import torch

from kg_core.errors import UserError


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


def mixed_precision(device: torch.device) -> torch.autocast:
    """Matrix products in bfloat16, on a processor that has instructions for them: elsewhere it is slower."""
    native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", dtype=torch.bfloat16, enabled=native)


def as_index(rows: object, device: torch.device) -> torch.Tensor:
    return torch.as_tensor(rows, dtype=torch.long, device=device)
