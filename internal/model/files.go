package model

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/format/npy"
	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
)

// The limits of the files that are read whole, in bytes.
const (
	maxTokenizerBytes = 64 << 20
	maxArrayBytes     = 2 << 30
)

// A ContextFS is a folder that fetches its files, and so can be cancelled.
type ContextFS interface {
	fs.FS
	WithContext(ctx context.Context) fs.FS
}

// Folder returns the model's folder, for files that are opened after loading.
func (m *Model) Folder(ctx context.Context) fs.FS {
	if folder, fetches := m.folder.(ContextFS); fetches {
		return folder.WithContext(ctx)
	}
	return m.folder
}

// Files opens everything that the model loads only on first use, and returns the names of all its files.
func (m *Model) Files(ctx context.Context) ([]string, error) {
	c, names := m.Config, []string{"model.json"}
	for _, name := range slices.Sorted(maps.Keys(c.Guides)) {
		if _, err := m.Guide(ctx, name); err != nil {
			return nil, err
		}
	}
	if c.Operator != nil {
		if _, err := m.Operator(ctx); err != nil {
			return nil, err
		}
	}
	if c.Operator != nil && c.Operator.Measurement != "" {
		if _, err := m.Measurement(ctx); err != nil {
			return nil, err
		}
		names = append(names, c.Operator.Measurement)
	}
	if c.Prompt != nil {
		names = append(names, c.Prompt.Tokenizer...)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errClosed
	}
	for _, file := range m.files {
		names = append(names, file.Files()...)
	}
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// ReadArray reads a .npy file of any shape.
func ReadArray(folder fs.FS, name string) (*raster.Array, error) {
	if folder == nil {
		return nil, manifest.ErrNoFolder
	}
	file, err := limit.ReadFile(folder, name, maxArrayBytes)
	if err != nil {
		return nil, err
	}
	stored, err := npy.Decode(file, 3*raster.MaxPixels)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	a := raster.Fold(stored.Values, stored.Shape...)
	a.Integers = stored.Whole
	return a, nil
}

// Measurement reads that of the folder's inverse problem.
func (m *Model) Measurement(ctx context.Context) (*raster.Array, error) {
	p := m.Config.Operator
	if p == nil || p.Measurement == "" {
		return nil, errors.New("the model folder names no measurement, so one must be given")
	}
	return ReadArray(m.Folder(ctx), path.Clean(p.Measurement))
}
