package main

import (
	"bytes"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesIn(t *testing.T, folder string) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(folder), "*")
	require.NoError(t, err)
	return names
}

func TestABatchGoesOnPastABadFile(t *testing.T) {
	workspace(t)
	require.NoError(t, os.Mkdir("my photos", 0o755))
	for _, name := range []string{"a.jpg", "a.png", "c,d.JPG"} {
		require.NoError(t, writePicture(filepath.Join("my photos", name), ramp(16)))
	}
	for _, name := range []string{"b.png", "e.heic", "._a.png", "notes.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join("my photos", name), []byte("hello"), 0o644))
	}
	var out, log bytes.Buffer
	err := run(t.Context(), []string{"colorize", "my photos", "in.png", "--model", "tiny", "-o", "new/out"}, console{&out, &log})
	require.EqualError(t, err, "2 of 6 inputs failed")
	assert.Regexp(t, `^fmps: my photos.b.png: is not a PNG.*\nfmps: my photos.e.heic: is not a PNG.*\n$`, log.String())
	assert.Equal(t, []string{"a.jpg.png", "a.png", "c,d.png", "in.png"}, filesIn(t, "new/out"))
	assert.Equal(t, 4, strings.Count(out.String(), "\n"))

	succeed(t, "colorize in.png --model tiny -o alone.png")
	assert.Equal(t, pixels(t, "alone.png"), pixels(t, "new/out/in.png"), "a result does not depend on its batch")
}

func TestOneMaskServesAWholeBatch(t *testing.T) {
	workspace(t)
	require.NoError(t, writePicture("twin.png", ramp(16)))
	succeed(t, "inpaint in.png twin.png --mask mask.png --model tiny -o out")
	assert.NotEqual(t, ramp(16), pixels(t, "out/in.png"))
	assert.Equal(t, pixels(t, "out/in.png"), pixels(t, "out/twin.png"))
}

func TestABatchReplacesNothingBesideItsInputs(t *testing.T) {
	workspace(t)
	require.NoError(t, writePicture("in.jpg", ramp(8)))
	require.ErrorContains(t, run(t.Context(), strings.Fields("denoise in.jpg --model tiny -o ."), console{}), "writing in.png would overwrite")
	assert.Equal(t, ramp(16), pixels(t, "in.png"))
}

func TestAMaskOfTheVeryNameWins(t *testing.T) {
	maskFor := byName([]string{"masks/a.jpg", "masks/a.png"})
	mask, err := maskFor("scans/a.png")
	require.NoError(t, err)
	assert.Equal(t, "masks/a.png", mask)
	_, err = maskFor("a.tif")
	assert.EqualError(t, err, "masks must have one mask called a, but has 2")
}

func TestEachInputOfABatchMayHaveItsOwnMask(t *testing.T) {
	workspace(t)
	require.NoError(t, os.Mkdir("masks", 0o755))
	require.NoError(t, os.Rename("mask.png", "masks/IN.PNG"))
	var log bytes.Buffer
	err := run(t.Context(), strings.Fields("inpaint small.png in.png --mask masks --model tiny --count 2 -o out"), console{&log, &log})
	require.EqualError(t, err, "1 of 2 inputs failed")
	assert.Contains(t, log.String(), "small.png: masks must have one mask called small")
	assert.Equal(t, []string{"in-1.png", "in-2.png"}, filesIn(t, "out"))
	outside := image.Rect(0, 8, 16, 16)
	assert.Equal(t, ramp(16).SubImage(outside), pixels(t, "out/in-2.png").SubImage(outside))
}
