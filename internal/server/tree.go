// Package server lays out the site and the models as one tree of static files, to serve or to export.
package server

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/fmps/fmps/internal/strictjson"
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

// isSegment says whether a name is one visible step of a path, in a URL, in HTML and on any disk.
func isSegment(name string) bool {
	return fs.ValidPath(name) && !hidden(name) && !strings.ContainsAny(name, `/\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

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

// generated returns the files that depend on the models.
func (t Tree) generated() (map[string][]byte, error) {
	listings, hash := map[string]listing{}, sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t.Models)) {
		if !isSegment(name) {
			return nil, fmt.Errorf("a model's folder cannot be called %q; rename it, with no dot at the start, and no slash or control character", name)
		}
		l, folder := listing{}, t.Models[name]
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
		for _, file := range slices.Sorted(maps.Keys(l.Files)) {
			hash.Write(middleOf(folder, file, l.Files[file]))
		}
	}
	catalog, err := json.Marshal(listings)
	hash.Write(catalog)
	script, _ := fs.ReadFile(t.Site, ServiceWorker) // A site without one keeps nothing.
	return map[string][]byte{"catalog.json": catalog, ServiceWorker: fmt.Appendf(nil, "const MODELS=\"%.6x\";%s", hash.Sum(nil), script)}, err
}

// middleOf returns some of a file, which is enough to tell retrained weights of the same size, and is quick for any size.
func middleOf(folder fs.FS, name string, size int64) []byte {
	file, err := folder.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // It was only read.
	part := make([]byte, min(size, 1<<16))
	if reader, ok := file.(io.ReaderAt); ok {
		_, _ = reader.ReadAt(part, (size-int64(len(part)))/2) // What cannot be read is reported when it is asked for.
	}
	return part
}
