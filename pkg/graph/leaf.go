package graph

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// Input returns a tensor whose numbers are given by name each time the graph runs.
func Input(name string, shape ...int) Value {
	return newValue(OpInput, slices.Clone(shape), Attrs{Name: name})
}

// Const returns a tensor that holds a copy of data, in row-major order.
func Const[T float32 | float64 | int](data []T, shape ...int) Value {
	v := newValue(OpConst, slices.Clone(shape), Attrs{Data: make([]float64, len(data))})
	if v.Size() != len(data) {
		Refuse("const: shape %v needs %d numbers but got %d", shape, v.Size(), len(data))
	}
	for i, x := range data {
		v.n.attrs.Data[i] = float64(x)
	}
	return v
}

// Scalar returns a constant of rank 0, which broadcasts to any shape.
func Scalar(x float64) Value { return Const([]float64{x}) }

// Iota returns the vector 0, 1, ..., n-1.
func Iota(n int) Value {
	Shape{n}.check(OpConst)
	return Const(sequence(n), n)
}

func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Weight refers to little-endian float32 numbers in a file, so that a model need not sit in memory.
type Weight struct {
	File   io.ReaderAt
	Offset int64
	Shape  Shape
}

// Value returns the weight as a tensor.
func (w *Weight) Value() Value { return newValue(OpWeight, w.Shape, Attrs{Weight: w}) }

// Read loads the weight's numbers.
func (w *Weight) Read() ([]float32, error) {
	data := make([]float32, w.Shape.Size())
	if err := binary.Read(io.NewSectionReader(w.File, w.Offset, 4*int64(len(data))), binary.LittleEndian, data); err != nil {
		return nil, fmt.Errorf("reading a weight of shape %v: %w", w.Shape, err)
	}
	return data, nil
}
