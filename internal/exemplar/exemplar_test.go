package exemplar_test

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/exemplar"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/pictures"
)

func holed(t *testing.T, picture image.Image, channels int, hole image.Rectangle) raster.Lazy {
	t.Helper()
	original, err := raster.NewOriginal(picture, channels, [2]float64{0, 255})
	require.NoError(t, err)
	require.NoError(t, original.SetMask(pictures.Mask(picture.Bounds(), hole)))
	return original.Known()
}

func moments(row []float32) (mean, deviation float64) {
	for _, x := range row {
		mean, deviation = mean+float64(x)/float64(len(row)), deviation+float64(x*x)/float64(len(row))
	}
	return mean, math.Sqrt(max(deviation-mean*mean, 0))
}

func TestAHorizonGoesOnAndTheSeaStaysRough(t *testing.T) {
	picture := pictures.Seascape(image.Pt(400, 300), 141)
	for name, bounds := range map[string]image.Rectangle{
		"an object": image.Rect(130, 80, 270, 220), "a wider canvas": image.Rect(320, 0, 400, 300),
	} {
		hole := exemplar.Find(holed(t, picture, 3, bounds), bounds)
		require.NotNil(t, hole, name)
		fill, err := hole.Fill(t.Context(), bounds, 1, 0)
		require.NoError(t, err)
		sky, _ := moments(fill.Row(2, 138-bounds.Min.Y))
		sea, _ := moments(fill.Row(2, 143-bounds.Min.Y))
		_, roughness := moments(fill.Row(2, 180-bounds.Min.Y))
		assert.InDelta(t, 240, sky, 8, name)
		assert.InDelta(t, 95, sea, 12, name)
		assert.InEpsilon(t, 50/math.Sqrt(12), roughness, 0.3, name)

		again, _ := hole.Fill(t.Context(), bounds, 1, 0)
		other, _ := hole.Fill(t.Context(), bounds, 2, 0)
		assert.Equal(t, fill, again)
		assert.NotEqual(t, fill, other)
	}
}

func TestOnlyALargeHoleWithSomethingAroundItIsFilled(t *testing.T) {
	picture := pictures.Leaves(image.Pt(100, 100), 1)
	for bounds, want := range map[image.Rectangle]bool{
		image.Rect(9, 30, 90, 70): false, image.Rect(9, 30, 90, 71): true,
		image.Rect(0, 0, 100, 10): false, image.Rect(0, 0, 100, 11): true,
	} {
		hole, err := raster.HoleOf(pictures.Mask(picture.Rect, bounds), nil)
		require.NoError(t, err)
		assert.Equal(t, want, exemplar.IsLarge(hole, picture.Rect.Size(), bounds), bounds)
	}
	assert.Nil(t, exemplar.Find(holed(t, picture, 3, picture.Rect.Inset(4)), picture.Rect))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := exemplar.Find(holed(t, picture, 3, picture.Rect.Inset(20)), picture.Rect).Fill(ctx, picture.Rect, 0, 0)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAFillHasOnlyThePicturesTones(t *testing.T) {
	random, filled := rand.New(rand.NewPCG(7, 7)), 0
	for range 60 {
		picture := pictures.Leaves(image.Pt(8+random.IntN(120), 8+random.IntN(120)), 1)
		corner := image.Pt(random.IntN(picture.Rect.Dx()), random.IntN(picture.Rect.Dy()))
		bounds := image.Rectangle{corner, corner.Add(image.Pt(1, 1))}.Inset(-random.IntN(60)).Intersect(picture.Rect)
		hole := exemplar.Find(holed(t, picture, 1+2*random.IntN(2), bounds), bounds)
		if hole == nil {
			continue
		}
		filled++
		fill, err := hole.Fill(t.Context(), bounds, 0, 0)
		require.NoError(t, err)
		for _, level := range fill.Values {
			require.InDelta(t, 135, level, 102, "%v in %v", bounds, picture.Rect) // 50 to 220, and the shading
		}
	}
	assert.Greater(t, filled, 15)
}
