package onnx

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

var indexOperators = map[string]operator{
	"Slice":     {"", slice},
	"Pad":       {"mode=constant|reflect|edge|wrap", pad},
	"Gather":    {"axis", gather},
	"GatherND":  {"batch_dims", gatherND},
	"ScatterND": {"reduction=none|add|mul|max|min|mean", scatterND},
	"OneHot":    {"axis", oneHot},
	"Trilu":     {"upper", trilu},
}

func slice(c call) []Tensor {
	x, starts, ends, axes, steps := c.in(0), c.intsIn(1), c.intsIn(2), c.intsIn(3), c.intsIn(4)
	if len(axes) == 0 {
		axes = axesFrom(x, 0)[:min(len(starts), x.Rank())]
	}
	if len(steps) == 0 {
		steps = slices.Repeat([]int{1}, len(axes))
	}
	if n := len(axes); len(starts) != n || len(ends) != n || len(steps) != n || slices.Contains(steps, 0) {
		graph.Refuse("starts %v, ends %v, axes %v and steps %v do not go together", starts, ends, axes, steps)
	}
	for i, axis := range axes {
		n, step := x.Dim(axis), steps[i]
		start := position(starts[i], n, 0, n)
		count := (position(ends[i], n, 0, n) - start + step - 1) / step
		if step < 0 {
			start = position(starts[i], n, 0, n-1)
			count = (position(ends[i], n, -1, n-1) - start + step + 1) / step
		}
		x = x.Stride(axis, start, max(count, 0), step)
	}
	return c.out(x)
}

var borders = map[string]graph.Border{"reflect": graph.Reflect, "edge": graph.Edge, "wrap": graph.Wrap}

func pad(c call) []Tensor {
	x, pads, axes := c.in(0), c.intsIn(1), c.intsIn(3)
	if len(axes) == 0 {
		axes = axesFrom(x, 0)
	}
	if len(pads) != 2*len(axes) {
		graph.Refuse("%d pads do not fit %d axes", len(pads), len(axes))
	}
	for i, axis := range axes {
		before, after := pads[i], pads[len(axes)+i]
		if border, ok := borders[c.text("mode", "constant")]; ok {
			x = resized(x, axis, min(before, 0), min(after, 0), 0)
			checkTable(max(before, 0) + x.Dim(axis) + max(after, 0))
			x = x.Extend(axis, max(before, 0), max(after, 0), border)
		} else {
			x = resized(x, axis, before, after, c.number(2, 0))
		}
	}
	return c.out(x)
}

// fromEnd counts negative positions from the end of n.
func fromEnd(at, n graph.Value) graph.Value { return graph.Where(at.Less(zero), at.Add(n), at) }

// pick is Gather. It works out the positions if it can, since known ones have a cheaper gradient.
func (c call) pick(x graph.Value, axis int, at graph.Value) graph.Value {
	if x.Dim(axis) > 1<<24 {
		graph.Refuse("%w: float32 cannot address an axis of %d positions", ErrUnsupported, x.Dim(axis))
	}
	if data, err := c.evaluate(at, nil); err == nil {
		at = graph.Const(data, at.Shape()...)
		if len(data) == 1 {
			axis = x.Axis(axis)
			return x.Slice(axis, int(data[0]), 1).Reshape(x.Shape().Replace(axis, at.Shape()...)...)
		}
	}
	return x.Gather(axis, at)
}

func gather(c call) []Tensor {
	x, axis := c.in(0), c.int("axis", 0)
	return c.out(c.pick(x, axis, fromEnd(c.in(1), graph.Scalar(float64(x.Dim(axis))))))
}

// addressedRows sees x as a matrix with a row for each place that an index can address, and
// returns the row of each index.
func addressedRows(x, at graph.Value, batch int) (matrix, rows graph.Value) {
	depth := at.Dim(-1)
	if batch < 0 || batch >= at.Rank() || batch+depth > x.Rank() {
		graph.Refuse("indices %v do not fit %v", at.Shape(), x.Shape())
	}
	addressed, batches := x.Shape()[batch:batch+depth], x.Shape()[:batch].Size()
	rows = fromEnd(at, graph.Const(addressed, depth)).Mul(graph.Const(addressed.Strides(), depth)).Sum(-1)
	rows = rows.Reshape(batches, -1).Add(graph.Iota(batches).Scale(float64(addressed.Size())).Reshape(-1, 1))
	return x.Reshape(batches*addressed.Size(), -1), rows
}

func gatherND(c call) []Tensor {
	x, at, batch := c.in(0), c.in(1), c.int("batch_dims", 0)
	matrix, rows := addressedRows(x, at, batch)
	return c.out(c.pick(matrix, 0, rows).Reshape(slices.Concat(at.Shape()[:at.Rank()-1], x.Shape()[batch+at.Dim(-1):])...))
}

var scatterReductions = map[string]func(old, update graph.Value) graph.Value{
	"none": func(_, update graph.Value) graph.Value { return update },
	"add":  graph.Value.Add, "mean": graph.Value.Add, "mul": graph.Value.Mul,
	"max": graph.Value.Max, "min": graph.Value.Min,
}

// scatterND has each row gather its update. Rows with several take them in rounds.
func scatterND(c call) []Tensor {
	x, rows := addressedRows(c.in(0), c.in(1), 0)
	updates, n := c.in(2).Reshape(rows.Size(), x.Dim(1)), x.Dim(0)
	var rounds [][]int // for each row, the number of its update from 1, or 0
	checkTable(n)
	taken := make([]int, n)
	for i, row := range toInts(c.constant(rows, 1)) {
		if row < 0 || row >= n {
			graph.Refuse("index %d lies outside %v", i, c.in(0).Shape())
		}
		if taken[row] == len(rounds) {
			checkTable(len(rounds)+1, n)
			rounds = append(rounds, make([]int, n))
		}
		checkCount("updates of one place", len(rounds), longestList)
		rounds[taken[row]][row] = i + 1
		taken[row]++
	}
	for _, round := range rounds {
		numbers := graph.Const(round, n)
		updated := scatterReductions[c.text("reduction", "none")](x, c.pick(updates, 0, numbers.Shift(-1).Max(zero)))
		x = graph.Where(numbers.Reshape(n, 1), updated, x)
	}
	if terms := graph.Const(taken, n, 1).Shift(1); c.text("reduction", "") == "mean" && c.args[0].Element.Whole() {
		x = x.Shift(0.5).Div(terms).Floor()
	} else if c.text("reduction", "") == "mean" {
		x = x.Div(terms)
	}
	return c.out(x.Reshape(c.in(0).Shape()...))
}

func oneHot(c call) []Tensor {
	at, depth, levels := truncate(c.in(0)), toInt(c.number(1, 0)), c.in(2)
	checkTable(depth)
	axis := position(c.int("axis", -1), at.Rank()+1, 0, at.Rank())
	at = fromEnd(at, graph.Scalar(float64(depth))).Reshape(slices.Insert(slices.Clone(at.Shape()), axis, 1)...)
	hot := at.Equal(along(graph.Iota(depth), at, axis))
	return []Tensor{{graph.Where(hot, levels.Slice(0, 1, 1), levels.Slice(0, 0, 1)), c.tensor(2).Element}}
}

func trilu(c call) []Tensor {
	x := c.in(0)
	above := coordinate(x, -1).Sub(coordinate(x, -2)).Shift(-c.number(1, 0)) // how far above the diagonal
	if c.int("upper", 1) == 0 {
		above = above.Neg()
	}
	return c.out(graph.Where(above.Less(zero), zero, x))
}
