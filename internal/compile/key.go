package compile

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// A Key is equal for arguments of [Compile] that give the same plan on one target.
type Key [sha256.Size]byte

// KeyOf hashes a graph's structure and constants. A weight counts by its address, which no other weight can take while
// a plan refers to it.
func KeyOf(outputs []graph.Value, changing ...string) Key {
	hash, places := sha256.New(), map[graph.Value]int{}
	var text []byte
	appendPlaces := func(values []graph.Value) {
		text = binary.AppendVarint(text, int64(len(values)))
		for _, v := range values {
			text = binary.AppendVarint(text, int64(places[v]))
		}
	}
	for place, v := range graph.Sort(outputs...) {
		places[v] = place
		text = appendSignature(text[:0], v)
		appendPlaces(v.Args())
		hash.Write(text)
	}
	text = fmt.Appendf(text[:0], "%q", changing)
	appendPlaces(outputs)
	hash.Write(text)
	return Key(hash.Sum(nil))
}

// appendSignature encodes all of a value but its arguments. No signature is a prefix of another.
func appendSignature(text []byte, v graph.Value) []byte {
	a := v.Attrs()
	lengths := []int{len(v.Op()), len(a.Name), v.Rank(), len(a.Axes), len(a.Data), a.Axis, a.Start, a.Step}
	for _, n := range slices.Concat(lengths, v.Shape(), a.Axes) {
		text = binary.AppendVarint(text, int64(n))
	}
	text = append(append(text, v.Op()...), a.Name...)
	for _, x := range append([]float64{a.Number}, a.Data...) {
		text = binary.LittleEndian.AppendUint64(text, math.Float64bits(x))
	}
	if a.Weight != nil || a.Window != (graph.Window{}) {
		text = fmt.Appendf(text, "%p%v", a.Weight, a.Window)
	}
	return append(text, ';')
}
