"""Networks of their real size, against PyTorch. The pretrained ones come from the Hugging Face hub."""

import numpy as np
import pytest
import timm
import torch
import transformers

from fixtures.families import Called, Family, randomize
from fixtures.paper import papers_network
from fmps_export import CONVENTIONS, export_case, export_model


def resnet18():
    return timm.create_model("resnet18.a1_in1k", pretrained=True), lambda network, x: network(x)


def dinov2():
    return transformers.AutoModel.from_pretrained("facebook/dinov2-small"), lambda network, x: network(x)[0]


@pytest.mark.parametrize("load", [resnet18, dinov2])
def test_a_pretrained_network_matches_in_value_and_gradient(fmps, load, tmp_path):
    torch.manual_seed(0)
    network, call = load()
    inputs = {"x": torch.randn(1, 3, 224, 224)}
    export_case(Called(Family(network, inputs, call)), [inputs], tmp_path / "case")
    assert "gradient within" in fmps("check", tmp_path / "case")


@pytest.mark.large
def test_the_papers_network_takes_a_guided_step(sample, starting_noise, tmp_path):
    torch.manual_seed(0)
    shape, network = [3, 256, 256], papers_network()
    randomize(network)
    assert 65e6 < sum(parameter.numel() for parameter in network.parameters()) < 66e6
    export_model(network, tmp_path / "model", CONVENTIONS["rectified-flow"] | {"shape": shape})
    y = torch.rand(1, 256, 256) * 2 - 1
    np.save(tmp_path / "grey.npy", y.numpy())

    # One step of fmps runs from t = 1 to 0, and so adds no fresh noise.
    x = torch.from_numpy(starting_noise(shape))[None].requires_grad_()
    v = -network(x, torch.tensor([0.999])).sample
    clean = x - v
    distance = ((clean * torch.tensor([0.299, 0.587, 0.114])[:, None, None]).sum(1) - y).norm()
    (g,) = torch.autograd.grad(distance, x)
    correction = (torch.minimum(3 * v.norm(), distance / g.norm()) * g / g.norm()).detach()[0].numpy()

    got = sample("colorize", tmp_path / "grey.npy", "--steps", 1, "--model", tmp_path / "model")
    error = np.abs(clean.detach()[0].numpy() - got - correction).max() / np.abs(correction).max()
    assert error < 1e-3
