"""What each engine must compute, in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor


def _norm(x: Tensor) -> Tensor:
    return x.square().sum(dim=tuple(range(1, x.ndim)), keepdim=True).sqrt()


def guided_step(network: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Returns a step of the fmps method from t = 1/2 to 0, which denoises y = 2x with noise of deviation 1.

    At that time y's own noise is all the noise, so the step draws none, and every engine can be checked.
    """
    y, x = 2 * x, x.clone().requires_grad_()
    v = network(x)
    clean = x - v / 2
    distance = _norm(clean - y)
    (g,) = torch.autograd.grad(distance.sum(), x)
    reach = (distance - 0.8 * x[0].numel() ** 0.5).clamp(min=0) / _norm(g)
    if not reach.min() > 0:
        raise ValueError("the step has no correction, so it would not check the gradient")
    return (clean - g * torch.minimum(1.5 * _norm(v), reach) / _norm(g)).detach()


def gradient(network: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Stands in for a guided step, for a network that is not a flow: the gradient of its output's length."""
    x = x.clone().requires_grad_()
    return torch.autograd.grad(_norm(network(x)).sum(), x)[0]
