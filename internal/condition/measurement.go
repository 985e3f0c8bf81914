package condition

import (
	"errors"
	"image"
	"math"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/sampler"
	"github.com/fmps/fmps/pkg/graph"
)

// These are in multiples of the model's unit.
const (
	// minNoise is the least noise that a projection allows for. It keeps the system well conditioned.
	minNoise = 0.005
	// maxInverseSigma keeps the fourth power of 1/σ, summed over a tile, within a float32.
	maxInverseSigma = 1e4
)

// floorFraction of the noise's expected length, σ√m, is how close to the measurement a sampler aims.
const floorFraction = 0.8

var errNonlinear = errors.New("the forward operator is not linear, or comes after a decoder")

// A measurement is y = A(x₀) + noise. Its values are inputs of the step, so that all tiles share one plan.
type measurement struct {
	degradation
	name      string // the prefix of its inputs
	weight    float64
	sigma     float64 // the noise's standard deviation
	artefacts float64 // the usual size of what compression changed
	unit      float64 // see manifest.Config.Unit
	// isFilled is set once the guess has patches in the hole. Those then count as measured, though less surely.
	isFilled bool
	hasHole  bool
	jpeg     *quantization // nil unless the picture was compressed
	// cut returns what was measured of a tile.
	cut func(tile image.Rectangle) raster.Patch
}

// feed sets the inputs for a tile.
func (m *measurement) feed(tile image.Rectangle, inputs map[string][]float32) error {
	p := m.cut(tile)
	inputs[m.name+"y"], inputs[m.name+"weights"] = p.Values, p.Weights
	if m.jpeg != nil {
		inputs[m.name+"slack"] = m.jpeg.slack
	}
	if m.hasHole {
		inputs[m.name+"interior"] = p.Interior()
	}
	inverseSigma := min(m.weight/max(m.sigma, minNoise*m.unit), maxInverseSigma/m.unit)
	inputs[m.name+"inverse sigma"] = []float32{float32(inverseSigma)}
	measured := 0.0
	for _, weight := range p.Weights {
		measured += float64(weight*weight) * float64(p.Shape[0])
	}
	inputs[m.name+"floor"] = []float32{float32(floorFraction * m.weight * m.sigma * math.Sqrt(measured))}
	return raster.CheckFinite("measurement", p.Values)
}

func (m *measurement) floor() graph.Value { return graph.Input(m.name + "floor") }

// inputs returns y and the weight of each of its pixels, given the shape that the operator returns.
func (m *measurement) inputs(measured graph.Shape) (y, weights graph.Value) {
	weights = graph.Input(m.name+"weights", measured[2:]...)
	if m.isFilled {
		return graph.Input("guess", measured...), weights.Max(m.holeInterior(measured).Scale(patchWeight))
	}
	return graph.Input(m.name+"y", measured[1:]...), weights
}

// residual returns A(x) - y, weighted by pixel.
func (m *measurement) residual(x graph.Value) graph.Value {
	measured := m.operator(x)
	y, weights := m.inputs(measured.Shape())
	residual := measured.Sub(y).Mul(weights)
	if m.jpeg != nil {
		return m.jpeg.excess(residual, m.name+"slack")
	}
	return residual
}

// forward returns A x, weighted by pixel, and without any offset that a user's affine operator adds.
func (m *measurement) forward(x graph.Value) graph.Value {
	measured := m.operator(x)
	_, weights := m.inputs(measured.Shape())
	if m.averages {
		return measured.Mul(weights)
	}
	return measured.Sub(m.operator(graph.Scalar(0).Broadcast(x.Shape()...))).Mul(weights)
}

func (m *measurement) forSampler() sampler.Measurement {
	return sampler.Measurement{
		Forward: m.forward, Residual: m.residual, InverseSigma: graph.Input(m.name + "inverse sigma"),
		InverseNorm: m.inverseNorm, Iterations: m.iterations, MixesChannels: m.grey, IsChroma: m.chroma,
	}
}

// holeInterior returns 1 for the pixels that lie well inside the hole, and 0 for the others.
func (m *measurement) holeInterior(shape graph.Shape) graph.Value {
	rows, columns := shape[2]/m.factor, shape[3]/m.factor
	interior := graph.Input(m.name+"interior", rows, 1, columns, 1)
	return interior.Broadcast(rows, m.factor, columns, m.factor).Reshape(shape[2:]...)
}
