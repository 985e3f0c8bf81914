package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A confinedFolder refuses a link that leads out of it, by which a stranger's model could have pack or train
// copy a private file into a folder that is then published. The Hugging Face cache links all of a model's files
// into one other folder, so a link may lead beside wherever the main file really is.
type confinedFolder struct{ dir, main string }

// folderOf returns the folder of a model's or a network's main file, and the file's name in it.
func folderOf(file string) (fs.FS, string) {
	return confinedFolder{filepath.Dir(file), file}, filepath.Base(file)
}

func modelFolder(dir string) fs.FS { return confinedFolder{dir, filepath.Join(dir, "model.json")} }

func (f confinedFolder) Open(name string) (fs.File, error) {
	file, err := os.DirFS(f.dir).Open(name)
	if err != nil {
		return nil, err
	}
	target := resolved(filepath.Join(f.dir, name))
	if !strings.HasPrefix(target, strings.TrimSuffix(resolved(f.dir), separator)+separator) && filepath.Dir(target) != filepath.Dir(resolved(f.main)) {
		_ = file.Close() // It was never read.
		return nil, fmt.Errorf("%s is a link that leads out of the model's folder; copy the file in", name)
	}
	return file, nil
}

const separator = string(filepath.Separator)

// resolved returns a path with no links, or "" if there is no such file.
func resolved(name string) string {
	absolute, _ := filepath.Abs(name)
	target, _ := filepath.EvalSymlinks(absolute)
	return target
}
