package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/onnx/onnxtest"
)

func TestALinkMayNotLeadOutOfAModel(t *testing.T) {
	workspace(t)
	network := ox.Model(18, ox.Input("x", 1, 3, 16, 16), ox.Input("t", 1), ox.External("w", "data", 0, 1), ox.Node("v = Mul x w"), ox.Output("v"))
	require.NoError(t, os.WriteFile("tiny/model.onnx", network, 0o644))
	require.NoError(t, os.WriteFile("private", make([]byte, 4), 0o644))
	require.NoError(t, os.Symlink("../private", "tiny/data"))
	for _, line := range []string{"generate --model tiny -o out.png", "pack tiny/model.onnx -o packed"} {
		_, err := command(t, line)
		require.ErrorContains(t, err, "data is a link that leads out")
	}

	// This is how the Hugging Face cache keeps a model.
	require.NoError(t, os.Rename("private", "tiny/data"))
	require.NoError(t, os.Mkdir("snapshot", 0o755))
	for _, name := range filesIn(t, "tiny") {
		require.NoError(t, os.Symlink(filepath.Join("../tiny", name), filepath.Join("snapshot", name)))
	}
	succeed(t, "generate --model snapshot -o out.png")
	succeed(t, "pack snapshot/model.onnx -o packed")
}

func TestAModelsNameCannotCommandTheTerminal(t *testing.T) {
	workspace(t)
	require.NoError(t, os.WriteFile("tiny/model.json", []byte(strings.Replace(ox.Config, "tiny", `\u001b[2J\nok`, 1)), 0o644))
	var out, log bytes.Buffer
	require.NoError(t, run(t.Context(), strings.Fields("colorize small.png --model tiny -o out.png"), console{&out, &log}))
	assert.Regexp(t, `^fmps: model  \[2J ok works at .*\n$`, log.String())
}
