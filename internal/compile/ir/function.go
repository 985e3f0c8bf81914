// Package ir is the form of a kernel between fusion and code. A kernel is a kind of loop nest, and the straight-line
// functions that the nest calls. Package compile prints those as WGSL, and package cpu as WebAssembly.
package ir

import (
	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/pkg/graph"
)

// A Function is straight-line code in SSA form. Its integer parameters are the variables of its index expressions.
type Function struct {
	// Lanes is the number of floats in each value: 1 or 4.
	Lanes   int
	Body    []Instruction
	Results []Value
}

// A Value is the result of the instruction at that place in a function's body.
type Value int

// Add appends an instruction.
func (f *Function) Add(i Instruction) Value {
	f.Body = append(f.Body, i)
	return Value(len(f.Body) - 1)
}

// An Instruction is one of the types below. A Buffer in one is a place in the kernel's bindings.
type Instruction interface{ instruction() }

type (
	// Supplied is a value that the loop nest has computed.
	Supplied struct {
		Role  Role
		Index int
	}
	// Literal has one number in every lane.
	Literal struct{ Number float64 }
	// Load reads a buffer in vectors of four. Unless it is Whole, it has one component of the vector in every lane.
	Load struct {
		Buffer            int
		Encoding          graph.Encoding
		Vector, Component index.Expr
		Whole             bool
	}
	// Apply is an elementwise primitive.
	Apply struct {
		Op   graph.Op
		Args []Value
	}
	// Pack joins the first lanes of its values.
	Pack struct{ Values []Value }
	// Pick has one lane of a supplied vector. The lane is the parameter of this name, modulo 4.
	Pick struct {
		From      Value
		Parameter string
	}
	// Guard is Value where a test passes, and otherwise Fill.
	Guard struct {
		Inside      index.Test
		Value, Fill Value
	}
	// Position defines an index variable, by truncating a value's first lane and clamping it to [0, Limit).
	Position struct {
		From     Value
		Limit    int
		Variable string
	}
	// Store writes a value's first Lanes lanes. At counts in that many floats.
	Store struct {
		Buffer int
		At     index.Expr
		Value  Value
		Lanes  int
	}
	// Keep sets the [RowValue] of this index, for the kernel's later functions.
	Keep struct {
		Index int
		Value Value
	}
)

// A Role says what a supplied value is.
type Role int

// The roles.
const (
	Sums     Role = iota // four neighbouring channels of a contraction
	Total                // of one of a phase's reductions
	RowValue             // set by a [Keep]
)

func (Supplied) instruction() {}
func (Literal) instruction()  {}
func (Load) instruction()     {}
func (Apply) instruction()    {}
func (Pack) instruction()     {}
func (Pick) instruction()     {}
func (Guard) instruction()    {}
func (Position) instruction() {}
func (Store) instruction()    {}
func (Keep) instruction()     {}
