//go:build unix

package main

import (
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFIFOInAModelIsAnError(t *testing.T) {
	for _, name := range []string{"model.json", "model.onnx", "notes.txt"} {
		workspace(t)
		earlier := succeed(t, "-models home")
		require.NoError(t, os.RemoveAll("home/theirs/"+name))
		require.NoError(t, syscall.Mkfifo("home/theirs/"+name, 0o644))
		assert.Equal(t, http.StatusNotFound, get(t, earlier, local+"/models/theirs/"+name).Code, name)
		requireRefused(t, name+": not a regular file")
	}
}

func TestAFIFOIsNoFolderOfModels(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("fifo", 0o644))
	for line, want := range map[string]string{"-models fifo": "not a directory", "-model fifo": "neither a folder"} {
		_, err := command(t, line)
		assert.ErrorContains(t, err, want)
	}
}
