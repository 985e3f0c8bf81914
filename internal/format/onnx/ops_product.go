package onnx

import (
	"slices"
	"strings"

	"github.com/fmps/fmps/pkg/graph"
)

var productOperators = map[string]operator{
	"MatMul": variadic(graph.Value.MatMul),
	"Gemm":   {"alpha beta transA transB", gemm},
	"Einsum": {"equation", einsum},
}

func swapLastAxes(x graph.Value) graph.Value {
	order := axesFrom(x, 0)
	slices.Reverse(order[x.Axis(-2):])
	return x.Transpose(order...)
}

func gemm(c call) []Tensor {
	a, b := c.in(0), c.in(1)
	if c.flag("transA") {
		a = swapLastAxes(a)
	}
	if c.flag("transB") {
		b = swapLastAxes(b)
	}
	y := a.MatMul(b).Scale(c.float("alpha", 1))
	if c.has(2) {
		y = y.Add(c.in(2).Scale(c.float("beta", 1)))
	}
	return c.out(y)
}

// A labelled value has a letter for each axis. The axes of an ellipsis have digits, counted from its end.
type labelled struct {
	graph.Value
	labels string
}

const ellipsisLabels = "9876543210"

func einsum(c call) []Tensor {
	left, output, explicit := strings.Cut(strings.ReplaceAll(c.text("equation", ""), " ", ""), "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(c.args) {
		graph.Refuse("the equation has %d terms for %d inputs", len(terms), len(c.args))
	}
	for i, term := range terms {
		hidden := min(max(c.in(i).Rank()-len(term)+len("..."), 0), len(ellipsisLabels))
		terms[i] = strings.Replace(term, "...", ellipsisLabels[len(ellipsisLabels)-hidden:], 1)
		if len(terms[i]) != c.in(i).Rank() {
			graph.Refuse("term %q does not fit shape %v", term, c.in(i).Shape())
		}
	}
	all := strings.Join(terms, "")
	if !explicit { // The output has the letters that appear once, in order.
		letters := []byte(keep(all, func(l string) bool {
			return strings.Count(all, l) == 1 && !strings.Contains(ellipsisLabels, l)
		}))
		slices.Sort(letters)
		output = "..." + string(letters)
	}
	output = strings.Replace(output, "...", keep(ellipsisLabels, in(all)), 1)

	result := labelled{c.in(0), terms[0]}.diagonal()
	for i := 1; i < len(terms); i++ {
		result = result.times(labelled{c.in(i), terms[i]}.diagonal(), output+strings.Join(terms[i+1:], ""))
	}
	return c.out(result.arranged(output))
}

func in(labels string) func(string) bool {
	return func(label string) bool { return strings.Contains(labels, label) }
}

func keep(labels string, wanted func(label string) bool) string {
	return strings.Join(slices.DeleteFunc(strings.Split(labels, ""), func(l string) bool { return !wanted(l) }), "")
}

// diagonal leaves one axis for each label that is repeated.
func (x labelled) diagonal() labelled {
	for axis := len(x.labels) - 1; axis > 0; axis-- {
		if first := strings.IndexByte(x.labels, x.labels[axis]); first < axis {
			on := coordinate(x.Value, first).Equal(coordinate(x.Value, axis))
			x = labelled{dropAxes(graph.Where(on, x.Value, zero).Sum(axis), axis), x.labels[:axis] + x.labels[axis+1:]}
		}
	}
	return x
}

// arranged sums over the axes that are not listed, and puts the others in order.
func (x labelled) arranged(labels string) graph.Value {
	var order []int
	for _, label := range []byte(labels + keep(x.labels, func(l string) bool { return !in(labels)(l) })) {
		order = append(order, strings.IndexByte(x.labels, label))
	}
	y := x.Transpose(order...)
	summed := axesFrom(y, len(labels))
	return dropAxes(y.Sum(summed...), summed...)
}

// times is one matrix product, which sums over the shared labels that nothing needs later.
func (x labelled) times(y labelled, needed string) labelled {
	shared := keep(x.labels, in(y.labels))
	batch := keep(shared, in(needed))
	inner := keep(shared, func(l string) bool { return !in(needed)(l) })
	own := func(l string) bool { return !in(shared)(l) && in(needed)(l) }
	rows, columns := keep(x.labels, own), keep(y.labels, own)

	a, b := x.arranged(batch+rows+inner), y.arranged(batch+inner+columns)
	rowSizes, columnSizes := a.Shape()[len(batch):][:len(rows)], b.Shape()[len(batch+inner):]
	a = a.Reshape(slices.Concat(a.Shape()[:len(batch)], []int{rowSizes.Size(), -1})...)
	b = b.Reshape(slices.Concat(b.Shape()[:len(batch)], []int{-1, columnSizes.Size()})...)
	product := a.MatMul(b)
	return labelled{
		product.Reshape(slices.Concat(product.Shape()[:len(batch)], rowSizes, columnSizes)...), batch + rows + columns,
	}
}
