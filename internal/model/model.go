// Package model loads a model folder: its model.json, its networks and its text encoder. It presents every prediction
// type as a flow from data at t = 0 to noise at t = 1, and puts graphs that use the network on the device.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"path"
	"slices"
	"sync"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/graph"
)

// Model is a loaded model folder. It is safe for concurrent use.
type Model struct {
	Config manifest.Config
	// File holds the denoiser: the network that is sampled.
	File     *onnx.Model
	Denoiser Denoiser
	// Batches is set if the denoiser takes several samples at once.
	Batches bool

	encoder *encoder // nil if the model takes no prompt
	decoder *Network // nil if the model works on pixels
	folder  fs.FS

	mu       sync.Mutex
	closed   bool
	files    []*onnx.Model
	networks map[string]*Network // its guides and its forward operator, by task, once they have been used
	kind     device.Kind
	cache    *device.Cache
}

// A Denoiser applies the model's network. The timestep is one for the whole batch, or one for each sample.
type Denoiser func(x, timestep graph.Value, conditioning ...graph.Value) graph.Value

var errClosed = errors.New("the model has been closed")

// Load opens a folder's networks, and checks them against a valid configuration.
func Load(folder fs.FS, config manifest.Config) (*Model, error) {
	file, err := onnx.Open(folder, path.Clean(config.Velocity))
	if err != nil {
		return nil, err
	}
	m := &Model{Config: manifest.Clone(config), File: file, folder: folder}
	m.files, m.networks = []*onnx.Model{file}, map[string]*Network{}
	if err := cmp.Or(m.openEncoder(), m.openDecoder()); err != nil {
		m.Close()
		return nil, err
	}
	if err := m.openDenoiser(); err != nil {
		m.Close()
		return nil, fmt.Errorf("%s: %w", config.Velocity, err)
	}
	return m, nil
}

func (m *Model) openDenoiser() error {
	if err := m.checkInputs(); err != nil {
		return err
	}
	c := m.Config
	m.Denoiser = m.DenoiserOf(m.File)
	m.Batches = m.try(2, c.Size()) == nil
	if err := m.try(1, c.Size()); err != nil || c.Tiles == nil {
		return err
	}
	if err := m.try(1, image.Pt(1, 2).Mul(c.Tiles.Multiple)); err != nil {
		return fmt.Errorf(`with "tiles", the network must take any multiple of %d rows and columns: %w`,
			c.Tiles.Multiple, err)
	}
	return nil
}

func (m *Model) checkInputs() error {
	ports, want := m.File.Inputs, 2+len(m.ConditioningInputs(0, 1))
	switch {
	case len(ports) == 3 && want == 2:
		return errors.New(`the network has a third input; ` +
			`if that is a class label, say how many there are with "labels": {"count": N}`)
	case len(ports) != want && want > 2:
		return fmt.Errorf(`with these "labels" and "prompt", a network must take a sample, a timestep and %d more, `+
			`but this one has %d inputs`, want-2, len(ports))
	case len(ports) != want:
		return fmt.Errorf("the network must take a sample and a timestep, in that order, but has %d inputs", len(ports))
	case len(ports[0].Shape) == 4 && ports[0].Shape[0] > 1:
		return fmt.Errorf("the network's batch is fixed at %d; export it with a batch of 1, or a dynamic one",
			ports[0].Shape[0])
	case ports[1].Element.Whole() && math.Abs(m.Config.Time.Noise-m.Config.Time.Data) < 10:
		return errors.New(`the network's timestep is an integer, ` +
			`so "time" must span its steps, as in {"noise": 999, "data": 0}`)
	default:
		return nil
	}
}

// DenoiserOf applies a file that has the inputs of [Model.File], such as a copy with other weights.
func (m *Model) DenoiserOf(file *onnx.Model) Denoiser {
	return func(x, timestep graph.Value, conditioning ...graph.Value) graph.Value {
		if file.Inputs[1].Element.Whole() {
			timestep = timestep.Shift(0.5).Floor()
		}
		shape := file.Inputs[1].Filled(x.Dim(0))
		timestep = timestep.Reshape(-1).Broadcast(shape.Size()).Reshape(shape...)
		inputs := append([]graph.Value{x, timestep}, conditioning...)
		if m.Config.Labels != nil {
			inputs[2] = inputs[2].Reshape(file.Inputs[2].Filled(x.Dim(0))...)
		}
		outputs, err := file.Apply(nil, inputs...)
		if err != nil {
			graph.Refuse("%w", err)
		}
		output := outputs[0]
		if output.Shape().Equal(x.Shape().Replace(1, 2*x.Dim(1))) { // ADM and DiT append a learned variance.
			return output.Slice(1, 0, x.Dim(1))
		}
		if !output.Shape().Equal(x.Shape()) {
			graph.Refuse("the network returns shape %v for a sample of shape %v", output.Shape(), x.Shape())
		}
		return output
	}
}

// try applies the denoiser to a batch of one size. Exports often declare a dynamic axis, and yet have its size written
// into a reshape.
func (m *Model) try(batch int, size image.Point) (err error) {
	defer graph.Catch(&err)
	conditioning := m.ConditioningInputs(0, batch)
	output := m.Denoiser(graph.Input("x", m.Config.StateShape(batch, size)...), graph.Input("time"), conditioning...)
	if m.Config.Labels == nil {
		return nil
	}
	return checkEmbeddings(m.Config.Labels, output, conditioning[0])
}

// Close frees the model's device memory and closes its files.
func (m *Model) Close() {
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

// checkEmbeddings refuses more classes than the network's embedding has rows. The extra ones would all read its last.
func checkEmbeddings(l *manifest.Labels, output, label graph.Value) error {
	for _, v := range graph.Sort(output) {
		if v.Op() != graph.OpGather || !slices.Contains(graph.Sort(v.Arg(1)), label) {
			continue
		}
		if rows := v.Arg(0).Dim(v.Attrs().Axis); rows < l.Count {
			return fmt.Errorf(`"labels" counts %d classes, but the network has only %d`, l.Count, rows)
		}
	}
	return nil
}
