package fmps

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

func pictureFrom(t *testing.T, m *Model, conditions ...Condition) *image.NRGBA {
	t.Helper()
	samples, err := m.Sample(t.Context(), Options{Conditions: conditions})
	require.NoError(t, err)
	return samples[0].Picture()
}

func TestEachConditionIsMet(t *testing.T) {
	truth := referenceArray(t, "clean", 64)
	streak := &image.Gray{Pix: []uint8{255, 128, 0, 0, 0, 0, 128, 255}, Stride: 4, Rect: image.Rect(0, 0, 4, 2)}
	for name, c := range map[string]struct {
		operator  Operator
		condition func(image.Image) Condition
	}{
		"colorize": {Luma, Colorize},
		"denoise":  {Unchanged, Denoise},
		"kernel":   {Blur{Kernel: streak}.Apply, func(y image.Image) Condition { return Deblur(y, Blur{Kernel: streak}) }},
	} {
		t.Run(name, func(t *testing.T) {
			measured := c.operator(truth.Value())
			y := &Array{Shape: [3]int(measured.Shape()[1:]), Values: interp.Convert[float32](graphtest.Eval(t, measured, nil))}
			samples, err := faces(t).Sample(t.Context(), Options{Conditions: []Condition{c.condition(y)}, Steps: new(10)})
			require.NoError(t, err)
			miss := func(a *Array) float64 { return graphtest.Eval(t, c.operator(a.Value()).Sub(measured).Norm(), nil)[0] }
			assert.Less(t, miss(samples[0].Raw()), miss(referenceArray(t, "plain", 64))/4)
		})
	}
}

func TestWeightsSetEachConditionsShare(t *testing.T) {
	toward := func(level float64) Condition {
		return Distance(func(x graph.Value) graph.Value { return x.Shift(-level).Norm() })
	}
	for weight, want := range map[float64]float64{0.2: -0.5, 5: 0.5} {
		samples, err := tiny(t).Sample(t.Context(),
			Options{Conditions: []Condition{toward(-0.5), toward(0.5).Weighted(weight)}, Strength: new(20.0)})
		require.NoError(t, err)
		assert.InDelta(t, want, graphtest.Eval(t, samples[0].Raw().Value().Mean(1, 2, 3), nil)[0], 0.3)
	}
}

func TestInpaintingChangesOnlyTheHole(t *testing.T) {
	m, picture, mask := tiny(t), pictures.Random(16, 1), pictures.CentreHole(16)
	got := pictureFrom(t, m, Inpaint(picture, mask))
	other := pictures.Random(16, 2)
	for i, level := range mask.Pix {
		pixel := picture.Pix[4*i : 4*i+4]
		if level == 0 {
			require.Equal(t, pixel, got.Pix[4*i:4*i+4])
			copy(other.Pix[4*i:], pixel)
		} else {
			require.NotEqual(t, pixel[:3], got.Pix[4*i:4*i+3])
		}
	}
	assert.Equal(t, got, pictureFrom(t, m, Inpaint(other, mask)), "what was under the hole must not matter")
}

func TestAnErasedPartIsItsOwnMask(t *testing.T) {
	picture := pictures.Random(16, 1)
	for i, level := range pictures.CentreHole(16).Pix {
		picture.Pix[4*i+3] = 255 - level
	}
	assert.True(t, pictureFrom(t, tiny(t), Inpaint(picture, picture)).Opaque())
}

func TestAFaintPartIsNotTakenForAnErasedOne(t *testing.T) {
	picture := pictures.Random(16, 1)
	for pixel := range slices.Chunk(picture.Pix, 4) {
		pixel[3] = 100
	}
	assert.EqualValues(t, 100, pictureFrom(t, tiny(t), Inpaint(picture, pictures.CentreHole(16))).NRGBAAt(8, 8).A)
}

func TestUpscalingKeepsAShadowSoft(t *testing.T) {
	picture := pictures.Random(8, 1)
	for i := range 64 {
		picture.Pix[4*i+3] = uint8(20 * (i % 8))
	}
	got := pictureFrom(t, tiny(t), Upscale(picture, 2))
	for x := 3; x < 13; x++ {
		assert.InDelta(t, 10*x-5, got.NRGBAAt(x, 5).A, 1)
	}
}

func TestAnOutlineGoesOnThroughAHole(t *testing.T) {
	picture, mask := pictures.Random(16, 1), image.NewGray(image.Rect(0, 0, 16, 16))
	for i := range 256 {
		picture.Pix[4*i+3] = uint8(255 * (1 - i%16/9))
		if y := i / 16; y >= 6 && y < 10 {
			mask.Pix[i] = 255
		}
	}
	got := pictureFrom(t, tiny(t), Inpaint(picture, mask))
	for i := range 256 {
		require.Equal(t, picture.Pix[4*i+3], got.Pix[4*i+3])
	}
}

func TestALargeHoleInWhiteMayBeFilledInColor(t *testing.T) {
	white := &image.NRGBA{Pix: bytes.Repeat([]byte{255}, 4*256), Stride: 64, Rect: image.Rect(0, 0, 16, 16)}
	assert.False(t, raster.IsNeutral(raster.Straight(pictureFrom(t, tiny(t), Inpaint(white, pictures.CentreHole(16))).At(8,
		8))))
}

func TestAZeroSampleIsEmpty(t *testing.T) {
	for _, picture := range []image.Image{Sample{}.Picture(), Sample{}.Image(), Sample{}.Array(), Sample{}.Raw()} {
		assert.True(t, picture.Bounds().Empty())
	}
}

func TestWhatCannotBeSeenDoesNotSteer(t *testing.T) {
	black, white := pictures.Random(4, 1), pictures.Random(4, 1)
	copy(black.Pix, []uint8{0, 0, 0, 0})
	copy(white.Pix, []uint8{255, 255, 255, 0})
	assert.Equal(t, pictureFrom(t, tiny(t), Upscale(black, 4)), pictureFrom(t, tiny(t), Upscale(white, 4)))
}

func TestArraysAreNeitherClampedNorRounded(t *testing.T) {
	mask := pictures.CentreHole(16)
	measured := &Array{Shape: [3]int{3, 16, 16}, Values: slices.Repeat([]float32{2.345678}, 3*16*16)}
	measured.Values[20] = -0.5
	measured.Values[8*16+8] = float32(math.NaN()) // It lies in the hole.
	samples, err := tiny(t).Sample(t.Context(),
		Options{Conditions: []Condition{Inpaint(measured, mask)}, Strength: new(30.0)})
	require.NoError(t, err)
	assert.InDelta(t, 2.345678, samples[0].Raw().Values[0], 0.05)
	assert.Equal(t, measured.Values[:16], samples[0].Array().Values[:16])
	assert.Equal(t, raster.NRGBA(samples[0].Array()), samples[0].Picture())
	assert.Equal(t, samples[0].Raw().Values[8*16+8], samples[0].Array().Values[8*16+8])
}

func TestAnArrayInAnotherRangeIsConverted(t *testing.T) {
	got, err := ArrayOf(&Array{Shape: [3]int{1, 1, 3}, Values: []float32{0, 255, 510}, Range: [2]float64{0, 255}}, 1,
		[2]float64{-1, 1})
	require.NoError(t, err)
	assert.Equal(t, []float32{-1, 1, 3}, got.Values)
}

func TestAnyNumberOfChannelsCanBeShown(t *testing.T) {
	values := []float32{-0.6, 0.8, 1, -1}
	for _, c := range []struct {
		channels int
		display  []int
		want     color.NRGBA
	}{
		{1, nil, color.NRGBA{51, 51, 51, 255}},
		{2, nil, color.NRGBA{255, 255, 255, 255}},
		{2, []int{0}, color.NRGBA{51, 51, 51, 255}},
		{4, []int{3, 2, 0}, color.NRGBA{0, 255, 51, 255}},
	} {
		a := Array{Shape: [3]int{c.channels, 1, 1}, Values: values[:c.channels], Range: [2]float64{-1, 1}, Display: c.display}
		assert.Equal(t, c.want, a.At(0, 0))
	}
}

func TestPicturesSurviveTheTripThroughNumbers(t *testing.T) {
	picture := pictures.Random(16, 1)
	for pixel := range slices.Chunk(picture.Pix, 4) {
		pixel[3] = math.MaxUint8
	}
	array, err := ArrayOf(picture, 3, [2]float64{-1, 1})
	require.NoError(t, err)
	assert.Equal(t, picture, raster.NRGBA(array))
}

func TestFindingNoNoiseIsNoticed(t *testing.T) {
	notices := ""
	sampleValues(t, tiny(t), Options{
		Conditions: []Condition{Denoise(image.NewGray(image.Rect(0, 0, 16, 16)))}, OnNotice: func(n string) { notices += n },
	})
	assert.Contains(t, notices, "almost no noise")
}

func TestTwelveBitsGiveWhatSixteenDoAndStayTwelve(t *testing.T) {
	scan := func(shift int) image.Image {
		return raster.Layout{Deep: true, Grey: true}.Draw(image.Pt(16, 16), func(x, y int) color.NRGBA64 {
			return color.NRGBA64{G: uint16(4095*(x%2)-y*(x%2)) << shift}
		})
	}
	tint := Distance(func(x graph.Value) graph.Value { return x.Slice(1, 0, 1).Shift(-3).Norm() })
	for name, conditions := range map[string]func(image.Image) []Condition{
		"colorize":           func(p image.Image) []Condition { return []Condition{Colorize(p)} },
		"a second condition": func(p image.Image) []Condition { return []Condition{Denoise(p), tint.Weighted(3)} },
	} {
		var results [2]*image.NRGBA64
		for i := range results {
			samples, err := tiny(t).Sample(t.Context(), Options{Conditions: conditions(scan(4 * i)), Noise: new(0.0)})
			require.NoError(t, err)
			results[i] = samples[0].Image().(*image.NRGBA64)
		}
		for i := range 256 {
			dark, full := results[0].NRGBA64At(i%16, i/16).R, results[1].NRGBA64At(i%16, i/16).R
			require.InDelta(t, float64(full)/16, dark, 1, name)
			require.LessOrEqual(t, dark, uint16(4095), name)
		}
	}
}
