package graph

import "slices"

// MaxSize is the largest number of elements in a tensor: 4 GiB of float32, the most that a GPU binds.
const MaxSize = 1 << 30

// largestTable is the most numbers in a table of positions. The host holds those.
const largestTable = 1 << 22

func checkTable(shape ...int) {
	if Shape(shape).Check(); Shape(shape).Size() > largestTable {
		Refuse("a table of %v positions has more than the limit of %d", shape, largestTable)
	}
}

// Shape lists the sizes of a tensor's axes. Elements lie in row-major order.
type Shape []int

// Size returns the number of elements.
func (s Shape) Size() int {
	size := 1
	for _, n := range s {
		size *= n
	}
	return size
}

// Strides returns, for each axis, the distance in elements between neighbours along it.
func (s Shape) Strides() []int {
	strides := make([]int, len(s))
	stride := 1
	for axis, n := range slices.Backward(s) {
		strides[axis] = stride
		stride *= n
	}
	return strides
}

// Equal reports whether the two shapes are the same.
func (s Shape) Equal(t Shape) bool { return slices.Equal(s, t) }

// Replace returns a copy of s with any number of sizes in place of one axis.
func (s Shape) Replace(axis int, sizes ...int) Shape {
	return slices.Concat(s[:axis], sizes, s[axis+1:])
}

// Check refuses a shape that no kernel could address.
func (s Shape) Check() {
	size := 1
	for _, n := range s {
		if n < 0 {
			Refuse("shape %v has a negative size", s)
		}
		if n > MaxSize/size {
			Refuse("shape %v has more than the limit of %d elements", s, MaxSize)
		}
		size *= max(n, 1)
	}
}

// withRank prepends axes of size 1.
func (s Shape) withRank(rank int) Shape {
	return slices.Concat(slices.Repeat(Shape{1}, rank-len(s)), s)
}

// BroadcastShapes returns the smallest shape that all of these broadcast to, by NumPy's rules.
func BroadcastShapes(shapes ...Shape) Shape {
	rank := 0
	for _, s := range shapes {
		rank = max(rank, len(s))
	}
	common := Shape{}.withRank(rank)
	for _, s := range shapes {
		for axis, n := range s.withRank(rank) {
			if common[axis] == 1 {
				common[axis] = n
			} else if n != 1 && n != common[axis] {
				Refuse("shapes %v do not broadcast together", shapes)
			}
		}
	}
	return common
}
