//go:build unix

package modelfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layOut moves into a new folder with these entries: each is "link -> target", or a file that holds its own path.
func layOut(t *testing.T, entries ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if isLink {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(name), 0o644))
		}
	}
}

const revision = "hub/models--a--b/snapshots/1"

var shared = "blobs/ab/" + strings.Repeat("ab", 32)

func TestDirIsAFileSystem(t *testing.T) {
	layOut(t, "m/model.json", "m/guides/sketch.onnx", "m/.checkpoint")
	require.NoError(t, fstest.TestFS(Dir("m"), "model.json", "guides/sketch.onnx", ".checkpoint"))
	_, err := Dir("m").Open("absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "open absent: no such file or directory")
}

func TestLinksThatAreFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		dir     string
		entries []string // The first is what dir's f leads to.
	}{
		"within the folder": {"m", []string{"m/sub/g", "m/f -> sub/g"}},
		"out and back in":   {"m", []string{"m/g", "m/f -> ../m/g"}},
		"the folder itself": {"m", []string{".real/f", "m -> .real"}},
		"git-annex":         {"m", []string{"m/.git/annex/objects/x/g", "m/f -> .git/annex/objects/x/g"}},
		"a snapshot":        {revision, []string{"hub/models--a--b/blobs/2", revision + "/f -> ../../blobs/2"}},
		"a snapshot's subfolder": {revision + "/onnx", []string{
			"hub/models--a--b/blobs/2", revision + "/onnx/f -> ../../../blobs/2",
		}},
		"a shared blob": {revision, []string{
			"hub/" + shared, "hub/models--a--b/blobs/2 -> ../../" + shared, revision + "/f -> ../../blobs/2",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			layOut(t, c.entries...)
			contents, err := fs.ReadFile(Dir(c.dir), "f")
			require.NoError(t, err)
			assert.Equal(t, c.entries[0], string(contents))
		})
	}
}

func TestLinksThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		dir     string
		entries []string
		want    error
	}{
		"to the parent":    {"m", []string{"g", "m/f -> ../g"}, errOutside},
		"to a longer name": {"m", []string{"m2/g", "m/f -> ../m2/g"}, errOutside},
		"by another link":  {"m", []string{"g", "m/up -> ..", "m/f -> up/g"}, errOutside},
		"to a hidden file": {"m", []string{"m/.git/config", "m/f -> .git/config"}, errHidden},
		"beside a linked model.json": {"m", []string{
			"own/model.json", "own/g", "m/model.json -> ../own/model.json", "m/f -> ../own/g",
		}, errOutside},
		"from no repository":   {"snapshots/1", []string{"blobs/2", "snapshots/1/f -> ../../blobs/2"}, errOutside},
		"to the cache's token": {revision, []string{"token", revision + "/f -> ../../../../token"}, errOutside},
		"to another repository": {revision, []string{
			"hub/models--c--d/blobs/2", revision + "/f -> ../../../models--c--d/blobs/2",
		}, errOutside},
		"to no shared blob": {revision, []string{"hub/blobs/g", revision + "/f -> ../../../blobs/g"}, errOutside},
		"by a linked blob": {revision, []string{
			"g", "hub/models--a--b/blobs/2 -> ../../../g", revision + "/f -> ../../blobs/2",
		}, errOutside},
		"by a linked blobs folder": {revision, []string{
			"own/2", "hub/models--a--b/blobs -> ../../own", revision + "/f -> ../../blobs/2",
		}, errOutside},
	} {
		t.Run(name, func(t *testing.T) {
			layOut(t, c.entries...)
			_, err := Dir(c.dir).Open("f")
			assert.ErrorIs(t, err, c.want)
		})
	}
}

func TestSubConfinesLinksToOneModel(t *testing.T) {
	layOut(t, "own/f", "home/g", "home/m/f -> ../g", "home/linked -> ../own")
	for _, name := range []string{"m", "linked"} {
		model, err := fs.Sub(Dir("home"), name)
		require.NoError(t, err)
		_, err = model.Open("f")
		assert.ErrorIs(t, err, errOutside, name)
	}
}

func TestARelativeFolderIsFoundFromALinkedWorkingDirectory(t *testing.T) {
	layOut(t, "disk/work/notes", "disk/m/f", "work -> disk/work")
	linked, err := filepath.Abs("work")
	require.NoError(t, err)
	t.Chdir(linked)
	contents, err := fs.ReadFile(Dir("../m"), "f")
	require.NoError(t, err)
	assert.Equal(t, "disk/m/f", string(contents))
}

func TestAFIFOIsNotOpened(t *testing.T) {
	layOut(t, "m/link -> fifo")
	require.NoError(t, syscall.Mkfifo("m/fifo", 0o644))
	for _, name := range []string{"fifo", "link"} {
		_, err := Dir("m").Open(name)
		assert.ErrorIs(t, err, errIrregular, name)
	}
}
