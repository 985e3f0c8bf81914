package onnx

import (
	"maps"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// firstFixed gives, for an operator, the first of its inputs that training must leave alone: angles,
// whose frequencies a small change would scramble; statistics; and whatever sets a size or a bound.
var firstFixed = map[string]int{
	"Sin": 0, "Cos": 0, "Range": 0, "ConstantOfShape": 0, "BatchNormalization": 3, "RotaryEmbedding": 1,
	"Resize": 1, "Upsample": 1, "Reshape": 1, "Expand": 1, "Tile": 1, "Slice": 1, "Pad": 1, "Clip": 1, "Pow": 1,
	"Gather": 1,
}

// Parameters returns the tensors that training may change. A file does not say which were learned, so
// these are all that hold several floats and that nothing fixed is computed from.
func (m *Model) Parameters() map[string]graph.Value {
	fixed := map[string]bool{}
	for _, n := range slices.Backward(m.nodes) {
		first, limited := firstFixed[n.op]
		// A size says nothing of the numbers, and what comes before a whole layer is plainly learned. A MatMul may be a table
		// of frequencies.
		inherits := slices.ContainsFunc(n.outputs, func(name string) bool { return fixed[name] }) &&
			!slices.Contains([]string{"Shape", "Size", "Conv", "ConvTranspose", "Gemm"}, n.op)
		for i, name := range n.inputs {
			fixed[name] = fixed[name] || inherits || (limited && i >= first)
		}
	}
	parameters := map[string]graph.Value{}
	for name, tensor := range m.initializers {
		if _, isFloat := encodings[tensor.Element]; isFloat && tensor.Size() > 1 && !fixed[name] {
			parameters[name] = tensor.Value
		}
	}
	return parameters
}

// With returns the model with other values in place of some of its tensors. The two share their files.
func (m *Model) With(values map[string]graph.Value) *Model {
	changed := *m
	changed.initializers = maps.Clone(m.initializers)
	for name, value := range values {
		changed.initializers[name] = Tensor{value, m.initializers[name].Element}
	}
	return &changed
}
