package graph

// Op names a primitive. Every other operation is a short function over these.
type Op string

// Leaves have no arguments.
const (
	OpInput  Op = "input"  // fed at run time, by Name
	OpConst  Op = "const"  // the numbers in Data
	OpWeight Op = "weight" // numbers that stay in a file until they are uploaded
)

// Elementwise primitives take arguments that all have the result's shape.
const (
	OpNeg     Op = "neg"
	OpAbs     Op = "abs"
	OpFloor   Op = "floor"
	OpExp     Op = "exp"
	OpLog     Op = "log"
	OpSqrt    Op = "sqrt"
	OpSin     Op = "sin"
	OpCos     Op = "cos"
	OpTanh    Op = "tanh"
	OpSigmoid Op = "sigmoid"
	OpErf     Op = "erf"
	OpF16     Op = "f16"  // rounds to the nearest float16
	OpBF16    Op = "bf16" // rounds to the nearest bfloat16
	OpAdd     Op = "add"
	OpSub     Op = "sub"
	OpMul     Op = "mul"
	OpDiv     Op = "div"
	OpRem     Op = "rem"
	OpPow     Op = "pow"
	OpMax     Op = "max"
	OpMin     Op = "min"
	OpLess    Op = "less"
	OpEqual   Op = "equal"
	OpWhere   Op = "where"
	OpNoise   Op = "noise"
)

// Views move the elements of their first argument and compute nothing.
const (
	OpReshape   Op = "reshape"
	OpTranspose Op = "transpose" // axis i is the argument's axis Axes[i]
	OpBroadcast Op = "broadcast" // repeats the argument's axes of size 1; the rank stays
	OpSlice     Op = "slice"     // position i along Axis reads position Start + i*Step
	OpPad       Op = "pad"       // the argument lies at Start along Axis, with Number around it
	OpGather    Op = "gather"    // position i along Axis reads position args[1][i]
)

// The remaining primitives combine many elements into each result.
const (
	OpSum       Op = "sum"       // over Axes, which are left with size 1
	OpLargest   Op = "largest"   // the same
	OpNormalize Op = "normalize" // over Axes, with epsilon Number
	OpSoftmax   Op = "softmax"   // over Axes
	OpMatMul    Op = "matmul"    // [batch, m, k] by [batch, k, n]
	OpConv      Op = "conv"      // [n, h, w, c] by [kh, kw, c/groups, out], through Window
)

// Kind sorts the primitives by how their elements depend on their arguments.
type Kind int

// The kinds of primitive.
const (
	Elementwise Kind = iota
	Leaf
	View
	Reduction
	Normalization
	Contraction
)

// Kind returns the family that op belongs to.
func (op Op) Kind() Kind {
	switch op {
	case OpInput, OpConst, OpWeight:
		return Leaf
	case OpReshape, OpTranspose, OpBroadcast, OpSlice, OpPad, OpGather:
		return View
	case OpSum, OpLargest:
		return Reduction
	case OpNormalize, OpSoftmax:
		return Normalization
	case OpMatMul, OpConv:
		return Contraction
	default:
		return Elementwise
	}
}

// arity returns how many arguments an elementwise primitive takes, and less than 0 for anything else.
func (op Op) arity() int {
	switch op {
	case OpNeg, OpAbs, OpFloor, OpExp, OpLog, OpSqrt, OpSin, OpCos, OpTanh, OpSigmoid, OpErf, OpF16, OpBF16:
		return 1
	case OpAdd, OpSub, OpMul, OpDiv, OpRem, OpPow, OpMax, OpMin, OpLess, OpEqual:
		return 2
	case OpWhere:
		return 3
	case OpNoise:
		return 4
	default:
		return -1
	}
}
