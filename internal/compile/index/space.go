package index

import "slices"

// Space holds the atoms of one shader function. The zero Space is ready to use.
type Space struct {
	count   int
	derived map[derivation]*atom
}

type derivation struct {
	op      operation
	operand string
	n       int
}

// Var returns a variable that lies in [0, limit), and is written as name.
func (s *Space) Var(name string, limit int) Expr {
	if limit == 1 {
		return Expr{}
	}
	s.count++
	return (&atom{id: s.count, limit: limit, name: name}).expr()
}

func (s *Space) derive(op operation, operand Expr, n, limit int) *atom {
	key := derivation{op, operand.Key(), n}
	if s.derived == nil {
		s.derived = map[derivation]*atom{}
	}
	if s.derived[key] == nil {
		s.count++
		s.derived[key] = &atom{id: s.count, limit: limit, op: op, operand: operand, n: n}
	}
	return s.derived[key]
}

// separate writes e, which is never negative, as n*whole + rest, where rest is never negative either.
func separate(e Expr, n int) (whole, rest Expr) {
	whole, rest = e.split(n)
	if low, _ := rest.Range(); low < 0 {
		borrowed := (n - 1 - low) / n
		return whole.Plus(Const(-borrowed)), rest.Plus(Const(borrowed * n))
	}
	return whole, rest
}

// Div returns e/n, rounded down.
func (s *Space) Div(e Expr, n int) Expr {
	whole, rest := separate(e, n)
	if rest.within(n) {
		return whole
	}
	if g, high, _ := rest.factor(n); g > 1 {
		return whole.Plus(s.Div(high, n/g))
	}
	if a := rest.single(); a != nil && a.op == quotient {
		return whole.Plus(s.Div(a.operand, a.n*n))
	}
	_, high := rest.Range()
	return whole.Plus(s.derive(quotient, rest, n, high/n+1).expr())
}

// Mod returns e modulo n.
func (s *Space) Mod(e Expr, n int) Expr {
	_, rest := separate(e, n)
	if rest.within(n) {
		return rest
	}
	if g, high, low := rest.factor(n); g > 1 {
		return s.Mod(high, n/g).Times(g).Plus(low)
	}
	if a := rest.single(); a != nil && a.op == remainder && a.n%n == 0 {
		return s.Mod(a.operand, n)
	}
	a := s.derive(remainder, rest, n, n)
	a.quotient = s.Div(rest, n).single()
	return a.expr()
}

// Test is the condition that Expr lies in [0, Limit).
type Test struct {
	Expr  Expr
	Limit int
}

// Always reports whether the test cannot fail.
func (t Test) Always() bool { return t.Expr.within(t.Limit) }

// Never reports whether the test cannot pass.
func (t Test) Never() bool {
	low, high := t.Expr.Range()
	return high < 0 || low >= t.Limit
}

// Confine returns a test of whether e lies in [0, n), and an expression that always lies there and
// equals e whenever the test passes.
func (s *Space) Confine(e Expr, n int) (Expr, Test) {
	if test := (Test{e, n}); test.Always() {
		return e, test
	} else if test.Never() {
		return Const(n - 1), test
	}
	if g, high, low := e.factor(n); g > 1 {
		confined, test := s.Confine(high, n/g)
		return confined.Times(g).Plus(low), test
	}
	if n == 1 {
		return Expr{}, Test{e, n}
	}
	return s.derive(clamp, e, n, n).expr(), Test{e, n}
}

// Substitute returns e with a number in place of a variable.
func (s *Space) Substitute(e, v Expr, number int) Expr {
	result := Const(e.constant)
	for _, t := range e.terms {
		part := t.atom.expr()
		if part.Uses(v) {
			switch operand := s.Substitute(t.atom.operand, v, number); t.atom.op {
			case variable:
				part = Const(number)
			case quotient:
				part = s.Div(operand, t.atom.n)
			case remainder:
				part = s.Mod(operand, t.atom.n)
			case clamp:
				part, _ = s.Confine(operand, t.atom.n)
			}
		}
		result = result.Plus(part.Times(t.multiple))
	}
	return result
}

// Dot returns the sum of each coordinate times its stride.
func Dot(coordinates []Expr, strides []int) Expr {
	var sum Expr
	for i, c := range coordinates {
		sum = sum.Plus(c.Times(strides[i]))
	}
	return sum
}

// Unflatten returns the coordinates of a row-major offset into axes of the given sizes.
func (s *Space) Unflatten(offset Expr, sizes []int) []Expr {
	coordinates := make([]Expr, len(sizes))
	for axis, n := range slices.Backward(sizes) {
		coordinates[axis], offset = s.Mod(offset, n), s.Div(offset, n)
	}
	return coordinates
}

// Restride takes a row-major offset into axes of the given sizes, and returns the offset of the
// same coordinates where the axes have the given strides.
func (s *Space) Restride(offset Expr, sizes, strides []int) Expr {
	// Axes that stay neighbours are treated as one, which saves their division.
	var runs, runStrides []int
	for axis, n := range sizes {
		if last := len(runs) - 1; last >= 0 && runStrides[last] == n*strides[axis] {
			runs[last], runStrides[last] = runs[last]*n, strides[axis]
		} else if n > 1 {
			runs, runStrides = append(runs, n), append(runStrides, strides[axis])
		}
	}
	return Dot(s.Unflatten(offset, runs), runStrides)
}
