package server

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var exports = map[string]func(Tree, context.Context, string) error{"folder": Tree.Export, "file": Tree.ExportFile}

// watched is a folder that calls a function before it opens a file, and fails if that does.
type watched struct {
	fs.FS
	file   string
	before func() error
}

func (w watched) Open(name string) (fs.File, error) {
	if name == w.file {
		if err := w.before(); err != nil {
			return nil, err
		}
	}
	return w.FS.Open(name)
}

func (w watched) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

// interruptedBy returns a tree whose export calls a function half-way.
func interruptedBy(event func() error) Tree {
	return Tree{Site: watched{tree.Site, wasm + ".gz", event}, Models: tree.Models}
}

func namesIn(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAnExportFillsANewOrEmptyFolder(t *testing.T) {
	for _, folder := range []string{filepath.Join(t.TempDir(), "new", "dist") + "/", t.TempDir()} {
		require.NoError(t, tree.Export(t.Context(), folder))
		assert.FileExists(t, filepath.Join(folder, "catalog.json"))
		assert.FileExists(t, filepath.Join(folder, "models", "m", "model.json"))
		assert.NoDirExists(t, filepath.Join(folder, "models", "m", ".git"))
		assert.ErrorContains(t, tree.Export(t.Context(), folder), "not empty")
	}
}

func TestAnExportThatStopsLeavesNothing(t *testing.T) {
	for kind, export := range exports {
		parent := t.TempDir()
		name := filepath.Join(parent, "out")
		require.ErrorIs(t, export(interruptedBy(func() error {
			return fs.ErrPermission
		}), t.Context(), name), fs.ErrPermission, kind)
		ctx, cancel := context.WithCancel(t.Context())
		require.ErrorIs(t, export(interruptedBy(func() error { cancel(); return nil }), ctx, name), context.Canceled, kind)
		assert.Empty(t, namesIn(t, parent), kind)

		require.NoError(t, export(tree, t.Context(), name), kind)
		assert.Equal(t, []string{"out"}, namesIn(t, parent), kind)
	}
}

func TestAnExportOverwritesNothingEvenIfItComesLate(t *testing.T) {
	for kind, export := range exports {
		for _, other := range []string{"out", "out/index.html"} {
			parent := t.TempDir()
			late := interruptedBy(func() error { return os.CopyFS(parent, files(other, "theirs")) })
			for _, tree := range []Tree{late, tree} {
				require.ErrorContains(t, export(tree, t.Context(), filepath.Join(parent, "out")), "choose", "%s over %s", kind,
					other)
				kept, err := os.ReadFile(filepath.Join(parent, other))
				require.NoError(t, err)
				assert.Equal(t, "theirs", string(kept))
				assert.Equal(t, []string{"out"}, namesIn(t, parent))
			}
		}
	}
}
