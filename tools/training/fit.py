"""The flow-matching loss, and the loop that lowers it for a given time on a GPU or the CPU."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from .muon import Muon, gradients_of
from .network import DATA_VARIANCE, Velocity, path_variance

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

_LOSS_SCALE = 2.0**14
"""Keeps gradients within float16's range. Both optimisers are blind to it."""

Batch = tuple[Tensor, Tensor | None]
"""Pictures in [-1, 1], and their prompts if the network takes any."""


@dataclass(frozen=True)
class Times:
    """The logit of a training time is normal, with this mean and deviation."""

    mean: float
    deviation: float


def fit(network: Velocity, draw: Callable[[], Batch], times: Times, minutes: float, checkpoint: Path) -> None:
    """Trains the network, and saves a running average of its weights to the checkpoint every minute.

    If the checkpoint exists, training starts from it.
    """
    if checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint, "cpu"))
    on_gpu = DEVICE.type == "cuda"
    torch.backends.cudnn.benchmark = True
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average = copy.deepcopy(network)
    hidden = network.hidden_matrices()
    others = [p for p in network.parameters() if not any(p is matrix for matrix in hidden)]
    muon_rate, adam_rate, mean_loss = (torch.zeros((), device=DEVICE) for _ in range(3))
    muon = Muon(hidden, muon_rate, decay=0.03)
    adam = torch.optim.AdamW(others, adam_rate, betas=(0.9, 0.99), weight_decay=0.01, fused=True, capturable=on_gpu)

    @torch.compile(disable=not on_gpu)
    def loss_of(clean: Tensor, prompt: Tensor | None, noise: Tensor, t: Tensor) -> Tensor:
        share = t[:, None, None, None]
        with torch.autocast(DEVICE.type, torch.float16 if on_gpu else torch.bfloat16, cache_enabled=False):
            velocity: Tensor = network(clean.lerp(noise, share), t, prompt)
        # With this weight, a Gaussian prior's loss is 1 at all times.
        return ((velocity - (noise - clean)).square() * path_variance(share) / DATA_VARIANCE).mean()

    def step() -> None:
        clean, prompt = draw()
        clean = clean.contiguous(memory_format=torch.channels_last)
        t = (times.mean + times.deviation * torch.randn(len(clean), device=DEVICE)).sigmoid()
        network.zero_grad()
        loss = loss_of(clean, prompt, torch.randn_like(clean), t)
        torch.autograd.backward(loss * _LOSS_SCALE)
        for gradient in gradients_of(network.parameters()):
            gradient.nan_to_num_(0, 0, 0)  # after a rare overflow
        nn.utils.clip_grad_norm_(network.parameters(), 0.5 * _LOSS_SCALE)
        muon.step()
        adam.step()
        with torch.no_grad():
            torch._foreach_lerp_(list(average.parameters()), list(network.parameters()), 0.002)
            mean_loss.lerp_(loss, 0.01)

    take_step = _recorded(step) if on_gpu else step
    start, steps, saves, progress = time.monotonic(), 0, 0, 0.0
    while progress < 1:
        schedule = min((steps + 1) / 300, 1, (1 - progress) / 0.8)
        muon_rate.fill_(0.006 * schedule)
        adam_rate.fill_(0.001 * schedule)
        for _ in range(10):
            take_step()
        steps, loss = steps + 10, mean_loss.item()
        progress = (time.monotonic() - start) / 60 / minutes
        if progress >= 1 or progress * minutes >= saves:
            print(f"{progress:4.0%}  step {steps}  loss {loss:.5f}", flush=True)
            torch.save(average.state_dict(), partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            saves += 1


def _recorded(step: Callable[[], None]) -> Callable[[], None]:
    """Records a step as a CUDA graph. The kernels of so small a network are quicker than their launches."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return graph.replay
