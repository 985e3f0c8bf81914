package metrics

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/pkg/fmps"
)

// The expected numbers come from scikit-image: peak_signal_noise_ratio, and structural_similarity
// with gaussian_weights=True and use_sample_covariance=False.
func TestScoresMatchScikitImage(t *testing.T) {
	shape, valueRange := [3]int{3, 17, 23}, [2]float64{-1, 1}
	truth, result := &fmps.Array{Shape: shape, Range: valueRange}, &fmps.Array{Shape: shape, Range: valueRange}
	for i := range 3 * 17 * 23 {
		x := math.Sin(0.3 * float64(i))
		truth.Values = append(truth.Values, float32(x))
		result.Values = append(result.Values, float32(0.9*x+0.3*math.Cos(1.7*float64(i))))
	}
	assert.InDelta(t, 19.2627450, PSNR(truth, result), 1e-6)
	assert.InDelta(t, 0.9216701, SSIM(truth, result), 1e-6)
	assert.InDelta(t, 1, SSIM(truth, truth), 1e-12)
}
