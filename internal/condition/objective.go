package condition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/exemplar"
	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/sampler"
	"github.com/fmps/fmps/pkg/graph"
)

// MaxConditions is the most in one run.
const MaxConditions = 32

// A Problem is what an objective is made from.
type Problem struct {
	Model      *model.Model
	Conditions []Condition
	// Count is the number of results.
	Count int
	// Noise, if given, is the standard deviation of the measurement noise, where black to white is 1.
	Noise *float64
	// Notify is told what the user should know.
	Notify func(string)
}

// An Objective is all the conditions of a run, placed on the model's canvas. It implements [sampler.Objective].
type Objective struct {
	raster.Frame
	model        *model.Model
	measurements []*measurement
	terms        []term
	hints        *raster.Hints
	patched      []*exemplar.Hole // one for each region, or none
}

// A term is a distance that is not a measurement's.
type term struct {
	distance func(pictures graph.Value) graph.Value
	inputs   map[string][]float32
	weight   float64
	relative bool // it is near 1 between unrelated pictures, whatever their size
	global   bool // it says nothing of where things are
}

// NewObjective reads and checks a problem's conditions. It panics, as package graph does, only for bad shapes.
func NewObjective(ctx context.Context, p Problem) (*Objective, error) {
	c := p.Model.Config
	frame, badSize := newFrame(c, p.Conditions, p.Count)
	badCount := limit.Check("the number of conditions", len(p.Conditions), 0, MaxConditions)
	if err := cmp.Or(limit.Optional("noise", p.Noise, 0, 1), badCount, badSize); err != nil {
		return nil, err
	}
	if c.Decoder != nil && len(p.Conditions) > 0 {
		latents := graph.Input("x", c.StateShape(1, frame.Canvas)...)
		if err := checkGradient("the decoder "+c.Decoder.Network, p.Model.Decode(latents), latents); err != nil {
			return nil, err
		}
	}
	o, x := &Objective{Frame: frame, model: p.Model}, graph.Input("x", c.BatchShape(1, frame.Canvas)...)
	for i, condition := range p.Conditions {
		weight, err := condition.check()
		if err != nil {
			return nil, err
		}
		if err := condition.kind.addTo(ctx, o, slot{condition, p, fmt.Sprintf("condition %d ", i), weight, x}); err != nil {
			return nil, err
		}
	}
	restorations := len(restorationsAmong(p.Conditions))
	if restorations > 1 { // Pasting one picture back would undo what the others ask for.
		o.Original = nil
	}
	if o.Resized() {
		p.Notify(fmt.Sprintf("model %s works at %dx%d and draws no finer detail, so the picture was resized for it, "+
			"and the result to %dx%d", c.Name, o.Canvas.X, o.Canvas.Y, o.Size.X, o.Size.Y))
	}
	if err := o.cutIntoTiles(restorations == len(p.Conditions)); err != nil {
		return nil, err
	}
	if len(p.Conditions) == 1 {
		o.findPatches()
	}
	return o, nil
}

// WithoutPictures checks the settings of the restorations, and returns the objective of the other conditions.
func WithoutPictures(ctx context.Context, p Problem) (*Objective, error) {
	var others []Condition
	for _, c := range p.Conditions {
		r, restores := c.kind.(*restoration)
		if !restores {
			others = append(others, c)
			continue
		}
		_, invalid := c.check()
		if err := cmp.Or(invalid, r.check()); err != nil {
			return nil, err
		}
	}
	p.Conditions = others
	return NewObjective(ctx, p)
}

func (o *Objective) addMeasurement(s slot, m *measurement) {
	m.name, m.weight, m.unit = s.name, s.weight, s.Model.Config.Unit()
	m.nonlinear = m.nonlinear || s.Model.Config.Decoder != nil
	o.measurements = append(o.measurements, m)
}

func (o *Objective) addTerm(s slot, t term) {
	t.weight = s.weight
	o.terms = append(o.terms, t)
}

// Feed sets the objective's inputs for a tile.
func (o *Objective) Feed(tile image.Rectangle, inputs map[string][]float32) error {
	for _, m := range o.measurements {
		if err := m.feed(tile, inputs); err != nil {
			return err
		}
	}
	for _, t := range o.terms {
		maps.Copy(inputs, t.inputs)
	}
	return nil
}

// Distance implements [sampler.Objective]. A relative distance of 1 counts as much as a measurement of every value that
// is off by 1/8 of the range.
func (o *Objective) Distance(clean graph.Value) graph.Value {
	pictures := o.model.Decode(clean)
	relativeUnit := o.model.Config.Unit() * math.Sqrt(float64(pictures.Size()/pictures.Dim(0))) / 4
	return o.inStateUnits(o.sum(pictures, relativeUnit))
}

// Reported is the distance of decoded pictures as the user is told it, with relative distances unscaled.
func (o *Objective) Reported(pictures graph.Value) graph.Value { return o.sum(pictures, 1) }

func (o *Objective) sum(pictures graph.Value, relativeUnit float64) graph.Value {
	batch := pictures.Dim(0)
	total := graph.Scalar(0).Broadcast(batch, 1, 1, 1)
	for _, m := range o.measurements {
		total = total.Add(m.residual(pictures).Norm().Scale(m.weight))
	}
	for _, t := range o.terms {
		d := t.distance(pictures)
		if d.Size() != batch {
			graph.Refuse("a distance must be one number for each of the %d samples, but has shape %v", batch, d.Shape())
		}
		if t.relative {
			d = d.Scale(relativeUnit)
		}
		total = total.Add(d.Reshape(-1, 1, 1, 1).Scale(t.weight))
	}
	return total
}

// Floor implements [sampler.Objective].
func (o *Objective) Floor() graph.Value {
	total := graph.Scalar(0)
	for _, m := range o.measurements {
		total = total.Add(m.floor())
	}
	return o.inStateUnits(total)
}

func (o *Objective) inStateUnits(distance graph.Value) graph.Value {
	return distance.Scale(o.model.Config.StateUnit() / o.model.Config.Unit())
}

// Measurements implements [sampler.Objective].
func (o *Objective) Measurements() (all []sampler.Measurement, err error) {
	if len(o.terms) > 0 {
		return nil, errors.New("a guide or a custom distance is not one")
	}
	for _, m := range o.measurements {
		if m.nonlinear {
			return nil, errNonlinear
		}
		all = append(all, m.forSampler())
	}
	return all, nil
}

// Split implements [sampler.Objective].
func (o *Objective) Split() (linear, global, spatial sampler.Objective) {
	measurements := func(nonlinear bool) []*measurement {
		return slices.DeleteFunc(slices.Clone(o.measurements), func(m *measurement) bool { return m.nonlinear != nonlinear })
	}
	terms := func(global bool) []term {
		return slices.DeleteFunc(slices.Clone(o.terms), func(t term) bool { return t.global != global })
	}
	return &Objective{model: o.model, measurements: measurements(false)},
		&Objective{model: o.model, terms: terms(true)},
		&Objective{model: o.model, measurements: measurements(true), terms: terms(false)}
}

// MaxWeight implements [sampler.Objective].
func (o *Objective) MaxWeight() (weight float64) {
	for _, m := range o.measurements {
		weight = max(weight, m.weight)
	}
	for _, t := range o.terms {
		weight = max(weight, t.weight)
	}
	return weight
}

// Textured returns 1 for the pixels where texture may be invented, and 0 for the others. Near known pixels, the smooth
// answer is the better one.
func (o *Objective) Textured(shape graph.Shape) graph.Value {
	where := graph.Scalar(1)
	for _, m := range o.measurements {
		if m.hasHole && o.model.Config.Decoder == nil {
			where = where.Mul(m.holeInterior(shape))
		}
	}
	return where
}
