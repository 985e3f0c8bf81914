package fmps

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/testkit/graphtest"
)

// noisy adds white noise, which may be the same in every channel.
func noisy(a *Array, sigma float64, grey bool) *Array {
	a, random := a.clone(), rand.New(rand.NewPCG(1, 0))
	for i := range a.Values {
		if grey && i%(a.Shape[1]*a.Shape[2]) == 0 {
			random = rand.New(rand.NewPCG(1, 0))
		}
		a.Values[i] += float32(sigma * random.NormFloat64())
	}
	return a
}

func TestNoiseIsEstimatedFromThePicture(t *testing.T) {
	face := referenceArray(t, "clean", 64)
	for _, sigma := range []float64{0.02, 0.1, 0.4} {
		white := estimateNoise(noisy(face, sigma, false).field())
		assert.InEpsilon(t, sigma, white.visible, 0.15)
		assert.InEpsilon(t, sigma, white.certain, 0.15)
	}
	grain := estimateNoise(noisy(face, 0.1, true).field())
	assert.InEpsilon(t, 0.173, grain.visible, 0.15, "white noise of √3 times the deviation is as strong in the brightness")
	assert.InEpsilon(t, 0.173, grain.certain, 0.15, "a grey scan has noise too")
}

func TestCleanAndClippedPartsDoNotHideNoise(t *testing.T) {
	picture := noisy(newArray(3, image.Pt(96, 96), [2]float64{-1, 1}), 0.1, false)
	for i := range picture.Values {
		switch column := i % 96; {
		case column < 20:
			picture.Values[i] = 0.7 // a caption
		case column < 55:
			picture.Values[i] = 1 // a white page
		case column < 70:
			picture.Values[i] = max(picture.Values[i]-1, -1)
		}
	}
	assert.InEpsilon(t, 0.1, estimateNoise(picture.field()).visible, 0.1)
}

func TestTextureIsNotCertainlyNoise(t *testing.T) {
	rough := noisy(newArray(3, image.Pt(64, 64), [2]float64{-1, 1}), 0.5, true)
	rough.Values = interp.Convert[float32](graphtest.Eval(t, Blur{Sigma: new(0.6)}.Apply(rough.Value()), nil))
	assert.Less(t, estimateNoise(rough.field()).certain, 0.001)
}

func TestFineTextureDoesNotAddToNoiseThatTheColoursShow(t *testing.T) {
	gravel := noisy(newArray(3, image.Pt(64, 64), [2]float64{-1, 1}), 0.3, true)
	gravel.Values = interp.Convert[float32](graphtest.Eval(t, Blur{Sigma: new(0.53)}.Apply(gravel.Value()), nil))
	alone := estimateNoise(gravel.field())
	assert.True(t, alone.certain < 0.001 && alone.visible > 0.1, "%+v", alone)
	estimate := estimateNoise(noisy(gravel, 0.05, false).field())
	assert.InEpsilon(t, 0.05, estimate.visible, 0.15)
	assert.InEpsilon(t, 0.05, estimate.certain, 0.15)
}

func TestJPEGDoesNotHideNoise(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, noisy(newArray(3, image.Pt(99, 99), [2]float64{-1, 1}), 0.1, false), &jpeg.Options{Quality: 75}))
	picture, err := jpeg.Decode(&file)
	require.NoError(t, err)
	assert.InEpsilon(t, 0.1, estimateNoise(fieldOf(picture, 3, [2]float64{-1, 1})).visible, 0.3)
	assert.InDelta(t, 0.02, Deblur(waves(64, 64), Blur{}).demand.(*restoration).source(tiny(t).config, Options{}).noise, 1e-9, "the least for deblurring")
}

func TestFindingNoNoiseIsNoticed(t *testing.T) {
	notices := ""
	sampleValues(t, tiny(t), Options{Conditions: []Condition{Denoise(image.NewGray(image.Rect(0, 0, 16, 16)))}, OnNotice: func(n string) { notices += n }})
	assert.Contains(t, notices, "almost no noise")
}

func TestLineArtAndTinyPicturesHaveNoNoise(t *testing.T) {
	drawing := newArray(1, image.Pt(64, 64), [2]float64{0, 1})
	for y := range 64 {
		*drawing.at(0, y, 20+y/5), *drawing.at(0, y, 21+y/5) = 0.6, 0.3
	}
	assert.Zero(t, estimateNoise(drawing.field()).visible)
	assert.Zero(t, estimateNoise(noisy(newArray(3, image.Pt(7, 70), [2]float64{0, 1}), 1, false).field()).visible)
}
