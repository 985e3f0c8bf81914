package main

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/pkg/fmps"
)

// FuzzReadPicture looks for a damaged picture that panics, or whose error does not name it.
func FuzzReadPicture(f *testing.F) {
	seeds, err := filepath.Glob("../../internal/scenario/testdata/*")
	require.NoError(f, err)
	require.NotEmpty(f, seeds)
	for _, seed := range seeds {
		file, err := os.ReadFile(seed)
		require.NoError(f, err)
		f.Add(file)
	}
	name := filepath.Join(f.TempDir(), "picture")
	f.Fuzz(func(t *testing.T, file []byte) {
		if config, _, _ := image.DecodeConfig(bytes.NewReader(file)); config.Width*config.Height > 1e5 {
			t.Skip("too slow")
		}
		require.NoError(t, os.WriteFile(name, file, 0o644))
		picture, err := readPicture(name)
		if err != nil {
			assert.ErrorContains(t, err, name)
		} else if !picture.Bounds().Empty() {
			_, err := fmps.ArrayOf(picture, 3, [2]float64{0, 1})
			assert.NoError(t, err)
		}
	})
}
