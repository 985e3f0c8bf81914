// Package whole writes a file or a folder whole or not at all.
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
// complete. It replaces nothing, except that an empty folder takes a built one's contents.
func Build(name string, build func(stage string) error) error {
	name = filepath.Clean(name)
	entries, err := os.ReadDir(name)
	parent, isEmpty := filepath.Dir(name), err == nil && len(entries) == 0
	if isEmpty {
		parent = name // It stays, since it may be a link, a mount or a shell's own.
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	// A hidden folder is neither served nor exported, should it lie in a model's.
	scratch, err := os.MkdirTemp(parent, ".partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	stage := filepath.Join(scratch, "new")
	if err := build(stage); err != nil {
		return err
	}
	contents, err := os.ReadDir(stage)
	if !isEmpty || err != nil {
		return move(stage, name)
	}
	for _, entry := range contents {
		if err := move(filepath.Join(stage, entry.Name()), filepath.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// move links, since a rename would replace a file that has appeared meanwhile. But folders, and some disks, have no
// links.
func move(from, to string) error {
	err := os.Link(from, to)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		err = os.Rename(from, to)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be replaced; choose a new name: %w", to, errors.Unwrap(err))
	}
	return nil
}

// Create writes a new file through to the disk.
func Create(name string, contents io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return create(name, contents, 0o666)
}

func create(name string, contents io.Reader, permissions fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Sync(), file.Close())
}
