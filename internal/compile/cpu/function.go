package cpu

import (
	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/internal/compile/wasm"
)

// The sizes of a float and of a vector, in bytes.
const floatBytes, vectorBytes = 4, 16

// parameters gives the integers of an [ir.Function] by name.
type parameters map[string]wasm.Int

// supplied gives the vectors that a loop nest has computed.
type supplied map[ir.Supplied]wasm.Vec

// inline appends a function's code, and returns its results. A value with one lane is a vector whose first lane counts.
func (f *function) inline(body *ir.Function, params parameters, given supplied) []wasm.Vec {
	in := inliner{function: f, params: params, given: given, derived: map[int]wasm.Int{}}
	for _, instruction := range body.Body {
		in.values = append(in.values, in.instruction(instruction))
	}
	return in.all(body.Results)
}

// An inliner is the printer of the IR. It implements [index.Machine].
type inliner struct {
	*function
	params  parameters
	given   supplied
	derived map[int]wasm.Int
	values  []wasm.Vec
}

func (in inliner) instruction(instruction ir.Instruction) wasm.Vec {
	switch i := instruction.(type) {
	case ir.Supplied:
		return in.given[i]
	case ir.Literal:
		return in.Func.Constant(wasm.Float(i.Number))
	case ir.Load: // Weights are widened to float32 on their way to a CPU.
		if i.Whole {
			return in.Vec(wasm.Load(in.address(i.Buffer, i.Vector.Times(vectorBytes)), 0))
		}
		return in.Vec(wasm.LoadSplat(in.address(i.Buffer, i.Vector.Times(4).Plus(i.Component).Times(floatBytes)), 0))
	case ir.Apply:
		return in.apply(i.Op, in.all(i.Args))
	case ir.Pack:
		packed := in.values[i.Values[0]]
		for lane, v := range i.Values[1:] {
			packed = packed.WithFirstOf(1+lane, in.values[v])
		}
		return in.Vec(packed)
	case ir.Pick:
		bytes := in.params[i.Parameter].Mod(4).Times(0x04040404).Plus(0x03020100)
		return in.Vec(wasm.Swizzle.Of(in.values[i.From], wasm.Splat(bytes)))
	case ir.Guard:
		inside := index.Emit(in, i.Inside.Expr).Below(wasm.Const(i.Inside.Limit))
		return in.Vec(wasm.Choose(inside, in.values[i.Value], in.values[i.Fill]))
	case ir.Position:
		in.params[i.Variable] = in.Int(in.Min(in.values[i.From].Truncated(), i.Limit-1))
	case ir.Store:
		if address := in.address(i.Buffer, i.At.Times(i.Lanes*floatBytes)); i.Lanes == 1 {
			in.StoreLane(address, in.values[i.Value])
		} else {
			in.Store(address, 0, in.values[i.Value])
		}
	case ir.Keep:
		in.given[ir.Supplied{Role: ir.RowValue, Index: i.Index}] = in.values[i.Value]
	}
	return ""
}

func (in inliner) all(values []ir.Value) []wasm.Vec {
	codes := make([]wasm.Vec, len(values))
	for i, v := range values {
		codes[i] = in.values[v]
	}
	return codes
}

func (in inliner) address(buffer int, bytes index.Expr) wasm.Int {
	return in.base(buffer).Add(index.Emit(in, bytes))
}

func (in inliner) Constant(n int) wasm.Int              { return wasm.Const(n) }
func (in inliner) Variable(name string) wasm.Int        { return in.params[name] }
func (in inliner) Add(a, b wasm.Int) wasm.Int           { return a.Add(b) }
func (in inliner) Multiply(a wasm.Int, n int) wasm.Int  { return a.Times(n) }
func (in inliner) Divide(a wasm.Int, n int) wasm.Int    { return a.Div(n) }
func (in inliner) Remainder(a wasm.Int, n int) wasm.Int { return a.Mod(n) }
func (in inliner) Min(a wasm.Int, n int) wasm.Int       { return in.Int(a).Min(n) }

func (in inliner) Once(id int, compute func() wasm.Int) wasm.Int {
	if in.derived[id] == "" {
		in.derived[id] = in.Int(compute())
	}
	return in.derived[id]
}
