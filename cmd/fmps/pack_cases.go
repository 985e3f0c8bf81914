package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/check"
	"github.com/fmps/fmps/internal/disk/whole"
)

// writeTestCases copies the test case of the network, and those of the other files, such as a decoder.
// A case belongs to the model.onnx beside it.
func (cmd packCommand) writeTestCases(stage string, source fs.FS, others []string) error {
	for _, network := range append([]string{filepath.Base(cmd.Network)}, others...) {
		if path.Base(network) != "model.onnx" {
			continue
		}
		if err := copyFiles(stage, source, cmd.testFilesIn(path.Dir(network))); err != nil {
			return err
		}
	}
	if !cmd.F16 {
		return nil
	}
	const note = "These numbers are from before the weights were rounded to float16. fmps check allows for that.\n"
	sets, _ := fs.Glob(os.DirFS(stage), "test_data_set_*") // The pattern is valid.
	for _, set := range sets {
		marker := filepath.Join(stage, set, check.RoundedMarker)
		if _, err := os.Stat(marker); err == nil {
			continue
		}
		if err := whole.Create(marker, strings.NewReader(note)); err != nil {
			return err
		}
	}
	return nil
}

// testFilesIn lists the files of the test sets in one of the source's folders.
func (cmd packCommand) testFilesIn(dir string) []string {
	folder := os.DirFS(filepath.Join(filepath.Dir(cmd.Network), dir))
	tensors, _ := fs.Glob(folder, "test_data_set_*/*.pb") // Both patterns are valid.
	markers, _ := fs.Glob(folder, "test_data_set_*/"+check.RoundedMarker)
	names := slices.Concat(tensors, markers)
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}
