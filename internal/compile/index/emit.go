package index

// A Machine computes with unsigned integers of type T, in which a negative number wraps around.
type Machine[T any] interface {
	Constant(n int) T
	Variable(name string) T
	Add(a, b T) T
	Multiply(a T, n int) T
	Divide(a T, n int) T
	Remainder(a T, n int) T
	Min(a T, n int) T
	// Once returns what compute does, but calls it only the first time for an id.
	Once(id int, compute func() T) T
}

// Emit computes an expression on a machine.
func Emit[T any](m Machine[T], e Expr) T {
	sum := m.Constant(e.constant)
	for _, t := range e.terms {
		sum = m.Add(m.Multiply(emitAtom(m, t.atom), t.multiple), sum)
	}
	return sum
}

func emitAtom[T any](m Machine[T], a *atom) T {
	if a.op == variable {
		return m.Variable(a.name)
	}
	return m.Once(a.id, func() T {
		switch operand := Emit(m, a.operand); a.op {
		case quotient:
			return m.Divide(operand, a.n)
		case remainder:
			return m.Remainder(operand, a.n)
		default:
			return m.Min(operand, a.n-1)
		}
	})
}
