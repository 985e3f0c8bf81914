package wasm

import "math/bits"

// Int is the code of an unsigned 32-bit integer. A negative number wraps around.
type Int string

// An IntOp takes two integers.
type IntOp string

// The operations on integers. Those that have a signed form are the unsigned one.
const (
	IntBelow      IntOp = "\x49"
	IntAdd        IntOp = "\x6a"
	IntMultiply   IntOp = "\x6c"
	IntDivide     IntOp = "\x6e"
	IntRemainder  IntOp = "\x70"
	IntAnd        IntOp = "\x71"
	IntShiftLeft  IntOp = "\x74"
	IntShiftRight IntOp = "\x76"
)

const opSelect, opLoadInt, opConstInt, opTruncate = "\x1b", "\x28", "\x41", "\xfc\x01"

// Const returns a constant.
func Const(n int) Int {
	code := []byte(opConstInt)
	for rest := int32(n); ; rest >>= 7 { // signed LEB128
		if rest >= -64 && rest < 64 {
			return Int(append(code, byte(rest&0x7f)))
		}
		code = append(code, byte(rest)|0x80)
	}
}

// Apply returns a op b.
func (a Int) Apply(op IntOp, b Int) Int { return a + b + Int(op) }

// Add returns a + b.
func (a Int) Add(b Int) Int {
	switch Const(0) {
	case a:
		return b
	case b:
		return a
	default:
		return a.Apply(IntAdd, b)
	}
}

// Plus returns a + n.
func (a Int) Plus(n int) Int { return a.Add(Const(n)) }

// Times returns a * n.
func (a Int) Times(n int) Int {
	if n == 1 || a == Const(0) {
		return a
	}
	return a.Apply(IntMultiply, Const(n))
}

// Div returns a/n. Not every engine turns a division by a power of two into a shift itself.
func (a Int) Div(n int) Int {
	if n&(n-1) == 0 {
		return a.Apply(IntShiftRight, Const(bits.TrailingZeros(uint(n))))
	}
	return a.Apply(IntDivide, Const(n))
}

// Mod returns a modulo n.
func (a Int) Mod(n int) Int {
	if n&(n-1) == 0 {
		return a.Apply(IntAnd, Const(n-1))
	}
	return a.Apply(IntRemainder, Const(n))
}

// Below returns 1 if a < b, and otherwise 0.
func (a Int) Below(b Int) Int { return a.Apply(IntBelow, b) }

// Min returns the smaller. It computes a twice.
func (a Int) Min(n int) Int { return a + Const(n) + a.Below(Const(n)) + opSelect }

// LoadInt reads the integer at an address plus a number of bytes.
func LoadInt(address Int, offset int) Int { return address + opLoadInt + Int(memoryArgument(offset)) }
