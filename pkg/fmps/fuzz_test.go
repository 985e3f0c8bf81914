// In a browser, Go cannot look for a folder of seeds.
//go:build !js

package fmps

import (
	"encoding/json"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/pkg/graph"
)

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
