//go:build unix

package main

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFIFOInAModelIsAnError(t *testing.T) {
	for _, name := range []string{"model.json", "model.onnx"} {
		workspace(t)
		require.NoError(t, os.Remove("tiny/"+name))
		require.NoError(t, syscall.Mkfifo("tiny/"+name, 0o644))
		for _, line := range []string{
			"generate --model tiny -o out.png",
			"generate --style in.png --network style=tiny/" + name + " -o out.png",
			"pack tiny/model.onnx -o packed",
			"train . --from tiny -o trained",
		} {
			_, err := command(t, line)
			assert.ErrorContains(t, err, name+": not a regular file", line)
		}
		if name == "model.onnx" {
			out, _ := command(t, "check tiny")
			assert.Contains(t, out, name+": not a regular file")
		}
	}
}
