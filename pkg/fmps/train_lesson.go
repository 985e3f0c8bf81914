package fmps

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/fmps/fmps/pkg/graph"
)

// trainedSide is that of the crops which a model of any size learns from, unless its tiles are smaller.
const trainedSide = 64

// A lesson draws batches of examples.
type lesson struct {
	examples []field
	shape    graph.Shape // of a batch
	seed     uint64
}

// TrainingSize returns the size that examples must have. With [Tiles], they may be larger.
func (c Config) TrainingSize() image.Point {
	size := c.size()
	if c.Tiles == nil {
		return size
	}
	side := ceilDiv(trainedSide, c.Tiles.Multiple) * c.Tiles.Multiple
	return image.Pt(min(size.X, side), min(size.Y, side))
}

func newLesson(c Config, examples []image.Image, batch int, seed uint64) lesson {
	size := c.TrainingSize()
	l := lesson{shape: c.shapeOf(batch, size), seed: seed}
	if len(examples) == 0 {
		graph.Refuse("there are no examples to train on")
	}
	for i, example := range examples {
		f := c.fieldOf(example).onWhite()
		if f.size.X < size.X || f.size.Y < size.Y || (c.Tiles == nil && f.size != size) {
			graph.Refuse("example %d is %dx%d, but model %s trains on %dx%d", i+1, f.size.X, f.size.Y, c.Name, size.X, size.Y)
		}
		if array, ok := example.(*Array); ok {
			mustBeFinite("example", array.Values)
		}
		l.examples = append(l.examples, f)
	}
	return l
}

// draw returns a step's examples and their times. The logit of a time is normal, and leans toward noise,
// where a picture's layout and colours are decided.
func (l lesson) draw(step int) (clean, times []float32) {
	random, size := rand.New(rand.NewPCG(l.seed, uint64(step))), image.Pt(l.shape[3], l.shape[2])
	for range l.shape[0] {
		example := l.examples[random.IntN(len(l.examples))]
		corner := image.Pt(random.IntN(example.size.X-size.X+1), random.IntN(example.size.Y-size.Y+1))
		clean = append(clean, example.copy(image.Rectangle{Max: size}.Add(corner)).Values...)
		times = append(times, float32(1/(1+math.Exp(-0.5-1.3*random.NormFloat64()))))
	}
	return clean, times
}
