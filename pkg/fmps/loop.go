package fmps

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/raster/tiling"
)

// batchElements is the most values in a batch of samples. It keeps a batch's memory near that of one large picture.
const batchElements = 1 << 18

// A job is all the steps of one tile, for a batch of samples. The last batch may hold more than were asked for.
type job struct {
	region       int
	tile         tiling.Tile
	first, batch int
}

// jobsBySize returns the jobs in groups that can share a program, and counts their steps.
func (r *run) jobsBySize() [][]job {
	var groups [][]job
	for region, tiles := range r.objective.Regions {
		for _, tile := range tiles.Tiles {
			group := slices.IndexFunc(groups, func(jobs []job) bool { return jobs[0].tile.Size() == tile.Size() })
			if group < 0 {
				group, groups = len(groups), append(groups, nil)
			}
			batch := r.batchFor(tile.Size())
			for first := 0; first < len(r.results); first += batch {
				groups[group] = append(groups[group], job{region, tile, first, batch})
				r.total += r.steps()
			}
		}
	}
	return groups
}

// batchFor divides the samples evenly among the fewest batches.
func (r *run) batchFor(size image.Point) int {
	if !r.model.Batches {
		return 1
	}
	largest := max(batchElements/r.model.Config.BatchShape(1, size).Size(), 1)
	return raster.CeilDiv(len(r.results), raster.CeilDiv(len(r.results), largest))
}

// loop takes every step of jobs of one size. Tensors stay on the device from one step to the next, and the device
// always has further steps queued while the host waits for one.
func (r *run) loop(ctx context.Context, jobs []job) error {
	program, err := r.model.Program(ctx, r.stepRecipe(jobs[0].batch, jobs[0].tile.Size()))
	if err != nil {
		return err
	}
	defer program.Close()
	r.bytes = max(r.bytes, program.Bytes())

	var queued []*device.Reading
	var pace device.Pacer
	steps := r.steps()
	for done := range steps * len(jobs) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := done + len(queued); len(queued) < pace.Depth() && i < steps*len(jobs); i++ {
			request, err := r.request(jobs[i/steps], i%steps)
			if err != nil {
				return err
			}
			queued = append(queued, program.Start(request))
		}
		outputs, err := queued[0].Wait(ctx)
		if err != nil {
			return err
		}
		queued = queued[1:]
		pace.Tick()
		if !raster.AllFinite(outputs[0]) {
			return fmt.Errorf("step %d of %d gave numbers that are not finite; "+
				"check the model's time convention and the conditions, or lower the strength", done%steps+1, steps)
		}
		r.done++
		if err := r.receive(ctx, jobs[done/steps], outputs[1:], done%steps == steps-1); err != nil {
			return err
		}
	}
	return nil
}

// receive takes what a step's request read. At the last step the results stand in for the previews.
func (r *run) receive(ctx context.Context, j job, outputs [][]float32, last bool) (err error) {
	var states, pictures, distances []float32
	if last || r.options.States {
		states, outputs = outputs[0], outputs[1:]
	}
	if r.options.Previews {
		pictures, distances = outputs[0], outputs[1]
	}
	if last {
		if pictures, err = r.model.DecodeValues(ctx, states, j.batch); err != nil {
			return err
		}
		if err := checkMagnitude(pictures, r.model.Config.Range); err != nil {
			return err
		}
	}
	progress := Progress{Step: r.done, Steps: r.total, First: j.first, Size: r.objective.Size}
	for i, result := range r.results[j.first:min(j.first+j.batch, len(r.results))] {
		own := func(batch []float32) []float32 { return batch[i*len(batch)/j.batch:][:len(batch)/j.batch] }
		picture := r.model.Wrap(own(pictures), j.tile.Size())
		if last {
			result.Blend(j.region, j.tile, picture)
		}
		if r.options.States {
			progress.States = append(progress.States, own(states))
		}
		if r.options.Previews {
			var preview Sample
			preview.result, progress.Bounds = r.objective.Preview(j.tile, picture)
			progress.Previews = append(progress.Previews, preview)
			progress.Distances = append(progress.Distances, float64(distances[i]))
		}
	}
	if r.options.OnStep != nil {
		r.options.OnStep(progress)
	}
	return nil
}

// checkMagnitude refuses results that diverged, and are finite only because the run ended before they overflowed.
func checkMagnitude(pictures []float32, valueRange []float64) error {
	mean := 0.0
	for _, x := range pictures {
		mean += math.Abs(float64(x)) / float64(len(pictures))
	}
	if mean > 1000*max(-valueRange[0], valueRange[1], 1) {
		return fmt.Errorf("the result's numbers are about %.0e, where the model's range is %v; "+
			"lower the strength, and check that any arrays are in that range", mean, valueRange)
	}
	return nil
}
