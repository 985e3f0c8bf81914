package scenario

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// moments returns the mean and the deviation of a picture's colours, from -1 to 1.
func moments(picture *image.NRGBA) (mean, deviation float64) {
	n, squares := float64(len(picture.Pix)/4*3), 0.0
	for pixel := range slices.Chunk(picture.Pix, 4) {
		for _, level := range pixel[:3] {
			x := float64(level)/127.5 - 1
			mean, squares = mean+x/n, squares+x*x/n
		}
	}
	return mean, math.Sqrt(max(squares-mean*mean, 0))
}

// extremes must each give a picture that is not all black and white, or say what to do.
func (do Client) extremes(t *testing.T) {
	picture, hole := saved(flat(width, height, 160)), saved(maskOf(corner, grey(255), grey(0)))
	for name, job := range map[string]Job{
		"a full mask":   {Mask: saved(flat(width, height, 255))},
		"no noise":      {Mask: hole, Options: Options{"noise": 0}},
		"one step":      {Mask: hole, Options: Options{"steps": 1}},
		"no strength":   {Mask: hole, Options: Options{"strength": 0}},
		"most strength": {Mask: hole, Options: Options{"strength": 1_000_000}},
	} {
		job.Model, job.Task, job.Picture = ox.TiledFolder(), "inpaint", picture
		mean, deviation := moments(do.must(t, job))
		assert.Less(t, math.Hypot(mean, deviation), 0.6, name)
	}
	for _, method := range []string{"fmps-gradient", "fmps-free", "fmps-flower", "dps", "mpgd", "piflow"} {
		_, err := do(t, Job{
			Model: ox.TiledFolder(), Task: "denoise", Picture: picture,
			Options: Options{"method": method, "strength": 1_000_000, "steps": 5, "noise": 0.3},
		})
		assert.ErrorContains(t, err, "lower the strength", method)
	}
}

// posterior has a prior and noise of variance 1/4 each, so its mean is half of what was measured.
func (do Client) posterior(t *testing.T) {
	for convention, folder := range conventions() {
		job := Job{
			Model: folder, Task: "denoise", Picture: saved(flat(32, 32, 204)),
			Options: Options{"noise": 0.25, "method": "euler", "start": 0, "steps": 1},
		}
		mean, deviation := moments(do.must(t, job))
		assert.InDelta(t, 0.3, mean, 0.005, convention)
		assert.InDelta(t, 0, deviation, 0.005, convention)
	}
}

// largeActivation may be refused only by an adapter that has no room for it.
func (do Client) largeActivation(t *testing.T) {
	result, err := do(t, Job{Task: "generate", Options: Options{"steps": 1}, Model: LargeActivation()})
	if err != nil {
		require.Regexp(t, `256 MiB is larger than this device's limit of (1\d\d|2[0-4]\d|25[0-5]) MiB`, fmt.Sprint(err))
		return
	}
	assert.Equal(t, flat(32, 32, 191), raster.NRGBA(decoded(t, result.Shown)))
}
