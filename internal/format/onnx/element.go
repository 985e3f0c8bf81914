package onnx

import (
	"fmt"
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// Element is the type of a tensor's elements, numbered as in TensorProto.DataType.
type Element int

// The element types that can be read.
const (
	Float32  Element = 1
	Int32    Element = 6
	Int64    Element = 7
	Bool     Element = 9
	Float16  Element = 10
	Float64  Element = 11
	BFloat16 Element = 16
)

// Whole reports whether the elements are integers or booleans.
func (e Element) Whole() bool { return e == Int32 || e == Int64 || e == Bool }

func (e Element) unsupported() error {
	return fmt.Errorf("%w element type %d; use floats of 16 bits or more, int32, int64 or bool", ErrUnsupported, e)
}

var elementTypes = map[Element]struct {
	bytes  int
	decode func(bits uint64) float64
}{
	Float32:  {4, graph.Float32.Decode},
	Float16:  {2, graph.Float16.Decode},
	BFloat16: {2, graph.BFloat16.Decode},
	Float64:  {8, math.Float64frombits},
	Int32:    {4, func(bits uint64) float64 { return float64(int32(bits)) }},
	Int64:    {8, func(bits uint64) float64 { return float64(int64(bits)) }},
	Bool:     {1, func(bits uint64) float64 { return float64(bits) }},
}

// encodings has the types whose large tensors can stay in their file.
var encodings = map[Element]graph.Encoding{Float32: graph.Float32, Float16: graph.Float16, BFloat16: graph.BFloat16}
