"""What fmps writes, as Pillow and LittleCMS read it."""

import io
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import ExifTags, Image, ImageCms, IptcImagePlugin

from experiments.measures.readers import unchanging
from fixtures import profiles

FIXTURES = Path(__file__).parents[2] / "internal" / "testkit" / "scenario" / "testdata"


def shown(picture):
    profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info["icc_profile"]))
    transform = ImageCms.buildTransform(
        profile, ImageCms.createProfile("sRGB"), picture.mode, "RGB", flags=ImageCms.Flags.NOOPTIMIZE
    )
    return np.asarray(transform.apply(picture), dtype=int)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_other_programs_read_the_metadata(fmps, tmp_path, suffix):
    fmps("denoise", FIXTURES / "tagged.jpg", *unchanging(tmp_path), "-o", out := tmp_path / f"out.{suffix}")
    result = Image.open(out)
    exif = result.getexif()
    assert result.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert (exif[ExifTags.Base.Artist], exif[ExifTags.Base.Copyright]) == ("The author", "All rights kept")
    assert exif.get_ifd(ExifTags.IFD.Exif) == {ExifTags.Base.DateTimeOriginal: "2020:02:02 20:20:20"}
    assert ExifTags.IFD.GPSInfo not in exif and not exif.get_ifd(ExifTags.IFD.IFD1)
    assert b"Salt &amp; stone" in result.info["xmp"]
    if suffix == "jpg":
        assert IptcImagePlugin.getiptcinfo(result) == {(2, 80): b"The byline"}


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize("name", ["p3.png", "linear.png", "scan-phone.heic", "scan-10.heic"])
def test_a_result_looks_as_its_input_does(fmps, tmp_path, name, suffix):
    fmps("denoise", FIXTURES / name, *unchanging(tmp_path), "-o", out := tmp_path / f"out.{suffix}")
    assert np.abs(shown(Image.open(out)) - Image.open(FIXTURES / "plain.png")).max() <= 8


@pytest.mark.parametrize(
    ("mode", "profile"),
    [
        ("RGB", profiles.display_p3()),
        ("RGB", profiles.scanner()),
        ("L", profiles.grey(1.8)),
        ("CMYK", profiles.press()),
    ],
    ids=["matrix", "lutAToB", "grey", "lut16"],
)
def test_a_measurement_is_converted_as_littlecms_does(sample, tmp_path, mode, profile):
    """The operator is the identity, so a step from a start of 0 gives the measurement back."""
    levels = np.random.default_rng(0).bytes(512 * 512 * len(mode))
    Image.frombytes(mode, (512, 512), levels).save(file := tmp_path / "in.tif", icc_profile=profile)
    x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 3, 512, 512]) for name in "xy")
    identity = onnx.helper.make_graph([onnx.helper.make_node("Identity", ["x"], ["y"])], "", [x], [y])
    onnx.save(onnx.helper.make_model(identity), operator := tmp_path / "identity.onnx")
    got = sample("solve", file, "--operator", operator, *unchanging(tmp_path))
    assert np.abs(127.5 * (got.transpose(1, 2, 0) + 1) - shown(Image.open(file))).max() <= 2
