// Package evaluate compares methods: it makes problems out of clean pictures, solves them, and scores the results.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/fmps/fmps/internal/evaluate/metrics"
	"github.com/fmps/fmps/pkg/fmps"
)

// Study is one task on one model.
type Study struct {
	Model *fmps.Model
	Task  Task
	// Title says what the task is.
	Title string
	// Options are for every run. Picture i adds i to the seed. Noise is also added to the measurement.
	Options fmps.Options
	// Features, unless it is nil, gives the perceptual distance and KID.
	Features *fmps.Network
	// Store, unless it is nil, keeps the results.
	Store *Store
}

// A Picture is read only when its turn comes.
type Picture struct {
	Name string
	// Read returns its numbers, and its own prompt if it has one.
	Read func() (numbers *fmps.Array, prompt string, err error)
}

// A problem is a picture, made ready for every method.
type problem struct {
	name      string
	source    string // tells the clean picture from others, whatever its name
	truth     *fmps.Array
	features  []*fmps.Array
	condition fmps.Condition
	given     image.Image
	options   fmps.Options
}

// Record is what one method made of one picture.
type Record struct {
	Picture string `json:"picture"`
	// Scores are means over the samples. Those that do not apply are missing.
	Scores     map[string]float64 `json:"scores"`
	Effort     fmps.Effort        `json:"-"`
	Embeddings [][]float64        `json:"-"`
	result     image.Image
}

// Run scores each method on each picture. It goes on past a picture that cannot be read, and a method that fails.
func (s Study) Run(
	ctx context.Context, pictures []Picture, methods []Method, onRecord func(done, total int),
) (*Report, error) {
	report, err := s.newReport(ctx, methods)
	if err != nil {
		return nil, err
	}
	// A method keeps its plan over a block of pictures, which is all that memory holds.
	const block = 32
	done := 0
	for first := 0; first < len(pictures); first += block {
		var problems []problem
		for i := first; i < min(first+block, len(pictures)); i++ {
			p, err := s.problem(ctx, pictures[i], i)
			if errors.Is(err, errUnreadable) {
				report.Skipped, done = append(report.Skipped, err.Error()), done+len(methods)
				continue
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", pictures[i].Name, err)
			}
			problems = append(problems, p)
			report.addProblem(p)
		}
		for i, method := range methods {
			for _, p := range problems {
				if row := report.Methods[i]; row.Failure == "" {
					record, err := s.Store.recall(p, method, func() (Record, error) { return s.solve(ctx, p, method) })
					if ctx.Err() != nil {
						return nil, ctx.Err()
					}
					row.add(record, p, err)
				}
				done++
				onRecord(done, len(pictures)*len(methods))
			}
		}
	}
	return report, nil
}

var errUnreadable = errors.New("skipped")

// mostScored is the longest side of what is scored. The host degrades pictures slowly.
const mostScored = 1024

// truth returns the part of a picture that is scored.
func (s Study) truth(picture Picture) (*fmps.Array, string, error) {
	full, prompt, err := picture.Read()
	if err != nil {
		return nil, "", err
	}
	if config := s.Model.Config(); config.Tiles == nil || !s.Task.restores {
		full, err = Fitted(full, config)
	} else {
		fit := func(side int) int { return max(min(side, mostScored)/s.Task.unit*s.Task.unit, 1) }
		full, err = middle(full, fit(full.Shape[1]), fit(full.Shape[2]), 1)
	}
	if err == nil && min(full.Shape[1], full.Shape[2]) < metrics.Window {
		err = fmt.Errorf("SSIM needs at least %dx%[1]d pixels", metrics.Window)
	}
	return full, prompt, err
}

func (s Study) problem(ctx context.Context, picture Picture, i int) (p problem, err error) {
	p = problem{name: picture.Name, options: s.Options}
	p.options.Seed += uint64(i)
	var prompt string
	if p.truth, prompt, err = s.truth(picture); err != nil {
		return p, fmt.Errorf("%s was %w: %w", picture.Name, errUnreadable, err)
	}
	p.source = fingerprintOf(p.truth)
	if prompt != "" && s.Options.Prompt == "" && s.Model.Config().Prompt != nil {
		p.options.Prompt = prompt
	}
	p.condition, p.given, err = s.Task.pose(ctx, p.truth, *p.options.Noise, p.options.Seed)
	if err != nil || s.Features == nil {
		return p, err
	}
	p.features, err = s.Model.Features(ctx, s.Features, p.truth)
	return p, err
}

func (s Study) solve(ctx context.Context, p problem, method Method) (Record, error) {
	if shape := s.Model.Config().PictureShape(); method.settings.Method == Unguided && shape != p.truth.Shape {
		return Record{}, fmt.Errorf("with no condition the model draws %dx%d, and the picture is %dx%d",
			shape[2], shape[1], p.truth.Shape[2], p.truth.Shape[1])
	}
	start := time.Now()
	samples, err := s.Model.Sample(ctx, method.options(p))
	if err != nil {
		return Record{}, err
	}
	record := Record{
		Picture: p.name, Scores: map[string]float64{seconds: time.Since(start).Seconds() / float64(len(samples))},
		Effort: samples[0].Effort,
	}
	add := func(score string, value float64) { record.Scores[score] += value / float64(len(samples)) }
	results := make([]*fmps.Array, len(samples))
	for i, sample := range samples {
		results[i] = clamped(sample.Raw())
		away, err := s.Model.Distance(ctx, p.condition, results[i])
		if err != nil {
			return Record{}, err
		}
		add(distance, away)
		if s.Task.restores {
			add(psnr, min(metrics.PSNR(p.truth, results[i]), 200)) // JSON has no infinity.
			add(ssim, metrics.SSIM(p.truth, results[i]))
		}
		if s.Features != nil {
			features, err := s.Model.Features(ctx, s.Features, results[i])
			if err != nil {
				return Record{}, err
			}
			add(perceptual, metrics.Perceptual(p.features, features))
			record.Embeddings = append(record.Embeddings, metrics.Embedding(features))
		}
	}
	record.result = results[0]
	if len(results) > 1 {
		record.Scores[variety] = 255 * math.Pow(10, -metrics.PSNR(results[0], results[1])/20)
	}
	return record, nil
}

func clamped(a *fmps.Array) *fmps.Array {
	result := *a
	result.Values = slices.Clone(a.Values)
	for i, x := range result.Values {
		result.Values[i] = min(max(x, float32(a.Range[0])), float32(a.Range[1]))
	}
	return &result
}

// Real returns the embeddings of pictures that stand for real ones in KID.
func (s Study) Real(ctx context.Context, pictures []Picture) (items []metrics.Item, err error) {
	for _, picture := range pictures {
		truth, _, err := s.truth(picture)
		if err != nil {
			s.Options.OnNotice(fmt.Sprintf("%s is left out of the real pictures: %v", picture.Name, err))
			continue
		}
		features, err := s.Model.Features(ctx, s.Features, truth)
		if err != nil {
			return nil, err
		}
		items = append(items, metrics.Item{Source: fingerprintOf(truth), Embedding: metrics.Embedding(features)})
	}
	return items, nil
}
