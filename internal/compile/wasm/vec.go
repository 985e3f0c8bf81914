package wasm

import (
	"encoding/binary"
	"math"
	"strings"
)

// Vec is the code of a vector with four lanes of 32 bits.
type Vec string

// An Op is a SIMD instruction, by its number.
type Op int

// These work on floats. A comparison sets all the bits of the lanes in which it holds.
const (
	Equal          Op = 65
	NotEqual       Op = 66
	Less           Op = 67
	Greater        Op = 68
	LessOrEqual    Op = 69
	GreaterOrEqual Op = 70
	Floor          Op = 104
	Round          Op = 106
	Abs            Op = 224
	Neg            Op = 225
	Sqrt           Op = 227
	Add            Op = 228
	Sub            Op = 229
	Mul            Op = 230
	Div            Op = 231
	// Min and Max return their first argument if either is NaN. That is one instruction on x86, where IEEE's take several.
	Min    Op = 234
	Max    Op = 235
	ToUint Op = 249
	// RelaxedMultiplyAdd is a*b + c, perhaps fused. Not every engine has it.
	RelaxedMultiplyAdd Op = 261
)

// These work on unsigned integers.
const (
	UintEqual   Op = 55
	UintLess    Op = 58
	UintGreater Op = 60
	UintAdd     Op = 174
	UintSub     Op = 177
	UintMul     Op = 181
	UintMin     Op = 183
	UintMax     Op = 185
	ToFloat     Op = 251
)

// These work on bits.
const (
	And Op = 78
	Or  Op = 80
	Xor Op = 81
	// Select takes the bits of its first argument where its third has ones, and elsewhere those of its second.
	Select Op = 82
	// Swizzle picks bytes of its first argument by those of its second.
	Swizzle Op = 14
)

const (
	opLoad, opLoadSplat, opStore, opConst, opShuffle, opSplat  Op = 0, 9, 11, 12, 13, 17
	opExtractInt, opReplaceInt, opExtractFloat, opReplaceFloat Op = 27, 28, 31, 32
	opStoreLane, opShiftLeft, opShiftRight                     Op = 90, 171, 173
)

func simd(op Op) string { return "\xfd" + unsigned(int(op)) }

// Of applies the instruction.
func (op Op) Of(args ...Vec) (code Vec) {
	for _, arg := range args {
		code += arg
	}
	return code + Vec(simd(op))
}

// Uint returns an integer in every lane.
func Uint(n uint32) Vec {
	return Vec(simd(opConst) + strings.Repeat(string(binary.LittleEndian.AppendUint32(nil, n)), 4))
}

// Float returns a float in every lane.
func Float(x float64) Vec { return Uint(math.Float32bits(float32(x))) }

// Splat puts an integer in every lane.
func Splat(n Int) Vec { return opSplat.Of(Vec(n)) }

// Load reads the vector at an address plus a number of bytes.
func Load(address Int, offset int) Vec { return opLoad.Of(Vec(address)) + Vec(memoryArgument(offset)) }

// LoadSplat reads one float into every lane.
func LoadSplat(address Int, offset int) Vec {
	return opLoadSplat.Of(Vec(address)) + Vec(memoryArgument(offset))
}

// Choose returns a where a condition is not zero, and otherwise b.
func Choose(condition Int, a, b Vec) Vec { return a + b + Vec(condition) + opSelect }

// Shift shifts each lane by [IntShiftLeft] or [IntShiftRight].
func (v Vec) Shift(direction IntOp, count int) Vec {
	if direction == IntShiftLeft {
		return opShiftLeft.Of(v, Vec(Const(count)))
	}
	return opShiftRight.Of(v, Vec(Const(count)))
}

// Lane returns the bits of one lane.
func (v Vec) Lane(i int) Int { return Int(opExtractInt.Of(v)) + Int(unsigned(i)) }

// WithLane replaces the bits of one lane.
func (v Vec) WithLane(i int, n Int) Vec { return opReplaceInt.Of(v, Vec(n)) + Vec(unsigned(i)) }

// WithFirstOf replaces one lane by the first of another vector.
func (v Vec) WithFirstOf(i int, from Vec) Vec {
	return opReplaceFloat.Of(v, from.first()) + Vec(unsigned(i))
}

// Truncated returns the first float as an integer. It saturates, and NaN gives 0.
func (v Vec) Truncated() Int { return Int(v.first()) + opTruncate }

func (v Vec) first() Vec { return opExtractFloat.Of(v) + "\x00" }

// Permuted returns the vector's lanes in another order. It computes the vector twice.
func (v Vec) Permuted(lanes [4]byte) Vec {
	code := opShuffle.Of(v, v)
	for _, lane := range lanes {
		code += Vec([]byte{4 * lane, 4*lane + 1, 4*lane + 2, 4*lane + 3})
	}
	return code
}
