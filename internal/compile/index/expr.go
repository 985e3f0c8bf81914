// Package index is the algebra of positions in a tensor. It simplifies the divisions that reshapes
// and transposes bring, so that a kernel can read through any chain of views at little cost, and
// can tell when four neighbouring results read four neighbouring numbers.
package index

import (
	"cmp"
	"slices"
	"strconv"
)

// Expr is a constant plus whole multiples of atoms. The zero Expr is the constant 0.
type Expr struct {
	terms    []term // ordered by atom, with no zero multiple
	constant int
}

type term struct {
	atom     *atom
	multiple int
}

// An atom is a variable, or an operation that cannot be simplified. It lies in [0, limit).
type atom struct {
	id    int
	limit int
	name  string // of a variable

	op       operation
	operand  Expr
	n        int
	quotient *atom // of a remainder: operand/n, if that is a single atom
}

type operation int

const (
	variable operation = iota
	quotient
	remainder
	clamp
)

func (a *atom) expr() Expr { return Expr{terms: []term{{a, 1}}} }

// Const returns a constant.
func Const(n int) Expr { return Expr{constant: n} }

// Times returns e * n.
func (e Expr) Times(n int) Expr {
	if n == 0 {
		return Expr{}
	}
	product := Expr{slices.Clone(e.terms), e.constant * n}
	for i := range product.terms {
		product.terms[i].multiple *= n
	}
	return product
}

// Plus returns e + f.
func (e Expr) Plus(f Expr) Expr {
	sum := Expr{slices.Clone(e.terms), e.constant + f.constant}
	for _, t := range f.terms {
		i, found := slices.BinarySearchFunc(sum.terms, t, func(a, b term) int { return cmp.Compare(a.atom.id, b.atom.id) })
		if !found {
			sum.terms = slices.Insert(sum.terms, i, t)
		} else if sum.terms[i].multiple += t.multiple; sum.terms[i].multiple == 0 {
			sum.terms = slices.Delete(sum.terms, i, i+1)
		}
	}
	return sum.rejoined()
}

// rejoined replaces (x/n)*n + x%n by x.
func (e Expr) rejoined() Expr {
	for _, low := range e.terms {
		if high := (term{low.atom.quotient, low.multiple * low.atom.n}); slices.Contains(e.terms, high) {
			rest := slices.DeleteFunc(slices.Clone(e.terms), func(t term) bool { return t == low || t == high })
			return Expr{rest, e.constant}.Plus(low.atom.operand.Times(low.multiple))
		}
	}
	return e
}

// Range returns bounds on e. Both are included.
func (e Expr) Range() (low, high int) {
	low, high = e.constant, e.constant
	for _, t := range e.terms {
		reach := t.multiple * (t.atom.limit - 1)
		low, high = low+min(reach, 0), high+max(reach, 0)
	}
	return low, high
}

func (e Expr) within(n int) bool {
	low, high := e.Range()
	return low >= 0 && high < n
}

// Uses reports whether e depends on a variable.
func (e Expr) Uses(v Expr) bool {
	return len(v.terms) > 0 && slices.ContainsFunc(e.terms, func(t term) bool {
		return t.atom == v.terms[0].atom || t.atom.operand.Uses(v)
	})
}

// Affine writes e as an offset plus a multiple of each variable, if it has that form.
func (e Expr) Affine(variables []Expr) (offset int, multiples []int, ok bool) {
	multiples = make([]int, len(variables))
	for _, t := range e.terms {
		i := slices.IndexFunc(variables, func(v Expr) bool { return len(v.terms) > 0 && v.terms[0].atom == t.atom })
		if i < 0 {
			return 0, nil, false
		}
		multiples[i] = t.multiple
	}
	return e.constant, multiples, true
}

// Key returns a string that equal expressions of one [Space] share.
func (e Expr) Key() string {
	key := strconv.AppendInt(nil, int64(e.constant), 10)
	for _, t := range e.terms {
		key = strconv.AppendInt(append(key, '+'), int64(t.multiple), 10)
		key = strconv.AppendInt(append(key, '*'), int64(t.atom.id), 10)
	}
	return string(key)
}

// split writes e as n*high + low, where high takes every term that n divides.
func (e Expr) split(n int) (high, low Expr) {
	low.constant = (e.constant%n + n) % n
	high.constant = (e.constant - low.constant) / n
	for _, t := range e.terms {
		if t.multiple%n == 0 {
			high.terms = append(high.terms, term{t.atom, t.multiple / n})
		} else {
			low.terms = append(low.terms, t)
		}
	}
	return high, low
}

// factor writes e as g*high + low with low in [0, g), for the largest divisor g of n that it finds.
// It returns g = 1 if there is none.
func (e Expr) factor(n int) (g int, high, low Expr) {
	g, high = 1, e
	for _, t := range e.terms {
		if candidate := gcd(n, max(t.multiple, -t.multiple)); candidate > g {
			if h, l := e.split(candidate); l.within(candidate) {
				g, high, low = candidate, h, l
			}
		}
	}
	return g, high, low
}

// single returns the atom that e consists of, or nil.
func (e Expr) single() *atom {
	if e.constant == 0 && len(e.terms) == 1 && e.terms[0].multiple == 1 {
		return e.terms[0].atom
	}
	return nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
