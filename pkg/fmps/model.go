package fmps

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/sampler"
)

// Model is a loaded model folder. It is safe for concurrent use. Only [Load] and [LoadWith] make one that runs.
type Model struct{ loaded *model.Model }

// A ContextFS is a model folder that fetches its files. It has the method WithContext(context.Context) fs.FS. A file
// that a run is the first to need, such as a guide's, is opened with that run's context.
type ContextFS = model.ContextFS

var errNoModel = errors.New("the model is nil or was never loaded; make it with Load")

// Load reads a model folder and checks its networks. It needs no device. The weights stay in their files until they are
// uploaded, so those must implement [io.ReaderAt], and stay open until Close.
func Load(folder fs.FS) (*Model, error) {
	config, err := ReadConfig(folder)
	if err != nil {
		return nil, err
	}
	return LoadWith(folder, config)
}

// LoadWith is [Load], with a configuration in place of the folder's model.json.
func LoadWith(folder fs.FS, config Config) (*Model, error) {
	if folder == nil {
		return nil, manifest.ErrNoFolder
	}
	if err := cmp.Or(manifest.Validate(config), sampler.CheckDefaults(config)); err != nil {
		return nil, err
	}
	loaded, err := model.Load(folder, config)
	if err != nil {
		return nil, err
	}
	return &Model{loaded}, nil
}

// check refuses a nil or zero Model.
func (m *Model) check() error {
	if m == nil || m.loaded == nil {
		return errNoModel
	}
	return nil
}

// Config returns a copy of the model's model.json.
func (m *Model) Config() Config {
	if m.check() != nil {
		return Config{}
	}
	return manifest.Clone(m.loaded.Config)
}

// Files opens everything that the model loads only on first use, and returns the names of all its files.
func (m *Model) Files(ctx context.Context) ([]string, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.loaded.Files(ctx)
}

// Close frees the model's device memory and closes its files. It does nothing to a nil or closed model.
func (m *Model) Close() {
	if m.check() == nil {
		m.loaded.Close()
	}
}
