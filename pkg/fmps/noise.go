package fmps

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/fmps/fmps/pkg/graph"
)

// A noiseSource supplies standard normal noise for a batch. Draw 0 starts a run, and draw i is
// the fresh noise of its step i.
type noiseSource interface {
	// value returns the noise as an expression of the named input.
	// The batch is a tile of a canvas. place has the tile's top and left, and the canvas's rows.
	value(input string, shape graph.Shape, place graph.Value) graph.Value
	// numbers returns what that input must hold for one draw, for the samples from first on.
	numbers(draw, first, batch int) []float32
}

// seeded noise is hashed on the GPU, from a key for the sample and draw, and from the position.
// So a sample's noise does not depend on how many others are made with it, and tiles agree on it.
type seeded uint64

func (seeded) value(input string, shape graph.Shape, place graph.Value) graph.Value {
	keys := graph.Input(input, shape[0], 2, 1, 1)
	y, x := graph.Iota(shape[2]).Add(place.Slice(0, 0, 1)), graph.Iota(shape[3]).Add(place.Slice(0, 1, 1))
	row := graph.Iota(shape[1]).Mul(place.Slice(0, 2, 1)).Reshape(-1, 1, 1).Add(y.Reshape(-1, 1))
	return graph.Noise(keys.Slice(1, 0, 1), keys.Slice(1, 1, 1), row, x)
}

func (seed seeded) numbers(draw, first, batch int) []float32 {
	keys := make([]float32, 0, 2*batch)
	for sample := first; sample < first+batch; sample++ {
		bits := seed.bits(sample, draw)
		keys = append(keys, float32(bits&(1<<24-1)), float32(bits>>40)) // A float32 holds 24 bits.
	}
	return keys
}

func (seed seeded) bits(sample, draw int) uint64 {
	var identity [32]byte
	for i, word := range []uint64{uint64(seed), uint64(sample), uint64(draw)} {
		binary.LittleEndian.PutUint64(identity[8*i:], word)
	}
	return rand.NewChaCha8(identity).Uint64()
}
