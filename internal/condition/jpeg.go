package condition

import (
	"image"
	"slices"

	"github.com/fmps/fmps/internal/diagnose"
	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/pkg/graph"
)

// Quantisation moves a coefficient by up to half a step. Allowing these shares of one, for luma and for chroma,
// restores best, since most coefficients lay near the value that they were rounded to.
const lumaSlack, chromaSlack = 0.2, 0.4

// chromaLeak of a difference in chroma counts all the same. With nothing to hold them, edges would take on false
// colours.
const chromaLeak = 0.15

// A quantization is the part of a measurement that JPEG compression is. It is no linear operator, but a dead zone in
// the residual: a difference that the compression could have made does not count.
type quantization struct {
	lead  image.Point // how far into a block each tile starts
	slack []float32   // by channel and coefficient
}

// newQuantization takes where a tile's corner lies in the picture, up to whole blocks.
func newQuantization(jpeg *diagnose.JPEG, corner image.Point, channels int, span float64) *quantization {
	q := &quantization{lead: corner.Sub(jpeg.Origin).Mod(image.Rect(0, 0, diagnose.Block, diagnose.Block))}
	for c := range channels {
		table, share := jpeg.Chroma, chromaSlack
		if c == 0 {
			table, share = jpeg.Luma, lumaSlack
		}
		for _, step := range table {
			q.slack = append(q.slack, float32(share*step*span/255))
		}
	}
	return q
}

// rgb is the inverse of [diagnose.YCbCr].
var rgb = []float64{1, 0, 1.402, 1, -0.344136, -0.714136, 1, 1.772, 0}

// excess returns what is left of a residual once each coefficient has been allowed its slack, the input of a name.
func (q *quantization) excess(residual graph.Value, name string) graph.Value {
	const side = diagnose.Block
	batch, channels := residual.Dim(0), residual.Dim(1)
	mix := func(x graph.Value, matrix []float64) graph.Value {
		if channels == 1 {
			return x
		}
		return x.Conv(graph.Const(matrix, channels, channels, 1, 1), graph.Window{})
	}
	leads, blocks := []int{q.lead.Y, q.lead.X}, mix(residual, slices.Concat(diagnose.YCbCr...))
	for i, lead := range leads {
		blocks = blocks.Pad(2+i, lead, (side-(lead+residual.Dim(2+i))%side)%side, 0)
	}
	padded := blocks.Shape()
	blocks = blocks.Reshape(batch, channels, padded[2]/side, side, padded[3]/side, side)
	slack := graph.Input(name, channels, 1, side, 1, side)
	allowed := transform(transform(blocks, false).Min(slack).Max(slack.Neg()), true).Reshape(padded...)
	for i, lead := range leads {
		allowed = allowed.Slice(2+i, lead, residual.Dim(2+i))
	}
	shares := []float64{1, 1 - chromaLeak, 1 - chromaLeak}[:channels]
	return residual.Sub(mix(allowed.Mul(graph.Const(shares, channels, 1, 1)), rgb))
}

// transform applies the DCT, or its inverse, to both axes of each block.
func transform(blocks graph.Value, inverse bool) graph.Value {
	basis, rows := filter.Cosines(diagnose.Block), make([][]filter.Tap, diagnose.Block)
	for k, wave := range basis {
		for i, weight := range wave {
			if inverse {
				rows[i] = append(rows[i], filter.Tap{Position: k, Weight: weight})
			} else {
				rows[k] = append(rows[k], filter.Tap{Position: i, Weight: weight})
			}
		}
	}
	return blocks.Resample(3, rows).Resample(5, rows)
}
