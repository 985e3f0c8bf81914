package fmps

import (
	"cmp"
	"context"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/noise"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/sampler"
	"github.com/fmps/fmps/pkg/graph"
)

// Sample draws samples that meet the conditions. Cancelling the context stops it.
func (m *Model) Sample(ctx context.Context, options Options) ([]Sample, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.sample(ctx, options, noise.Seeded(options.Seed))
}

// Validate returns the error that [Model.Sample] would for these options, whichever pictures are to be restored.
// Those are not looked at, and may be nil. So a batch can be refused once, before any work.
func (m *Model) Validate(ctx context.Context, options Options) (err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return err
	}
	options.OnNotice = ignoreNotice // The run gives them.
	r, err := m.newRun(options, nil)
	if err != nil {
		return err
	}
	others, err := condition.WithoutPictures(ctx, r.problem)
	if err != nil {
		return err
	}
	return cmp.Or(r.sampler.Accepts(others), r.conditioning.Encode(ctx, ignoreNotice))
}

// A run is one call of Sample.
type run struct {
	options      Options
	model        *model.Model
	sampler      sampler.Sampler
	noise        noise.Source
	problem      condition.Problem
	conditioning *model.Conditioning

	// prepare sets these.
	objective *condition.Objective
	guess     *condition.Guess // nil if the run starts from pure noise
	timesteps []manifest.Timestep
	results   []raster.Result // filled in as jobs finish

	done, total int // steps
	bytes       int // the device memory of the largest program
}

func (m *Model) sample(ctx context.Context, options Options, source noise.Source) (_ []Sample, err error) {
	defer graph.Catch(&err)
	r, err := m.newRun(options, source)
	if err != nil {
		return nil, err
	}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if err := r.conditioning.Encode(ctx, r.problem.Notify); err != nil {
		return nil, err
	}
	for _, jobs := range r.jobsBySize() {
		if err := r.loop(ctx, jobs); err != nil {
			return nil, err
		}
	}
	samples := make([]Sample, len(r.results))
	for i, result := range r.results {
		r.objective.Finish(result)
		samples[i] = Sample{r.effort(), result}
	}
	return samples, nil
}

// newRun checks the options, but not their conditions.
func (m *Model) newRun(options Options, source noise.Source) (*run, error) {
	options.Previews = options.Previews && options.OnStep != nil
	problem, badCount := options.problem(m.loaded)
	chosen, badSettings := sampler.For(m.loaded.Config, condition.TaskOf(problem.Conditions), options.settings())
	conditioning, badRequest := m.loaded.NewConditioning(options.request())
	r := &run{options: options, model: m.loaded, sampler: chosen, noise: source}
	r.problem, r.conditioning = problem, conditioning
	return r, cmp.Or(badSettings, badCount, badRequest, condition.CheckHints(problem.Conditions, chosen.Settings))
}

// prepare reads the conditions, fits the sampler to what they hold, and makes the schedule. It needs no device.
func (r *run) prepare(ctx context.Context) (err error) {
	if r.objective, err = condition.NewObjective(ctx, r.problem); err != nil {
		return err
	}
	task := r.objective.Task(r.problem.Conditions)
	if r.sampler, err = sampler.For(r.model.Config, task, r.options.settings()); err != nil {
		return err
	}
	for _, notice := range r.sampler.Ignored(r.options.settings()) {
		r.problem.Notify(notice)
	}
	start := *r.sampler.Start
	if start < 1 {
		guess, err := r.objective.Guess(ctx, r.sampler.Settings, r.options.Seed, r.problem.Count)
		if err != nil {
			return err
		}
		if r.problem.Count > 1 && r.sampler.DrawsNoNoise() && !guess.Varies {
			r.problem.Notify("these settings draw no noise, so all the results are the same")
		}
		r.guess, start = &guess, sampler.StartTime(start, guess.Sigma, r.model.Config.Unit())
	}
	for range r.problem.Count {
		r.results = append(r.results, r.objective.NewResult())
	}
	r.timesteps, err = sampler.Schedule(r.model.Config, r.steps(), start, *r.sampler.Shift)
	return cmp.Or(err, r.sampler.Accepts(r.objective))
}

func (r *run) steps() int { return *r.sampler.Steps }

func (r *run) effort() Effort {
	effort := Effort{Passes: r.steps() * r.conditioning.Evaluations(), Bytes: r.bytes}
	if r.sampler.Backward(r.objective) {
		effort.Passes *= 2
	}
	manifest.CopySettings(&effort.Settings, r.sampler.Settings)
	return effort
}
