package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/faces64"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

func sizeOf(t *testing.T, name string) int64 {
	t.Helper()
	info, err := os.Stat(name)
	require.NoError(t, err)
	return info.Size()
}

func TestAPackedModelDrawsTheSamePictures(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS("small", faces64.Folder))
	succeed(t, "generate --steps 8 --model small -o want.png")

	assert.Equal(t, "Wrote full\n", succeed(t, "pack small/model.onnx -o full"))
	succeed(t, "generate --steps 8 --model full -o full.png")
	assert.Equal(t, pixels(t, "want.png"), pixels(t, "full.png"))

	// Its model.json is wrong on purpose, and the example puts that right.
	text, err := os.ReadFile("full/model.json")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("full/model.json", []byte(strings.Replace(string(text), `"data": 0`, `"data": 7`, 1)),
		0o644))
	assert.Contains(t, succeed(t, "pack full/model.onnx --f16 --example want.png -o deep/half"),
		"Found velocity, with time 1 at noise and 0 at data.")
	succeed(t, "generate --steps 8 --model deep/half -o half.png")
	assert.InDeltaSlice(t, pixels(t, "want.png").Pix, pixels(t, "half.png").Pix, 2)
	assert.Equal(t, sizeOf(t, "full/model.onnx.data")/2, sizeOf(t, "deep/half/model.onnx.data"))
	config, err := fmps.ReadConfig(os.DirFS("deep/half"))
	require.NoError(t, err)
	assert.Contains(t, config.Credit, "Cartoon Set")
}

func TestPackFillsAnEmptyFolderWhereItStands(t *testing.T) {
	workspace(t)
	require.NoError(t, os.Mkdir("empty", 0o700))
	t.Chdir("empty")
	succeed(t, "pack ../tiny/model.onnx -o .")
	assert.Equal(t, []string{"model.json", "model.onnx", "model.onnx.data"}, filesIn(t, "."))
}

func TestPackCarriesThePromptsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS("mine", models.Folder(models.Faces)))
	succeed(t, "pack mine/model.onnx -o packed")
	assert.Equal(t, sizeOf(t, "mine/tokenizer.json"), sizeOf(t, "packed/tokenizer.json"))
}

func TestPackSaysWhatItAssumesOrCannotDo(t *testing.T) {
	workspace(t)
	x, time := ox.Input("x", 1, 3, 16, 16), ox.Input("t", 1)
	for name, parts := range map[string][]ox.Message{
		"plain.onnx":    {x, time, ox.Network(), ox.Output("v")},
		"open.onnx":     {ox.Input("x", 1, 3, -1, -1), time, ox.Network(), ox.Output("v")},
		"swapped.onnx":  {time, x, ox.Network(), ox.Output("v")},
		"nhwc.onnx":     {ox.Input("x", -1, 32, 32, 3), time, ox.Network(), ox.Output("v")},
		"anynhwc.onnx":  {ox.Input("x", -1, -1, -1, 1), time, ox.Network(), ox.Output("v")},
		"exotic.onnx":   {x, time, ox.Node("a = Det x"), ox.Node("v = Loop a"), ox.Output("v")},
		"sidefile.onnx": {x, time, ox.External("v", "sidefile.onnx.data", 0, 1), ox.Output("v")},
	} {
		require.NoError(t, os.WriteFile(name, ox.Model(18, parts...), 0o644))
	}
	for line, want := range map[string]string{
		"pack open.onnx -o out":                    "--shape C,H,W",
		"pack swapped.onnx -o out":                 "--time-first",
		"pack nhwc.onnx -o out":                    "[32 32 3] looks like channels last",
		"pack anynhwc.onnx --shape 28,28,1 -o out": "looks like channels last",
		"pack exotic.onnx -o out":                  `Det (node "a"), Loop (node "v")`,
		"pack sidefile.onnx -o out":                "sidefile.onnx.data",
		"pack absent.onnx -o out":                  "absent.onnx",
		"pack plain.onnx -o tiny":                  "tiny is not empty",
		"pack plain.onnx --example in.png -o out":  "no usual convention denoises",
	} {
		_, err := command(t, line)
		require.ErrorContains(t, err, want, line)
		assert.NoDirExists(t, "out")
	}
	succeed(t, "pack nhwc.onnx --nchw -o channels")
	succeed(t, "pack anynhwc.onnx --shape 12,500,1 -o signals")
	assert.Contains(t, succeed(t, "pack open.onnx --shape 3,4,8 --range -2,2 -o out"), "Assuming velocity")
	config, err := fmps.ReadConfig(os.DirFS("out"))
	require.NoError(t, err)
	assert.Equal(t, []any{"out", []int{3, 4, 8}, []float64{-2, 2}}, []any{config.Name, config.Shape, config.Range})
}
