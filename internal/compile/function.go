package compile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/pkg/graph"
)

// A function is one WGSL function being written: straight-line code for fused expressions.
// An element is named by its row-major offset. With four lanes, an offset includes the variable
// lane, and stands for four elements at once.
type function struct {
	*writer
	index.Space
	lanes   int
	lane    index.Expr
	given   map[graph.Value]string // members that the template has computed
	written map[element]string
	body    strings.Builder
	names   int
}

type element struct {
	value  graph.Value
	offset string
}

func (w *writer) newFunction(lanes int) *function {
	f := &function{writer: w, lanes: lanes, given: map[graph.Value]string{}, written: map[element]string{}}
	f.lane = f.Var("lane", lanes)
	return f
}

// vector returns the elements of a parameter that counts vectors along an axis of n elements.
func (f *function) vector(name string, n int) index.Expr {
	return f.Var(name, n/f.lanes).Times(f.lanes).Plus(f.lane)
}

// close adds the function to the shader.
func (f *function) close(signature string, args ...any) {
	fmt.Fprintf(&f.functions, "fn %s {\n%s}\n", fmt.Sprintf(signature, args...), &f.body)
}

func (f *function) line(format string, args ...any) {
	fmt.Fprintf(&f.body, "  "+format+"\n", args...)
}

func (f *function) let(definition string) string {
	f.names++
	name := "v" + strconv.Itoa(f.names)
	f.line("let %s = %s;", name, definition)
	return name
}

// value returns the name of v's element at an offset, and first writes the code for it if need be.
func (f *function) value(v graph.Value, at index.Expr) string {
	v = v.Unshaped()
	if name, ok := f.given[v]; ok {
		return name
	}
	key := element{v, at.Key()}
	if f.written[key] == "" {
		name, ok := f.allLanes(v, at)
		if !ok {
			name = f.laneByLane(v, at)
		}
		f.written[key] = name
	}
	return f.written[key]
}

// allLanes fails where the lanes would take different paths, or read memory that is not one vector.
func (f *function) allLanes(v graph.Value, at index.Expr) (string, bool) {
	switch op := v.Op(); {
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
		args := make([]any, len(v.Args()))
		for i, arg := range v.Args() {
			args[i] = f.value(arg, at)
		}
		f.usesMath = f.usesMath || formulas[op].usesMath
		return f.let(fmt.Sprintf(formulas[op].text, args...)), true
	}
}

func (f *function) laneByLane(v graph.Value, at index.Expr) string {
	lanes := make([]string, f.lanes)
	for i := range lanes {
		lanes[i] = f.scalar(f.value(v, f.Substitute(at, f.lane, i)))
	}
	return f.construct(strings.Join(lanes, ", "))
}

func (f *function) construct(args string) string {
	return f.let(vectorType("f32", f.lanes) + "(" + args + ")")
}

// scalar returns the number that all lanes of a value hold.
func (f *function) scalar(name string) string {
	if f.lanes == 1 {
		return name
	}
	return name + ".x"
}

func (f *function) literal(x float64) string {
	return f.construct(strconv.FormatFloat(float64(float32(x)), 'e', -1, 64) + "f")
}

func (f *function) load(v graph.Value, at index.Expr) (string, bool) {
	vector, component := f.Div(at, 4), f.Mod(at, 4)
	whole := f.lanes == 4 && component.Key() == f.lane.Key() && !vector.Uses(f.lane)
	if !whole && at.Uses(f.lane) {
		return "", false
	}
	decoder := decoders[graph.Float32]
	if packing := f.packings[v]; packing != nil {
		decoder = decoders[packing.Encoding()]
	}
	text := fmt.Sprintf("%s[%s]", f.bind(binding{value: v, element: decoder.element}), vector.WGSL(f.let))
	if decoder.function != "" {
		text, f.usesHalves = decoder.function+"("+text+")", true
	}
	if whole {
		return f.let(text), true
	}
	return f.construct(fmt.Sprintf("%s[%s]", text, component.WGSL(f.let))), true
}

// store writes a member's elements, if anything outside the kernel reads them.
func (f *function) store(v graph.Value, at index.Expr) {
	if !f.escapes(v, f.members) {
		return
	}
	name, lanes := f.value(v, at), f.lanes
	if !at.Uses(f.lane) {
		name, lanes = f.scalar(name), 1
	}
	buffer := f.bind(binding{value: v, element: vectorType("f32", lanes), written: true})
	f.line("%s[%s] = %s;", buffer, f.Div(at, lanes).WGSL(f.let), name)
}

// aroundAxis returns v's shape as three axes: those before the one it works on, that one, and the rest.
func aroundAxis(shape graph.Shape, axis int) graph.Shape {
	return graph.Shape{shape[:axis].Size(), shape[axis], shape[axis+1:].Size()}
}

func (f *function) pad(v graph.Value, at index.Expr) (string, bool) {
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
		return "", false
	default:
		x := f.value(v.Arg(0), index.Dot(position, source.Strides()))
		return f.let(fmt.Sprintf("select(%s, %s, %s)", f.literal(attrs.Number), x, inside.WGSL(f.let))), true
	}
}

func (f *function) gather(v graph.Value, at index.Expr) (string, bool) {
	axis := v.Attrs().Axis
	position, source := f.Unflatten(at, aroundAxis(v.Shape(), axis)), aroundAxis(v.Arg(0).Shape(), axis)
	if position[1].Uses(f.lane) {
		return "", false
	}
	read := f.scalar(f.value(v.Arg(1), position[1]))
	position[1] = f.Var(f.let(fmt.Sprintf("min(u32(max(%s, 0.0f)), %du)", read, source[1]-1)), source[1])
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
