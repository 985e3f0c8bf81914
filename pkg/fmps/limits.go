package fmps

import (
	"fmt"
	"image"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
)

// The limits of a run. docs/limits.md lists them.
const (
	MaxSteps      = manifest.MaxSteps
	MaxCount      = 10_000
	MaxConditions = condition.MaxConditions
	MaxStrength   = manifest.MaxStrength
	MaxGuidance   = manifest.MaxGuidance
	// MaxTokens is the longest input that a text encoder may have.
	MaxTokens = model.MaxTokens
	// MaxPixels is for one picture or result, in three channels.
	MaxPixels = raster.MaxPixels
	// MaxTotalPixels is for all of a run's results.
	MaxTotalPixels = condition.MaxTotalPixels
	// MaxSide is for a picture's width or height, as in JPEG.
	MaxSide = raster.MaxSide
	// MaxFactor is the most that [Upscale] enlarges by.
	MaxFactor = condition.MaxFactor
	// MaxSigma and MaxKernel are for a [Blur], in pixels.
	MaxSigma  = condition.MaxSigma
	MaxKernel = condition.MaxKernel
)

// CheckSize refuses a picture that is too large, and so can do that before it is decoded.
func CheckSize(name string, size image.Point) error {
	if err := raster.CheckSize(size); err != nil {
		return fmt.Errorf("%s is %w", name, err)
	}
	return nil
}
