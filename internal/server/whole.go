package server

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeWhole has a file or a folder built under another name, and moves it into place once it is
// complete. It replaces nothing, except that a folder may take an empty one's place.
func writeWhole(name string, build func(stage string) error) error {
	name = filepath.Clean(name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	// A hidden folder is not exported, should it lie in a model's.
	scratch, err := os.MkdirTemp(filepath.Dir(name), ".export")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	stage := filepath.Join(scratch, "site")
	if err := build(stage); err != nil {
		return err
	}
	if isFolder(stage) && isFolder(name) {
		_ = os.Remove(name) // It is empty, or else the move fails.
	}
	// A rename would replace a file that has appeared meanwhile. But folders, and some disks, have no links.
	if err = os.Link(stage, name); err != nil && !errors.Is(err, fs.ErrExist) {
		err = os.Rename(stage, name)
	}
	if err != nil {
		return fmt.Errorf("the export cannot take the place of %s; choose a new name: %w", name, errors.Unwrap(err))
	}
	return nil
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// create writes a new file through to the disk.
func create(name string, contents io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Sync(), file.Close())
}
