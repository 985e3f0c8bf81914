package fmps

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/gpu"
	"github.com/fmps/fmps/internal/onnx"
	"github.com/fmps/fmps/pkg/graph"
)

// Model is a loaded model folder. It is safe for concurrent use.
type Model struct {
	config Config
	// velocity is the flow from data at t = 0 to noise at t = 1, whatever the network's own convention.
	velocity func(x, t graph.Value) graph.Value
	batches  bool // whether it takes several samples at once

	mu         sync.Mutex
	closeFiles func() // nil once closed
	cache      *gpu.Cache
}

var errClosed = errors.New("the model has been closed")

// Load reads a model folder and checks its network. It needs no GPU. The weights stay in their
// files until they are uploaded, so those must implement [io.ReaderAt], and stay open until Close.
func Load(folder fs.FS) (*Model, error) {
	text, err := fs.ReadFile(folder, "model.json")
	if err != nil {
		return nil, fmt.Errorf("not a model folder: %w", err)
	}
	config, err := parseConfig(text)
	if err != nil {
		return nil, fmt.Errorf("model.json: %w", err)
	}
	network, err := onnx.Open(folder, config.Velocity)
	if err != nil {
		return nil, err
	}
	m := &Model{config: config, closeFiles: network.Close}
	if err := m.adopt(network); err != nil {
		m.Close()
		return nil, fmt.Errorf("%s: %w", config.Velocity, err)
	}
	return m, nil
}

func (m *Model) adopt(network *onnx.Model) (err error) {
	defer graph.Catch(&err)
	if len(network.Inputs) != 2 {
		return fmt.Errorf("the network must take a sample and a time, but has %d inputs", len(network.Inputs))
	}
	m.velocity = func(x, t graph.Value) graph.Value {
		ends := m.config.Time
		time := t.Scale(ends.Noise - ends.Data).Shift(ends.Data).Broadcast(filledShape(network.Inputs[1], x.Dim(0))...)
		outputs, err := network.Apply(nil, x, time)
		if err != nil {
			graph.Refuse("%w", err)
		}
		if !outputs[0].Shape().Equal(x.Shape()) {
			graph.Refuse("the network returns shape %v for a sample of shape %v", outputs[0].Shape(), x.Shape())
		}
		if ends.Noise < ends.Data {
			return outputs[0].Neg()
		}
		return outputs[0]
	}
	m.batches = m.takes(2) == nil
	return m.takes(1)
}

// takes reports why the network cannot take a batch of this size, if it cannot. Exports often
// declare a dynamic batch and yet have its size written into a reshape.
func (m *Model) takes(batch int) (err error) {
	defer graph.Catch(&err)
	m.velocity(graph.Input("x", m.batchShape(batch)...), graph.Input("t"))
	return nil
}

// filledShape returns an input's shape, with the batch size for what it leaves open.
func filledShape(port onnx.Port, batch int) graph.Shape {
	if port.Shape == nil {
		return graph.Shape{batch}
	}
	shape := slices.Clone(port.Shape)
	for axis, n := range shape {
		if n == onnx.Dynamic {
			shape[axis] = batch
		}
	}
	return shape
}

func (m *Model) batchShape(batch int) graph.Shape {
	return append(graph.Shape{batch}, m.config.Shape...)
}

// Config returns the model's model.json.
func (m *Model) Config() Config {
	c := m.config
	c.Shape, c.Range = slices.Clone(c.Shape), slices.Clone(c.Range)
	return c
}

// Close frees the model's GPU memory and closes its files.
func (m *Model) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cache != nil {
		m.cache.Close()
	}
	if m.closeFiles != nil {
		m.closeFiles()
	}
	m.cache, m.closeFiles = nil, nil
}

// program compiles expressions of the network, and puts them on the GPU.
func (m *Model) program(ctx context.Context, outputs []graph.Value) (*gpu.Program, error) {
	cache, err := m.currentCache(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := compile.Compile(outputs, cache.Device().Target)
	if err != nil {
		return nil, err
	}
	return cache.Load(ctx, plan)
}

func (m *Model) currentCache(ctx context.Context) (*gpu.Cache, error) {
	device, err := gpu.Shared(ctx)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closeFiles == nil {
		return nil, errClosed
	}
	if m.cache == nil || m.cache.Device() != device { // A lost device takes its memory with it.
		m.cache = device.NewCache()
	}
	return m.cache, nil
}
