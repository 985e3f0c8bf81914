// Package whole writes a new file or folder whole or not at all.
package whole

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Build has a file or a folder built under another name, and moves it into place once it is
// complete. It replaces nothing, except that a folder may take an empty one's place.
func Build(name string, build func(stage string) error) error {
	name = filepath.Clean(name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	// A hidden folder is neither served nor exported, should it lie in a model's.
	scratch, err := os.MkdirTemp(filepath.Dir(name), ".partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	stage := filepath.Join(scratch, "new")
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
		return fmt.Errorf("%s cannot be replaced; choose a new name: %w", name, errors.Unwrap(err))
	}
	return nil
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// Create writes a new file through to the disk.
func Create(name string, contents io.Reader) error {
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
