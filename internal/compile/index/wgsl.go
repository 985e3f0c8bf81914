package index

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"
)

// A Printer writes the expressions of one [Space] in WGSL.
type Printer struct {
	declare func(definition string) (name string)
	derived map[*atom]string
	renamed map[string]string
}

// NewPrinter returns a printer that passes each division and clamp to declare, once, and then uses its name.
func NewPrinter(declare func(definition string) (name string)) Printer {
	return Printer{declare, map[*atom]string{}, map[string]string{}}
}

// Rename has a variable written under another name.
func (p Printer) Rename(variable, name string) { p.renamed[variable] = name }

func (p Printer) name(a *atom) string {
	if a.op == variable {
		return cmp.Or(p.renamed[a.name], a.name)
	}
	if p.derived[a] == "" {
		p.derived[a] = p.declare(p.definition(a))
	}
	return p.derived[a]
}

// Expr returns an expression of type u32, in which a negative number wraps around.
func (p Printer) Expr(e Expr) string {
	var added, subtracted []string
	place := func(sign int, text string) {
		if sign > 0 {
			added = append(added, text)
		} else if sign < 0 {
			subtracted = append(subtracted, text)
		}
	}
	for _, t := range e.terms {
		if size := max(t.multiple, -t.multiple); size == 1 {
			place(t.multiple, p.name(t.atom))
		} else {
			place(t.multiple, fmt.Sprintf("%s * %du", p.name(t.atom), uint32(size)))
		}
	}
	place(e.constant, fmt.Sprintf("%du", uint32(max(e.constant, -e.constant))))
	if len(added) == 0 {
		added = []string{"0u"}
	}
	return strings.Join(append([]string{strings.Join(added, " + ")}, subtracted...), " - ")
}

// Test returns an expression of type bool.
func (p Printer) Test(t Test) string {
	return fmt.Sprintf("(%s < %du)", p.Expr(t.Expr), t.Limit)
}

func (p Printer) definition(a *atom) string {
	operand := p.Expr(a.operand)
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
