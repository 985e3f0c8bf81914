package fmps

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/graph"
)

// These restore pictures of which nothing is said.

func gainOf(truth, input, result *image.NRGBA) float64 {
	squares := func(picture *image.NRGBA) (sum float64) {
		for i, level := range picture.Pix {
			sum += math.Pow(float64(level)-float64(truth.Pix[i]), 2)
		}
		return sum
	}
	return 10 * math.Log10(squares(input)/squares(result))
}

func restored(t *testing.T, m *Model, c Condition) (sample Sample, notices string) {
	t.Helper()
	samples, err := m.Sample(t.Context(), Options{Conditions: []Condition{c}, OnNotice: func(n string) { notices += n }})
	require.NoError(t, err)
	return samples[0], notices
}

func TestCompressionIsUndoneWhereverItsBlocksLie(t *testing.T) {
	m, whole := load(t, models.Folder(models.Photo)), pictures.Leaves(image.Pt(110, 100), 1)
	crop := func(picture *image.NRGBA) *image.NRGBA {
		cropped := image.NewNRGBA(image.Rect(0, 0, 100, 90))
		draw.Draw(cropped, cropped.Rect, picture, image.Pt(3, 6), draw.Src)
		return cropped
	}
	truth, input := crop(whole), crop(pictures.Compressed(t, whole, 30))
	result, notices := restored(t, m, Denoise(input))
	assert.Contains(t, notices, "JPEG of about quality 30")
	assert.Greater(t, gainOf(truth, input, result.Picture()), 0.7)

	m.loaded.Config.Shape = []int{3, 80, 80}
	tiled, _ := restored(t, m, Denoise(input))
	assert.InDelta(t, gainOf(truth, input, result.Picture()), gainOf(truth, input, tiled.Picture()), 0.05)
}

func TestDeblurringFindsTheBlurAndLeavesASharpPictureAlone(t *testing.T) {
	m, truth := load(t, models.Folder(models.Photo)), pictures.Leaves(image.Pt(96, 96), 1)
	result, notices := restored(t, m, Deblur(truth, Blur{}))
	assert.Contains(t, notices, "no blur was found")
	assert.InDeltaSlice(t, truth.Pix, result.Picture().Pix, 1)

	values, err := ArrayOf(truth, 3, [2]float64{-1, 1})
	require.NoError(t, err)
	blurred := Blur{Sigma: new(1.0)}.Apply(graph.Const(values.Values, 1, 3, 96, 96))
	values.Values = interp.Convert[float32](graphtest.Eval(t, blurred, nil))
	input := raster.NRGBA(values.internal())
	result, notices = restored(t, m, Deblur(input, Blur{}))
	assert.Regexp(t, `sigma (0\.[89]|1\.[01]|1$)`, notices)
	assert.Greater(t, gainOf(truth, input, result.Picture()), 3.0)
}

func TestALargeHoleIsFilledWithThePicturesOwnPatches(t *testing.T) {
	m, picture := load(t, models.Folder(models.Photo)), pictures.Seascape(image.Pt(240, 140), 70)
	mask := pictures.Mask(picture.Rect, image.Rect(100, 30, 180, 110), image.Rect(10, 100, 36, 126))
	samples, err := m.Sample(t.Context(), Options{Conditions: []Condition{Inpaint(picture, mask)}, Count: new(2)})
	require.NoError(t, err)
	for _, sample := range samples {
		assert.Equal(t, picture.Pix[126*picture.Stride:], sample.Picture().Pix[126*picture.Stride:])
		assert.InDelta(t, 240, sample.Picture().NRGBAAt(140, 65).B, 10)
		assert.InDelta(t, 95, sample.Picture().NRGBAAt(140, 75).B, 35)
		var blues []uint8
		for x := 16; x < 30; x++ {
			blues = append(blues, sample.Picture().NRGBAAt(x, 113).B)
		}
		assert.Greater(t, slices.Max(blues)-slices.Min(blues), uint8(15), "a small hole beside it is as rough")
	}
	assert.NotEqual(t, samples[0].Picture(), samples[1].Picture())

	repeated, err := m.Sample(t.Context(),
		Options{Conditions: []Condition{Inpaint(picture, mask)}}.With(samples[0].Effort.Settings))
	require.NoError(t, err)
	assert.InDeltaSlice(t, samples[0].Picture().Pix, repeated[0].Picture().Pix, 1)

	for _, options := range []Options{{Method: "fmps-flower"}, {Start: new(1.0)}} {
		options.Conditions = []Condition{Inpaint(picture, mask)}
		r, err := prepared(t, m, options)
		require.NoError(t, err)
		assert.Equal(t, 20, r.steps())
		assert.True(t, r.guess == nil || !r.guess.Varies, "the prior works alone")
	}
}

func TestHintsSpreadAsFarAsAnEdge(t *testing.T) {
	m, grey := load(t, models.Folder(models.Photo)), image.NewNRGBA(image.Rect(0, 0, 64, 48))
	fill := func(picture *image.NRGBA, area image.Rectangle, c color.Color) {
		draw.Draw(picture, area, image.NewUniform(c), image.Point{}, draw.Src)
	}
	fill(grey, grey.Rect, color.Gray{Y: 150})
	fill(grey, image.Rect(0, 0, 20, 48), color.Gray{Y: 100})
	red, green := color.NRGBA{190, 60, 70, 255}, color.NRGBA{90, 190, 100, 255} // Each has its part's luma.
	painted := image.NewNRGBA(grey.Rect)
	copy(painted.Pix, grey.Pix)
	for _, hints := range []*image.NRGBA{image.NewNRGBA(grey.Rect), painted} {
		_, err := m.Sample(t.Context(), Options{Conditions: []Condition{ColorizeWith(grey, hints)}})
		require.ErrorContains(t, err, "the hints have no strokes")
		fill(hints, image.Rect(12, 4, 16, 8), red)
		fill(hints, image.Rect(56, 40, 60, 44), green)
		result, _ := restored(t, m, ColorizeWith(grey, hints))
		for at, want := range map[image.Point]color.NRGBA{{16, 44}: red, {24, 4}: green} {
			assert.InDeltaSlice(t, []uint8{want.R, want.G, want.B}, result.Picture().Pix[grey.PixOffset(at.X, at.Y):][:3], 12)
		}
	}

	result, _ := restored(t, m, ColorizeWith(grey, pictures.Compressed(t, painted, 75)))
	assert.Greater(t, int(result.Picture().NRGBAAt(10, 44).R), 145, "a JPEG's halo does not dilute a stroke")

	require.ErrorContains(t, m.Validate(t.Context(), Options{Conditions: []Condition{Colorize(nil)}}), "give hints")
	_, err := m.Sample(t.Context(), Options{Conditions: []Condition{ColorizeWith(grey, pictures.Random(9, 1))}})
	require.ErrorContains(t, err, "the hints are 9x9 but the picture is 64x48")
}

// With the tiny model's pointwise network, the mirrored views must cancel.
func TestPnPDrawsNoiseOnlyForATexture(t *testing.T) {
	tiled, fixed := load(t, ox.TiledFolder()), load(t, ox.Folder(1))
	for _, method := range Methods() {
		if !strings.HasSuffix(method, "pnp") {
			continue
		}
		options := Options{Conditions: []Condition{Upscale(waves(8, 8), 2)}, Method: method}
		first := sampleValues(t, tiled, options)
		options.Seed = 1
		assert.Equal(t, first, sampleValues(t, tiled, options))
		assert.InDeltaSlice(t, sampleValues(t, fixed, options)[0], first[0], 1e-4)
		options.Texture = new(0.5)
		assert.NotEqual(t, first, sampleValues(t, tiled, options))
	}
}
