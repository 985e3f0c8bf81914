package condition

import (
	"fmt"
	"math"

	"github.com/fmps/fmps/internal/diagnose"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
)

// These are shares of the range.
const (
	faintNoise = 0.002
	// blurNoise is the least noise that deblurring allows for, since it amplifies whatever the blur does not explain.
	blurNoise = 0.006
)

// findings are what has happened to a picture, as the user gave it or as it was estimated.
type findings struct {
	noise float64 // its standard deviation, in the model's range
	jpeg  *diagnose.JPEG
	blur  *Blur
}

// examine estimates what the user has not given. A given noise level stands for all errors, compression's too.
func (r *restoration) examine(o *raster.Original, s slot) (f findings, err error) {
	known := o.Known()
	if !o.IsArray() && (s.Noise == nil || s.task == manifest.Deblur) { // The blur's estimate uses it too.
		f.jpeg = diagnose.FindJPEG(known)
	}
	if s.task == manifest.Deblur {
		if f.blur, err = r.blurOf(known, f.jpeg, s.Notify); err != nil {
			return f, err
		}
	}
	if s.Noise != nil {
		return findings{noise: *s.Noise * known.Span() * float64(o.Gain), blur: f.blur}, nil
	}
	switch s.task {
	case manifest.Colorize: // It keeps the grain.
	case manifest.Denoise, manifest.Deblur:
		f.noise = diagnose.EstimateNoise(known, f.jpeg != nil).Visible
	default:
		f.noise = diagnose.EstimateNoise(known, f.jpeg != nil).Certain
	}
	switch {
	case f.blur != nil && !o.IsArray():
		f.noise = max(f.noise, blurNoise*known.Span())
	case s.task == manifest.Denoise && f.jpeg != nil:
		s.Notify(fmt.Sprintf("the picture was compressed as a JPEG of about quality %d", f.jpeg.Quality()))
	case s.task == manifest.Denoise && f.noise < faintNoise*known.Span():
		s.Notify("almost no noise was found in the picture; if it has some, give its level as the noise option, such as 0.03")
	}
	return f, nil
}

// blurOf returns nil if none was given, and the picture is sharp.
func (r *restoration) blurOf(known raster.Lazy, jpeg *diagnose.JPEG, notify func(string)) (*Blur, error) {
	sigma := r.sigma
	if sigma == nil && r.kernel == nil {
		estimate := min(math.Round(100*diagnose.EstimateBlur(known, jpeg))/100, MaxSigma)
		if estimate == 0 {
			notify("no blur was found, so the picture is only denoised; if it has some, give its sigma, such as 1")
			return nil, nil
		}
		notify(fmt.Sprintf("the blur was estimated as a Gaussian of sigma %v", estimate))
		sigma = &estimate
	}
	blur, err := NewBlur(sigma, r.kernel)
	return &blur, err
}
