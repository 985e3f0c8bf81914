package condition

import (
	"fmt"
	"slices"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// hintNoise is how far off a stroke's colour may be, as a share of the range.
const hintNoise = 0.08

// addHints measures the chroma under the strokes. A run that starts from a picture starts with their colours spread.
func (r *restoration) addHints(o *Objective, s slot) error {
	hints, err := raster.NewHints(r.hints, o.Original)
	if err != nil {
		return err
	}
	strokes := hints.Strokes()
	read := strokes.Read
	strokes.Read = func(x, y int, into []float32) float32 {
		weight := read(x, y, into)
		mean := (into[0] + into[1] + into[2]) / 3
		into[0], into[1], into[2] = into[0]-mean, into[1]-mean, into[2]-mean
		return weight
	}
	m, _ := r.measure(o.Frame, strokes)
	m.degradation = m.then(func(x graph.Value) graph.Value { return x.Sub(x.Mean(1)) })
	m.chroma, m.iterations, m.sigma = true, max(m.iterations, 1), hintNoise*strokes.Span()
	s.name += "hints "
	o.addMeasurement(s, m)
	o.hints = hints
	return nil
}

// CheckHints refuses to colourise without hints by settings that draw no noise, since nothing would choose the colours.
func CheckHints(conditions []Condition, settings manifest.Settings) error {
	hinted := slices.ContainsFunc(restorationsAmong(conditions), func(r *restoration) bool { return r.hints != nil })
	if TaskOf(conditions).Name == manifest.Colorize && !hinted && settings.DrawsNoNoise() {
		return fmt.Errorf("with method %s, this model cannot choose colours by itself; "+
			"give hints, which are strokes of colour on a layer of the picture's size", settings.Method)
	}
	return nil
}
