// Package graph builds tensor expressions over a few primitives, and differentiates them.
//
// A [Value] is an immutable node with a static shape. Building one computes nothing: package fmps
// compiles the finished expression into GPU kernels, which work in float32.
//
// So that expressions can be chained, an operation on shapes that do not fit panics with an
// [*Error]. Package fmps recovers it and returns it; other callers can defer [Catch].
package graph

import "slices"

// Value is a tensor expression. Two Values are equal when they are the same node.
type Value struct{ n *node }

type node struct {
	op    Op
	shape Shape
	args  []Value
	attrs Attrs
}

// Attrs holds what a primitive needs beside its arguments. Each [Op] names the fields it uses.
type Attrs struct {
	Name   string
	Data   []float64
	Weight *Weight
	Axes   []int
	Axis   int
	Start  int
	Step   int
	Number float64
	Window Window
}

func newValue(op Op, shape Shape, attrs Attrs, args ...Value) Value {
	if shape.Check(); shape.Size() == 0 { // With nothing to compute, no later stage need know the case.
		return Value{&node{op: OpConst, shape: shape}}
	}
	return Value{&node{op: op, shape: shape, args: args, attrs: attrs}}
}

func (v Value) node() *node {
	if v.n == nil {
		Refuse("an expression uses a Value that was never set")
	}
	return v.n
}

// Op returns the primitive that computes v.
func (v Value) Op() Op { return v.node().op }

// Shape returns the sizes of v's axes. The caller must not change it.
func (v Value) Shape() Shape { return v.node().shape }

// Rank returns the number of v's axes.
func (v Value) Rank() int { return len(v.Shape()) }

// Size returns the number of v's elements.
func (v Value) Size() int { return v.Shape().Size() }

// Dim returns the size of one axis. Here as everywhere, a negative axis counts from the end.
func (v Value) Dim(axis int) int { return v.Shape()[v.Axis(axis)] }

// Axis checks that v has the axis, and returns it counted from the start.
func (v Value) Axis(axis int) int {
	rank := v.Rank()
	if axis < -rank || axis >= rank {
		Refuse("shape %v has no axis %d", v.Shape(), axis)
	}
	return (axis + rank) % rank
}

// Args returns the values that v is computed from. The caller must not change them.
func (v Value) Args() []Value { return v.node().args }

// Arg returns Args()[i].
func (v Value) Arg(i int) Value { return v.Args()[i] }

// Attrs returns the attributes of v's primitive. The caller must not change them.
func (v Value) Attrs() *Attrs { return &v.node().attrs }

// With returns v's primitive applied to other arguments of the same shapes.
func (v Value) With(args ...Value) Value {
	if slices.Equal(args, v.Args()) {
		return v
	}
	if !slices.EqualFunc(args, v.Args(), func(a, b Value) bool { return a.Shape().Equal(b.Shape()) }) {
		Refuse("%v: new arguments must have the shapes of the old ones", v.Op())
	}
	return newValue(v.Op(), v.Shape(), *v.Attrs(), args...)
}

// Sort returns every value that the outputs depend on, each once and after its arguments.
func Sort(outputs ...Value) []Value {
	// The stack is explicit because a browser limits the depth of WebAssembly calls.
	type frame struct {
		Value
		next int
	}
	var order []Value
	var stack []frame
	seen := map[Value]bool{}
	push := func(v Value) {
		if !seen[v] {
			seen[v] = true
			stack = append(stack, frame{Value: v})
		}
	}
	for _, output := range outputs {
		for push(output); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next < len(top.Args()) {
				top.next++
				push(top.Arg(top.next - 1))
				continue
			}
			order = append(order, top.Value)
			stack = stack[:len(stack)-1]
		}
	}
	return order
}

// Rewrite rebuilds the outputs from the leaves up. It passes replace each value with its arguments
// already rewritten, and uses the result, which must have the same shape, in its place.
func Rewrite(outputs []Value, replace func(Value) Value) []Value {
	replaced := map[Value]Value{}
	for _, v := range Sort(outputs...) {
		replaced[v] = replace(v.With(lookUp(replaced, v.Args())...))
	}
	return lookUp(replaced, outputs)
}

func lookUp(replaced map[Value]Value, values []Value) []Value {
	result := make([]Value, len(values))
	for i, v := range values {
		result[i] = replaced[v]
	}
	return result
}
