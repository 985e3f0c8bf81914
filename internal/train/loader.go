package train

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// A loader is the data loader: it draws batches of random crops.
type loader struct {
	examples []raster.Lazy
	shape    graph.Shape // of a batch
	seed     uint64
}

func newLoader(m *model.Model, examples []image.Image, batch int, seed uint64) (loader, error) {
	c, size := m.Config, m.Config.TrainingSize()
	l := loader{shape: c.BatchShape(batch, size), seed: seed}
	if len(examples) == 0 {
		return l, errors.New("there are no examples to train on")
	}
	for i, picture := range examples {
		example, err := m.Read(picture)
		if array, isArray := picture.(*raster.Array); isArray && err == nil {
			err = raster.CheckFinite("example", array.Values)
		}
		if err != nil {
			return l, err
		}
		if own := example.Size; own.X < size.X || own.Y < size.Y || (c.Tiles == nil && own != size) {
			return l, fmt.Errorf("example %d is %dx%d, but model %s trains on %dx%d",
				i+1, own.X, own.Y, c.Name, size.X, size.Y)
		}
		l.examples = append(l.examples, example.OnWhite())
	}
	return l, nil
}

// draw returns a step's examples and their times. The times are logit-normal, and lean toward noise,
// where a picture's layout and colours are decided.
func (l loader) draw(step int) (clean, times []float32) {
	const logitMean, logitDeviation = 0.5, 1.3
	random, size := rand.New(rand.NewPCG(l.seed, uint64(step))), image.Pt(l.shape[3], l.shape[2])
	for range l.shape[0] {
		example := l.examples[random.IntN(len(l.examples))]
		corner := image.Pt(random.IntN(example.Size.X-size.X+1), random.IntN(example.Size.Y-size.Y+1))
		clean = append(clean, example.Copy(image.Rectangle{Max: size}.Add(corner)).Values...)
		times = append(times, float32(1/(1+math.Exp(-logitMean-logitDeviation*random.NormFloat64()))))
	}
	return clean, times
}
