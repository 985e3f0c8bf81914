package fmps

import (
	"embed"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These folders use every key of format 1. Every release must open them as they are, so they never change.
//
//go:embed testdata/format1
var format1 embed.FS

func format1Folder(tb testing.TB, name string) fstest.MapFS {
	tb.Helper()
	folder, root := fstest.MapFS{}, "testdata/format1/"+name
	require.NoError(tb, fs.WalkDir(format1, root, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := format1.ReadFile(file)
			folder[strings.TrimPrefix(file, root+"/")] = &fstest.MapFile{Data: data}
		}
		return err
	}))
	return folder
}

func TestFormat1OpensWhole(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		want    float32
		size    int
	}{
		"flow":      {Options{Prompt: "two"}, (1 + 1.5*2) / 8, 3 * 8 * 8}, // an eighth of the label and the guided tokens
		"diffusion": {Options{}, 0.75, 3 * 4 * 4},                         // far above white, and clamped
		"latent":    {Options{}, 1.0/2 - 0.25, 3 * 4 * 4},                 // a latent of 1
	} {
		t.Run(name, func(t *testing.T) {
			folder := format1Folder(t, name)
			m := load(t, folder)
			read, err := json.Marshal(m.Config())
			require.NoError(t, err)
			assert.JSONEq(t, strings.Replace(string(folder["model.json"].Data), `"text/tokenizer.json"`,
				`["text/tokenizer.json"]`, 1), string(read))
			files, err := m.Files(t.Context())
			require.NoError(t, err)
			assert.Len(t, files, len(folder))
			assert.InDeltaSlice(t, slices.Repeat([]float32{c.want}, c.size), sampleValues(t, m, c.options)[0], 1e-3)
		})
	}
}

func TestFormat1KeepsItsOperatorAndItsGuides(t *testing.T) {
	m, picture := load(t, format1Folder(t, "flow")), NewArray(slices.Repeat([]float32{1}, 3*8*8), 3, 8, 8)
	for want, condition := range map[float64]Condition{
		// ‖1 - (0.5, 0, -0.5)‖
		1.8708: Solve(nil),
		// from -2 to 2
		2:      Match("tint", NewArray(make([]float32, 3*8*8), 3, 8, 8)),
		1.0986: Segmentation(&Array{Shape: [3]int{3, 1, 1}, Values: []float32{1, 0, 0}, Range: [2]float64{0, 1}}), // log 3
	} {
		got, err := m.Distance(t.Context(), condition, picture)
		require.NoError(t, err)
		assert.InDelta(t, want, got, 1e-3)
	}
}
