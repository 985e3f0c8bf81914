package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

func TestALinkMayNotLeadOutOfAModel(t *testing.T) {
	workspace(t)
	network := ox.Model(18, ox.Input("x", 1, 3, 16, 16), ox.Input("t", 1), ox.External("w", "data", 0, 1),
		ox.Node("v = Mul x w"), ox.Output("v"))
	require.NoError(t, os.WriteFile("tiny/model.onnx", network, 0o644))
	require.NoError(t, os.WriteFile("private", make([]byte, 4), 0o644))
	require.NoError(t, os.Symlink("../private", "tiny/data"))
	for _, line := range []string{"generate --model tiny -o out.png", "pack tiny/model.onnx -o packed"} {
		_, err := command(t, line)
		require.ErrorContains(t, err, "data: it is a link that leads out")
	}
}

// linkAll fills a new folder with a link to each file of another.
func linkAll(t *testing.T, dir, target string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for _, name := range filesIn(t, filepath.Join(dir, target)) {
		require.NoError(t, os.Symlink(filepath.Join(target, name), filepath.Join(dir, name)))
	}
}

func TestOnlyTheHuggingFaceCacheMayLinkAWholeModel(t *testing.T) {
	workspace(t)
	linkAll(t, "theirs", "../tiny")
	for _, line := range []string{"generate --model theirs -o out.png", "pack theirs/model.onnx -o packed"} {
		_, err := command(t, line)
		require.ErrorContains(t, err, "a link that leads out")
	}

	require.NoError(t, os.CopyFS("models--a--b/blobs", os.DirFS("tiny")))
	linkAll(t, "models--a--b/snapshots/1", "../../blobs")
	succeed(t, "generate --model models--a--b/snapshots/1 -o out.png")
	succeed(t, "pack models--a--b/snapshots/1/model.onnx -o packed")
}

func TestAModelsNameCannotCommandTheTerminal(t *testing.T) {
	workspace(t)
	require.NoError(t, os.WriteFile("tiny/model.json", []byte(strings.Replace(ox.Config, "tiny", `\u001b[2J\nok`, 1)),
		0o644))
	var out, log bytes.Buffer
	require.NoError(t, run(t.Context(), strings.Fields("colorize small.png --model tiny -o out.png"), console{&out, &log}))
	assert.Regexp(t, `^fmps: model  \[2J ok works at .*\n$`, log.String())
}
