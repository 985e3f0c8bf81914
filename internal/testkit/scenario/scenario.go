// Package scenario holds the faults that users of similar software report, as tests. The command line
// and the browser both run them all.
package scenario

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// A File is a picture as it was saved.
type File struct {
	Name string
	Data []byte
}

// Options have the names that the command line and JavaScript share.
type Options map[string]any

// A Job is one run. Its task is "generate" or a restoration.
type Job struct {
	Model         fstest.MapFS
	Task          string
	Picture, Mask File
	Options       Options
}

// A Result is what a user gets of a job.
type Result struct {
	// Saved is the result as a PNG.
	Saved []byte
	// Shown is the result in sRGB, as a PNG.
	Shown []byte
}

// A Client does a job as a user of one interface would.
type Client func(t *testing.T, job Job) (Result, error)

// Run runs every scenario.
func Run(t *testing.T, do Client) {
	t.Run("formats", do.formats)
	t.Run("orientations", do.orientations)
	t.Run("halved chroma", do.halvedChroma)
	t.Run("wide gamuts", do.wideGamuts)
	t.Run("other colour spaces", do.otherColorSpaces)
	t.Run("hostile profiles", do.hostileProfiles)
	t.Run("16 bits", do.sixteenBits)
	t.Run("greys", do.greys)
	t.Run("metadata", do.metadata)
	t.Run("masks", do.masks)
	t.Run("a mask's soft rim", do.softRim)
	t.Run("translucency", do.translucency)
	t.Run("an erased part", do.erasedPart)
	t.Run("a cut-out", do.cutOut)
	t.Run("inpainting again and again", do.repeatedInpainting)
	t.Run("sizes", do.sizes)
	t.Run("extreme settings", do.extremes)
	t.Run("the posterior", do.posterior)
	t.Run("a large activation", do.largeActivation)
	t.Run("model folders", do.folders)
	t.Run("refusals", do.Refusals)
}

func (do Client) result(t *testing.T, job Job) Result {
	t.Helper()
	result, err := do(t, job)
	require.NoError(t, err)
	return result
}

// must returns the result in sRGB.
func (do Client) must(t *testing.T, job Job) *image.NRGBA {
	t.Helper()
	return raster.NRGBA(decoded(t, do.result(t, job).Shown))
}

func decoded(t *testing.T, file []byte) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	return picture
}

func drawn(width, height int, at func(x, y int) color.NRGBA) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		picture.SetNRGBA(i%width, i/width, at(i%width, i/width))
	}
	return picture
}

func grey(level uint8) color.NRGBA { return color.NRGBA{level, level, level, 255} }

func flat(width, height int, level uint8) *image.NRGBA {
	return drawn(width, height, func(int, int) color.NRGBA { return grey(level) })
}

func saved(picture image.Image) File {
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // Only an empty picture would fail.
	return File{"picture.png", file.Bytes()}
}

// edited returns the folder with some text of its model.json replaced.
func edited(folder fstest.MapFS, pairs ...string) fstest.MapFS {
	folder["model.json"].Data = []byte(strings.NewReplacer(pairs...).Replace(string(folder["model.json"].Data)))
	return folder
}

// withNetwork returns a model of any size that computes "y" from "x", "t" and the velocity "v" of [ox.Network].
func withNetwork(parts ...ox.Message) fstest.MapFS {
	folder := ox.TiledFolder()
	folder["model.onnx"].Data = ox.Model(18,
		append([]ox.Message{ox.Input("x", -1, 3, -1, -1), ox.Input("t", -1), ox.Network(), ox.Output("y")}, parts...)...)
	return folder
}
