package compile

import (
	"strconv"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/pkg/graph"
)

// A function is one function of a kernel being built: straight-line code for fused expressions.
// An element is named by its row-major offset. With four lanes, an offset includes the variable
// lane, and stands for four elements at once.
type function struct {
	*ir.Function
	*builder
	index.Space
	lane  index.Expr
	given map[graph.Value]ir.Instruction // members that the loop nest has computed
	built map[element]ir.Value
}

type element struct {
	value  graph.Value
	offset string
}

func (b *builder) newFunction(lanes int) *function {
	f := &function{Function: &ir.Function{Lanes: lanes}, builder: b}
	f.lane, f.given, f.built = f.Var("lane", lanes), map[graph.Value]ir.Instruction{}, map[element]ir.Value{}
	return f
}

// vector returns the elements of a parameter that counts vectors along an axis of n elements.
func (f *function) vector(name string, n int) index.Expr {
	return f.Var(name, n/f.Lanes).Times(f.Lanes).Plus(f.lane)
}

// value returns v's element at an offset, and first builds the code for it if need be.
func (f *function) value(v graph.Value, at index.Expr) ir.Value {
	v = v.Unshaped()
	key := element{v, at.Key()}
	if f.given[v] != nil {
		key.offset = "" // The nest has only one of its elements.
	}
	result, ok := f.built[key]
	if !ok {
		result, ok = f.allLanes(v, at)
	}
	if !ok {
		result = f.laneByLane(v, at)
	}
	f.built[key] = result
	return result
}

// allLanes fails where the lanes would take different paths, or read memory that is not one vector.
func (f *function) allLanes(v graph.Value, at index.Expr) (ir.Value, bool) {
	switch op := v.Op(); {
	case f.given[v] != nil:
		return f.Add(f.given[v]), true
	case isLiteral(v):
		return f.literal(v.Attrs().Data[0]), true
	case f.stored[v] && f.kernelOf[v] != f.kernel:
		return f.load(v, at)
	case op == graph.OpPad:
		return f.pad(v, at)
	case op == graph.OpGather:
		return f.gather(v, at)
	case op.Kind() == graph.View:
		return f.value(v.Arg(0), throughStrides(&f.Space, v, at)), true
	default:
		args := make([]ir.Value, len(v.Args()))
		for i, arg := range v.Args() {
			args[i] = f.value(arg, at)
		}
		return f.Add(ir.Apply{Op: op, Args: args}), true
	}
}

func (f *function) laneByLane(v graph.Value, at index.Expr) ir.Value {
	lanes := make([]ir.Value, f.Lanes)
	for i := range lanes {
		lanes[i] = f.value(v, f.Substitute(at, f.lane, i))
	}
	return f.Add(ir.Pack{Values: lanes})
}

func (f *function) literal(x float64) ir.Value { return f.Add(ir.Literal{Number: x}) }

func (f *function) load(v graph.Value, at index.Expr) (ir.Value, bool) {
	load := ir.Load{Vector: f.Div(at, 4), Component: f.Mod(at, 4)}
	load.Whole = f.Lanes == 4 && load.Component.Key() == f.lane.Key() && !load.Vector.Uses(f.lane)
	if !load.Whole && at.Uses(f.lane) {
		return 0, false
	}
	if packing := f.packings[v]; packing != nil {
		load.Encoding = packing.Encoding()
	}
	load.Buffer = f.bind(binding{value: v, encoding: load.Encoding})
	return f.Add(load), true
}

// store writes a member's elements, if anything outside the kernel reads them.
func (f *function) store(v graph.Value, at index.Expr) {
	if !f.escapes(v, f.members) {
		return
	}
	value, lanes := f.value(v, at), f.Lanes
	if !at.Uses(f.lane) {
		lanes = 1
	}
	buffer := f.bind(binding{value: v, writtenLanes: lanes})
	f.Add(ir.Store{Buffer: buffer, At: f.Div(at, lanes), Value: value, Lanes: lanes})
}

// aroundAxis returns v's shape as three axes: those before the one it works on, that one, and the rest.
func aroundAxis(shape graph.Shape, axis int) graph.Shape {
	return graph.Shape{shape[:axis].Size(), shape[axis], shape[axis+1:].Size()}
}

func (f *function) pad(v graph.Value, at index.Expr) (ir.Value, bool) {
	attrs := v.Attrs()
	position, source := f.Unflatten(at, aroundAxis(v.Shape(), attrs.Axis)), aroundAxis(v.Arg(0).Shape(), attrs.Axis)
	var inside index.Test
	position[1], inside = f.Confine(position[1].Plus(index.Const(-attrs.Start)), source[1])
	switch {
	case inside.Never():
		return f.literal(attrs.Number), true
	case inside.Always():
		return f.value(v.Arg(0), index.Dot(position, source.Strides())), true
	case inside.Expr.Uses(f.lane):
		return 0, false
	default:
		x := f.value(v.Arg(0), index.Dot(position, source.Strides()))
		return f.Add(ir.Guard{Inside: inside, Value: x, Fill: f.literal(attrs.Number)}), true
	}
}

func (f *function) gather(v graph.Value, at index.Expr) (ir.Value, bool) {
	axis := v.Attrs().Axis
	position, source := f.Unflatten(at, aroundAxis(v.Shape(), axis)), aroundAxis(v.Arg(0).Shape(), axis)
	if position[1].Uses(f.lane) {
		return 0, false
	}
	read := ir.Position{From: f.value(v.Arg(1), position[1]), Limit: source[1]}
	read.Variable = "position" + strconv.Itoa(len(f.Body))
	f.Add(read)
	position[1] = f.Var(read.Variable, read.Limit)
	return f.value(v.Arg(0), index.Dot(position, source.Strides())), true
}

// throughStrides turns an offset into a reshape, transpose, broadcast or slice into one into its argument.
func throughStrides(space *index.Space, view graph.Value, at index.Expr) index.Expr {
	attrs, source := view.Attrs(), view.Arg(0).Shape().Strides()
	strides, start := source, 0
	switch view.Op() {
	case graph.OpTranspose:
		strides = make([]int, len(source))
		for i, axis := range attrs.Axes {
			strides[i] = source[axis]
		}
	case graph.OpBroadcast:
		for _, axis := range graph.RepeatedAxes(view) {
			strides[axis] = 0
		}
	case graph.OpSlice:
		start = attrs.Start * strides[attrs.Axis]
		strides[attrs.Axis] *= attrs.Step
	default:
		return at
	}
	return space.Restride(at, view.Shape(), strides).Plus(index.Const(start))
}
