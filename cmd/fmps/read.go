package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"os"

	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/webp"

	"github.com/fmps/fmps/pkg/fmps"
)

// readSample reads a picture, or an array in the model's range.
func readSample(name string, config fmps.Config) (image.Image, error) {
	if isArray(name) {
		return readArray(name, config.PictureShape()[0], config.Range)
	}
	return readPicture(name)
}

func readNumbers(name string, config fmps.Config) (*fmps.Array, error) {
	picture, err := readSample(name, config)
	if err != nil {
		return nil, err
	}
	return fmps.ArrayOf(picture, config.PictureShape()[0], [2]float64(config.Range))
}

// readMeasurement reads a picture, or an array of any shape. It returns nil for no name.
func readMeasurement(name string, config fmps.Config) (image.Image, error) {
	switch {
	case name == "":
		return nil, nil
	case isArray(name):
		stored, err := readNPY(name, config.Range)
		return fmps.NewArray(stored.Values, stored.Shape...), err
	default:
		return readPicture(name)
	}
}

// readPlane reads a mask or a kernel.
func readPlane(name string) (image.Image, error) {
	if isArray(name) {
		return readArray(name, 1, nil)
	}
	return readPicture(name)
}

// readPicture returns a picture upright and in sRGB.
func readPicture(name string) (image.Image, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a PNG, JPEG, WebP, GIF, TIFF or BMP picture, or a .npy array: %w", name, err)
	}
	if config.Width*config.Height > fmps.MaxPixels {
		return nil, fmt.Errorf("%s is %dx%d, over the limit of %d megapixels", name, config.Width, config.Height, fmps.MaxPixels/1_000_000)
	}
	picture, err := imaging.Decode(bytes.NewReader(data), imaging.Backends(imaging.GO_IMAGE))
	if err == nil && format == "webp" {
		picture, err = mendWebP(picture, data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is cut short, or its pixels or its colour profile are damaged: %w", name, err)
	}
	return picture, nil
}

// mendWebP restores the contrast of a lossy WebP. Its levels run from 16 to 235, as in video, but
// Go's decoders convert them as if they ran from 0 to 255.
func mendWebP(picture image.Image, data []byte) (image.Image, error) {
	plain, err := webp.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("only a still WebP can be read: %w", err)
	}
	if model := plain.ColorModel(); model != color.YCbCrModel && model != color.NYCbCrAModel {
		return picture, nil
	}
	stretch := func(level uint8) uint8 { return uint8(min(max((int(level)-16)*255+109, 0)/219, 255)) }
	return imaging.AdjustFunc(picture, func(c color.NRGBA) color.NRGBA {
		return color.NRGBA{stretch(c.R), stretch(c.G), stretch(c.B), c.A}
	}), nil
}
