package main

import (
	"io/fs"
	"path/filepath"

	"github.com/fmps/fmps/internal/disk/modelfs"
)

// folderOf returns the folder of a model's or a network's main file, and the file's name in it.
func folderOf(file string) (fs.FS, string) {
	return modelFolder(filepath.Dir(file)), filepath.Base(file)
}

func modelFolder(dir string) fs.FS { return modelfs.Dir(dir) }

// resolved returns a path with no links, or "" if there is no such file.
func resolved(name string) string {
	target, _ := modelfs.Resolve(name)
	return target
}
