package cpu

import (
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/compile/wasm"
)

// This file gives WGSL's operators and built-in functions their instructions.

type kind int

const (
	floats kind = iota
	uints
	bools // each lane has all its bits set, or none
)

// An operand is a vector in a formula. A scalar is one with equal lanes.
type operand struct {
	code     wasm.Vec
	kind     kind
	constant bool
	number   float64   // of a constant
	factors  []operand // of a product, which a sum may then fuse
}

func (p *parser) float(x float64) operand {
	return operand{code: p.Constant(wasm.Float(x)), constant: true, number: x}
}

func (p *parser) literal(token string) operand {
	if digits, unsigned := strings.CutSuffix(token, "u"); unsigned {
		n, _ := strconv.ParseUint(digits, 0, 32) // The scanner found it to be a number.
		return operand{code: p.Constant(wasm.Uint(uint32(n))), kind: uints, constant: true, number: float64(n)}
	}
	x, _ := strconv.ParseFloat(token, 64)
	return p.float(x)
}

func (p *parser) negated(x operand) operand {
	if x.constant {
		return p.float(-x.number)
	}
	return operand{code: wasm.Neg.Of(x.code)}
}

// instructions has the operators and functions that are one instruction, by the kind of their first argument.
var instructions = map[kind]map[string]wasm.Op{
	floats: {
		"+": wasm.Add, "-": wasm.Sub, "*": wasm.Mul, "/": wasm.Div,
		"==": wasm.Equal, "!=": wasm.NotEqual, "<": wasm.Less, ">": wasm.Greater,
		"<=": wasm.LessOrEqual, ">=": wasm.GreaterOrEqual,
		"abs": wasm.Abs, "floor": wasm.Floor, "round": wasm.Round, "sqrt": wasm.Sqrt, "min": wasm.Min, "max": wasm.Max,
		"Bits": wasm.ToUint,
	},
	uints: {
		"+": wasm.UintAdd, "-": wasm.UintSub, "*": wasm.UintMul, "&": wasm.And, "|": wasm.Or, "^": wasm.Xor,
		"==": wasm.UintEqual, "<": wasm.UintLess, ">": wasm.UintGreater,
		"min": wasm.UintMin, "max": wasm.UintMax, "Value": wasm.ToFloat,
	},
	bools: {"&": wasm.And, "|": wasm.Or},
}

func instruction(name string, args ...operand) operand {
	op, exists := instructions[args[0].kind][name]
	if !exists {
		panic("cpu: a formula uses " + name + ", which has no instruction")
	}
	codes := make([]wasm.Vec, len(args))
	for i, arg := range args {
		codes[i] = arg.code
	}
	result := operand{code: op.Of(codes...), kind: args[0].kind}
	switch {
	case precedence[name] == precedence["=="]:
		result.kind = bools
	case name == "Bits":
		result.kind = uints
	case name == "Value":
		result.kind = floats
	}
	return result
}

// laneOperators have no SIMD instruction, unless they shift by a constant.
var laneOperators = map[string]wasm.IntOp{"<<": wasm.IntShiftLeft, ">>": wasm.IntShiftRight, "%": wasm.IntRemainder}

func (p *parser) binary(operator string, a, b operand) operand {
	op, byLane := laneOperators[operator]
	switch {
	case operator == "/" && a.constant && b.constant:
		return p.float(a.number / b.number)
	case operator == "*" && a.kind == floats:
		return operand{code: wasm.Mul.Of(a.code, b.code), factors: []operand{a, b}}
	case operator == "+" && a.factors != nil:
		return operand{code: p.multiplyAdd(a.factors[0].code, a.factors[1].code, b.code)}
	case operator == "+" && b.factors != nil:
		return p.binary(operator, b, a)
	case !byLane:
		return instruction(operator, a, b)
	case op != wasm.IntRemainder && b.constant:
		return operand{code: a.code.Shift(op, int(b.number)), kind: uints}
	case op == wasm.IntRemainder: // A remainder by zero would trap. WGSL's is zero, as one by 1 is.
		b.code = wasm.UintMax.Of(b.code, wasm.Uint(1))
	}
	left, right := p.Vec(a.code), p.Vec(b.code)
	result := left
	for i := range 4 {
		result = result.WithLane(i, left.Lane(i).Apply(op, right.Lane(i)))
	}
	return operand{code: result, kind: uints}
}

func (p *parser) builtin(name string, args []operand) operand {
	if len(args) == 0 { // Value()
		return p.float(0)
	}
	first := args[0]
	switch {
	case name == "select":
		return operand{code: wasm.Select.Of(args[1].code, first.code, args[2].code), kind: first.kind}
	case name == "clamp":
		return instruction("min", instruction("max", first, args[1]), args[2])
	case name == "Value" && first.kind == bools:
		return operand{code: wasm.And.Of(first.code, p.float(1).code)}
	case name == "Value" && first.kind == floats, name == "Bits" && first.kind == uints:
		return first
	default:
		return instruction(name, args...)
	}
}
