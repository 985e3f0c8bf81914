package fmps

import (
	"fmt"
	"image"
	"io"
	"io/fs"

	"github.com/fmps/fmps/internal/raster"
)

// The limits of a run. docs/limits.md lists them.
const (
	MaxSteps      = 10_000
	MaxCount      = 10_000
	MaxConditions = 32
	MaxStrength   = 1e6
	MaxGuidance   = 100
	// MaxTokens is the longest input that a text encoder may have.
	MaxTokens = 1024
	// MaxPixels is for one picture or result, in three channels.
	MaxPixels = raster.MaxPixels
	// MaxTotalPixels is for all of a run's results. That is what fits in a wasm's memory.
	MaxTotalPixels = 150_000_000
	// MaxSide is for a picture's rows or columns, as in JPEG.
	MaxSide = raster.MaxSide
)

// largestSide is the most rows, columns or channels that a model's samples may have.
const largestSide = 1 << 13

// The limits of the files that are read whole, in bytes.
const (
	largestConfig    = 4 << 20
	largestTokenizer = 64 << 20
	largestArrayFile = 2 << 30
)

// CheckSize refuses a picture that is too large, and so can do that before it is decoded.
func CheckSize(name string, size image.Point) error {
	if err := raster.CheckSize(size); err != nil {
		return fmt.Errorf("%s is %w", name, err)
	}
	return nil
}

// checkResults counts a pixel with more than three channels as several.
func checkResults(count, channels int, size image.Point) error {
	pixels := float64(size.X) * float64(size.Y) * max(float64(channels)/3, 1)
	switch {
	case pixels > MaxPixels:
		return fmt.Errorf("the result would be %dx%d in %d channels, over the limit of %d megapixels in three", size.X, size.Y, channels, MaxPixels/1_000_000)
	case max(size.X, size.Y) > MaxSide:
		return CheckSize("the result", size)
	case pixels*float64(count) > MaxTotalPixels:
		return fmt.Errorf("%d results of %dx%d are over the limit of %d megapixels in all", count, size.X, size.Y, MaxTotalPixels/1_000_000)
	default:
		return nil
	}
}

// readFile is [fs.ReadFile] for a file of at most so many bytes.
func readFile(folder fs.FS, name string, most int64) ([]byte, error) {
	if folder == nil {
		return nil, errNoFolder
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It is only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > most {
		return nil, fmt.Errorf("%s has %d MiB, over the limit of %d MiB", name, (info.Size()-1)>>20+1, most>>20)
	}
	contents := make([]byte, info.Size())
	if _, err := io.ReadFull(file, contents); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return contents, nil
}
