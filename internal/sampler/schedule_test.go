package sampler

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/model/manifest"
)

func TestSchedules(t *testing.T) {
	shifted, err := Schedule(manifest.Config{Time: manifest.Times{Noise: 1000}}, 2, 1, 3)
	require.NoError(t, err)
	assert.Equal(t, []manifest.Timestep{{T: 1, Input: 1000}, {T: 0.75, Input: 750}, {}}, shifted)

	ddpm := manifest.Config{Time: manifest.Times{Noise: 999}, Diffusion: manifest.DDPM()}
	trailing, err := Schedule(ddpm, 3, 1, 1)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{999, 666, 332}, []float64{trailing[0].Input, trailing[1].Input, trailing[2].Input},
		1e-9)
	assert.InDelta(t, 157.407, trailing[0].T/(1-trailing[0].T), 1e-3, "DDPM's largest noise level")
	_, err = Schedule(ddpm, 1001, 1, 1)
	assert.ErrorContains(t, err, "at most the 1000")
}
