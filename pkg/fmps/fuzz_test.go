// In a browser, Go cannot look for a folder of seeds.
//go:build !js

package fmps

import (
	"encoding/json"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/pictures"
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
		m, err := Load(folder)
		if err != nil {
			return
		}
		defer m.Close()
		again, err := json.Marshal(m.Config())
		require.NoError(t, err)
		_, err = ReadConfig(fstest.MapFS{"model.json": {Data: again}})
		require.NoError(t, err, "what pack and train write must open")
		if m.loaded.Config.Size().X*m.loaded.Config.Size().Y > 1<<16 { // Such a job is right to take long.
			return
		}
		picture := waves(8, 8)
		for _, conditions := range [][]Condition{
			nil, {Inpaint(picture, pictures.CentreHole(8))}, {Solve(nil)}, {Match("tint", picture)}, {Segmentation(picture)},
		} {
			_ = buildStep(t, m, Options{Conditions: conditions, OnNotice: func(string) {}})
		}
	})
}

// buildStep does all of a run that needs no device.
func buildStep(t *testing.T, m *Model, o Options) (err error) {
	t.Helper()
	defer graph.Catch(&err)
	o.Previews, o.OnStep = true, func(Progress) {}
	r, err := prepared(t, m, o)
	if err != nil {
		return err
	}
	tile := r.objective.Regions[0].Tiles[0]
	r.stepGraph(m.loaded.Denoiser, 1, tile.Size())
	_, err = r.request(job{tile: tile, batch: 1}, 0)
	return err
}
