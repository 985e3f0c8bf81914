// Package eval evaluates a graph on the host, in float64 and in the most obvious way.
// It folds constants, and it is the oracle that the GPU kernels are tested against.
package eval

import (
	"fmt"
	"iter"

	"github.com/fmps/fmps/pkg/graph"
)

// Inputs gives the numbers of a graph's inputs, by name and in row-major order.
type Inputs map[string][]float64

// Run returns the elements of v in row-major order. The caller must not change them.
func Run(v graph.Value, inputs Inputs) ([]float64, error) {
	results := map[graph.Value]tensor{}
	for _, node := range graph.Sort(v) {
		if node.Op().Kind() == graph.Leaf {
			data, err := leaf(node, inputs)
			if err != nil {
				return nil, err
			}
			results[node] = tensor{node.Shape(), data}
			continue
		}
		args := make([]tensor, len(node.Args()))
		for i, arg := range node.Args() {
			args[i] = results[arg]
		}
		out := zeros(node.Shape())
		if primitive, ok := primitives[node.Op()]; ok {
			primitive(out, args, node.Attrs())
		} else {
			mapElements(out, args, functions[node.Op()])
		}
		results[node] = out
	}
	return results[v].data, nil
}

func leaf(v graph.Value, inputs Inputs) ([]float64, error) {
	switch attrs := v.Attrs(); v.Op() {
	case graph.OpInput:
		if data := inputs[attrs.Name]; len(data) == v.Size() {
			return data, nil
		}
		return nil, fmt.Errorf("it depends on the input %q, whose numbers are not known", attrs.Name)
	case graph.OpWeight:
		return attrs.Weight.Read()
	default:
		return attrs.Data, nil
	}
}

// Convert copies numbers into another type.
func Convert[To float32 | float64, From float32 | float64 | int](numbers []From) []To {
	converted := make([]To, len(numbers))
	for i, x := range numbers {
		converted[i] = To(x)
	}
	return converted
}

type tensor struct {
	shape graph.Shape
	data  []float64
}

func zeros(shape graph.Shape) tensor { return tensor{shape, make([]float64, shape.Size())} }

// at returns the element at a position. An axis of size 1 accepts any coordinate.
func (t tensor) at(position ...int) *float64 {
	offset := 0
	for axis, n := range t.shape {
		if n != 1 {
			offset = offset*n + position[axis]
		}
	}
	return &t.data[offset]
}

// positions yields the offset and the coordinates of each element. The receiver may change the coordinates.
func (t tensor) positions() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		position, strides := make([]int, len(t.shape)), t.shape.Strides()
		for offset := range t.data {
			for axis, n := range t.shape {
				position[axis] = offset / strides[axis] % n
			}
			if !yield(offset, position) {
				return
			}
		}
	}
}
