package compile

import (
	"fmt"

	"github.com/fmps/fmps/internal/index"
	"github.com/fmps/fmps/pkg/graph"
)

// Packing is a weight in the order that a kernel wants. The host reorders it on its way to the
// GPU, which takes less time than compiling a shader to do so, and needs no second buffer.
type Packing struct {
	weight  *graph.Weight
	shape   graph.Shape
	strides []int
	offset  int
}

// packingOf returns nil unless v is a weight, seen through fixed strides.
func packingOf(v graph.Value) *Packing {
	source := underStrides(v)
	if source.Op() != graph.OpWeight {
		return nil
	}
	var space index.Space
	coordinates := make([]index.Expr, v.Rank())
	for axis, n := range v.Shape() {
		coordinates[axis] = space.Var("", n)
	}
	at := index.Dot(coordinates, v.Shape().Strides())
	for view := v; view != source; view = view.Arg(0) {
		at = throughStrides(&space, view, at)
	}
	offset, strides, ok := at.Affine(coordinates)
	if !ok {
		return nil
	}
	return &Packing{source.Attrs().Weight, v.Shape(), strides, offset}
}

// PackingKey is equal for packings that hold the same numbers.
type PackingKey struct {
	weight *graph.Weight
	order  string
}

// Key identifies the packing, so that plans can share its buffer.
func (p *Packing) Key() PackingKey {
	return PackingKey{p.weight, fmt.Sprint(p.shape, p.strides, p.offset)}
}

// Read loads the weight and reorders it.
func (p *Packing) Read() ([]float32, error) {
	source, err := p.weight.Read()
	if err != nil {
		return nil, err
	}
	packed := make([]float32, 0, p.shape.Size())
	var copyAxis func(axis, offset int)
	copyAxis = func(axis, offset int) {
		if axis == len(p.shape) {
			packed = append(packed, source[offset])
			return
		}
		for range p.shape[axis] {
			copyAxis(axis+1, offset)
			offset += p.strides[axis]
		}
	}
	copyAxis(0, p.offset)
	return packed, nil
}
