package index

import (
	"fmt"
	"math/bits"
	"strings"
)

// WGSL returns e as an expression of type u32, in which a negative number wraps around.
// For each atom that has no name yet, it first passes a definition to declare, which returns a name.
func (e Expr) WGSL(declare func(definition string) string) string {
	var added, subtracted []string
	place := func(sign int, text string) {
		if sign > 0 {
			added = append(added, text)
		} else if sign < 0 {
			subtracted = append(subtracted, text)
		}
	}
	for _, t := range e.terms {
		if t.atom.name == "" {
			t.atom.name = declare(t.atom.definition(declare))
		}
		if size := max(t.multiple, -t.multiple); size == 1 {
			place(t.multiple, t.atom.name)
		} else {
			place(t.multiple, fmt.Sprintf("%s * %du", t.atom.name, uint32(size)))
		}
	}
	place(e.constant, fmt.Sprintf("%du", uint32(max(e.constant, -e.constant))))
	if len(added) == 0 {
		added = []string{"0u"}
	}
	return strings.Join(append([]string{strings.Join(added, " + ")}, subtracted...), " - ")
}

// WGSL returns the test as an expression of type bool.
func (t Test) WGSL(declare func(definition string) string) string {
	return fmt.Sprintf("(%s < %du)", t.Expr.WGSL(declare), t.Limit)
}

func (a *atom) definition(declare func(string) string) string {
	operand := a.operand.WGSL(declare)
	if a.op == clamp {
		return fmt.Sprintf("min(%s, %du)", operand, a.n-1)
	}
	if a.operand.single() == nil {
		operand = "(" + operand + ")"
	}
	// Software adapters do not turn a division by a power of two into a shift themselves.
	switch powerOfTwo := a.n&(a.n-1) == 0; {
	case a.op == quotient && powerOfTwo:
		return fmt.Sprintf("%s >> %du", operand, bits.TrailingZeros(uint(a.n)))
	case a.op == quotient:
		return fmt.Sprintf("%s / %du", operand, a.n)
	case powerOfTwo:
		return fmt.Sprintf("%s & %du", operand, a.n-1)
	default:
		return fmt.Sprintf("%s %% %du", operand, a.n)
	}
}
