package fmps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/pkg/graph"
)

// Network is a fixed network that works beside a model: a guide, or a forward operator.
type Network struct {
	guide Guide
	file  *onnx.Model
	id    uint64 // tells it from all others, in the key of a plan
}

var lastNetwork atomic.Uint64

var errNoNetwork = errors.New("the network is nil or was never opened; make it with OpenNetwork")

// OpenNetwork opens an ONNX file with one input, or a .json file that holds a [Guide]. The files
// stay open until Close, as a model's do.
func OpenNetwork(folder fs.FS, name string) (*Network, error) {
	if folder == nil {
		return nil, errNoFolder
	}
	guide := Guide{Network: name}
	if strings.EqualFold(path.Ext(name), ".json") {
		var err error
		if guide, err = readGuide(folder, name); err != nil {
			return nil, err
		}
	}
	return openNetwork(folder, guide)
}

func openNetwork(folder fs.FS, guide Guide) (*Network, error) {
	file, err := onnx.Open(folder, path.Clean(guide.Network))
	if err != nil {
		return nil, err
	}
	if len(file.Inputs) != 1 {
		file.Close()
		return nil, fmt.Errorf("%s must have one input, the picture, but has %d", guide.Network, len(file.Inputs))
	}
	return &Network{guide, file, lastNetwork.Add(1)}, nil
}

// check refuses a nil or zero Network.
func (n *Network) check() error {
	if n == nil || n.file == nil {
		return errNoNetwork
	}
	return nil
}

// Name returns what its guide calls it, or else the name of its file.
func (n *Network) Name() string {
	if n.check() != nil {
		return ""
	}
	return cmp.Or(n.guide.Name, path.Base(n.guide.Network))
}

// Files lists the files of its structure and its weights.
func (n *Network) Files() []string {
	if n.check() != nil {
		return nil
	}
	return n.file.Files()
}

// Close closes its files. It does nothing to a nil or closed network.
func (n *Network) Close() {
	if n.check() == nil {
		n.file.Close()
	}
}

// Apply is the network as an [Operator]. It returns the first output, with its axes after the batch
// folded as [NewArray] folds them.
func (n *Network) Apply(x graph.Value) graph.Value {
	y := n.outputs(x)[0]
	shape := folded(y.Shape()[1:])
	return y.Reshape(x.Dim(0), shape[0], shape[1], shape[2])
}

// outputs takes the samples in turn if the network cannot take them at once. Each output starts with the batch.
func (n *Network) outputs(x graph.Value) []graph.Value {
	must(n.check())
	outputs, err := n.file.Apply(nil, x)
	unbatched := func(y graph.Value) bool { return y.Rank() == 0 || y.Dim(0) != x.Dim(0) }
	if x.Dim(0) == 1 {
		if err != nil {
			graph.Refuse("%s: %w", n.guide.Network, err)
		}
		for i, y := range outputs {
			if unbatched(y) {
				outputs[i] = y.Reshape(append([]int{1}, y.Shape()...)...)
			}
		}
		return outputs
	}
	first := n.outputs(x.Slice(0, 0, 1))
	if err == nil && slices.EqualFunc(outputs, first, func(all, one graph.Value) bool { return all.Shape().Equal(one.Shape().Replace(0, x.Dim(0))) }) {
		return outputs
	}
	for sample := 1; sample < x.Dim(0); sample++ {
		for i, y := range n.outputs(x.Slice(0, sample, 1)) {
			first[i] = graph.Concat(0, first[i], y)
		}
	}
	return first
}

// A ContextFS is a model folder that fetches its files. A file that a run is the first to need, such
// as a guide's, is opened with that run's context.
type ContextFS interface {
	fs.FS
	WithContext(ctx context.Context) fs.FS
}

func (m *Model) folderFor(ctx context.Context) fs.FS {
	if folder, fetches := m.folder.(ContextFS); fetches {
		return folder.WithContext(ctx)
	}
	return m.folder
}

// own returns one of the model's own networks, and opens it if this is its first use.
func (m *Model) own(ctx context.Context, task string, guide Guide) (*Network, error) {
	m.mu.Lock()
	n := m.networks[task]
	m.mu.Unlock()
	if n != nil {
		return n, nil
	}
	n, err := openNetwork(m.folderFor(ctx), guide) // It may be a download, which must not hold up other runs.
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.closed:
		n.Close()
		return nil, errClosed
	case m.networks[task] != nil:
		n.Close()
	default:
		m.networks[task], m.files = n, append(m.files, n.file)
	}
	return m.networks[task], nil
}
