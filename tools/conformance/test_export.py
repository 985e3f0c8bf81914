"""The export script, and models from it against the libraries that made them."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import diffusers
import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from fixtures.families import randomize
from fmps_export import CONVENTIONS, ExportError, export_case, export_model, from_diffusers

SCRIPT = Path(__file__).parents[1] / "export.py"
SHAPE = [3, 8, 8]


@pytest.fixture
def export(monkeypatch):
    def run(*args):
        monkeypatch.setattr(sys, "argv", ["export.py", *map(str, args)])
        runpy.run_path(str(SCRIPT), run_name="__main__")

    return run


@pytest.fixture(scope="module")
def unet():
    torch.manual_seed(0)
    network = diffusers.UNet2DModel(
        sample_size=8,
        block_out_channels=(16,),
        down_block_types=("DownBlock2D",),
        up_block_types=("UpBlock2D",),
        layers_per_block=1,
        norm_num_groups=4,
    )
    randomize(network)
    return network.eval()


@pytest.fixture(scope="module")
def exported_unet(unet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unet")
    export_model(unet, folder, CONVENTIONS["ddpm"] | {"shape": SHAPE})
    return folder


def test_a_diffusers_folder_is_exported_and_checked(fmps, export, unet, tmp_path):
    diffusers.DDPMPipeline(unet, diffusers.DDPMScheduler()).save_pretrained(tmp_path / "pipeline")
    export(tmp_path / "pipeline", "-o", tmp_path / "model", "--batches")
    assert "gradient within" in fmps("check", tmp_path / "model")
    assert json.loads((tmp_path / "model" / "model.json").read_text()).items() >= CONVENTIONS["ddpm"].items()
    assert b"site-packages" not in (tmp_path / "model" / "model.onnx").read_bytes()


@pytest.mark.parametrize(
    ("prediction", "betas", "clip"),
    [
        ("epsilon", "linear", True),
        ("epsilon", "scaled_linear", False),
        ("v_prediction", "squaredcos_cap_v2", True),
        ("sample", "linear", False),
    ],
)
def test_euler_steps_equal_ddim(sample, starting_noise, amend, unet, exported_unet, tmp_path, prediction, betas, clip):
    scheduler = diffusers.DDIMScheduler(
        prediction_type=prediction, beta_schedule=betas, clip_sample=clip, timestep_spacing="trailing"
    )
    scheduler.save_pretrained(tmp_path / "scheduler")
    model = shutil.copytree(exported_unet, tmp_path / "model")
    amend(model / "model.json", **from_diffusers.read_convention(str(tmp_path)))

    x = torch.from_numpy(starting_noise(SHAPE))[None]
    scheduler.set_timesteps(5)
    with torch.no_grad():
        for t in scheduler.timesteps:
            x = scheduler.step(unet(x, t).sample, t, x, use_clipped_model_output=True).prev_sample
    got = sample("generate", "--steps", 5, "--model", model)
    assert np.abs(got - x[0].numpy()).max() < 1e-3 * x.abs().max()


def test_a_shifted_flow_equals_diffusers(sample, starting_noise, unet, export, tmp_path):
    scheduler = diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0)
    unet.save_pretrained(tmp_path / "unet")
    scheduler.save_pretrained(tmp_path / "scheduler")
    export(tmp_path, "-o", tmp_path / "model", "--exporter", "torchscript")

    x = torch.from_numpy(starting_noise(SHAPE))[None]
    scheduler.set_timesteps(4)
    with torch.no_grad():
        for t in scheduler.timesteps:
            x = scheduler.step(unet(x, t).sample, t, x).prev_sample
    got = sample("generate", "--steps", 4, "--model", tmp_path / "model")
    assert np.abs(got - x[0].numpy()).max() < 1e-3 * x.abs().max()


def test_a_module_that_takes_the_time_first(sample, starting_noise, export, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Module):\n"
        "    def forward(self, t, x): return t - x.flip(3)\n"
        "def build(): return Net()\n"
    )
    source = f"{tmp_path / 'mine.py'}:build"
    with pytest.raises(SystemExit, match="needs --shape"):
        export(source, "-o", tmp_path / "model")
    export(source, "--shape", *SHAPE, "--convention", "torchcfm", "--time-first", "-o", tmp_path / "model")
    x = starting_noise(SHAPE)
    for t in (0, 0.5):
        x = x + 0.5 * (t - x[..., ::-1])
    assert sample("generate", "--steps", 2, "--model", tmp_path / "model") == pytest.approx(x, abs=1e-5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mine.py -o model", "as in mine.py:build"),
        ("mine.py:build -o mine.py", "is a file"),
        ("mine.py:build -o .", "is not empty"),
        ("mine.py:build -o model --shape 3 -8 8", "shape must be positive"),
        ("mine.py:build -o model --shape 3 8 8 --labels -1", "labels must be positive"),
        ("mine.py:build -o model --shape 32 32 3", "looks like channels last"),
        (". -o model --time-first", "a module of your own"),
    ],
)
def test_a_wrong_command_is_named_and_writes_nothing(export, monkeypatch, tmp_path, words, message):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("from torch.nn import Identity as build")
    with pytest.raises(SystemExit, match=message):
        export(*words.split(), "--convention", "flow")
    assert list(tmp_path.iterdir()) == [tmp_path / "mine.py"]


def test_a_learned_table_of_times_gets_integers(fmps, export, unet, tmp_path):
    network = diffusers.UNet2DModel.from_config(unet.config, time_embedding_type="learned", num_train_timesteps=1000)
    diffusers.DDPMPipeline(network, diffusers.DDPMScheduler()).save_pretrained(tmp_path / "pipeline")
    export(tmp_path / "pipeline", "-o", tmp_path / "model", "--exporter", "torchscript")
    assert "gradient within" in fmps("check", tmp_path / "model")
    (tmp_path / "model" / "model.json").unlink()
    assert "Assuming noise, with time 999" in fmps("pack", tmp_path / "model" / "model.onnx", "-o", tmp_path / "packed")
    assert "gradient within" in fmps("check", tmp_path / "packed")


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        ("DDPM", {"thresholding": True}),
        ("DDPM", {"clip_sample_range": 5}),
        ("DDPM", {"beta_schedule": "sigmoid"}),
        ("DDIM", {"rescale_betas_zero_snr": True}),
        ("EulerDiscrete", {"timestep_type": "continuous"}),
        ("DPMSolverMultistep", {"use_flow_sigmas": True}),
        ("CogVideoXDDIM", {"snr_shift_scale": 3.0}),
        ("LCM", {"timestep_scaling": 10.0}),
        ("FlowMatchEulerDiscrete", {"invert_sigmas": True}),
        ("FlowMatchEulerDiscrete", {"shift_terminal": 0.1}),
        ("FlowMatchEulerDiscrete", {"use_karras_sigmas": True}),
        ("FlowMatchEulerDiscrete", {"use_dynamic_shifting": True}),
    ],
)
def test_a_scheduler_setting_is_not_dropped_in_silence(kind, setting, tmp_path):
    getattr(diffusers, f"{kind}Scheduler")(**setting).save_pretrained(tmp_path)
    with pytest.raises(ExportError, match=next(iter(setting))):
        from_diffusers.read_convention(str(tmp_path))


@pytest.mark.parametrize(
    "kind", ["DDIM", "PNDM", "EulerDiscrete", "HeunDiscrete", "DPMSolverMultistep", "UniPCMultistep", "SASolver"]
)
def test_another_solver_describes_the_same_model(kind, tmp_path):
    trained = diffusers.DDPMScheduler(beta_start=0.0001, beta_end=0.02, clip_sample=False)
    getattr(diffusers, f"{kind}Scheduler").from_config(trained.config).save_pretrained(tmp_path)
    assert from_diffusers.read_convention(str(tmp_path)) == CONVENTIONS["ddpm"] | {"clamp": False}


def test_a_setting_that_an_old_file_lacks_has_its_default(tmp_path):
    (tmp_path / "scheduler_config.json").write_text('{"_class_name": "DDPMScheduler"}')
    assert from_diffusers.read_convention(str(tmp_path)) == CONVENTIONS["ddpm"] | {"clamp": True}


def test_a_pipeline_is_not_exported_without_its_decoder(export, unet, tmp_path):
    scheduler, small = diffusers.DDIMScheduler(), {"block_out_channels": (8,), "norm_num_groups": 2}
    dit = diffusers.DiTTransformer2DModel(num_attention_heads=1, attention_head_dim=8, num_layers=1, sample_size=8)
    pipelines = {
        "vae": diffusers.DiTPipeline(dit, diffusers.AutoencoderKL(**small), scheduler, {0: "cat", 1: "dog"}),
        "vqvae": diffusers.LDMPipeline(diffusers.VQModel(**small), unet, scheduler),
    }
    for decoder, pipeline in pipelines.items():
        pipeline.save_pretrained(tmp_path / decoder)
        for flags in ([], ["--convention", "ddpm"]):
            with pytest.raises(SystemExit, match=f"needs its {decoder},"):
                export(tmp_path / decoder, "-o", tmp_path / "model", *flags)
    assert not (tmp_path / "model").exists()


class Calls(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x, t):
        return self.function(x, t)


@pytest.mark.parametrize(
    ("function", "message"), [(lambda x, t: t.flip(3), "--time-first"), (lambda x, t: (x, t), "returns a tuple")]
)
def test_the_users_mistake_is_not_blamed_on_the_exporter(function, message, tmp_path):
    with pytest.raises(ExportError, match=message):
        export_model(Calls(function), tmp_path / "model", CONVENTIONS["flow"] | {"shape": SHAPE})


def interleaved(x, t):
    table = torch.zeros_like(x)
    table[:, :, 0::2], table[:, :, 1::2] = (x * t).sin()[:, :, :4], (9.3 * t).round() * x[:, :, 4:].cos()
    return table


@pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
def test_assigning_to_slices(fmps, exporter, tmp_path):
    export_model(Calls(interleaved), tmp_path / "model", CONVENTIONS["flow"] | {"shape": SHAPE}, exporter=exporter)
    assert "gradient within" in fmps("check", tmp_path / "model")


def test_packing_keeps_tables_exact_and_drops_stack_traces(fmps, sample, tmp_path):
    module = Calls(lambda x, t: x * (t * module.angles).sin())
    module.angles = torch.nn.Buffer(1000 * torch.rand(3, 32, 32))
    torch.onnx.export(module.eval(), (torch.randn(1, 3, 32, 32), torch.ones(1)), tmp_path / "bare.onnx", verbose=False)
    fmps("pack", tmp_path / "bare.onnx", "-o", tmp_path / "full")
    fmps("pack", tmp_path / "bare.onnx", "--f16", "-o", tmp_path / "half")
    assert np.array_equal(*(sample("generate", "--model", tmp_path / name) for name in ("full", "half")))
    assert b"test_export.py" in (tmp_path / "bare.onnx").read_bytes()
    assert b"test_export.py" not in (tmp_path / "half" / "model.onnx").read_bytes()


def unshuffled(x, order):
    """pixel_unshuffle by 2 in some order of channels, put back in the sample's shape."""
    return x.reshape(1, 3, 4, 2, 4, 2).permute(order).reshape(x.shape)


@pytest.mark.parametrize(
    "function",
    [
        # PyTorch 2.10 writes pixel_unshuffle as a SpaceToDepth, whose channels are in another order.
        lambda x, t: t * unshuffled(x, (0, 3, 5, 1, 2, 4) if torch.onnx.is_in_onnx_export() else (0, 1, 3, 5, 2, 4)),
        lambda x, t: x * t.tolist()[0],  # Tracing freezes this time.
    ],
)
def test_a_wrong_export_is_never_shipped(function, tmp_path):
    with pytest.raises(ExportError, match="wrong file"):
        export_model(
            Calls(function), tmp_path / "model", CONVENTIONS["flow"] | {"shape": SHAPE}, exporter="torchscript"
        )
    assert list(tmp_path.iterdir()) == []


def test_pixel_unshuffle_is_exported_rightly_or_not_at_all(fmps, tmp_path):
    try:
        export_case(torch.nn.PixelUnshuffle(2), [{"x": torch.randn(1, *SHAPE)}], tmp_path / "model")
    except ExportError:
        assert list(tmp_path.iterdir()) == []
    else:
        assert fmps("check", tmp_path / "model").startswith("ok")


def test_packed_half_precision_weights_run_in_onnxruntime(fmps, unet, exported_unet, tmp_path):
    fmps("pack", exported_unet / "model.onnx", "--f16", "-o", tmp_path / "half")
    x, t = torch.randn(1, *SHAPE), torch.tensor([300.0])
    (got,) = onnxruntime.InferenceSession(tmp_path / "half" / "model.onnx").run(None, {"x": x.numpy(), "t": t.numpy()})
    error = np.abs(got - unet(x, t).sample.detach().numpy()).max()
    assert 1e-5 < error < 1e-2


def test_a_folder_in_half_precision_is_checked_against_pytorch(fmps, exported_unet, tmp_path):
    fmps("pack", exported_unet / "model.onnx", "--f16", "-o", tmp_path / "half")
    fmps("pack", tmp_path / "half" / "model.onnx", "-o", tmp_path / "again")
    fmps("pack", tmp_path / "half" / "model.onnx", "--f16", "-o", tmp_path / "twice")
    assert fmps("check", *(tmp_path / name for name in ("half", "again", "twice"))).count("gradient within") == 3

    def verdict(folder, error):
        file = folder / "test_data_set_0" / "output_0.pb"
        right = onnx.numpy_helper.to_array(onnx.load_tensor(exported_unet / file.relative_to(folder)))
        onnx.save_tensor(onnx.numpy_helper.from_array(right * np.float32(1 + error)), file)
        return fmps("check", folder, check=False).split()[0]

    fmps("pack", exported_unet / "model.onnx", "-o", tmp_path / "full")
    assert [verdict(tmp_path / name, 0.004) for name in ("full", "half", "again")] == ["FAIL", "ok", "ok"]
    assert verdict(tmp_path / "half", 0.01) == "FAIL"


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_a_module_in_16_bits_runs(sample, starting_noise, tmp_path, precision):
    layer = torch.nn.Sequential(
        torch.nn.Conv2d(3, 64, 3, padding=1), torch.nn.SiLU(), torch.nn.Conv2d(64, 3, 3, padding=1)
    )
    module = Calls(lambda x, t: module.layer(x) * t)
    module.layer = layer.to(precision)
    inputs = (torch.randn(1, *SHAPE, dtype=precision), torch.ones(1, dtype=precision))
    torch.onnx.export(module.eval(), inputs, tmp_path / "model.onnx", opset_version=22, verbose=False)
    config = {"format": 1, "name": "half", "velocity": "model.onnx", "shape": SHAPE, "range": [-1, 1]}
    (tmp_path / "model.json").write_text(json.dumps(config | CONVENTIONS["flow"]))

    x = torch.from_numpy(starting_noise(SHAPE))
    want = x - layer.float()(x).detach()
    assert sample("generate", "--steps", 1, "--model", tmp_path) == pytest.approx(want.numpy(), abs=1e-4)
