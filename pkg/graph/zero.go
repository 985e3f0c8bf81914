package graph

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
)

// vanishes reports whether v is zero by algebra alone, as dy - dy and 0·dy are.
//
// This is polynomial identity testing (Schwartz and Zippel). Each value gets a fingerprint modulo a prime.
// Arithmetic is done on the fingerprints, and any other primitive is an unknown, with a hash as its fingerprint.
// So terms cancel exactly, whatever the tensors' sizes, and without a GPU.
func vanishes(v Value) bool {
	fingerprints, seed := map[Value]residue{}, maphash.MakeSeed()
	for _, w := range Sort(v) {
		args := make([]residue, len(w.Args()))
		for i, arg := range w.Args() {
			args[i] = fingerprints[arg]
		}
		fingerprints[w] = fingerprint(w, args, seed)
	}
	return fingerprints[v] == 0
}

func fingerprint(v Value, args []residue, seed maphash.Seed) residue {
	switch op, attrs := v.Op(), v.Attrs(); {
	case op == OpNeg:
		return args[0].neg()
	case op == OpAdd:
		return args[0].add(args[1])
	case op == OpSub:
		return args[0].add(args[1].neg())
	case op == OpMul:
		return args[0].mul(args[1])
	case op == OpDiv: // a/b is a times an unknown.
		return args[0].mul(unknown(v, args[1:], seed))
	case op == OpWhere: // This is no + c (yes - no), with an unknown c.
		return args[2].add(unknown(v, args[:1], seed).mul(args[1].add(args[2].neg())))
	case op == OpConst && !slices.ContainsFunc(attrs.Data, func(x float64) bool { return x != 0 }):
		return 0
	case op.Kind() == Contraction && slices.Contains(args, 0):
		return 0
	case (op == OpSum || op.Kind() == View) && args[0] == 0 && attrs.Number == 0: // A pad may add other numbers.
		return 0
	default:
		return unknown(v, args, seed)
	}
}

// unknown hashes v's primitive with some of its arguments, so that a repeated expression is the same unknown.
func unknown(v Value, args []residue, seed maphash.Seed) residue {
	var hash maphash.Hash
	hash.SetSeed(seed)
	attrs := v.Attrs()
	maphash.WriteComparable(&hash, struct {
		op                Op
		name              string
		weight            *Weight
		window            Window
		axis, start, step int
	}{v.Op(), attrs.Name, attrs.Weight, attrs.Window, attrs.Axis, attrs.Start, attrs.Step})
	lists := [][]int{attrs.Axes, v.Shape()}
	for _, arg := range v.Args() {
		lists = append(lists, arg.Shape())
	}
	var words []byte
	for _, list := range lists {
		words = binary.AppendVarint(words, int64(len(list)))
		for _, n := range list {
			words = binary.AppendVarint(words, int64(n))
		}
	}
	for _, arg := range args {
		words = binary.LittleEndian.AppendUint64(words, uint64(arg))
	}
	for _, x := range append([]float64{attrs.Number}, attrs.Data...) {
		words = binary.LittleEndian.AppendUint64(words, math.Float64bits(x))
	}
	_, _ = hash.Write(words) // It never fails.
	return residue(hash.Sum64() % prime)
}

// A residue is a whole number modulo the prime.
type residue uint64

const prime = 1<<61 - 1

func (a residue) neg() residue          { return (prime - a) % prime }
func (a residue) add(b residue) residue { return (a + b) % prime }

func (a residue) mul(b residue) residue {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return residue(bits.Rem64(high, low, prime))
}
