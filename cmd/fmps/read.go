package main

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fmps/fmps/pkg/fmps"
)

// pictureExtensions has some that cannot be read, so that such a file is reported and not passed over.
var pictureExtensions = strings.Fields(".png .apng .jpg .jpeg .jpe .jfif .webp .gif .tif .tiff .bmp .npy .heic .heif .avif .jxl .ppm .pgm")

func isPicture(name string) bool {
	return slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(name)))
}

func isArray(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npy") }

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// picturesIn lists a folder's pictures by name.
func picturesIn(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && isPicture(name) {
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
