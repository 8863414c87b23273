"""Choose where models run, and guard the work that runs there."""

import ctypes
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path

from aspectlens._util.errors import InputError

DEVICE_VARIABLE = "ASPECTLENS_DEVICE"
USE_THE_CPU = f"use the CPU, with `aspectlens --device cpu` or {DEVICE_VARIABLE}=cpu"
_THREADS_VARIABLE = "OMP_NUM_THREADS"
_LABELS = {"cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)", "cpu": "CPU"}

# PyTorch raises a RuntimeError for each of these, and only some have a class of their own.
_GPU_MEMORY = re.compile("out of memory|_ALLOC_FAILED")
_GPU_FAILURE = re.compile("CUDA|cuDNN|MPS")
_CPU_MEMORY = "DefaultCPUAllocator"

# Two threads on MPS can abort the process: https://github.com/pytorch/pytorch/issues/197805
_mps_lock = threading.RLock()


class DeviceError(InputError):
    """The device failed or is full. Neither the texts nor the model's files are at fault."""


def best_device() -> str:
    """The device that the user chose, or else CUDA if it works here, or else the CPU."""
    prepare_for_forks()
    if wanted := os.environ.get(DEVICE_VARIABLE):
        return _checked(wanted, DEVICE_VARIABLE)
    if note := fallback_note():
        _warn_once(note)
    return "cuda" if _has_cuda() and not note else "cpu"


def fallback_note() -> str:
    """Why models run on the CPU although there is a CUDA card and nobody chose. Usually ""."""
    if os.environ.get(DEVICE_VARIABLE) or not _has_cuda() or not _cuda_failure():
        return ""
    return (
        f"PyTorch cannot use this machine's GPU ({_cuda_failure()}), so models run on the CPU. "
        "If the card is old, install a build of PyTorch that supports it."
    )


@contextmanager
def using_device(device: str | None) -> Iterator[None]:
    """Choose the device for this process and its children. None keeps the present choice."""
    if device is None:
        yield
        return
    before = os.environ.get(DEVICE_VARIABLE, "")
    os.environ[DEVICE_VARIABLE] = _checked(str(device), "The device option")
    try:
        yield
    finally:
        os.environ[DEVICE_VARIABLE] = before


@contextmanager
def device_guard() -> Iterator[None]:
    """Surround all work that may run on a GPU. It is also a decorator, and it may be nested.

    On MPS, one thread at a time may enter, so the work must not wait for another thread's use of a
    model. A device's failure becomes a `DeviceError`.
    """
    with _mps_lock if best_device() == "mps" else nullcontext():
        try:
            yield
        except RuntimeError as error:
            if message := _explain(error):
                raise DeviceError(message) from error
            raise


def is_out_of_gpu_memory(error: RuntimeError) -> bool:
    return bool(_GPU_MEMORY.search(str(error)))


def free_gpu_memory() -> None:
    import torch

    torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()


def cpu_threads() -> int:
    """How many threads a model may use: PyTorch's setting or, until it is loaded, its default."""
    if setting := getattr(sys.modules.get("torch"), "get_num_threads", None):
        return int(setting())
    wanted = os.environ.get(_THREADS_VARIABLE, "")
    return int(wanted) if wanted.isdecimal() and int(wanted) else _physical_cores()


@cache
def prepare_for_forks() -> None:
    """From now on, a forked copy of this process runs models on one thread of the CPU.

    A fork inherits OpenMP's pool without its threads, and would wait for them for ever. Nor can it
    use a GPU that its parent has opened.
    """
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=_use_one_cpu_thread)


def device_label(device: str) -> str:
    return _LABELS.get(device, device)


def _use_one_cpu_thread() -> None:
    os.environ[DEVICE_VARIABLE], os.environ[_THREADS_VARIABLE] = "cpu", "1"
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


def _explain(error: RuntimeError) -> str:
    if _CPU_MEMORY in str(error):
        return "The computer ran out of memory. Close other programs, or use a smaller model."
    if is_out_of_gpu_memory(error):
        return f"The GPU ran out of memory. Close other programs that use it, or {USE_THE_CPU}."
    if _GPU_FAILURE.search(str(error)):
        return f"The GPU failed ({_first_line(error)}). Start again and {USE_THE_CPU}."
    return ""


def _checked(wanted: str, setting: str) -> str:
    device = wanted.lower()
    if device != "cpu" and device not in _present():
        raise InputError(
            f"{setting} asks for {wanted!r}, which this machine does not have. "
            f"Leave it unset, or choose {' or '.join(_present())}."
        )
    if device == "cuda" and _cuda_failure():
        raise DeviceError(
            f"{setting} asks for {wanted!r}, but PyTorch cannot use this machine's GPU "
            f"({_cuda_failure()}). Choose cpu, or install a build of PyTorch that supports it."
        )
    return device


@cache
def _physical_cores() -> int:
    import joblib

    return int(joblib.cpu_count(only_physical_cores=True))


def _has_cuda() -> bool:
    """Loading PyTorch takes seconds, so it is not loaded just to ask where there is no driver."""
    return ("torch" in sys.modules or _has_gpu_driver()) and "cuda" in _present()


@cache
def _has_gpu_driver() -> bool:
    """Whether NVIDIA's driver or AMD's is here. PyTorch calls the cards of both "cuda"."""
    for library in ("libcuda.so.1", "nvcuda.dll", "amdhip64_6.dll", "amdhip64_7.dll"):
        with suppress(OSError):
            ctypes.CDLL(library)
            return True
    return any(Path(file).exists() for file in ("/dev/kfd", "/dev/dxg"))  # ROCm on Linux and WSL


@cache
def _present() -> list[str]:
    import torch

    gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [*(name for name, found in gpus.items() if found), "cpu"]


@cache
def _cuda_failure() -> str:
    """Why one operation fails, or "". PyTorch calls a card available even with no code for it."""
    import torch

    try:
        ones = torch.ones(8, 8).to("cuda", torch.float16)
        (ones @ ones).sum().item()
    except Exception as error:  # Starting CUDA raises several kinds.
        return _first_line(error)
    return ""


@cache
def _warn_once(note: str) -> None:
    warnings.warn(note, stacklevel=1)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
