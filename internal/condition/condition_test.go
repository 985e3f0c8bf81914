package condition

import (
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

func TestAMeasurementMayHaveItsChannelsAtEitherEnd(t *testing.T) {
	as := func(a *raster.Array, shape ...int) []float32 {
		shaped, err := shapedAs(a, shape)
		require.NoError(t, err)
		return shaped.Values
	}
	numbers := []float32{1, 2, 3, 4, 5, 6}
	assert.Equal(t, numbers, as(raster.Fold(numbers, 1, 2, 1, 3), 1, 2, 3))
	assert.Equal(t, []float32{1, 4, 2, 5, 3, 6}, as(raster.Fold(numbers, 2, 3), 1, 3, 2))
	complexChannels := raster.Fold(make([]float32, 2*3*4*5), 2, 3, 4, 5)
	complexChannels.Values[3*4*5] = 1 // the first imaginary part
	assert.Equal(t, 1, slices.Index(as(complexChannels, 3, 4, 5, 2), 1))
	assert.Equal(t, 4*5, slices.Index(as(complexChannels, 3, 2, 4, 5), 1))
	_, err := shapedAs(raster.Fold(numbers, 6), graph.Shape{1, 3})
	assert.ErrorContains(t, err, "has shape [6], but the operator returns [3]")
}

func TestDeblurringAllowsForSomeNoise(t *testing.T) {
	m := &model.Model{Config: manifest.Config{Shape: []int{3, 16, 16}, Range: []float64{-1, 1}}}
	flat := image.NewGray(image.Rect(0, 0, 16, 16))
	o, err := NewObjective(t.Context(), Problem{Model: m, Conditions: []Condition{Deblur(flat, new(1.0), nil)}, Count: 1})
	require.NoError(t, err)
	assert.InDelta(t, 0.012, o.measurements[0].sigma, 1e-9)
}

// Bad input must come back as an error. Only an expression of the wrong shape may panic.
func TestBadConditionsDoNotPanic(t *testing.T) {
	m := &model.Model{Config: manifest.Config{Shape: []int{3, 16, 16}, Range: []float64{-1, 1}}}
	picture := pictures.Random(16, 1)
	for i, c := range []Condition{
		{}, Denoise(nil), Inpaint(picture, pictures.CentreHole(8)), Inpaint(picture, image.NewNRGBA(picture.Rect)),
		Upscale(picture, 0), Deblur(picture, new(-1.0), nil), Deblur(picture, nil, image.NewGray(picture.Rect)),
		Denoise(raster.Fold(make([]float32, 256), 16, 16)), Match("pose", picture), Solve(nil), Linear(nil, nil),
		Distance(nil), Distance(graph.Value.Floor), Measured(Unchanged, pictures.Random(8, 1)),
	} {
		_, err := NewObjective(t.Context(), Problem{Model: m, Conditions: []Condition{c}, Count: 1})
		assert.Error(t, err, i)
	}
}
