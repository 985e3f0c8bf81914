package graph

import (
	"cmp"
	"math"
	"slices"
)

// Grad returns the gradient of the sum of y's elements with respect to x, which may be any value in y's graph but a
// view, since a view of a view may skip it.
// The result is an expression like any other, and is zero if y does not depend on x.
func Grad(y, x Value) Value { return Grads(y, x)[0] }

// Grads is [Grad] with respect to each of several values, in one backward pass.
func Grads(y Value, xs ...Value) []Value { return orZeros(pullBack(y, Scalar(1), xs...), xs...) }

// TryGrad is [Grad], but fails if each element of y has a zero gradient with respect to x, whatever the numbers:
// because no path leads from x to y, or because the paths cancel, as in x + (Floor(x) - x).
func TryGrad(y, x Value) (Value, bool) {
	if vanishes(Pullback(y, x, Input("any cotangent", y.Shape()...))) {
		return Value{}, false
	}
	return Grad(y, x), true
}

// Pullback returns the gradient with respect to x of the sum of y's elements, each times that of dy. It holds dy
// fixed, even if that depends on x.
func Pullback(y, x, dy Value) Value { return orZeros(pullBack(y, dy, x), x)[0] }

func orZeros(gradient map[Value]Value, xs ...Value) []Value {
	gradients := make([]Value, len(xs))
	for i, x := range xs {
		gradients[i] = cmp.Or(gradient[x], Scalar(0).Broadcast(x.Shape()...))
	}
	return gradients
}

// pullBack returns the gradient with respect to each value on a path from the xs to y.
func pullBack(y, cotangent Value, xs ...Value) map[Value]Value {
	order, depends := Sort(y), map[Value]bool{}
	for _, x := range xs {
		depends[x] = true
	}
	for _, v := range order {
		depends[v] = depends[v] || slices.ContainsFunc(v.Args(), func(arg Value) bool { return depends[arg] })
	}
	gradient := map[Value]Value{y: cotangent.Broadcast(y.Shape()...)}
	for _, v := range slices.Backward(order) {
		dy, reached := gradient[v]
		for i, rule := range rules[v.Op()] {
			arg := v.Arg(i)
			if !reached || rule == nil || !depends[arg] {
				continue
			}
			share := rule(v, dy)
			if sum, started := gradient[arg]; started {
				share = sum.Add(share)
			}
			gradient[arg] = share
		}
	}
	return gradient
}

// A rule turns dy, the gradient with respect to v, into the share of one of v's arguments.
type rule func(v, dy Value) Value

// rules has one rule for each argument of a primitive. Where there is none, the share is zero.
var rules = map[Op][]rule{
	OpNeg:     {negated},
	OpAbs:     {func(v, dy Value) Value { return dy.Mul(Scalar(0).Less(v.Arg(0)).Sub(v.Arg(0).Less(Scalar(0)))) }},
	OpExp:     {func(v, dy Value) Value { return dy.Mul(v) }},
	OpLog:     {func(v, dy Value) Value { return dy.Div(v.Arg(0)) }},
	OpSqrt:    {func(v, dy Value) Value { return dy.Div(v.Scale(2)) }},
	OpSin:     {func(v, dy Value) Value { return dy.Mul(v.Arg(0).Cos()) }},
	OpCos:     {func(v, dy Value) Value { return dy.Mul(v.Arg(0).Sin()).Neg() }},
	OpTanh:    {func(v, dy Value) Value { return dy.Mul(v.Square().Complement()) }},
	OpSigmoid: {func(v, dy Value) Value { return dy.Mul(v.Mul(v.Complement())) }},
	OpErf:     {func(v, dy Value) Value { return dy.Mul(v.Arg(0).Square().Neg().Exp()).Scale(2 / math.SqrtPi) }},
	OpF16:     {unchanged},
	OpBF16:    {unchanged},
	OpAdd:     {unchanged, unchanged},
	OpSub:     {unchanged, negated},
	OpMul: {
		func(v, dy Value) Value { return dy.Mul(v.Arg(1)) },
		func(v, dy Value) Value { return dy.Mul(v.Arg(0)) },
	},
	OpDiv: {
		func(v, dy Value) Value { return dy.Div(v.Arg(1)) },
		func(v, dy Value) Value { return dy.Mul(v).Div(v.Arg(1)).Neg() },
	},
	OpRem: {
		unchanged,
		func(v, dy Value) Value { return dy.Mul(v.Sub(v.Arg(0))).Div(v.Arg(1)) },
	},
	OpPow: {
		func(v, dy Value) Value { return dy.Mul(v.Arg(1)).Mul(v.Arg(0).Pow(v.Arg(1).OrOne().Shift(-1))) },
		func(v, dy Value) Value { return dy.Mul(v).Mul(v.Arg(0).OrOne().Log()) },
	},
	OpMax: {ifFirstChosen, unlessFirstChosen},
	OpMin: {ifFirstChosen, unlessFirstChosen},
	OpWhere: {
		nil,
		func(v, dy Value) Value { return Where(v.Arg(0), dy, Scalar(0)) },
		func(v, dy Value) Value { return Where(v.Arg(0), Scalar(0), dy) },
	},

	OpReshape:   {func(v, dy Value) Value { return dy.Reshape(v.Arg(0).Shape()...) }},
	OpTranspose: {func(v, dy Value) Value { return dy.Transpose(InverseOrder(v.Attrs().Axes)...) }},
	OpBroadcast: {func(v, dy Value) Value { return dy.Sum(RepeatedAxes(v)...) }},
	OpSlice:     {sliceGradient},
	OpPad:       {func(v, dy Value) Value { a := v.Attrs(); return dy.Slice(a.Axis, a.Start, v.Arg(0).Dim(a.Axis)) }},
	OpGather:    {gatherGradient},

	OpSum:       {func(v, dy Value) Value { return dy.Broadcast(v.Arg(0).Shape()...) }},
	OpLargest:   {largestGradient},
	OpNormalize: {normalizeGradient},
	OpSoftmax:   {func(v, dy Value) Value { return v.Mul(dy.Sub(dy.Mul(v).Sum(v.Attrs().Axes...))) }},
	OpMatMul: {
		func(v, dy Value) Value { return dy.MatMul(v.Arg(1).Transpose(0, 2, 1)) },
		func(v, dy Value) Value { return v.Arg(0).Transpose(0, 2, 1).MatMul(dy) },
	},
	OpConv: {convInputGradient, convKernelGradient},
}

func unchanged(_, dy Value) Value { return dy }
func negated(_, dy Value) Value   { return dy.Neg() }

func ifFirstChosen(v, dy Value) Value     { return Where(firstChosen(v), dy, Scalar(0)) }
func unlessFirstChosen(v, dy Value) Value { return Where(firstChosen(v), Scalar(0), dy) }

// firstChosen gives a tie to the second argument, so that Max(x, 0) has no gradient at 0, as PyTorch's ReLU has none.
func firstChosen(v Value) Value {
	if v.Op() == OpMax {
		return v.Arg(1).Less(v.Arg(0))
	}
	return v.Arg(0).Less(v.Arg(1))
}

// RepeatedAxes returns the axes along which an [OpBroadcast] repeats its argument.
func RepeatedAxes(broadcast Value) []int {
	return slices.DeleteFunc(sequence(broadcast.Rank()), func(axis int) bool {
		return broadcast.Dim(axis) == broadcast.Arg(0).Dim(axis)
	})
}

func sliceGradient(v, dy Value) Value {
	axis, start, step := v.Attrs().Axis, v.Attrs().Start, v.Attrs().Step
	if step < 0 {
		dy, start, step = dy.Flip(axis), start+(v.Dim(axis)-1)*step, -step
	}
	dy = dy.spread(axis, step)
	return dy.Pad(axis, start, v.Arg(0).Dim(axis)-start-dy.Dim(axis), 0)
}

// largestGradient shares dy evenly among the elements that tie for the maximum.
func largestGradient(v, dy Value) Value {
	chosen := v.Arg(0).Equal(v)
	return chosen.Mul(dy.Div(chosen.Sum(v.Attrs().Axes...).OrOne()))
}

func normalizeGradient(v, dy Value) Value {
	axes := v.Attrs().Axes
	_, factor := v.Arg(0).Moments(v.Attrs().Number, axes...)
	return dy.Sub(dy.Mean(axes...)).Sub(v.Mul(dy.Mul(v).Mean(axes...))).Mul(factor)
}
