package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
	"github.com/kovidgoyal/imaging"

	"github.com/fmps/fmps/internal/npy"
	"github.com/fmps/fmps/pkg/fmps"
)

// numbered returns a file name for each result.
func numbered(output string, count *int) []string {
	if count == nil || *count < 2 {
		return []string{output}
	}
	names := make([]string, min(*count, fmps.MaxCount))
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d%s", stem(output), i+1, filepath.Ext(output))
	}
	return names
}

// checkOutputs refuses now what would fail or do harm after the run. The outputs share a folder.
func checkOutputs(outputs, inputs []string) error {
	bySize := map[int64][]os.FileInfo{}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			bySize[info.Size()] = append(bySize[info.Size()], info)
		}
	}
	for _, name := range outputs {
		if _, err := outputFormat(name); err != nil && !isArray(name) {
			return err
		}
		existing, err := os.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !existing.Mode().IsRegular():
			return fmt.Errorf("cannot write %s: it is a folder, a link or a device", name)
		case slices.ContainsFunc(bySize[existing.Size()], func(input os.FileInfo) bool { return os.SameFile(existing, input) }):
			return fmt.Errorf("writing %s would overwrite the input of that name; choose another", name)
		}
	}
	trial, err := os.CreateTemp(filepath.Dir(outputs[0]), ".fmps")
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s", outputs[0], filepath.Dir(outputs[0]))
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", outputs[0], errors.Unwrap(err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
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

func writeArray(name string, a *fmps.Array) error {
	return writeWhole(name, func(file *bytes.Buffer) error { return npy.Write(file, a.Values, a.Shape) })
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
