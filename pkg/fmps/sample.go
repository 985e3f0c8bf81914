package fmps

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/fmps/fmps/internal/gpu"
	"github.com/fmps/fmps/pkg/graph"
)

// batchElements is the most numbers in a batch of samples. It keeps a batch's memory near what
// one large picture needs.
const batchElements = 1 << 16

// Sample is one result.
type Sample struct {
	// Raw is the sampler's own numbers, with nothing pasted back.
	Raw    *Array
	source *source
}

// Array returns the sample's numbers, neither clamped nor rounded. Outside a hole they are the input's.
func (s Sample) Array() *Array { return s.source.finishArray(s.Raw) }

// Picture returns the sample in 8 bits. Where the conditions restore one picture, its alpha is
// kept, and so are its pixels outside a hole.
func (s Sample) Picture() *image.NRGBA { return s.source.finishPicture(toNRGBA(s.Array())) }

// Sample draws samples that meet the conditions. Cancelling the context stops it.
func (m *Model) Sample(ctx context.Context, options Options) ([]Sample, error) {
	return m.sample(ctx, options, seeded(options.Seed))
}

// A run is one call of Sample.
type run struct {
	settings
	model  *Model
	noise  noiseSource
	goal   term
	batch  int
	times  []instant
	labels func(first, batch int) []float32
	onStep func(Progress)
}

func (m *Model) sample(ctx context.Context, options Options, noise noiseSource) (_ []Sample, err error) {
	defer graph.Catch(&err)
	r := run{model: m, noise: noise, batch: 1, onStep: options.OnStep}
	if r.settings, err = options.settings(); err != nil {
		return nil, err
	}
	if r.times, err = m.config.schedule(r.steps); err != nil {
		return nil, err
	}
	if r.labels, err = m.config.Labels.choose(options.Label, options.Seed); err != nil {
		return nil, err
	}
	if m.batches {
		r.batch = ceilDiv(r.count, ceilDiv(r.count, max(batchElements/m.config.batchShape(1).Size(), 1)))
	}
	r.goal = sum(options.Conditions, setting{m.config, options.Noise})

	program, err := m.program(ctx, r.stepGraph())
	if err != nil {
		return nil, err
	}
	defer program.Close()
	return r.loop(ctx, program)
}

// The outputs of a step's graph.
const (
	nextOutput = iota
	magnitudeOutput
	previewOutput
)

func (r run) stepGraph() []graph.Value {
	shape, scalars := r.model.config.batchShape(r.batch), graph.Input("scalars", 6)
	scalar := func(i int) graph.Value { return scalars.Slice(0, i, 1).Reshape() }
	s := state{
		t: scalar(0), h: scalar(1), r: scalar(2), floor: scalar(3), first: scalar(4), distance: r.goal.distance,
		start: r.noise.value("start", shape), fresh: r.noise.value("fresh", shape),
	}
	s.x = graph.Where(s.first, s.start.Mul(spread(s.t)), graph.Input("x", shape...))
	s.v = r.model.config.velocity(s.x, s.t, func(x graph.Value) graph.Value {
		return r.model.network(x, scalar(5), graph.Input("labels", r.batch))
	})
	next := r.step(s)
	return []graph.Value{nextOutput: next, magnitudeOutput: next.Abs().Sum(1, 2, 3), previewOutput: s.clean()}
}

// loop takes every step of every batch. Tensors stay on the GPU from one step to the next, and the
// GPU always has further steps queued while the host waits for one.
func (r run) loop(ctx context.Context, program *gpu.Program) ([]Sample, error) {
	var samples []Sample
	var queued []*gpu.Reading
	var pace pacer
	total := r.steps * ceilDiv(r.count, r.batch)
	for done := range total {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for len(queued) < min(pace.depth(), total-done) {
			queued = append(queued, program.Start(r.request(done+len(queued))))
		}
		outputs, err := queued[0].Wait(ctx)
		if err != nil {
			return nil, err
		}
		queued = queued[1:]
		pace.tick()

		step := done%r.steps + 1
		if slices.ContainsFunc(outputs[0], notFinite) {
			return nil, fmt.Errorf("step %d of %d gave numbers that are not finite; "+
				"check the model's time convention and the conditions, or lower the strength", step, r.steps)
		}
		first := len(samples)
		if step == r.steps {
			samples = append(samples, r.samples(outputs[1], first)...)
		}
		if r.onStep != nil {
			r.onStep(Progress{Step: done + 1, Steps: total, Previews: r.samples(slices.Clone(outputs[1]), first), First: first})
		}
	}
	return samples, nil
}

// request describes step i of the whole run. It reads the magnitude, and then the samples or their previews.
func (r run) request(i int) gpu.Run {
	step, first := i%r.steps, i/r.steps*r.batch
	now, t, next, isFirst := r.times[step], float32(r.times[step].t), float32(r.times[step+1].t), float32(max(1-step, 0))
	request := gpu.Run{
		Inputs: map[string][]float32{
			"scalars": {t, t - next, float32(r.strength), float32(r.goal.floor), isFirst, float32(now.input)},
			"fresh":   r.noise.numbers(step+1, first, r.batch),
		},
		Carry: map[string]int{"x": nextOutput},
		Read:  []int{magnitudeOutput},
	}
	if step == 0 {
		request.Inputs["start"], request.Inputs["labels"] = r.noise.numbers(0, first, r.batch), r.labels(first, r.batch)
	}
	if step == r.steps-1 {
		request.Read = append(request.Read, nextOutput)
	} else if r.onStep != nil {
		request.Read = append(request.Read, previewOutput)
	}
	return request
}

// samples splits a batch. The last one may hold more samples than were asked for.
func (r run) samples(batch []float32, first int) []Sample {
	var samples []Sample
	for values := range slices.Chunk(batch, len(batch)/r.batch) {
		samples = append(samples, Sample{r.model.config.array(values), r.goal.source})
	}
	return samples[:min(r.batch, r.count-first)]
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
