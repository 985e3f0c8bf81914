package main

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/autometa"
	"golang.org/x/image/webp"

	"github.com/fmps/fmps/pkg/fmps"
)

// pictureExtensions has some that cannot be read, so that such a file is reported and not passed over.
var pictureExtensions = strings.Fields(".png .apng .jpg .jpeg .jfif .webp .gif .tif .tiff .bmp .npy .heic .heif .avif .jxl")

func isArray(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npy") }

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// picturesIn lists a folder's pictures by name.
func picturesIn(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(name))) {
			names = append(names, filepath.Join(folder, name))
		}
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("there are no pictures in %s", folder)
	}
	return names, err
}

// readSample reads a picture, or an array in the model's range.
func readSample(name string, config fmps.Config) (image.Image, error) {
	return readPlanes(name, config.PictureShape()[0])
}

func readNumbers(name string, config fmps.Config) (*fmps.Array, error) {
	picture, err := readSample(name, config)
	if err != nil {
		return nil, err
	}
	return fmps.ArrayOf(picture, config.PictureShape()[0], [2]float64(config.Range))
}

// readMeasurement reads a picture, or an array of any shape. It returns nil for no name.
func readMeasurement(name string) (image.Image, error) {
	switch {
	case name == "":
		return nil, nil
	case isArray(name):
		return readArray(name)
	default:
		return readPicture(name)
	}
}

// readPlanes reads a picture, or an array that should have so many channels.
func readPlanes(name string, channels int) (image.Image, error) {
	if !isArray(name) {
		return readPicture(name)
	}
	array, err := readArray(name)
	if err != nil {
		return nil, err
	}
	if array, err = array.AsPicture(channels); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return array, nil
}

func readArray(name string) (*fmps.Array, error) {
	return fmps.ReadArray(os.DirFS(filepath.Dir(name)), filepath.Base(name))
}

// readPicture returns a picture upright and in sRGB, or the first of an animation.
func readPicture(name string) (image.Image, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It is only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	anew := func() io.Reader { return io.NewSectionReader(file, 0, info.Size()) }
	config, format, err := image.DecodeConfig(anew())
	if err != nil {
		return nil, fmt.Errorf("%s is not a PNG, JPEG, WebP, GIF, TIFF or BMP picture, or a .npy array: %w", name, err)
	}
	if err := fmps.CheckSize(name, image.Pt(config.Width, config.Height)); err != nil {
		return nil, err
	}
	about, _, _ := autometa.Load(anew()) // Decoding reports any damage.
	var picture image.Image
	switch animated := about != nil && about.HasFrames; {
	case animated && format == "webp":
		return nil, fmt.Errorf("%s is an animated WebP; save one frame of it", name)
	case animated: // imaging would decode every frame.
		picture, _, err = image.Decode(anew())
	default:
		if picture, err = imaging.Decode(anew(), imaging.Backends(imaging.GO_IMAGE)); err == nil && format == "webp" {
			picture, err = mendWebP(picture, anew())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is cut short, or its pixels or its colour profile are damaged: %w", name, err)
	}
	return picture, nil
}

// mendWebP restores the contrast of a lossy WebP. Its levels run from 16 to 235, as in video, but
// Go's decoders convert them as if they ran from 0 to 255.
func mendWebP(picture image.Image, file io.Reader) (image.Image, error) {
	plain, err := webp.Decode(file)
	if err != nil {
		return nil, err
	}
	if model := plain.ColorModel(); model != color.YCbCrModel && model != color.NYCbCrAModel {
		return picture, nil
	}
	stretch := func(level uint8) uint8 { return uint8(min(max((int(level)-16)*255+109, 0)/219, 255)) }
	return imaging.AdjustFunc(picture, func(c color.NRGBA) color.NRGBA {
		return color.NRGBA{stretch(c.R), stretch(c.G), stretch(c.B), c.A}
	}), nil
}
