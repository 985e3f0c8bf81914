package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Network is a frozen network that works beside the denoiser: a guide, a forward operator or a VAE decoder.
type Network struct {
	Guide manifest.Guide
	File  *onnx.Model
}

// ErrNoNetwork is the error for a nil or zero [Network].
var ErrNoNetwork = errors.New("the network is nil or was never opened; make it with OpenNetwork")

// OpenNetwork opens an ONNX file with one input, or a .json file that holds a [manifest.Guide].
func OpenNetwork(folder fs.FS, name string) (n *Network, err error) {
	if folder == nil {
		return nil, manifest.ErrNoFolder
	}
	guide := manifest.Guide{Network: name}
	if strings.EqualFold(path.Ext(name), ".json") {
		if guide, err = manifest.ReadGuide(folder, name); err != nil {
			return nil, err
		}
	}
	return openNetwork(folder, guide)
}

func openNetwork(folder fs.FS, guide manifest.Guide) (*Network, error) {
	file, err := onnx.Open(folder, path.Clean(guide.Network))
	if err != nil {
		return nil, err
	}
	if len(file.Inputs) != 1 {
		file.Close()
		return nil, fmt.Errorf("%s must have one input, the picture, but has %d", guide.Network, len(file.Inputs))
	}
	return &Network{guide, file}, nil
}

// Check refuses a nil or zero Network.
func (n *Network) Check() error {
	if n == nil || n.File == nil {
		return ErrNoNetwork
	}
	return nil
}

// Name returns what its guide calls it, or else the name of its file.
func (n *Network) Name() string { return cmp.Or(n.Guide.Name, path.Base(n.Guide.Network)) }

// Apply is the network as a forward operator. It returns the first output, folded to NCHW.
func (n *Network) Apply(x graph.Value) graph.Value {
	y := n.Outputs(x)[0]
	shape := raster.Folded(y.Shape()[1:])
	return y.Reshape(x.Dim(0), shape[0], shape[1], shape[2])
}

// Outputs applies the network, to one sample at a time if it takes no batch. Each output starts with the batch axis.
func (n *Network) Outputs(x graph.Value) []graph.Value {
	batch := x.Dim(0)
	first := n.outputsForOne(x.Slice(0, 0, 1))
	if batch == 1 {
		return first
	}
	outputs, err := n.File.Apply(nil, x)
	batched := func(all, one graph.Value) bool { return all.Shape().Equal(one.Shape().Replace(0, batch)) }
	if err == nil && slices.EqualFunc(outputs, first, batched) {
		return outputs
	}
	for sample := 1; sample < batch; sample++ {
		for i, y := range n.outputsForOne(x.Slice(0, sample, 1)) {
			first[i] = graph.Concat(0, first[i], y)
		}
	}
	return first
}

func (n *Network) outputsForOne(x graph.Value) []graph.Value {
	outputs, err := n.File.Apply(nil, x)
	if err != nil {
		graph.Refuse("%s: %w", n.Guide.Network, err)
	}
	for i, y := range outputs {
		if y.Rank() == 0 || y.Dim(0) != 1 {
			outputs[i] = y.Reshape(append([]int{1}, y.Shape()...)...)
		}
	}
	return outputs
}

// Guide returns one of the model's own guides.
func (m *Model) Guide(ctx context.Context, name string) (*Network, error) {
	guide, known := m.Config.Guides[name]
	if !known {
		others := cmp.Or(strings.Join(slices.Sorted(maps.Keys(m.Config.Guides)), ", "), "none")
		return nil, fmt.Errorf("model %s has no guide for %q (it has %s); choose another model, or give a network",
			m.Config.Name, name, others)
	}
	return m.openOnce(ctx, name, guide)
}

// Operator returns the forward operator of the model's own inverse problem.
func (m *Model) Operator(ctx context.Context) (*Network, error) {
	if m.Config.Operator == nil {
		return nil, fmt.Errorf(`model %s names no "operator", so one must be given`, m.Config.Name)
	}
	return m.openOnce(ctx, manifest.Solve, manifest.Guide{Network: m.Config.Operator.Network})
}

// openOnce opens a task's network on its first use.
func (m *Model) openOnce(ctx context.Context, task string, guide manifest.Guide) (*Network, error) {
	m.mu.Lock()
	n := m.networks[task]
	m.mu.Unlock()
	if n != nil {
		return n, nil
	}
	n, err := openNetwork(m.Folder(ctx), guide) // This may be a download, so it must not hold the lock.
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.closed:
		n.File.Close()
		return nil, errClosed
	case m.networks[task] != nil:
		n.File.Close()
	default:
		m.networks[task], m.files = n, append(m.files, n.File)
	}
	return m.networks[task], nil
}
