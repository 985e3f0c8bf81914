package server

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/internal/model/manifest"
)

const catalogFile = "catalog.json"

// A catalog has a listing for each model, by name.
type catalog map[string]listing

// A listing is what the page knows of a model before it downloads any of it.
type listing struct {
	Outline manifest.Outline `json:"outline"`
	// Guides names the network of each guide, which other tasks need not download.
	Guides map[string]string `json:"guides"`
	Files  map[string]int64  `json:"files"`

	fingerprint []byte // of the files' contents
}

// catalog lists the models as they are now. Those that cannot be listed are left out, and named in the error.
func (t Tree) catalog() (catalog, error) {
	listed := catalog{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(t.Models)) {
		if !isSegment(name) {
			errs = append(errs, fmt.Errorf("a model's folder cannot be called %q; "+
				"rename it, with no dot at the start, and no slash or control character", name))
			continue
		}
		l, err := listingOf(t.Models[name])
		if err != nil {
			errs = append(errs, fmt.Errorf("model %s: %w", name, err))
			continue
		}
		listed[name] = l
	}
	return listed, errors.Join(errs...)
}

func listingOf(folder fs.FS) (listing, error) {
	text, err := fs.ReadFile(folder, "model.json")
	if err != nil {
		return listing{}, err
	}
	var object json.RawMessage
	if err := strictjson.Decode(text, &object); err != nil {
		return listing{}, fmt.Errorf("model.json: %w", err)
	}
	var config manifest.Config
	_ = json.Unmarshal(object, &config) // A model with a bad key is listed, and the page names the key when it is run.
	guides := map[string]string{}
	for name, guide := range config.Guides {
		guides[name] = guide.Network
	}
	sizes, err := filesOf(folder)
	if err != nil {
		return listing{}, err
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		hash.Write(middleOf(folder, name, sizes[name]))
	}
	return listing{manifest.OutlineOf(config, folder), guides, sizes, hash.Sum(nil)}, nil
}

// middleOf returns up to 64 KiB of a file. That tells retrained weights of the same size apart, however large they are.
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

// files returns those of a site's files that depend on the models.
func (c catalog) files(site fs.FS) map[string][]byte {
	text, _ := json.Marshal(c) // It holds only text and whole numbers.
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c)) {
		hash.Write(c[name].fingerprint)
	}
	hash.Write(text)
	script, _ := fs.ReadFile(site, ServiceWorker) // A site without one keeps nothing.
	return map[string][]byte{
		catalogFile:   text,
		ServiceWorker: fmt.Appendf(nil, `const MODELS="%.6x";%s`, hash.Sum(nil), script),
	}
}
