package main

import (
	"encoding/json"
	"image"
	"image/color"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/evaluate"
	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

func evalWorkspace(t *testing.T) {
	t.Helper()
	workspace(t)
	require.NoError(t, os.CopyFS("guided", onnxtest.GuidedFolder()))
	require.NoError(t, os.Mkdir("set", 0o755))
	require.NoError(t, writePicture("set/a.png", ramp(32)))
	require.NoError(t, writePicture("set/b.png", ramp(21)))
}

func runEval(t *testing.T, flags string) []*evaluate.Row {
	t.Helper()
	table := succeed(t, "eval set --model guided -o out "+flags)
	saved, err := os.ReadFile("out/table.md")
	require.NoError(t, err)
	require.Contains(t, table, string(saved))
	text, err := os.ReadFile("out/results.json")
	require.NoError(t, err)
	var report evaluate.Report
	require.NoError(t, json.Unmarshal(text, &report))
	return report.Methods
}

func TestEvalComparesMethods(t *testing.T) {
	evalWorkspace(t)
	for _, task := range append([]string{"solve", "tint"}, restorations...) {
		require.NoError(t, os.RemoveAll("out"))
		rows := runEval(t, "--method default,unguided:steps=5,mpgd:steps=7 --task "+task)
		assert.Less(t, rows[0].Scores["distance"], 0.8*rows[1].Scores["distance"], task)
		assert.Equal(t, []int{40, 5, 7}, []int{rows[0].Passes, rows[1].Passes, rows[2].Passes}, task)
	}
	sheet, err := imagefile.Read("out/sheet.png")
	require.NoError(t, err)
	assert.Equal(t, 5, sheet.Image.Bounds().Dx()/128)
}

func TestEvalGoesOnWhereItStopped(t *testing.T) {
	evalWorkspace(t)
	first := runEval(t, "--task denoise --limit 1")[0].Pictures
	resumed := runEval(t, "--task denoise")[0].Pictures
	assert.Equal(t, first[0], resumed[0], "a new run would have taken another time")

	require.NoError(t, writePicture("set/a.png", image.NewGray(image.Rect(0, 0, 16, 16))))
	changed := runEval(t, "--task denoise")[0].Pictures
	assert.NotEqual(t, resumed[0].Scores["psnr"], changed[0].Scores["psnr"])
	assert.Equal(t, resumed[1], changed[1])
	assert.NotEqual(t, changed[1].Scores["psnr"], runEval(t, "--task denoise --noise 0.2")[0].Pictures[1].Scores["psnr"])
	_, err := command(t, "eval set --model guided -o out --task upscale")
	assert.ErrorContains(t, err, "other files than the results of upscale")
}

func TestEvalReportsWhatFailedAndScoresTheRest(t *testing.T) {
	evalWorkspace(t)
	require.NoError(t, os.WriteFile("set/0.png", nil, 0o644))
	out, err := command(t, "eval set --model guided --task tint --method flower,default --limit 2")
	require.ErrorContains(t, err, "1 of 2 pictures could not be used")
	require.ErrorContains(t, err, "method flower failed on a.png")
	assert.Regexp(t, `\| flower +\| failed .*\n\| default +\| 40 `, out)

	for flags, want := range map[string]string{
		"--task tint -o set":              "set holds other files",
		"--task sketch":                   `no task "sketch"`,
		"--task tint --method dps:step=3": "there are steps, strength",
	} {
		_, err := command(t, "eval set --model guided "+flags)
		assert.ErrorContains(t, err, want)
	}
}

func TestEvalHalvesAPictureByTheMeanOfFourPixels(t *testing.T) {
	wide := image.NewGray(image.Rect(0, 0, 40, 32))
	wide.SetGray(3, 0, color.Gray{255}) // It is cropped away.
	wide.SetGray(5, 1, color.Gray{255})
	full, err := fmps.ArrayOf(wide, 1, [2]float64{-1, 1})
	require.NoError(t, err)
	truth, err := evaluate.Fitted(full, fmps.Config{Shape: []int{1, 16, 16}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float32{-0.5, -1}, truth.Values[:2], 1e-6)
}
