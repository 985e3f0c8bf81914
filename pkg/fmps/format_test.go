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

	"github.com/fmps/fmps/pkg/graph"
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
			model := load(t, folder)
			read, err := json.Marshal(model.Config())
			require.NoError(t, err)
			assert.JSONEq(t, strings.Replace(string(folder["model.json"].Data), `"text/tokenizer.json"`, `["text/tokenizer.json"]`, 1), string(read))
			files, err := model.Files(t.Context())
			require.NoError(t, err)
			assert.Len(t, files, len(folder))
			assert.InDeltaSlice(t, slices.Repeat([]float32{c.want}, c.size), sampleValues(t, model, c.options)[0], 1e-3)
		})
	}
}

func TestFormat1KeepsItsOperatorAndItsGuides(t *testing.T) {
	model, picture := load(t, format1Folder(t, "flow")), NewArray(slices.Repeat([]float32{1}, 3*8*8), 3, 8, 8)
	for want, condition := range map[float64]Condition{
		1.8708: Solve(nil),                                                                                        // ‖1 - (0.5, 0, -0.5)‖
		2:      Match("tint", NewArray(make([]float32, 3*8*8), 3, 8, 8)),                                          // from -2 to 2
		1.0986: Segmentation(&Array{Shape: [3]int{3, 1, 1}, Values: []float32{1, 0, 0}, Range: [2]float64{0, 1}}), // log 3
	} {
		got, err := model.Distance(t.Context(), condition, picture)
		require.NoError(t, err)
		assert.InDelta(t, want, got, 1e-3)
	}
}

// FuzzConfig looks for a model.json that panics, hangs or exhausts the memory, in all that comes before the GPU.
func FuzzConfig(f *testing.F) {
	var folders []fstest.MapFS
	for i, name := range []string{"flow", "diffusion", "latent"} {
		folders = append(folders, format1Folder(f, name))
		f.Add(uint8(i), folders[i]["model.json"].Data)
	}
	f.Fuzz(func(t *testing.T, which uint8, text []byte) {
		folder := folders[int(which)%len(folders)]
		folder["model.json"].Data = text
		model, err := Load(folder)
		if err != nil {
			return
		}
		defer model.Close()
		again, err := json.Marshal(model.Config())
		require.NoError(t, err)
		_, err = parseConfig(again)
		require.NoError(t, err, "what pack and train write must open")
		if model.config.size().X*model.config.size().Y > 1<<16 { // Such a job is right to take long.
			return
		}
		picture := waves(8, 8)
		for _, conditions := range [][]Condition{nil, {Inpaint(picture, centreHole(8))}, {Solve(nil)}, {Match("tint", picture)}, {Segmentation(picture)}} {
			_ = buildStep(t, model, Options{Conditions: conditions, OnNotice: func(string) {}})
		}
	})
}

// buildStep is [Model.newRun] with no text encoded, and then the graph of a step.
func buildStep(t *testing.T, m *Model, o Options) (err error) {
	t.Helper()
	defer graph.Catch(&err)
	r := &run{model: m, noise: seeded(0), previews: true, cues: cues{model: m, guidance: 1}, goal: m.goalOf(t.Context(), o, 1)}
	r.sampler, err = m.config.samplerFor(o)
	must(err)
	r.times, err = m.config.schedule(r.steps, r.startTime(), r.shift)
	must(err)
	r.cues.labels, err = m.config.Labels.choose("", 0)
	must(err)
	tile := r.goal.regions[0].Tiles[0]
	r.stepGraph(1, tile.Size())
	r.request(job{tile: tile, batch: 1}, 0)
	return nil
}
