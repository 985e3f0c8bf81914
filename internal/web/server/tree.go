// Package server lays out the site and the models as one tree of static files, to serve or to export.
package server

import (
	"io/fs"
	"path"
	"strings"
	"unicode"

	"github.com/fmps/fmps/internal/disk/modelfs"
)

// These are in the built site, but not in the tree.
const (
	// Placeholder keeps the built site's folder in version control.
	Placeholder = ".keep"
	// WholeScript is the page's script in one piece, for the single file.
	WholeScript = ".whole.js"
)

// ServiceWorker is completed for each tree, since it must change with the models.
const ServiceWorker = "service-worker.js"

// Tree is the site, with each model's folder under models/, and a catalogue of them.
type Tree struct {
	Site   fs.FS
	Models map[string]fs.FS
}

// AddModels adds each folder in another that has a model.json, in place of any of the same name.
func (t *Tree) AddModels(parent fs.FS) (added int, err error) {
	if t.Models == nil {
		t.Models = map[string]fs.FS{}
	}
	configs, _ := fs.Glob(parent, "[^.]*/model.json") // The pattern is well formed.
	for _, config := range configs {
		name := path.Dir(config)
		folder, err := fs.Sub(parent, name)
		if err != nil {
			return 0, err
		}
		t.Models[name] = folder
	}
	return len(configs), nil
}

// isSegment says whether a name is one visible step of a path, in a URL, in HTML and on any disk.
func isSegment(name string) bool {
	return fs.ValidPath(name) && !strings.HasPrefix(name, ".") &&
		!strings.ContainsAny(name, `/\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// filesOf returns the size of each file that is not hidden, or part of a test case.
func filesOf(folder fs.FS) (map[string]int64, error) {
	sizes := map[string]int64{}
	return sizes, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		leftOut := modelfs.Hidden(name) || strings.Contains(name, "test_data_set_")
		if leftOut && entry.IsDir() {
			return fs.SkipDir
		}
		if leftOut {
			return nil
		}
		info, err := fs.Stat(folder, name) // Unlike the entry, this follows a link.
		if err == nil && info.Mode().IsRegular() {
			sizes[name] = info.Size()
		}
		return err
	})
}
