package fmps

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"path"
	"sync"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/pkg/graph"
)

// Model is a loaded model folder. It is safe for concurrent use. Only [Load] and [LoadWith] make one that runs.
type Model struct {
	config   Config
	velocity *onnx.Model
	network  networkFunc
	batches  bool     // whether it takes several samples at once
	encoder  *encoder // nil if it takes no prompt
	decoder  *Network // nil if its samples are pictures
	folder   fs.FS

	mu       sync.Mutex
	closed   bool
	files    []*onnx.Model
	networks map[string]*Network // its guides and its operator, by task, once they have been used
	cache    *device.Cache
}

var (
	errClosed   = errors.New("the model has been closed")
	errNoModel  = errors.New("the model is nil or was never loaded; make it with Load")
	errNoFolder = errors.New("the folder is nil")
)

// Load reads a model folder and checks its network. It needs no GPU. The weights stay in their
// files until they are uploaded, so those must implement [io.ReaderAt], and stay open until Close.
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
		return nil, errNoFolder
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	file, err := onnx.Open(folder, path.Clean(config.Velocity))
	if err != nil {
		return nil, err
	}
	m := &Model{config: config.clone(), folder: folder, velocity: file, files: []*onnx.Model{file}, networks: map[string]*Network{}}
	if err := cmp.Or(m.openPrompt(), m.openDecoder()); err != nil {
		m.Close()
		return nil, err
	}
	if err := m.adopt(file); err != nil {
		m.Close()
		return nil, fmt.Errorf("%s: %w", config.Velocity, err)
	}
	return m, nil
}

func (m *Model) adopt(file *onnx.Model) error {
	switch inputs, want := len(file.Inputs), 2+len(m.furtherInputs(0, 1)); {
	case inputs == 3 && want == 2:
		return errors.New(`the network has a third input; if that is a class label, say how many there are with "labels": {"count": N}`)
	case inputs != want && want > 2:
		return fmt.Errorf(`with these "labels" and "prompt", a network must take a sample, a time and %d more, but this one has %d inputs`, want-2, inputs)
	case inputs != want:
		return fmt.Errorf("the network must take a sample and a time, in that order, but has %d inputs", inputs)
	case len(file.Inputs[0].Shape) == 4 && file.Inputs[0].Shape[0] > 1:
		return fmt.Errorf("the network's batch is fixed at %d; export it with a batch of 1, or a dynamic one", file.Inputs[0].Shape[0])
	case file.Inputs[1].Element.Whole() && math.Abs(m.config.Time.Noise-m.config.Time.Data) < 10:
		return errors.New(`the network's time is an integer, so "time" must span its steps, as in {"noise": 999, "data": 0}`)
	}
	m.network = m.networkOf(file)
	m.batches = m.takes(2, m.config.size()) == nil
	if err := m.takes(1, m.config.size()); err != nil || m.config.Tiles == nil {
		return err
	}
	if err := m.takes(1, image.Pt(1, 2).Mul(m.config.Tiles.Multiple)); err != nil {
		return fmt.Errorf(`with "tiles", the network must take any multiple of %d rows and columns: %w`, m.config.Tiles.Multiple, err)
	}
	return nil
}

// A networkFunc takes one time for all the samples, or one for each.
type networkFunc func(x, time graph.Value, further ...graph.Value) graph.Value

func (m *Model) networkOf(file *onnx.Model) networkFunc {
	return func(x, time graph.Value, further ...graph.Value) graph.Value {
		if file.Inputs[1].Element.Whole() {
			time = time.Shift(0.5).Floor()
		}
		times := file.Inputs[1].Filled(x.Dim(0))
		inputs := append([]graph.Value{x, time.Reshape(-1).Broadcast(times.Size()).Reshape(times...)}, further...)
		if m.config.Labels != nil {
			inputs[2] = inputs[2].Reshape(file.Inputs[2].Filled(x.Dim(0))...)
		}
		outputs, err := file.Apply(nil, inputs...)
		must(err)
		if outputs[0].Shape().Equal(x.Shape().Replace(1, 2*x.Dim(1))) { // ADM and DiT append a variance.
			return outputs[0].Slice(1, 0, x.Dim(1))
		}
		if !outputs[0].Shape().Equal(x.Shape()) {
			graph.Refuse("the network returns shape %v for a sample of shape %v", outputs[0].Shape(), x.Shape())
		}
		return outputs[0]
	}
}

// takes reports why the network cannot take a batch of this size, if it cannot. Exports often
// declare a dynamic axis and yet have its size written into a reshape.
func (m *Model) takes(batch int, size image.Point) (err error) {
	defer graph.Catch(&err)
	further := m.furtherInputs(0, batch)
	output := m.network(graph.Input("x", m.config.stateShape(batch, size)...), graph.Input("time"), further...)
	if m.config.Labels != nil {
		m.config.Labels.checkTables(output, further[0])
	}
	return nil
}

// check refuses a nil or zero Model.
func (m *Model) check() error {
	if m == nil || m.network == nil {
		return errNoModel
	}
	return nil
}

// Config returns the model's model.json.
func (m *Model) Config() Config {
	if m == nil {
		return Config{}
	}
	return m.config.clone()
}

// Close frees the model's GPU memory and closes its files. It does nothing to a nil or closed model.
func (m *Model) Close() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cache != nil {
		m.cache.Close()
	}
	for _, file := range m.files {
		file.Close()
	}
	m.cache, m.files, m.networks, m.closed = nil, nil, nil, true
}
