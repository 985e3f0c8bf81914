package ir

import (
	"fmt"

	"github.com/fmps/fmps/pkg/graph"
)

// A Formula is an elementwise primitive in WGSL. It may call the functions of math.wgsl.
type Formula struct {
	Text     string // with a %s for each argument
	Work     int    // roughly, in instructions
	UsesMath bool
}

// With returns the formula applied to named arguments.
func (f Formula) With(names []string) string {
	args := make([]any, len(names))
	for i, name := range names {
		args[i] = name
	}
	return fmt.Sprintf(f.Text, args...)
}

// Formulas has each elementwise primitive. Both printers read them.
var Formulas = map[graph.Op]Formula{
	graph.OpNeg:     {"-%s", 1, false},
	graph.OpAbs:     {"abs(%s)", 1, false},
	graph.OpFloor:   {"floor(%s)", 1, false},
	graph.OpExp:     {"exp(%s)", 3, false},
	graph.OpLog:     {"log(%s)", 3, false},
	graph.OpSqrt:    {"sqrt(%s)", 2, false},
	graph.OpSin:     {"shifted_sin(%s, 0.0)", 25, true},
	graph.OpCos:     {"shifted_sin(%s, 1.0)", 25, true},
	graph.OpTanh:    {"bounded_tanh(%s)", 6, true},
	graph.OpSigmoid: {"sigmoid(%s)", 5, true},
	graph.OpErf:     {"error_function(%s)", 12, true},
	graph.OpF16:     {"round_to_f16(%s)", 12, true},
	graph.OpBF16:    {"round_off_bits(%s, 16u)", 6, true},
	graph.OpAdd:     {"%s + %s", 1, false},
	graph.OpSub:     {"%s - %s", 1, false},
	graph.OpMul:     {"%s * %s", 1, false},
	graph.OpDiv:     {"%s / %s", 2, false},
	graph.OpRem:     {"exact_remainder(%s, %s)", 80, true},
	graph.OpPow:     {"signed_pow(%s, %s)", 12, true},
	graph.OpMax:     {"max(%s, %s)", 1, false},
	graph.OpMin:     {"min(%s, %s)", 1, false},
	graph.OpLess:    {"Value(%s < %s)", 1, false},
	graph.OpEqual:   {"Value(%s == %s)", 1, false},
	graph.OpWhere:   {"select(%[3]s, %[2]s, %[1]s != Value())", 1, false},
	graph.OpNoise:   {"normal_noise(%s, %s, %s, %s)", 60, true},
}
