// Package interp evaluates a graph on the host, in float64 and in the most obvious way.
// It folds constants, and it is the oracle that the GPU kernels are tested against.
package interp

import (
	"fmt"
	"iter"
	"math"
	"slices"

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

// Work returns about how many operations [Run] would take, or why it would fail. It keeps no more numbers than that.
func Work(v graph.Value, inputs Inputs) (work int, err error) {
	for _, node := range graph.Sort(v) {
		terms := 1
		switch node.Op() {
		case graph.OpInput:
			if _, err := leaf(node, inputs); err != nil {
				return 0, err
			}
		case graph.OpMatMul:
			terms = node.Arg(0).Dim(2)
		case graph.OpConv:
			terms = node.Arg(1).Shape()[:3].Size()
		default:
		}
		work = min(work+node.Size()*terms, math.MaxInt/2)
	}
	return work, nil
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

// Transposed copies numbers of a shape as [graph.Value.Transpose] orders them.
func Transposed[T any](numbers []T, shape graph.Shape, order []int) []T {
	result, strides := make([]T, len(numbers)), shape.Strides()
	for i := range result {
		offset, rest := 0, i
		for _, axis := range slices.Backward(order) {
			offset, rest = offset+rest%shape[axis]*strides[axis], rest/shape[axis]
		}
		result[i] = numbers[offset]
	}
	return result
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
