package fmps

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/noise"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/graph"
)

func load(t *testing.T, folder fs.FS) *Model {
	t.Helper()
	m, err := Load(folder)
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

// tiny has independent Gaussian pixels, in 16x16 colour pictures.
func tiny(t *testing.T) *Model {
	t.Helper()
	return load(t, ox.Folder(-1))
}

func withConfig(folder fstest.MapFS, pairs ...string) fstest.MapFS {
	folder["model.json"].Data = []byte(strings.NewReplacer(pairs...).Replace(string(folder["model.json"].Data)))
	return folder
}

func withNetwork(parts ...ox.Message) fstest.MapFS {
	folder := ox.Folder(1)
	folder["model.onnx"].Data = ox.Model(18, parts...)
	return folder
}

func TestABadFolderNamesItsFault(t *testing.T) {
	config := func(pairs ...string) fstest.MapFS { return withConfig(ox.Folder(1), pairs...) }
	x, time := ox.Input("x", 1, 3, 16, 16), ox.Input("t", 1)
	for want, folder := range map[string]fstest.MapFS{
		"not a model folder":              {},
		"HTML page":                       config("{\n", "<html>"),
		"line 8":                          config("[-1, 1]", "[-1, 1,]"),
		`unknown key "rnage"`:             config("range", "rnage"),
		`"format" must be a whole number`: config(`"format": 1`, `"format": "1"`),
		"upgrade FMPS":                    config(`"format": 1`, `"format": 2, "new": true`),
		"inside the model's folder":       config("model.onnx", "../model.onnx"),
		"other.onnx: file does not exist": config("model.onnx", "other.onnx"),
		`"shape" must be`:                 config("[3, 16, 16]", "[1, 3, 16, 16]"),
		"[1 3 16 16] but got [1 3 32 32]": config("16, 16", "32, 32"),
		`"prediction" must be`:            config(`"prediction": "velocity"`, `"prediction": "logits"`),
		"two different values":            config(`"noise": 1`, `"noise": 0`),
		`"time" must give two`:            config(`"noise": 1, "data": 0`, `"data": 1`),
		`needs "diffusion"`:               config(`"prediction": "velocity"`, `"prediction": "noise"`),
		`"betas" must be`: config(`"prediction": "velocity"`,
			`"prediction": "v", "diffusion": {"betas": "sqrt"}`),
		`"display" must list`:               config(`"range"`, `"display": [3], "range"`),
		`1 names for a "count" of 2`:        config(`"range"`, `"labels": {"count": 2, "names": ["a"]}, "range"`),
		"this one has 2 inputs":             config(`"range"`, `"labels": {"count": 2}, "range"`),
		`unknown task "sharpen"`:            config(`"range"`, `"defaults": {"sharpen": {}}, "range"`),
		`for deblur: steps must be`:         config(`"range"`, `"defaults": {"deblur": {"steps": 0}}, "range"`),
		`"multiple" of "tiles" must divide`: config(`"range"`, `"tiles": {"multiple": 3, "margin": 1}, "range"`),
		`"margin" of "tiles" must be`:       config(`"range"`, `"tiles": {"multiple": 4}, "range"`),
		"must take any multiple of 4":       config(`"range"`, `"tiles": {"multiple": 4, "margin": 1}, "range"`),
		`must name a "tokenizer"`: config(`"range"`,
			`"prompt": {"tokenizer": "../t.json", "encoder": "e.onnx"}, "range"`),
		"batch is fixed at 4":                  ox.Folder(4),
		"has a third input":                    withNetwork(x, time, ox.Input("y", 1), ox.Network(), ox.Output("v")),
		`"range" must be`:                      config("[-1, 1]", "[1, -1]"),
		"must take a sample and a timestep":    withNetwork(x, ox.Node("v = Relu x"), ox.Output("v")),
		"returns shape [1] for a sample":       withNetwork(x, time, ox.Node("v = Relu t"), ox.Output("v")),
		`unsupported operators: If (node "v")`: withNetwork(x, time, ox.Node("v = If t"), ox.Output("v")),
	} {
		_, err := Load(folder)
		assert.ErrorContains(t, err, want)
	}
}

func TestModelJSONAsWindowsSavesIt(t *testing.T) {
	saved := withConfig(ox.Folder(1), "{\n", "\uFEFF{\r\n", "\n", "\r\n")
	assert.Equal(t, tiny(t).Config(), load(t, saved).Config())
}

func TestEveryTimeConventionGivesTheSameSamples(t *testing.T) {
	want := sampleValues(t, tiny(t), Options{})
	x, time := ox.Input("x", 1, 3, 16, 16), ox.Input("given", 1)
	for convention, folder := range map[string]fstest.MapFS{
		`"noise": 1000, "data": 0`: withNetwork(x, time, ox.Initializer("k", []float32{1000}), ox.Node("t = Div given k"),
			ox.Network(), ox.Output("v")),
		`"noise": 0, "data": 1`: withNetwork(x, time, ox.Initializer("k", []float32{1}), ox.Node("t = Sub k given"),
			ox.Network(),
			ox.Node("back = Neg v"), ox.Output("back")),
	} {
		got := sampleValues(t, load(t, withConfig(folder, `"noise": 1, "data": 0`, convention)), Options{})
		assert.InDeltaSlice(t, want[0], got[0], 1e-5, convention)
	}
}

func TestAClosedModelSaysSo(t *testing.T) {
	m := tiny(t)
	m.Close()
	_, err := m.Sample(t.Context(), Options{})
	assert.ErrorContains(t, err, "closed")
	_, err = m.Files(t.Context())
	assert.ErrorContains(t, err, "closed")
}

// prepared returns a run that is ready for its first step, but for any text.
func prepared(tb testing.TB, m *Model, options Options) (_ *run, err error) {
	tb.Helper()
	defer graph.Catch(&err)
	r, err := m.newRun(options, noise.Seeded(0))
	if err != nil {
		return nil, err
	}
	return r, r.prepare(tb.Context())
}
