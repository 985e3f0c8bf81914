package main

import (
	"bytes"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/scenario"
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
	err := run(t.Context(), []string{"colorize", "my photos", "in.png", "--model", "tiny", "-o", "new/out"},
		console{&out, &log})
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
	require.ErrorContains(t, run(t.Context(), strings.Fields("denoise in.jpg --model tiny -o ."), console{}),
		"writing in.png would overwrite")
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
	err := run(t.Context(), strings.Fields("inpaint small.png in.png --mask masks --model tiny --count 2 -o out"),
		console{&log, &log})
	require.EqualError(t, err, "1 of 2 inputs failed")
	assert.Contains(t, log.String(), "small.png: masks must have one mask called small")
	assert.Equal(t, []string{"in-1.png", "in-2.png"}, filesIn(t, "out"))
	outside := image.Rect(0, 8, 16, 16)
	assert.Equal(t, ramp(16).SubImage(outside), pixels(t, "out/in-2.png").SubImage(outside))
}

func TestABatchNamesThePicturesThatItPassesOver(t *testing.T) {
	workspace(t)
	require.NoError(t, os.Mkdir("card", 0o755))
	require.NoError(t, writePicture("card/a.jpg", ramp(16)))
	for name, data := range map[string][]byte{
		"a.DNG": nil, "b.cr3": nil, "c.HIF": scenario.Fixture(t, "scan-10.heic").Data, "notes.txt": nil,
	} {
		require.NoError(t, os.WriteFile("card/"+name, data, 0o644))
	}
	var log bytes.Buffer
	require.NoError(t, run(t.Context(), strings.Fields("colorize card --model tiny -o out"), console{io.Discard, &log}))
	assert.Contains(t, log.String(), "fmps: passed over in card, as formats that cannot be read: a.DNG, b.cr3\n")
	assert.Equal(t, []string{"a.png", "c.png"}, filesIn(t, "out"))
}

func TestABatchReportsABadOptionOnceAndLeavesNoFolder(t *testing.T) {
	workspace(t)
	for line, want := range map[string]string{
		"denoise --steps 0":                     "steps must be",
		"denoise --method none":                 "unknown method",
		"denoise --count 0":                     "count must be",
		"denoise --noise 2":                     "noise must be",
		"denoise --prompt cat":                  "takes no prompt",
		"denoise --label 1":                     "takes no label",
		"denoise --sketch in.png":               "sketch",
		"upscale --factor 99":                   "factor must be",
		"deblur --sigma 99":                     "sigma must be",
		"inpaint --mask absent.png":             "absent.png",
		"inpaint --mask mask.png --strength -1": "strength must be",
	} {
		_, err := command(t, line+" in.png small.png --model tiny -o new/out") // It asserts that nothing else is logged.
		require.ErrorContains(t, err, want, line)
		assert.NoDirExists(t, "new", line)
	}
	require.EqualError(t, run(t.Context(), strings.Fields("denoise a.png b.png --model tiny -o new/out"),
		console{io.Discard, io.Discard}), "2 of 2 inputs failed")
	assert.NoDirExists(t, "new")
}

func TestEachPageOfATIFFGetsAResult(t *testing.T) {
	workspace(t)
	require.NoError(t, os.CopyFS("tiled", ox.TiledFolder()))
	for _, name := range []string{"scan-pages.tif", "scan-thumbnail.tif"} {
		require.NoError(t, os.WriteFile(name, scenario.Fixture(t, name).Data, 0o644))
	}
	const job = "denoise --model tiled --method flower --steps 2 --noise 0 "
	assert.Equal(t, "a-1.tif\na-2.tif\na-3.tif\n", succeed(t, job+"scan-pages.tif -o a.tif"))
	for name, corner := range map[string][]uint8{
		"a-1.tif": {200, 40, 90}, "a-2.tif": {50, 80, 200}, "a-3.tif": {40, 160, 60},
	} {
		assert.InDeltaSlice(t, corner, pixels(t, name).Pix[:3], 2, name)
	}
	succeed(t, job+"scan-pages.tif scan-thumbnail.tif -o out")
	assert.Equal(t, []string{"scan-pages-1.png", "scan-pages-2.png", "scan-pages-3.png", "scan-thumbnail.png"},
		filesIn(t, "out"))
	assert.Equal(t, image.Pt(48, 32), pixels(t, "out/scan-thumbnail.png").Rect.Size())

	require.NoError(t, writePicture("scan-pages-2.png", ramp(16)))
	_, err := command(t, job+"scan-pages.tif scan-pages-2.png -o out")
	assert.ErrorContains(t, err, "would both be called scan-pages-2.png")
}
