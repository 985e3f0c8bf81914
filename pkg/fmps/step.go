package fmps

import (
	"fmt"
	"image"
	"math"

	"github.com/fmps/fmps/internal/device"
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
	scalarCount
)

// changingInputs change with every step. The others are held for a job.
var changingInputs = []string{"x", "scalars", "time", "fresh"}

// timeRows is for how many steps at once the network's embedding of the time is computed.
const timeRows = 32

// stepRecipe's key has all that shapes the graph. A mask, a seed, a strength or a number of steps does not.
func (r *run) stepRecipe(batch int, size image.Point) recipe {
	key := fmt.Sprintf("%s, %T, %d of %v, part-way %t, previews %t, %d texts", r.name, r.noise, batch, size, r.start < 1, r.previews, len(r.cues.prompts))
	step := r.goal.recipe(key, func() []graph.Value { return r.stepGraph(batch, size) })
	step.changing = changingInputs
	return step
}

func (r *run) stepGraph(batch int, size image.Point) []graph.Value {
	config := r.model.config
	shape, scalars, place := config.stateShape(batch, size), graph.Input("scalars", scalarCount), graph.Input("place", 3)
	scalar := func(i int) graph.Value { return scalars.Slice(0, i, 1).Reshape() }
	s := state{
		t: scalar(timeScalar), h: scalar(lengthScalar), r: scalar(strengthScalar), first: scalar(firstScalar),
		origin: r.noise.value("start", shape, place), fresh: r.noise.value("fresh", shape, place),
		kept: scalar(keptScalar).Mul(r.goal.invented(shape)), goal: r.goal,
	}
	begin := s.origin.Mul(scalar(startNoiseScalar))
	if r.start < 1 {
		begin = begin.Add(r.goal.measurements[0].guess(shape).Mul(s.t.Complement()))
	}
	time := graph.Input("time")
	s.x = graph.Where(s.first, begin, graph.Input("x", shape...))
	s.v = config.velocity(s.x, s.t, func(x graph.Value) graph.Value { return r.cues.network(x, time) })
	next := r.step(s)
	outputs := []graph.Value{nextOutput: next, magnitudeOutput: next.Abs().Sum(1, 2, 3)}
	if r.previews {
		guess := r.model.decode(s.clean())
		outputs = append(outputs, guess, r.goal.reported(guess))
	}
	return graph.Tabulate(outputs, time, graph.Input("times", timeRows), scalar(rowScalar), changingInputs...)
}

// startTime is never below that at which the measurement's own noise would be all the noise.
func (r *run) startTime() float64 {
	const earliest = 1e-3
	if r.start == 1 {
		return 1
	}
	if len(r.goal.measurements) == 0 {
		graph.Refuse("a start below 1 needs a picture to start from, and piflow always needs a measurement")
	}
	sigma := r.goal.measurements[0].sigma
	return max(r.start, sigma/(1+sigma), shiftTime(earliest, r.goal.unit))
}

// startNoise returns the deviation of the noise that a run starts with. A picture that was
// measured as it is brings some of its own.
func (r *run) startNoise() float64 {
	t := r.times[0].t
	if r.start == 1 {
		return math.Hypot(t, 1-t)
	}
	own := 0.0
	if m := r.goal.measurements[0]; m.isIdentity() && !m.hasHole {
		own = (1 - t) * m.sigma
	}
	return math.Sqrt(max(t*t-own*own, 0))
}

// request describes one step of a job. It reads the magnitude, then the samples if they are wanted, and then any previews and distances.
func (r *run) request(j job, step int) device.Run {
	now, next := r.times[step], r.times[step+1]
	request := device.Run{
		Inputs: map[string][]float32{
			"scalars": {
				timeScalar: float32(now.t), rowScalar: float32(step % timeRows), lengthScalar: float32(now.t) - float32(next.t),
				strengthScalar: float32(r.strength), keptScalar: float32(keptNoise(r.texture, now.t, next.t)),
				firstScalar: float32(max(1-step, 0)), startNoiseScalar: float32(r.startNoise()),
			},
			"time":  {float32(now.input)},
			"fresh": r.noise.numbers(step+1, j.first, j.batch),
		},
		Carry: map[string]int{"x": nextOutput},
		Read:  []int{magnitudeOutput},
	}
	if step == 0 {
		request.Inputs["start"] = r.noise.numbers(0, j.first, j.batch)
		request.Inputs["place"] = []float32{float32(j.tile.Min.Y), float32(j.tile.Min.X), float32(r.model.config.stateShape(1, r.goal.canvas)[2])}
		r.cues.feed(j.first, j.batch, request.Inputs)
		r.goal.feed(j.tile.Rectangle, request.Inputs)
	}
	if step%timeRows == 0 {
		times := make([]float32, timeRows)
		for i := range times {
			times[i] = float32(r.times[min(step+i, r.steps-1)].input)
		}
		request.Inputs["times"] = times
	}
	if step == r.steps-1 || r.states {
		request.Read = append(request.Read, nextOutput)
	}
	if r.previews {
		request.Read = append(request.Read, previewOutput, distanceOutput)
	}
	return request
}
