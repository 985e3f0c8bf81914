package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/kovidgoyal/imaging"

	"github.com/fmps/fmps/pkg/fmps"
)

// outputNames returns a file name for each result. It refuses now what would fail or do harm after the run.
func outputNames(output string, count *int, inputs []string) ([]string, error) {
	if _, err := outputFormat(output); err != nil && !isArray(output) {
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
		existing, err := os.Lstat(name)
		if err != nil {
			continue
		}
		if !existing.Mode().IsRegular() {
			return nil, fmt.Errorf("cannot write %s: it is a folder, a link or a device", name)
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
		return format, fmt.Errorf("cannot write %s: its name must end in .png, .jpg, .tif or .npy", name)
	}
	return format, nil
}

func writeSample(name string, sample fmps.Sample) error {
	if isArray(name) {
		return writeArray(name, sample.Array())
	}
	return writePicture(name, sample.Picture())
}

func writePicture(name string, picture image.Image) error {
	format, err := outputFormat(name)
	if err != nil {
		return err
	}
	if format == imaging.JPEG { // It has no alpha, and would show black through.
		size := picture.Bounds().Size()
		picture = imaging.Overlay(imaging.New(size.X, size.Y, color.White), picture, image.Point{}, 1)
	}
	return writeWhole(name, func(file *bytes.Buffer) error { return imaging.Encode(file, picture, format) })
}

// writeWhole writes a file whole or not at all.
func writeWhole(name string, encode func(*bytes.Buffer) error) error {
	var file bytes.Buffer
	err := encode(&file)
	if err == nil {
		err = maybe.WriteFile(name, file.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}
