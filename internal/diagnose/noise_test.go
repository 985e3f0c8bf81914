package diagnose_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/internal/diagnose"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/faces64"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

func blur(t *testing.T, a *raster.Array, sigma float64) {
	t.Helper()
	gaussian, err := condition.NewBlur(&sigma, nil)
	require.NoError(t, err)
	blurred := gaussian.Apply(graph.Const(a.Values, 1, a.Shape[0], a.Shape[1], a.Shape[2]))
	a.Values = interp.Convert[float32](graphtest.Eval(t, blurred, nil))
}

func TestNoiseIsEstimatedFromThePicture(t *testing.T) {
	face := raster.Fold(faces64.Reference(t, "clean"), 3, 64, 64)
	face.Range = [2]float64{-1, 1}
	for _, sigma := range []float64{0.02, 0.1, 0.4} {
		white := diagnose.EstimateNoise(pictures.Noisy(face, sigma, false).Lazy(), false)
		assert.InEpsilon(t, sigma, white.Visible, 0.15)
		assert.InEpsilon(t, sigma, white.Certain, 0.15)
	}
	grain := diagnose.EstimateNoise(pictures.Noisy(face, 0.1, true).Lazy(), false)
	assert.InEpsilon(t, 0.173, grain.Visible, 0.15, "white noise of √3 times the deviation is as strong in the brightness")
	assert.InEpsilon(t, 0.173, grain.Certain, 0.15, "a grey scan has noise too")
}

func TestCleanAndClippedPartsDoNotHideNoise(t *testing.T) {
	picture := pictures.Noisy(raster.NewArray(3, image.Pt(96, 96), [2]float64{-1, 1}), 0.1, false)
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
	assert.InEpsilon(t, 0.1, diagnose.EstimateNoise(picture.Lazy(), false).Visible, 0.1)
}

func TestTextureIsNotCertainlyNoise(t *testing.T) {
	rough := pictures.Noisy(raster.NewArray(3, image.Pt(64, 64), [2]float64{-1, 1}), 0.5, true)
	blur(t, rough, 0.6)
	assert.Less(t, diagnose.EstimateNoise(rough.Lazy(), false).Certain, 0.001)
}

func TestFineTextureDoesNotAddToNoiseThatTheColoursShow(t *testing.T) {
	gravel := pictures.Noisy(raster.NewArray(3, image.Pt(64, 64), [2]float64{-1, 1}), 0.3, true)
	blur(t, gravel, 0.53)
	alone := diagnose.EstimateNoise(gravel.Lazy(), false)
	assert.True(t, alone.Certain < 0.001 && alone.Visible < 0.01, "%+v", alone)
	estimate := diagnose.EstimateNoise(pictures.Noisy(gravel, 0.05, false).Lazy(), false)
	assert.InEpsilon(t, 0.05, estimate.Visible, 0.15)
	assert.InEpsilon(t, 0.05, estimate.Certain, 0.15)
}

func TestJPEGDoesNotHideNoise(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file,
		pictures.Noisy(raster.NewArray(3, image.Pt(99, 99), [2]float64{-1, 1}), 0.1, false), &jpeg.Options{Quality: 75}))
	picture, err := jpeg.Decode(&file)
	require.NoError(t, err)
	values, err := raster.LazyOf(picture, 3, [2]float64{-1, 1})
	require.NoError(t, err)
	assert.InEpsilon(t, 0.1, diagnose.EstimateNoise(values, true).Visible, 0.3)
}

func TestLineArtAndTinyPicturesHaveNoNoise(t *testing.T) {
	drawing := raster.NewArray(1, image.Pt(64, 64), [2]float64{0, 1})
	for y := range 64 {
		*drawing.Cell(0, y, 20+y/5), *drawing.Cell(0, y, 21+y/5) = 0.6, 0.3
	}
	assert.Zero(t, diagnose.EstimateNoise(drawing.Lazy(), false).Visible)
	assert.Zero(t, diagnose.EstimateNoise(pictures.Noisy(raster.NewArray(3, image.Pt(7, 70), [2]float64{0, 1}), 1,
		false).Lazy(), false).Visible)
}
