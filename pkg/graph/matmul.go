package graph

import "slices"

// MatMul returns the matrix product by NumPy's rules: leading axes broadcast, and a vector stands
// for a row on the left or a column on the right.
func (v Value) MatMul(w Value) Value {
	switch {
	case v.Rank() == 1:
		product := v.Reshape(1, -1).MatMul(w)
		return product.Reshape(product.Shape().Replace(max(w.Rank()-2, 0))...)
	case w.Rank() == 1:
		product := v.MatMul(w.Reshape(-1, 1))
		return product.Reshape(product.Shape().Replace(product.Axis(-1))...)
	}
	m, k, n := v.Dim(-2), v.Dim(-1), w.Dim(-1)
	if w.Dim(-2) != k {
		Refuse("matmul: %v and %v differ in their inner size", v.Shape(), w.Shape())
	}
	batch := BroadcastShapes(v.Shape()[:v.Rank()-2], w.Shape()[:w.Rank()-2])
	matrices := func(rows, columns int) Shape { return slices.Concat(batch, Shape{rows, columns}) }
	if v.Size() == 0 || w.Size() == 0 {
		return Scalar(0).Broadcast(matrices(m, n)...)
	}
	if w.Size() == k*n { // One matrix serves the whole batch, whose rows can be stacked.
		v, w = v.Reshape(1, -1, k), w.Reshape(1, k, n)
	} else {
		v = v.Broadcast(matrices(m, k)...).Reshape(-1, m, k)
		w = w.Broadcast(matrices(k, n)...).Reshape(-1, k, n)
	}
	return newValue(OpMatMul, Shape{v.Dim(0), v.Dim(1), n}, Attrs{}, v, w).Reshape(matrices(m, n)...)
}
