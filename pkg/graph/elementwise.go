package graph

// Apply returns an elementwise primitive of its arguments, which it broadcasts to one shape.
func Apply(op Op, args ...Value) Value {
	if len(args) != op.arity() {
		Refuse("%v is not an elementwise primitive of %d arguments", op, len(args))
	}
	shapes := make([]Shape, len(args))
	for i, arg := range args {
		shapes[i] = arg.Shape()
	}
	shape := BroadcastShapes(shapes...)
	full := make([]Value, len(args))
	for i, arg := range args {
		full[i] = arg.Broadcast(shape...)
	}
	return newValue(op, shape, Attrs{}, full...)
}

// Neg returns -v.
func (v Value) Neg() Value { return Apply(OpNeg, v) }

// Abs returns |v|.
func (v Value) Abs() Value { return Apply(OpAbs, v) }

// Floor rounds v down.
func (v Value) Floor() Value { return Apply(OpFloor, v) }

// Exp returns e to the power v.
func (v Value) Exp() Value { return Apply(OpExp, v) }

// Log returns the natural logarithm of v.
func (v Value) Log() Value { return Apply(OpLog, v) }

// Sqrt returns the square root of v.
func (v Value) Sqrt() Value { return Apply(OpSqrt, v) }

// Sin returns the sine of v.
func (v Value) Sin() Value { return Apply(OpSin, v) }

// Cos returns the cosine of v.
func (v Value) Cos() Value { return Apply(OpCos, v) }

// Tanh returns the hyperbolic tangent of v.
func (v Value) Tanh() Value { return Apply(OpTanh, v) }

// Sigmoid returns 1/(1 + exp(-v)).
func (v Value) Sigmoid() Value { return Apply(OpSigmoid, v) }

// Erf returns the error function of v.
func (v Value) Erf() Value { return Apply(OpErf, v) }

// RoundTo returns the nearest numbers that an encoding holds. The gradient passes through unchanged, as in PyTorch.
func (v Value) RoundTo(encoding Encoding) Value {
	switch encoding {
	case Float16:
		return Apply(OpF16, v)
	case BFloat16:
		return Apply(OpBF16, v)
	default:
		return v
	}
}

// Add returns v + w. Like all binary operations, it broadcasts by NumPy's rules.
func (v Value) Add(w Value) Value { return Apply(OpAdd, v, w) }

// Sub returns v - w.
func (v Value) Sub(w Value) Value { return Apply(OpSub, v, w) }

// Mul returns v * w.
func (v Value) Mul(w Value) Value { return Apply(OpMul, v, w) }

// Div returns v / w.
func (v Value) Div(w Value) Value { return Apply(OpDiv, v, w) }

// Rem returns the exact remainder of v / w, with the sign of v, as C's fmod does.
// On the GPU it may be NaN where the quotient is above 2³².
func (v Value) Rem(w Value) Value { return Apply(OpRem, v, w) }

// Pow returns v to the power w. A negative base gives NaN, unless the exponent is whole.
func (v Value) Pow(w Value) Value { return Apply(OpPow, v, w) }

// Max returns the larger of v and w.
func (v Value) Max(w Value) Value { return Apply(OpMax, v, w) }

// Min returns the smaller of v and w.
func (v Value) Min(w Value) Value { return Apply(OpMin, v, w) }

// Less returns 1 where v < w, and 0 elsewhere.
func (v Value) Less(w Value) Value { return Apply(OpLess, v, w) }

// Equal returns 1 where v = w, and 0 elsewhere.
func (v Value) Equal(w Value) Value { return Apply(OpEqual, v, w) }

// Where returns yes where the condition is not zero, and no elsewhere.
func Where(condition, yes, no Value) Value { return Apply(OpWhere, condition, yes, no) }

// Noise returns standard normal numbers, each a hash of four whole numbers from 0 to 2²⁴.
// Equal counters give equal noise, wherever they lie in the tensor.
func Noise(a, b, c, d Value) Value { return Apply(OpNoise, a, b, c, d) }

// Scale returns v * factor.
func (v Value) Scale(factor float64) Value { return v.Mul(Scalar(factor)) }

// Shift returns v + offset.
func (v Value) Shift(offset float64) Value { return v.Add(Scalar(offset)) }

// Square returns v * v.
func (v Value) Square() Value { return v.Mul(v) }

// Reciprocal returns 1/v.
func (v Value) Reciprocal() Value { return Scalar(1).Div(v) }

// Complement returns 1 - v.
func (v Value) Complement() Value { return Scalar(1).Sub(v) }

// OrOne returns v with its zeros replaced by ones, which makes it safe to divide by.
func (v Value) OrOne() Value { return v.Add(v.Equal(Scalar(0))) }
