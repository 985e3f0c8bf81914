package fmps

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

// waves is the same smooth picture at any size.
func waves(width, height int) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		x, y := (float64(i%width)+0.5)/float64(width), (float64(i/width)+0.5)/float64(height)
		level := func(phase float64) uint8 { return uint8(128 + 70*math.Cos(phase*math.Pi)) }
		picture.SetNRGBA(i%width, i/width, color.NRGBA{level(x), level(y), level(2 * x), 255})
	}
	return picture
}

// In this model no pixel depends on another, so tiles can differ only by a fault in cutting them.
func TestTilesGiveWhatOnePieceDoes(t *testing.T) {
	tiled, whole := load(t, ox.TiledFolder()), load(t, ox.TiledFolder())
	whole.loaded.Config.Shape = []int{3, 256, 256}
	picture := waves(75, 50)
	picture.Pix[3] = 100
	for name, c := range map[string]struct {
		condition Condition
		tolerance float64
	}{
		"denoise":  {Denoise(picture), 1e-5},
		"colorize": {Colorize(picture), 0.02},
		"upscale":  {Upscale(waves(37, 25), 2), 0.2},
		"deblur":   {Deblur(picture, Blur{Sigma: new(0.5)}), 0.05},
		"inpaint":  {Inpaint(picture, pictures.Mask(picture.Rect, image.Rect(3, 20, 75, 40))), 1e-5},
	} {
		options := Options{
			Conditions: []Condition{c.condition}, Method: "flower", Steps: new(3), Noise: new(0.1), Count: new(2),
		}
		want, err := whole.Sample(t.Context(), options)
		require.NoError(t, err)
		steps := 0
		options.Previews = true
		options.OnStep = func(p Progress) {
			steps++
			assert.Equal(t, p.Bounds.Size(), p.Previews[0].Picture().Rect.Size())
			assert.LessOrEqual(t, max(p.Bounds.Dx(), p.Bounds.Dy()), 32)
		}
		got, err := tiled.Sample(t.Context(), options)
		require.NoError(t, err)
		assert.Greater(t, steps, 3*3, name)
		largest := got[1].Array().Value().Sub(want[1].Array().Value()).Abs().Largest(1, 2, 3)
		assert.Less(t, graphtest.Eval(t, largest, nil)[0], c.tolerance, name)
	}
}

func TestInpaintingWorksOnlyAroundTheHoles(t *testing.T) {
	m, picture := load(t, ox.TiledFolder()), pictures.Random(600, 1)
	m.loaded.Config.Shape = []int{3, 64, 64}
	mask, steps := pictures.Mask(picture.Rect, image.Rect(100, 100, 110, 110), image.Rect(595, 300, 600, 301)), 0
	samples, err := m.Sample(t.Context(),
		Options{Conditions: []Condition{Inpaint(picture, mask)}, Steps: new(2), OnStep: func(Progress) { steps++ }})
	require.NoError(t, err)
	assert.Equal(t, 2*2, steps)
	clear(picture.Pix) // The sample has its own copy.
	requireOnlyTheHoleChanged(t, pictures.Random(600, 1), mask, samples[0].Picture())
}

func requireOnlyTheHoleChanged(t *testing.T, picture *image.NRGBA, mask *image.Gray, got *image.NRGBA) {
	t.Helper()
	require.Equal(t, picture.Rect, got.Rect)
	for i, level := range mask.Pix {
		if before, after := [4]uint8(picture.Pix[4*i:]), [4]uint8(got.Pix[4*i:]); (before == after) != (level == 0) {
			t.Fatalf("pixel %d, where the mask is %d, went from %v to %v", i, level, before, after)
		}
	}
}

func TestAnOwnConditionIsNotCutIntoTiles(t *testing.T) {
	m, own := load(t, ox.TiledFolder()), Distance(graph.Value.Norm)
	assert.Len(t, sampleValues(t, m, Options{Conditions: []Condition{own, Denoise(waves(24, 8))}})[0], 3*24*8)
	_, err := m.Sample(t.Context(), Options{Conditions: []Condition{own, Denoise(waves(40, 8))}})
	assert.ErrorContains(t, err, "at most 32x32")
}

func TestAModelOfFixedSizeResizesAndSaysSo(t *testing.T) {
	// This prior is smooth, so it upscales by interpolating.
	m := modelOf(t, []int{3, 16, 16}, func(x, t graph.Value) graph.Value {
		return x.Sub(Blur{Sigma: new(1.0)}.Apply(x)).Div(t)
	})
	for name, c := range map[string]struct {
		condition Condition
		want      *image.NRGBA
	}{
		"larger":            {Denoise(waves(50, 50)), waves(50, 50)},
		"wide":              {Denoise(waves(61, 30)), waves(61, 30)},
		"smaller":           {Denoise(waves(8, 8)), waves(8, 8)},
		"a factor too many": {Upscale(waves(16, 16), 3), waves(48, 48)},
		"a blur":            {Deblur(waves(64, 64), Blur{Sigma: new(1.0)}), waves(64, 64)},
		"a kernel":          {Deblur(waves(32, 32), Blur{Kernel: pictures.CentreHole(5)}), waves(32, 32)},
	} {
		var notices []string
		samples, err := m.Sample(t.Context(), Options{
			Conditions: []Condition{c.condition}, Method: "flower", Steps: new(3), Start: new(0.1), Noise: new(0.0),
			OnNotice: func(notice string) { notices = append(notices, notice) },
		})
		require.NoError(t, err, name)
		require.Equal(t, c.want.Rect, samples[0].Picture().Rect, name)
		assert.InDeltaSlice(t, c.want.Pix, samples[0].Picture().Pix, 12, name)
		require.Len(t, notices, 1, name)
		assert.Contains(t, notices[0], "works at 16x16")
	}
}

func TestAResizedPictureKeepsItsOwnPixelsOutsideTheHole(t *testing.T) {
	picture, other := pictures.Random(50, 1), pictures.Random(50, 1)
	mask := pictures.Mask(picture.Rect, image.Rect(7, 9, 30, 21))
	got := pictureFrom(t, tiny(t), Inpaint(picture, mask))
	requireOnlyTheHoleChanged(t, picture, mask, got)
	other.SetNRGBA(7, 9, color.NRGBA{1, 2, 3, other.NRGBAAt(7, 9).A})
	assert.Equal(t, got, pictureFrom(t, tiny(t), Inpaint(other, mask)), "what was under the hole must not matter")
}
