package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
)

func TestAChosenModelIsCalledAfterItsFolder(t *testing.T) {
	known, folder := map[string]fs.FS{"mine": onnxtest.Folder(1)}, filepath.Join(t.TempDir(), "mine")
	require.NoError(t, os.CopyFS(filepath.Join(folder, "inner"), known["mine"]))
	chosen, err := choose(known, []string{folder + "/inner/.."})
	require.NoError(t, err)
	assert.Contains(t, chosen, "mine")

	_, err = choose(known, []string{"mine", folder})
	require.ErrorContains(t, err, `two models are called "mine"`)
	_, err = choose(known, []string{"other"})
	assert.ErrorContains(t, err, `neither a folder nor one of ["mine"]`)
}
