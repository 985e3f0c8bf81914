package fmps

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// prompted always draws the sum of its prompt's tokens. Padding is 1, and there are two places.
func prompted(batch int) fstest.MapFS {
	folder := withConfig(ox.Folder(batch), `"range"`,
		`"prompt": {"tokenizer": "words.json", "encoder": "sum.onnx", "guidance": 2}, "range"`)
	folder["words.json"] = &fstest.MapFile{Data: []byte(`{"pre_tokenizer": {"type": "Whitespace"},
		"padding": {"pad_id": 1},
		"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "five": 5, "nine": 9}}}`)}
	folder["sum.onnx"] = &fstest.MapFile{Data: ox.Model(18, ox.Input("tokens", 1, 2), ox.Node("sum = ReduceSum tokens"),
		ox.Output("sum"))}
	folder["model.onnx"].Data = ox.Model(18, ox.Input("x", batch, 3, 16, 16), ox.Input("t", batch),
		ox.Input("sum", batch, 1),
		ox.Initializer("axes", []int64{2, 3}, 2), ox.Node("clean = Unsqueeze sum axes"), ox.Node("v = Sub x clean"),
		ox.Output("v"))
	return folder
}

func TestGuidanceExtrapolatesFromTheEmptyPrompt(t *testing.T) {
	for _, batch := range []int{1, -1} {
		m := load(t, prompted(batch))
		for want, options := range map[float64]Options{
			2:            {},
			2 + 2*(6-2):  {Prompt: "five"},
			14:           {Prompt: "five nine", Guidance: new(1.0)},
			2 + 3*(10-2): {Prompt: "nine", Guidance: new(3.0)},
		} {
			options.Steps, options.Count = new(1), new(2)
			assert.InDelta(t, want, sampleValues(t, m, options)[1][0], 1e-4)
		}
	}
}

func TestUnknownWordsAreReported(t *testing.T) {
	m, notices := load(t, prompted(1)), ""
	sampleValues(t, m, Options{Prompt: "five zebras", Steps: new(1), OnNotice: func(notice string) { notices += notice }})
	assert.Contains(t, notices, `["zebras"]`)

	_, err := m.Sample(t.Context(), Options{Prompt: strings.Repeat("five ", 3)})
	require.ErrorContains(t, err, "longer than the model's 2 words")
	_, err = m.Sample(t.Context(), Options{Guidance: new(-1.0)})
	require.ErrorContains(t, err, "guidance must be from 0")
}
