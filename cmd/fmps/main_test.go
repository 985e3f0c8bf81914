package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/imagefile"
)

// workspace moves into a new folder that has a tiny model, and pictures that fit it.
func workspace(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS("tiny", ox.Folder(-1)))
	mask := image.NewGray(image.Rect(0, 0, 16, 16))
	draw.Draw(mask, image.Rect(0, 0, 8, 8), image.White, image.Point{}, draw.Src)
	for name, picture := range map[string]image.Image{"in.png": ramp(16), "small.png": ramp(4), "mask.png": mask} {
		require.NoError(t, writePicture(name, picture))
	}
}

func ramp(side int) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		picture.SetNRGBA(i%side, i/side, color.NRGBA{uint8(i % side * 255 / side), uint8(i / side * 255 / side), 90, 255})
	}
	return picture
}

func command(t *testing.T, line string) (string, error) {
	t.Helper()
	var out, log bytes.Buffer
	err := run(t.Context(), strings.Fields(line), console{&out, &log})
	assert.Empty(t, log.String(), "a progress bar belongs only on a terminal")
	return out.String(), err
}

func succeed(t *testing.T, line string) string {
	t.Helper()
	out, err := command(t, line)
	require.NoError(t, err, line)
	return out
}

func pixels(t *testing.T, name string) *image.NRGBA {
	t.Helper()
	picture, err := imagefile.Read(name)
	require.NoError(t, err)
	return raster.NRGBA(picture.Image)
}

func writePicture(name string, picture image.Image) error {
	return imagefile.Write(name, imagefile.Picture{Image: picture})
}

func TestEachCommandWritesItsOwnPicture(t *testing.T) {
	workspace(t)
	var seen [][]byte
	for _, line := range []string{
		"generate", "generate --seed 1", "generate --steps 3", "inpaint in.png --mask mask.png", "upscale small.png",
		"upscale in.png --factor 1", "deblur in.png --sigma 3", "deblur in.png --sigma 1", "deblur in.png --kernel small.png",
		"denoise in.png --noise 0.3", "colorize in.png", "colorize in.png --method fmps-free",
		"colorize in.png --strength 0.1", "colorize mask.png --hints in.png",
		"generate --shift 3", "colorize in.png --start 0.5", "colorize in.png --texture 0.5",
	} {
		assert.Equal(t, "out.png\n", succeed(t, line+" --model tiny -o out.png"))
		got := pixels(t, "out.png")
		assert.Equal(t, image.Pt(16, 16), got.Rect.Size())
		assert.NotContains(t, seen, got.Pix, line)
		seen = append(seen, got.Pix)
	}
}

func TestTheBundledModelsAreTheDefaults(t *testing.T) {
	workspace(t)
	require.NoError(t, writePicture("odd.png", ramp(40).SubImage(image.Rect(0, 0, 37, 21))))
	succeed(t, "denoise odd.png --noise 0.002 -o out.png")
	assert.InDeltaSlice(t, pixels(t, "odd.png").Pix, pixels(t, "out.png").Pix, 3, "a clean picture stays as it is")

	var out, log bytes.Buffer
	require.NoError(t, run(t.Context(), []string{"generate", "--prompt", "a wizard", "--steps", "1", "-o", "out.png"},
		console{&out, &log}))
	assert.Equal(t, image.Pt(128, 128), pixels(t, "out.png").Rect.Size())
	assert.Regexp(t, `^fmps: model faces does not know .*"wizard".*\n$`, log.String())
}

func TestALeadingZeroIsNotOctal(t *testing.T) {
	workspace(t)
	succeed(t, "generate --model tiny --seed 010 -o a.png")
	succeed(t, "generate --model tiny --seed 10 -o b.png")
	assert.Equal(t, pixels(t, "a.png"), pixels(t, "b.png"))
}

func TestTransparencyBecomesWhiteInAJPEG(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, writePicture("clear.jpg", image.NewNRGBA(image.Rect(0, 0, 1, 1))))
	assert.InDeltaSlice(t, []uint8{255, 255, 255, 255}, pixels(t, "clear.jpg").Pix, 1)
}

func TestCountNumbersTheFiles(t *testing.T) {
	workspace(t)
	assert.Equal(t, "a.b-1.JPG\na.b-2.JPG\n", succeed(t, "generate --model tiny --count 2 -o a.b.JPG"))
	assert.NotEqual(t, pixels(t, "a.b-1.JPG"), pixels(t, "a.b-2.JPG"))
}

func TestMistakesAreNamedAndNothingIsWritten(t *testing.T) {
	workspace(t)
	whole, err := os.ReadFile("in.png")
	require.NoError(t, err)
	require.NoError(t, os.Mkdir("tiny.png", 0o755))
	for name, data := range map[string][]byte{
		"half.png": whole[:len(whole)/2], "text.png": []byte("hello"), "x-2.png": whole,
	} {
		require.NoError(t, os.WriteFile(name, data, 0o644))
	}
	for line, want := range map[string]string{
		"denoise absent.png -o out.png":                       "absent.png: no such file",
		"denoise half.png -o out.png":                         "half.png is cut short",
		"denoise text.png -o out.png":                         "text.png is not a PNG",
		"denoise in.png small.png -o out.png":                 "-o must name a folder",
		"denoise in.png small.png -o .":                       "would overwrite the input",
		"denoise in.png ./in.png -o out":                      "would both be called in.png",
		"inpaint in.png --mask mask.png -o mask.png":          "would overwrite the input",
		"generate --style in.png -o in.png":                   "would overwrite the input",
		"colorize in.png --prompt face -o out.png":            "takes no prompt",
		"denoise in.png -o ./in.png":                          "would overwrite the input",
		"denoise x-2.png --count 2 -o x.png":                  "would overwrite the input",
		"inpaint in.png --mask small.png -o out.png":          "the mask is 4x4 but the picture is 16x16",
		"inpaint in.png -o out.png":                           "--mask",
		"deblur in.png --sigma 1 --kernel in.png -o out.png":  "can't be used together",
		"generate -o tiny.png":                                "it is a folder",
		"generate --seed -1 -o out.png":                       "not a whole number in range",
		"eval . --task inpaint --sigma 2":                     "only with deblur",
		"generate -o out":                                     "must end in .png",
		"generate -o absent/out.png":                          "there is no folder absent",
		"generate --model absent -o out.png":                  "neither a folder nor a bundled model",
		"generate --model . -o out.png":                       "not a model folder",
		"generate --steps -1 -o out.png":                      "steps must be from 1",
		"generate --count 0 -o out.png":                       "count must be from 1",
		"generate --strength much -o out.png":                 "--strength",
		"generate --stpes 3 -o out.png":                       "--steps",
		"eval tiny --task inpaint":                            "no pictures in tiny",
		"eval . --task sharpen":                               `has no task "sharpen"`,
		"eval . --task upscale --factor 3 --model tiny":       "factor must divide",
		"eval . --task denoise --noise NaN --model tiny":      "noise must be from 0",
		"eval . --task deblur --kernel text.png --model tiny": "text.png is not a PNG",
	} {
		_, err := command(t, line)
		require.ErrorContains(t, err, want, line)
		assert.NoFileExists(t, "out.png")
	}
	assert.Equal(t, ramp(16), pixels(t, "in.png"))
}

func TestCheckPrintsALineForEachFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for folder, c := range map[string]struct {
		op   string
		want float32
	}{"good": {"Neg", -2}, "wrong": {"Neg", -2.01}, "exotic": {"Det", 2}} {
		require.NoError(t, os.MkdirAll(folder+"/test_data_set_0", 0o755))
		for name, data := range map[string][]byte{
			"model.onnx":                  ox.Model(18, ox.Input("x", 1), ox.Node("y = "+c.op+" x"), ox.Output("y")),
			"test_data_set_0/input_0.pb":  ox.Tensor("x", []float32{2}, 1),
			"test_data_set_0/output_0.pb": ox.Tensor("y", []float32{c.want}, 1),
		} {
			require.NoError(t, os.WriteFile(folder+"/"+name, data, 0o644))
		}
	}
	assert.Regexp(t, `^ok good\b`, succeed(t, "check good"))
	out, err := command(t, "check wrong exotic absent good")
	require.ErrorContains(t, err, "3 of 4 did not pass")
	assert.Regexp(t, `^FAIL wrong\b.*-2.01.*\nunsupported exotic\b.*Det.*\nFAIL absent\b.*\nok good\b.*\n$`, out)
}

// glibc can fill each allocation with rubbish, as a heap is once libheif has used it.
func TestTheGPUOpensOnAUsedHeap(t *testing.T) {
	program := built(t)
	workspace(t)
	process := exec.CommandContext(t.Context(), program, "generate", "--device=gpu", "--model", "tiny", "-o", "out.png")
	process.Env = append(os.Environ(), "GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0")
	out, err := process.CombinedOutput()
	require.NoError(t, err, "%.300s", out)
}

func TestWithoutADriverTheCPURunsUnlessTheGPUIsAskedFor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Vulkan's drivers can be hidden")
	}
	program := built(t)
	workspace(t)
	generate := func(device string) (string, error) {
		process := exec.CommandContext(t.Context(), program, "generate", "--model", "tiny", "-o", "out.png")
		process.Env = append(os.Environ(), "VK_ICD_FILENAMES=none", "VK_DRIVER_FILES=none", "FMPS_DEVICE="+device)
		out, err := process.CombinedOutput()
		return string(out), err
	}
	out, err := generate("gpu")
	require.EqualError(t, err, "exit status 1")
	assert.Contains(t, out, "install your GPU's driver, or use the CPU")
	for _, device := range []string{"auto", ""} {
		out, err = generate(device)
		require.NoError(t, err, out)
	}
	assert.FileExists(t, "out.png")
}
