package fmps

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/raster/tiling"
	"github.com/fmps/fmps/pkg/graph"
)

// batchElements is the most numbers in a batch of samples. It keeps a batch's memory near what
// one large picture needs.
const batchElements = 1 << 18

// Sample draws samples that meet the conditions. Cancelling the context stops it.
func (m *Model) Sample(ctx context.Context, options Options) ([]Sample, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.sample(ctx, options, seeded(options.Seed))
}

// Validate returns the error that [Model.Sample] would for these options, whichever pictures are to be restored.
// Those are not looked at, and may be nil. So a batch can be refused once, before any work.
func (m *Model) Validate(ctx context.Context, options Options) (err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return err
	}
	count, badCount := options.count()
	_, badSettings := m.config.samplerFor(options)
	if err := cmp.Or(badSettings, badCount); err != nil {
		return err
	}
	options.OnNotice = func(string) {} // The run gives them.
	options.Conditions = slices.DeleteFunc(slices.Clone(options.Conditions), func(c Condition) bool {
		r, restores := c.demand.(*restoration)
		if restores {
			c.weight()
			r.checkSettings()
		}
		return restores
	})
	m.goalOf(ctx, options, count)
	_, err = m.cues(ctx, options)
	return err
}

// A run is one call of Sample.
type run struct {
	sampler
	model            *Model
	noise            noiseSource
	goal             goal
	cues             cues
	times            []instant
	onStep           func(Progress)
	previews, states bool

	samples     []Sample // on the canvas, filled in as jobs finish
	done, total int      // steps
	bytes       int      // the most of any program
}

// A job is all the steps of one tile, for a batch of samples. The last batch may hold more than were asked for.
type job struct {
	region       int
	tile         tiling.Tile
	first, batch int
}

func (m *Model) sample(ctx context.Context, options Options, noise noiseSource) (_ []Sample, err error) {
	defer graph.Catch(&err)
	r, err := m.newRun(ctx, options, noise)
	if err != nil {
		return nil, err
	}
	for _, jobs := range r.jobsBySize() {
		if err := r.work(ctx, jobs); err != nil {
			return nil, err
		}
	}
	for i := range r.samples {
		r.goal.finish(&r.samples[i])
		r.samples[i].Effort = r.effort()
	}
	return r.samples, nil
}

func (m *Model) newRun(ctx context.Context, options Options, noise noiseSource) (r *run, err error) {
	r = &run{model: m, noise: noise, onStep: options.OnStep, states: options.States, previews: options.Previews && options.OnStep != nil}
	count, badCount := options.count()
	r.sampler, err = m.config.samplerFor(options)
	if err = cmp.Or(err, badCount); err != nil {
		return nil, err
	}
	r.noteIgnored(options)
	r.goal = m.goalOf(ctx, options, count)
	if r.times, err = m.config.schedule(r.steps, r.startTime(), r.shift); err != nil {
		return nil, err
	}
	if r.cues, err = m.cues(ctx, options); err != nil {
		return nil, err
	}
	for range count {
		r.samples = append(r.samples, r.goal.emptySample(m.config))
	}
	return r, nil
}

func (r *run) effort() Effort {
	passes := r.steps * max(len(r.cues.prompts), 1)
	if r.backward(r.goal) {
		passes *= 2
	}
	return Effort{r.settings(), passes, r.bytes}
}

// jobsBySize returns the jobs in groups that can share a program, and counts their steps.
func (r *run) jobsBySize() [][]job {
	var groups [][]job
	for region, tiles := range r.goal.regions {
		for _, tile := range tiles.Tiles {
			group := slices.IndexFunc(groups, func(jobs []job) bool { return jobs[0].tile.Size() == tile.Size() })
			if group < 0 {
				group, groups = len(groups), append(groups, nil)
			}
			batch := r.batchFor(tile.Size())
			for first := 0; first < len(r.samples); first += batch {
				groups[group] = append(groups[group], job{region, tile, first, batch})
				r.total += r.steps
			}
		}
	}
	return groups
}

func (r *run) batchFor(size image.Point) int {
	if !r.model.batches {
		return 1
	}
	most := max(batchElements/r.model.config.shapeOf(1, size).Size(), 1)
	return ceilDiv(len(r.samples), ceilDiv(len(r.samples), most))
}

// work takes every step of jobs of one size. Tensors stay on the GPU from one step to the next, and
// the GPU always has further steps queued while the host waits for one.
func (r *run) work(ctx context.Context, jobs []job) error {
	program, err := r.model.program(ctx, r.stepRecipe(jobs[0].batch, jobs[0].tile.Size()))
	if err != nil {
		return err
	}
	defer program.Close()
	r.bytes = max(r.bytes, program.Bytes())

	var queued []*device.Reading
	var pace pacer
	total := r.steps * len(jobs)
	for done := range total {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := done + len(queued); len(queued) < pace.depth() && i < total; i++ {
			queued = append(queued, program.Start(r.request(jobs[i/r.steps], i%r.steps)))
		}
		outputs, err := queued[0].Wait(ctx)
		if err != nil {
			return err
		}
		queued = queued[1:]
		pace.tick()
		if slices.ContainsFunc(outputs[0], notFinite) {
			return fmt.Errorf("step %d of %d gave numbers that are not finite; "+
				"check the model's time convention and the conditions, or lower the strength", done%r.steps+1, r.steps)
		}
		r.done++
		if err := r.receive(ctx, jobs[done/r.steps], outputs[1:], done%r.steps == r.steps-1); err != nil {
			return err
		}
	}
	return nil
}

// receive takes what a step's request read. At the last step the results stand in for the previews.
func (r *run) receive(ctx context.Context, j job, outputs [][]float32, last bool) (err error) {
	var states, pictures, distances []float32
	if last || r.states {
		states, outputs = outputs[0], outputs[1:]
	}
	if r.previews {
		pictures, distances = outputs[0], outputs[1]
	}
	if last {
		if pictures, err = r.model.decodeNumbers(ctx, states, j.batch); err != nil {
			return err
		}
		if err := r.model.config.checkMagnitude(pictures); err != nil {
			return err
		}
	}
	progress := Progress{Step: r.done, Steps: r.total, First: j.first, Size: r.goal.size}
	for i, sample := range r.samples[j.first:min(j.first+j.batch, len(r.samples))] {
		own := func(batch []float32) []float32 { return batch[i*len(batch)/j.batch:][:len(batch)/j.batch] }
		if last {
			sample.parts[j.region].blend(j.tile, r.model.config.array(own(pictures), j.tile.Size()))
		}
		if r.states {
			progress.States = append(progress.States, own(states))
		}
		if r.previews {
			var preview Sample
			preview, progress.Bounds = r.goal.preview(sample, j.tile, r.model.config.array(own(pictures), j.tile.Size()))
			progress.Previews, progress.Distances = append(progress.Previews, preview), append(progress.Distances, float64(distances[i]))
		}
	}
	if r.onStep != nil {
		r.onStep(progress)
	}
	return nil
}

// checkMagnitude refuses results that are finite, but only because the run ended before they overflowed.
func (c Config) checkMagnitude(pictures []float32) error {
	mean := 0.0
	for _, x := range pictures {
		mean += math.Abs(float64(x)) / float64(len(pictures))
	}
	if mean > 1000*max(-c.Range[0], c.Range[1], 1) {
		return fmt.Errorf("the result's numbers are about %.0e, where the model's range is %v; lower the strength, and check that any arrays are in that range", mean, c.Range)
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
