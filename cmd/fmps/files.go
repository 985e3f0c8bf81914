package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kovidgoyal/imaging"
	"github.com/moby/sys/atomicwriter"

	"github.com/fmps/fmps/pkg/fmps"
)

// mostPixels is the size of the largest picture that is decoded.
const mostPixels = 100_000_000

// readPicture returns a picture upright and in sRGB.
func readPicture(name string) (image.Image, error) {
	config, _, err := imaging.OpenConfig(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err == nil && config.Width*config.Height > mostPixels {
		return nil, fmt.Errorf("%s is %dx%d, over the limit of %d megapixels", name, config.Width, config.Height, mostPixels/1_000_000)
	}
	var picture image.Image
	if err == nil {
		picture, err = imaging.Open(name, imaging.Backends(imaging.GO_IMAGE))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole PNG, JPEG, WebP, GIF, TIFF or BMP picture: %w", name, err)
	}
	return picture, nil
}

// outputNames returns a file name for each result. It refuses now what would fail or do harm after the run.
func outputNames(output string, count *int, inputs []string) ([]string, error) {
	if _, err := outputFormat(output); err != nil {
		return nil, err
	}
	if info, err := os.Stat(filepath.Dir(output)); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("cannot write %s: there is no folder %s", output, filepath.Dir(output))
	}
	names := []string{output}
	if count != nil && *count > 1 {
		extension := filepath.Ext(output)
		names = make([]string, min(*count, fmps.MaxCount))
		for i := range names {
			names[i] = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(output, extension), i+1, extension)
		}
	}
	for _, name := range names {
		existing, err := os.Stat(name)
		if err != nil {
			continue
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return nil, fmt.Errorf("writing %s would overwrite the input %s; choose another name", name, input)
			}
		}
	}
	return names, nil
}

func outputFormat(name string) (imaging.Format, error) {
	format, err := imaging.FormatFromFilename(name)
	if err != nil || (format != imaging.PNG && format != imaging.JPEG && format != imaging.TIFF) {
		return format, fmt.Errorf("cannot write %s: its name must end in .png, .jpg or .tif", name)
	}
	return format, nil
}

// writePicture writes a file whole or not at all.
func writePicture(name string, picture image.Image) error {
	format, err := outputFormat(name)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := imaging.Encode(&encoded, picture, format); err != nil {
		return fmt.Errorf("encoding %s: %w", name, err)
	}
	return atomicwriter.WriteFile(name, encoded.Bytes(), 0o644)
}
