"""The optimiser of the hidden matrices."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor


class Muon:
    """Momentum, with each matrix's update made orthogonal (Jordan et al., 2024).

    PyTorch's own takes no convolution kernels. Matrices of one shape are handled together.
    """

    def __init__(self, parameters: list[Tensor], rate: Tensor, decay: float) -> None:
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        self.groups = [(group, torch.zeros_like(torch.stack(group)).flatten(2)) for group in by_shape.values()]
        self.rate, self.decay = rate, decay

    @torch.no_grad()
    def step(self) -> None:
        for group, momentum in self.groups:
            gradients = torch.stack(gradients_of(group)).flatten(2)
            update = _orthogonal(gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95))
            weights = torch.stack(group)
            weights -= self.rate * (update.reshape(weights.shape) + self.decay * weights)
            torch._foreach_copy_(group, weights.unbind())


def gradients_of(parameters: Iterable[Tensor]) -> list[Tensor]:
    return [p.grad for p in parameters if p.grad is not None]


def _orthogonal(matrices: Tensor) -> Tensor:
    """Brings every singular value near 1, by a Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    x: Tensor = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
