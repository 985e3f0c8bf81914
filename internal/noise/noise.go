// Package noise supplies the Gaussian noise of sampling and training.
package noise

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/fmps/fmps/pkg/graph"
)

// A Source supplies standard normal noise for a batch. Draw 0 starts a run, and draw i is the fresh noise of step i.
type Source interface {
	// Value returns the noise for a tile, as an expression of the named input.
	// place holds the tile's top and left, and the height of the canvas.
	Value(input string, shape graph.Shape, place graph.Value) graph.Value
	// Feed returns what that input must hold for one draw, for the samples from first on.
	Feed(draw, first, batch int) []float32
}

// Seeded noise is hashed on the device from the seed, the sample, the draw and the position. So a sample's noise does
// not depend on the batch size, and overlapping tiles agree on it.
type Seeded uint64

// Value implements [Source].
func (Seeded) Value(input string, shape graph.Shape, place graph.Value) graph.Value {
	keys := graph.Input(input, shape[0], 2, 1, 1)
	y, x := graph.Iota(shape[2]).Add(place.Slice(0, 0, 1)), graph.Iota(shape[3]).Add(place.Slice(0, 1, 1))
	row := graph.Iota(shape[1]).Mul(place.Slice(0, 2, 1)).Reshape(-1, 1, 1).Add(y.Reshape(-1, 1))
	return graph.Noise(keys.Slice(1, 0, 1), keys.Slice(1, 1, 1), row, x)
}

// Feed implements [Source].
func (seed Seeded) Feed(draw, first, batch int) []float32 {
	keys := make([]float32, 0, 2*batch)
	for sample := first; sample < first+batch; sample++ {
		bits := seed.Bits(sample, draw)
		keys = append(keys, float32(bits&(1<<24-1)), float32(bits>>40)) // A float32 holds 24 bits.
	}
	return keys
}

// Bits returns the random bits of one sample and draw.
func (seed Seeded) Bits(sample, draw int) uint64 {
	var identity [32]byte
	for i, word := range []uint64{uint64(seed), uint64(sample), uint64(draw)} {
		binary.LittleEndian.PutUint64(identity[8*i:], word)
	}
	return rand.NewChaCha8(identity).Uint64()
}

// Untiled is the place of a batch that covers its whole canvas.
func Untiled(shape graph.Shape) graph.Value { return graph.Const([]int{0, 0, shape[2]}, 3) }
