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
	// Values are the model's own numbers: not clamped, not rounded, and with nothing pasted back.
	Values *Array
	finish func(*image.NRGBA)
}

// Picture returns the sample in 8 bits. Where the conditions restore one picture, its alpha is
// kept, and so are its pixels outside a hole.
func (s Sample) Picture() *image.NRGBA {
	picture := toNRGBA(s.Values)
	if s.finish != nil {
		s.finish(picture)
	}
	return picture
}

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
	onStep func(Progress)
}

func (m *Model) sample(ctx context.Context, options Options, noise noiseSource) (_ []Sample, err error) {
	defer graph.Catch(&err)
	r := run{model: m, noise: noise, batch: 1, onStep: options.OnStep}
	if r.settings, err = options.settings(); err != nil {
		return nil, err
	}
	if m.batches {
		r.batch = ceilDiv(r.count, ceilDiv(r.count, max(batchElements/m.batchShape(1).Size(), 1)))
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
	shape, scalars := r.model.batchShape(r.batch), graph.Input("scalars", 4)
	scalar := func(i int) graph.Value { return scalars.Slice(0, i, 1).Reshape() }
	s := state{
		t: scalar(0), h: scalar(1), r: scalar(2), floor: scalar(3), distance: r.goal.distance,
		start: r.noise.value("start", shape), fresh: r.noise.value("fresh", shape),
	}
	s.x = graph.Where(s.t.Equal(graph.Scalar(1)), s.start, graph.Input("x", shape...))
	s.v = r.model.velocity(s.x, s.t)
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
	t, next := float32(r.steps-step)/float32(r.steps), float32(r.steps-step-1)/float32(r.steps)
	request := gpu.Run{
		Inputs: map[string][]float32{
			"scalars": {t, t - next, float32(r.strength), float32(r.goal.floor)},
			"fresh":   r.noise.numbers(step+1, first, r.batch),
		},
		Carry: map[string]int{"x": nextOutput},
		Read:  []int{magnitudeOutput},
	}
	if step == 0 {
		request.Inputs["start"] = r.noise.numbers(0, first, r.batch)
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
		array := &Array{Shape: [3]int(r.model.config.Shape), Values: values, Range: [2]float64(r.model.config.Range)}
		samples = append(samples, Sample{array, r.goal.finish})
	}
	return samples[:min(r.batch, r.count-first)]
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
