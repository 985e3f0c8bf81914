package graph

import "slices"

// largestTabulated is the most numbers that a value may have and still get a table.
const largestTabulated = 1 << 14

// Tabulate rewrites outputs that depend on an input which will take each row of a table in turn, as
// a network's time does. The small matrix products that depend on it, and on none of the other
// changing inputs, are computed for all the rows at once. row then picks from those.
func Tabulate(outputs []Value, input, table, row Value, changing ...string) []Value {
	t := tabulator{rows: table.Dim(0), tables: map[Value]Value{input: table}}
	changes, picked, rewritten := map[Value]bool{}, map[Value]bool{}, map[Value]Value{}
	for _, v := range Sort(outputs...) {
		changes[v] = (v != input && v.Op() == OpInput && slices.Contains(changing, v.Attrs().Name)) ||
			slices.ContainsFunc(v.Args(), func(arg Value) bool { return changes[arg] })
		if !changes[v] && slices.ContainsFunc(v.Args(), t.has) {
			changes[v] = v.Size() > largestTabulated || !t.add(v)
		}
		// The elementwise work right after a product, such as its bias, goes with it.
		picked[v] = t.has(v) && (v.Op() == OpMatMul ||
			(v.Op().Kind() == Elementwise && slices.ContainsFunc(v.Args(), func(arg Value) bool {
				return picked[arg.Unshaped()]
			})))
		if picked[v] {
			rewritten[v] = t.tables[v].Gather(0, row.Reshape(1)).Reshape(v.Shape()...)
		} else {
			rewritten[v] = v.With(lookUp(rewritten, v.Args())...)
		}
	}
	return lookUp(rewritten, outputs)
}

type tabulator struct {
	rows   int
	tables map[Value]Value // each with one more axis than its value, in front
}

func (t tabulator) has(v Value) bool {
	_, ok := t.tables[v]
	return ok
}

// add makes v's table from those of its arguments, if its primitive allows that.
func (t tabulator) add(v Value) bool {
	shape := func(v Value) Shape { return append(Shape{t.rows}, v.Shape()...) }
	if v.Op() == OpConv || ((v.Op() == OpMatMul || v.Op() == OpGather) && t.has(v.Arg(1))) {
		return false
	}
	args := make([]Value, len(v.Args()))
	for i, arg := range v.Args() {
		args[i] = arg
		if t.has(arg) {
			args[i] = t.tables[arg]
		} else if v.Op().Kind() == Elementwise {
			args[i] = arg.Broadcast(shape(arg)...)
		}
	}
	if v.Op() == OpMatMul { // The rows join those of the left matrices.
		left := args[0].Transpose(1, 0, 2, 3).Reshape(v.Dim(0), t.rows*v.Dim(1), -1)
		t.tables[v] = left.MatMul(args[1]).Reshape(v.Dim(0), t.rows, v.Dim(1), v.Dim(2)).Transpose(1, 0, 2, 3)
		return true
	}
	if v.Op() == OpReshape {
		t.tables[v] = args[0].Reshape(shape(v)...)
		return true
	}
	attrs := *v.Attrs()
	attrs.Axes = nil
	if v.Op() == OpTranspose {
		attrs.Axes = []int{0}
	}
	for _, axis := range v.Attrs().Axes {
		attrs.Axes = append(attrs.Axes, axis+1)
	}
	if op := v.Op(); op == OpSlice || op == OpPad || op == OpGather {
		attrs.Axis++
	}
	t.tables[v] = newValue(v.Op(), shape(v), attrs, args...)
	return true
}
