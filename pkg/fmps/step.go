package fmps

import (
	"image"
	"math"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/sampler"
	"github.com/fmps/fmps/pkg/graph"
)

// This file has the graph of one step, and what each run of it is given.

// The outputs of a step's graph.
const (
	nextOutput = iota
	magnitudeOutput
	previewOutput
	distanceOutput
)

// The numbers in the input "scalars", which changes with every step.
const (
	timeScalar = iota
	rowScalar
	lengthScalar
	strengthScalar
	keptScalar
	firstScalar
	startNoiseScalar
	mirrorDownScalar
	mirrorAcrossScalar
	scalarCount
)

// changingInputs change with every step. The others are held for a job.
var changingInputs = []string{"x", "scalars", "time", "fresh"}

// timeRows is the number of steps whose timestep embeddings are computed at once.
const timeRows = 32

func (r *run) stepRecipe(batch int, size image.Point) model.Recipe {
	outputs := func(denoiser model.Denoiser) []graph.Value { return r.stepGraph(denoiser, batch, size) }
	return model.Recipe{Outputs: outputs, Changing: changingInputs}
}

// stepGraph takes a mask, a seed, a strength and the number of steps only as inputs, so those need no new plan.
func (r *run) stepGraph(denoiser model.Denoiser, batch int, size image.Point) []graph.Value {
	config := r.model.Config
	shape, place, timestep := config.StateShape(batch, size), graph.Input("place", 3), graph.Input("time")
	scalars := graph.Input("scalars", scalarCount)
	scalar := func(i int) graph.Value { return scalars.Slice(0, i, 1).Reshape() }
	s := sampler.State{
		T: scalar(timeScalar), H: scalar(lengthScalar), R: scalar(strengthScalar), First: scalar(firstScalar),
		Start: r.noise.Value("start", shape, place), Fresh: r.noise.Value("fresh", shape, place),
		Kept: scalar(keptScalar).Mul(r.objective.Textured(shape)), Unit: config.StateUnit(), Objective: r.objective,
	}
	initial := s.Start.Mul(scalar(startNoiseScalar))
	if r.guess != nil {
		initial = initial.Add(r.guess.Value(shape).Mul(s.T.Complement()))
	}
	s.X = graph.Where(s.First, initial, graph.Input("x", shape...))
	view := func(x graph.Value) graph.Value {
		if !r.sampler.IsPnP() || config.Tiles == nil { // Only a model of any crop knows no up and no left.
			return x
		}
		x = graph.Where(scalar(mirrorDownScalar), x.Flip(2), x)
		return graph.Where(scalar(mirrorAcrossScalar), x.Flip(3), x)
	}
	s.V = view(manifest.Velocity(config, view(s.X), s.T, r.conditioning.Bind(denoiser, timestep)))
	next := r.sampler.Step(s)
	outputs := []graph.Value{nextOutput: next, magnitudeOutput: next.Abs().Sum(1, 2, 3)}
	if r.options.Previews {
		preview := r.model.Decode(s.Clean())
		outputs = append(outputs, preview, r.objective.Reported(preview))
	}
	return graph.Tabulate(outputs, timestep, graph.Input("times", timeRows), scalar(rowScalar), changingInputs...)
}

// startNoise returns the standard deviation of the noise that a run adds at its start.
func (r *run) startNoise() float64 {
	t := r.timesteps[0].T
	if r.guess == nil {
		return math.Hypot(t, 1-t)
	}
	if r.sampler.IsPnP() && *r.sampler.Texture == 0 {
		return 0
	}
	own := (1 - t) * r.guess.OwnNoise
	return math.Sqrt(max(t*t-own*own, 0))
}

// request describes one step of a job. It reads the magnitude, then the samples if they are wanted, and then any
// previews and distances.
func (r *run) request(j job, step int) (request device.Request, err error) {
	now, next := r.timesteps[step], r.timesteps[step+1]
	down, across := sampler.Mirror(step)
	inputs := map[string][]float32{
		"scalars": {
			timeScalar:         float32(now.T),
			rowScalar:          float32(step % timeRows),
			lengthScalar:       float32(now.T) - float32(next.T),
			strengthScalar:     float32(*r.sampler.Strength),
			keptScalar:         float32(sampler.KeptNoise(*r.sampler.Texture, now.T, next.T)),
			firstScalar:        float32(max(1-step, 0)),
			startNoiseScalar:   float32(r.startNoise()),
			mirrorDownScalar:   float32(down),
			mirrorAcrossScalar: float32(across),
		},
		"time":  {float32(now.Input)},
		"fresh": r.noise.Feed(step+1, j.first, j.batch),
	}
	if step == 0 {
		height := r.model.Config.StateShape(1, r.objective.Canvas)[2]
		inputs["place"] = []float32{float32(j.tile.Min.Y), float32(j.tile.Min.X), float32(height)}
		inputs["start"] = r.noise.Feed(0, j.first, j.batch)
		r.conditioning.Feed(j.first, j.batch, inputs)
		if r.guess != nil {
			r.guess.Feed(j.tile.Rectangle, j.first, j.batch, inputs)
		}
		err = r.objective.Feed(j.tile.Rectangle, inputs)
	}
	if step%timeRows == 0 {
		for i := range timeRows {
			inputs["times"] = append(inputs["times"], float32(r.timesteps[min(step+i, r.steps()-1)].Input))
		}
	}
	request = device.Request{Inputs: inputs, Carry: map[string]int{"x": nextOutput}, Read: []int{magnitudeOutput}}
	if step == r.steps()-1 || r.options.States {
		request.Read = append(request.Read, nextOutput)
	}
	if r.options.Previews {
		request.Read = append(request.Read, previewOutput, distanceOutput)
	}
	return request, err
}
