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

const savedPictures = "../../internal/scenario/testdata/"

// Each file is white on its left and (200, 40, 90) on its right.
func TestWebPKeepsItsLevels(t *testing.T) {
	for _, name := range []string{"lossy", "lossy-alpha", "lossless"} {
		got := pixels(t, "testdata/"+name+".webp")
		assert.InDeltaSlice(t, []uint8{255, 255, 255}, got.Pix[:3], 2, name)
		assert.InDeltaSlice(t, []uint8{200, 40, 90}, got.Pix[len(got.Pix)-4:][:3], 4, name)
	}
	_, err := readPicture("testdata/animated.webp")
	assert.ErrorContains(t, err, "an animated WebP")
}

func TestScansKeepTheirColoursAndAreUpright(t *testing.T) {
	for _, name := range []string{"scan-turned.tif", "scan-turned.webp"} {
		assert.Equal(t, pixels(t, savedPictures+"plain.png"), pixels(t, savedPictures+name), name)
	}
	assert.InDeltaSlice(t, pixels(t, savedPictures+"plain.png").Pix, pixels(t, savedPictures+"scan-p3.tif").Pix, 4)
	for _, compression := range []string{"packbits", "group3", "group4"} {
		got := pixels(t, savedPictures+"scan-"+compression+".tif").Pix
		assert.Equal(t, []uint8{0, 255}, []uint8{got[0], got[len(got)-4]}, "%s is black in its first corner, and white in its last", compression)
	}
	_, err := readPicture(savedPictures + "scan-cmyk.tif")
	assert.ErrorContains(t, err, "a kind of TIFF that cannot be read")
}

// FuzzReadPicture looks for a damaged picture that panics, or whose error does not name it.
func FuzzReadPicture(f *testing.F) {
	seeds, err := filepath.Glob(savedPictures + "*")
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
