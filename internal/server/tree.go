// Package server lays out the site and the models as one tree of static files, to serve or to export.
package server

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/fmps/fmps/internal/strictjson"
)

// These are in the built site, but not in the tree.
const (
	// Placeholder keeps the built site's folder in version control.
	Placeholder = ".keep"
	// WholeScript is the page's script in one piece, for the single file.
	WholeScript = ".whole.js"
)

const catalogFile = "catalog.json"

// Tree is the site, with each model's folder under models/, and a catalogue of them.
type Tree struct {
	Site   fs.FS
	Models map[string]fs.FS
}

// AddModels adds each folder in another that has a model.json, in place of any of the same name.
func (t *Tree) AddModels(parent fs.FS) (added int, err error) {
	configs, err := fs.Glob(parent, "*/model.json")
	for _, config := range configs {
		if name := path.Dir(config); !hidden(name) && err == nil {
			if t.Models == nil {
				t.Models = map[string]fs.FS{}
			}
			t.Models[name], err = fs.Sub(parent, name)
			added++
		}
	}
	return added, err
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") }

// filesOf returns the size of each file that is not hidden, or part of a test case.
func filesOf(folder fs.FS) (map[string]int64, error) {
	sizes := map[string]int64{}
	return sizes, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || hidden(name) || strings.Contains(name, "test_data_set_") {
			return err
		}
		info, err := fs.Stat(folder, name)
		if err == nil && info.Mode().IsRegular() {
			sizes[name] = info.Size()
		}
		return err
	})
}

// A listing is what the page knows of a model before it downloads any of it.
type listing struct {
	Config any              `json:"config"`
	Files  map[string]int64 `json:"files"`
}

func (t Tree) catalog() ([]byte, error) {
	listings := map[string]listing{}
	for name, folder := range t.Models {
		var l listing
		config, err := fs.ReadFile(folder, "model.json")
		if err == nil {
			err = strictjson.Decode(config, &l.Config)
		}
		if err == nil {
			l.Files, err = filesOf(folder)
		}
		if err != nil {
			return nil, fmt.Errorf("model %s: %w", name, err)
		}
		listings[name] = l
	}
	return json.Marshal(listings)
}
