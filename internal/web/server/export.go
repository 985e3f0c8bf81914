package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/internal/disk/whole"
)

// walk visits each of the tree's files, until the context ends.
func (t Tree) walk(ctx context.Context, visit func(name string, contents io.Reader) error) error {
	listed, err := t.catalog()
	if err != nil {
		return err
	}
	made := listed.files(t.Site)
	folders := map[string]fs.FS{".": t.Site}
	for name, folder := range t.Models {
		folders["models/"+name] = folder
	}
	for _, prefix := range slices.Sorted(maps.Keys(folders)) {
		sizes, err := filesOf(folders[prefix])
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			if made[path.Join(prefix, name)] != nil {
				continue
			}
			file, err := folders[prefix].Open(name)
			if err != nil {
				return err
			}
			if err := errors.Join(visit(path.Join(prefix, name), file), file.Close(), context.Cause(ctx)); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(made)) {
		err = errors.Join(err, visit(name, bytes.NewReader(made[name])))
	}
	return err
}

// Export writes the tree to a folder, whole or not at all. The folder must be new or empty.
func (t Tree) Export(ctx context.Context, folder string) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 { // Whatever else is in the way stops the move.
		return fmt.Errorf("%s is not empty; remove it, or choose another folder", folder)
	}
	return whole.Build(folder, func(stage string) error {
		return t.walk(ctx, func(name string, contents io.Reader) error {
			if path.Ext(name) == ".md" { // A docs generator would take a model's card for one of its own pages.
				name += ".txt"
			}
			return whole.Create(filepath.Join(stage, name), contents)
		})
	})
}
