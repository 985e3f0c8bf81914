package fmps

import (
	"io/fs"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/pkg/graph"
)

// Network is a frozen network that works beside a model: a guide, or a forward operator.
type Network struct{ opened model.Network }

// OpenNetwork opens an ONNX file with one input, or a .json file that holds a [Guide]. The files stay open until Close,
// as a model's do.
func OpenNetwork(folder fs.FS, name string) (*Network, error) {
	opened, err := model.OpenNetwork(folder, name)
	if err != nil {
		return nil, err
	}
	return &Network{*opened}, nil
}

func (n *Network) internal() *model.Network {
	if n == nil {
		return nil
	}
	return &n.opened
}

// Name returns what its guide calls it, or else the name of its file.
func (n *Network) Name() string {
	if n.internal().Check() != nil {
		return ""
	}
	return n.opened.Name()
}

// Files lists the files of its structure and its weights.
func (n *Network) Files() []string {
	if n.internal().Check() != nil {
		return nil
	}
	return n.opened.File.Files()
}

// Close closes its files. It does nothing to a nil or closed network.
func (n *Network) Close() {
	if n.internal().Check() == nil {
		n.opened.File.Close()
	}
}

// Apply is the network as an [Operator]. It returns the first output, with its axes after the batch folded as
// [NewArray] folds them.
func (n *Network) Apply(x graph.Value) graph.Value {
	if err := n.internal().Check(); err != nil {
		graph.Refuse("%w", err) // An operator has no other way to fail.
	}
	return n.opened.Apply(x)
}
