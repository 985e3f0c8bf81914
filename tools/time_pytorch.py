#!/usr/bin/env python3
"""Times a guided inpainting step in eager float32 PyTorch, on CUDA or else the CPU, to set beside BenchmarkStep."""

import argparse
import time
from collections.abc import Callable

import torch
from torch import Tensor

from fixtures.paper import papers_network
from training import faces, photo
from training.fit import DEVICE

Network = Callable[[Tensor, Tensor], Tensor]


def _faces() -> tuple[Network, int]:
    network, prompt = faces.network().to(DEVICE).requires_grad_(False), torch.zeros(1, len(faces.VALUES)).to(DEVICE)
    return lambda x, t: network(x, t, prompt), faces.SIDE


def _photo() -> tuple[Network, int]:
    return photo.network().to(DEVICE).requires_grad_(False), 256


def _ncsnpp() -> tuple[Network, int]:
    network = papers_network().to(DEVICE).eval().requires_grad_(False)
    return lambda x, t: network(x, 999 * t).sample, 256


def step(network: Network, x: Tensor, t: Tensor, mask: Tensor) -> Tensor:
    """Takes a step of fmps-gradient toward a grey picture."""
    x = x.detach().requires_grad_()
    v = network(x, t)
    (g,) = torch.autograd.grad(((x - t * v) * mask).norm(), x)
    with torch.no_grad():
        result: Tensor = x - 0.01 * v - 0.001 * v.norm() * g / g.norm()
    return result


def milliseconds_a_step(network: Network, side: int, steps: int) -> float:
    x, t, mask = (a.to(DEVICE) for a in (torch.randn(1, 3, side, side), torch.tensor([0.5]), torch.rand(side, side)))
    torch.get_device_module(DEVICE).synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        step(network, x, t, mask)
    torch.get_device_module(DEVICE).synchronize()
    return (time.perf_counter() - start) / steps * 1000


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    on_gpu = DEVICE.type == "cuda"
    torch.backends.cudnn.benchmark = True
    for name, build in {"faces": _faces, "photo": _photo, **({"NCSN++": _ncsnpp} if on_gpu else {})}.items():
        network, side = build()
        # On a GPU, PyTorch by default convolves float32 on tensor cores, with 10 bits of its 23.
        for tf32 in (False, True) if on_gpu else (False,):
            torch.backends.cudnn.allow_tf32 = tf32
            milliseconds_a_step(network, side, 3)  # to warm up
            print(f"{name} at {side}, TF32 {tf32}: {milliseconds_a_step(network, side, 30):.2f} ms a step", flush=True)
    device = torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} threads"
    print(f"PyTorch {torch.__version__} on {device}")


if __name__ == "__main__":
    main()
