package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/internal/disk/whole"
	"github.com/fmps/fmps/internal/format/npy"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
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
		if imagefile.FormatFor(name) == "" && !isArray(name) {
			return fmt.Errorf("cannot write %s: its name must end in .png, .jpg, .tif or .npy", name)
		}
		existing, err := os.Lstat(name)
		same := func(input os.FileInfo) bool { return os.SameFile(existing, input) }
		if err == nil && slices.ContainsFunc(bySize[existing.Size()], same) {
			return fmt.Errorf("writing %s would overwrite the input of that name; choose another", name)
		}
		if err := whole.CheckReplaceable(name); err != nil {
			return err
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

// makeFolder makes a folder and its parents. The function that it returns removes those again, if they are empty.
func makeFolder(dir string) (removeIfEmpty func(), err error) {
	var missing []string // innermost first
	for folder := filepath.Clean(dir); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	return func() {
		for _, folder := range missing {
			_ = os.Remove(folder)
		}
	}, nil
}

// writeSample gives a picture the metadata of the one that it restores.
func writeSample(name string, sample fmps.Sample, metadata imagefile.Metadata) error {
	if isArray(name) {
		return writeArray(name, sample.Array())
	}
	return imagefile.Write(name, imagefile.Picture{Image: sample.Image(), Metadata: metadata})
}

func writeArray(name string, a *fmps.Array) error {
	var file bytes.Buffer
	if err := npy.Write(&file, a.Values, a.Shape); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return whole.Replace(name, file.Bytes())
}
