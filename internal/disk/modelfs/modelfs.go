// Package modelfs opens a model's folder on disk, which may have come from a stranger.
//
// The commands copy and publish a model's files, so a symbolic link must not pass a private file off as one of them.
// And only regular files and folders are opened, since opening a FIFO blocks and a device may never end.
package modelfs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

var errIrregular = errors.New("not a regular file; remove it from the model's folder")

// Dir is [os.DirFS] for a model's folder, or for a folder of them: [fs.Sub] confines links to the subfolder.
// The name of the folder itself is the user's choice, so any links in it are followed.
func Dir(dir string) fs.FS { return folder{dir: dir, sub: "."} }

// A folder holds no handle, so that it sees a model that has been replaced.
type folder struct {
	dir string
	sub string // the path from dir to the model's folder
}

func (f folder) Sub(name string) (fs.FS, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "sub", Path: name, Err: fs.ErrInvalid}
	}
	return folder{dir: f.dir, sub: path.Join(f.sub, name)}, nil
}

func (f folder) Open(name string) (fs.File, error) {
	file, err := f.open(name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // Its path is the link's target, which the user never named.
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

func (f folder) open(name string) (*os.File, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	dir, err := f.resolve()
	if err != nil {
		return nil, err
	}
	root, target, err := follow(dir, name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(filepath.Join(root, target))
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		return nil, errIrregular
	}
	return os.OpenInRoot(root, target) // A link that was swapped in since the check cannot escape either.
}

// resolve returns the absolute path of the model's folder, with no links.
func (f folder) resolve() (string, error) {
	dir, err := Resolve(f.dir)
	if err != nil {
		return "", err
	}
	root, target, err := follow(dir, f.sub)
	return filepath.Join(root, target), err
}

// Resolve returns a file's absolute path, with no links.
func Resolve(name string) (string, error) {
	if !filepath.IsAbs(name) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		// filepath.Abs would cancel a ".." against the element before it, which is wrong if that is a link.
		name = working + string(filepath.Separator) + name
	}
	return filepath.EvalSymlinks(name)
}
