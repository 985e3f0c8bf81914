package graph

import "slices"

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
	checkTable(n)
	return Const(sequence(n), n)
}

func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
