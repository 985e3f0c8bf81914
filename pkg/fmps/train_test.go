package fmps

import (
	"image"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
)

func TestWhatCannotBeTrainedIsNamed(t *testing.T) {
	picture := []image.Image{pictures.Random(16, 1)}
	for want, c := range map[string]struct {
		folder   fs.FS
		examples []image.Image
	}{
		"no weights":           {ox.Folder(1), picture},
		"no examples":          {ox.Folder(1), nil},
		"example 1 is 8x8":     {ox.Folder(1), []image.Image{pictures.Random(8, 1)}},
		"a velocity of pixels": {latent(), picture},
	} {
		_, err := load(t, c.folder).NewTrainer(t.Context(), c.examples, Training{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAPathEndsOnItsEquationsAndFollowsTheVelocity(t *testing.T) {
	m, path := tiny(t), [][]float32(nil)
	options := Options{Steps: new(4), States: true, OnStep: func(p Progress) { path = append(path, p.States...) }}
	assert.Equal(t, sampleValues(t, m, options)[0], path[3])
	velocity, err := m.Velocity(t.Context(), path[0], 0.75)
	require.NoError(t, err)
	assert.InDelta(t, path[1][5], path[0][5]-velocity[5]/4, 1e-6)

	matrix := make([]float32, 768)
	matrix[0], matrix[1] = 1, -2
	got := sampleValues(t, m,
		Options{Conditions: []Condition{Linear(NewArray(matrix, 1, 768), NewArray([]float32{3}, 1))}})[0]
	assert.InDelta(t, 3, got[0]-2*got[1], 0.2)
}
