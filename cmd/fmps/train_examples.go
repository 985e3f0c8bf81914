package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"

	"github.com/fmps/fmps/internal/evaluate"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/fmps"
)

// examples leaves out what cannot be read, and says so. It also returns a hash of the files that are used.
func (cmd trainCommand) examples(ctx context.Context, c console, config fmps.Config) ([]image.Image, string, error) {
	names, err := picturesIn(c, cmd.Folder)
	if err != nil {
		return nil, "", err
	}
	var examples []image.Image
	hash := sha256.New()
	for _, name := range names {
		if ctx.Err() != nil {
			return nil, "", ctx.Err()
		}
		example, err := readExample(name, config)
		if err != nil {
			c.notify(fmt.Sprintf("%s is left out: %v", filepath.Base(name), err))
			continue
		}
		file, err := os.ReadFile(name)
		if err != nil {
			return nil, "", err
		}
		hash.Write(file)
		examples = append(examples, example)
	}
	if len(examples) == 0 {
		return nil, "", fmt.Errorf("none of the pictures in %s could be used", cmd.Folder)
	}
	return examples, string(hash.Sum(nil)), nil
}

// readExample fits a picture to the model.
func readExample(name string, config fmps.Config) (image.Image, error) {
	example, err := readSample(name, config)
	if err != nil {
		return nil, err
	}
	size, least := example.Bounds().Size(), config.TrainingSize()
	switch array, isArray := example.(*fmps.Array); {
	case isArray && !raster.AllFinite(array.Values):
		return nil, errors.New("it holds numbers that are not finite")
	case isArray && array.Shape[0] != config.Shape[0]:
		return nil, fmt.Errorf("it has %d channels, and the model %d", array.Shape[0], config.Shape[0])
	case config.Tiles != nil && (size.X < least.X || size.Y < least.Y):
		return nil, fmt.Errorf("it is smaller than %dx%d", least.X, least.Y)
	case config.Tiles != nil || size == least:
		return example, nil
	case isArray:
		return evaluate.Fitted(array, config)
	default:
		return cropAndResize(example, least), nil
	}
}

func cropAndResize(picture image.Image, size image.Point) image.Image {
	bounds := picture.Bounds()
	crop := image.Pt(min(bounds.Dx(), max(bounds.Dy()*size.X/size.Y, 1)),
		min(bounds.Dy(), max(bounds.Dx()*size.Y/size.X, 1)))
	middle := image.Rectangle{Max: crop}.Add(bounds.Min).Add(bounds.Size().Sub(crop).Div(2))
	resized := image.NewRGBA64(image.Rectangle{Max: size})
	draw.CatmullRom.Scale(resized, resized.Rect, picture, middle, draw.Src, nil)
	return resized
}
