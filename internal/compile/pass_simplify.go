package compile

import (
	"slices"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// foldLimit is the size of the largest constant that is computed on the host.
const foldLimit = 1 << 14

// simplify folds small constants, drops operations that change nothing, and merges equal values.
func simplify(outputs []graph.Value, _ Target) []graph.Value {
	m := merger{byKey: map[valueKey]graph.Value{}, merged: map[graph.Value]bool{}}
	return graph.Rewrite(outputs, func(v graph.Value) graph.Value {
		return m.merge(dropIdentity(fold(v)))
	})
}

// uniform returns the number that fills v, if v is one number repeated.
func uniform(v graph.Value) (float64, bool) {
	for v.Op().Kind() == graph.View && v.Op() != graph.OpPad {
		v = v.Arg(0)
	}
	if v.Op() != graph.OpConst || v.Size() != 1 {
		return 0, false
	}
	return v.Attrs().Data[0], true
}

func fold(v graph.Value) graph.Value {
	if x, ok := uniform(v); ok {
		return graph.Scalar(x).Broadcast(v.Shape()...)
	}
	if v.Op() == graph.OpConst {
		data := v.Attrs().Data
		if len(data) > 0 && !slices.ContainsFunc(data, func(x float64) bool { return x != data[0] }) {
			return graph.Scalar(data[0]).Broadcast(v.Shape()...)
		}
		return v
	}
	// A broadcast or a reshape costs nothing as it is, and a contraction is too slow on the host.
	kind := v.Op().Kind()
	if kind == graph.Leaf || kind == graph.Contraction || v.Op() == graph.OpBroadcast || v.Op() == graph.OpReshape ||
		v.Size() > foldLimit || slices.ContainsFunc(v.Args(), func(arg graph.Value) bool { return !foldable(arg) }) {
		return v
	}
	data, err := interp.Run(v, nil)
	if err != nil {
		return v
	}
	return fold(graph.Const(data, v.Shape()...))
}

func foldable(v graph.Value) bool {
	size := v.Size()
	for v.Op() == graph.OpReshape || v.Op() == graph.OpBroadcast {
		v = v.Arg(0)
	}
	return v.Op() == graph.OpConst && size <= foldLimit
}

func dropIdentity(v graph.Value) graph.Value {
	is := func(i int, number float64) bool {
		x, ok := uniform(v.Arg(i))
		return ok && x == number
	}
	switch op := v.Op(); {
	case op == graph.OpAdd && is(0, 0), op == graph.OpMul && is(0, 1):
		return v.Arg(1)
	case (op == graph.OpAdd || op == graph.OpSub) && is(1, 0),
		(op == graph.OpMul || op == graph.OpDiv || op == graph.OpPow) && is(1, 1):
		return v.Arg(0)
	case op == graph.OpPow && is(1, 2):
		return v.Arg(0).Square()
	case op == graph.OpReshape:
		return v.Arg(0).Reshape(v.Shape()...)
	default:
		return v
	}
}

// A merger gives all values with the same primitive, attributes and arguments one node.
type merger struct {
	byKey  map[valueKey]graph.Value
	merged map[graph.Value]bool
}

type valueKey struct {
	signature string
	args      [4]graph.Value
}

func (m merger) merge(v graph.Value) graph.Value {
	if m.merged[v] {
		return v
	}
	key := valueKey{signature: string(appendSignature(nil, v))}
	for i, arg := range v.Args() {
		key.args[i] = m.merge(arg)
	}
	first, seen := m.byKey[key]
	if !seen {
		first = v.With(slices.Clone(key.args[:len(v.Args())])...)
		m.byKey[key], m.merged[first] = first, true
	}
	return first
}
