package onnx

import (
	"fmt"
	"io"
	"io/fs"
	"path"
)

// A folder opens a model's file and those beside it, each once.
type folder struct {
	fsys     fs.FS
	dir      string
	decoders map[string]*decoder
	closers  []io.Closer
}

func (f *folder) open(name string) (*decoder, error) {
	if d := f.decoders[name]; d != nil {
		return d, nil
	}
	file, err := f.fsys.Open(path.Join(f.dir, name))
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, file)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	reader, ok := file.(io.ReaderAt)
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, where a file is needed", name)
	}
	if !ok {
		return nil, fmt.Errorf("%s is not a file that can be read at any offset", name)
	}
	if f.decoders == nil {
		f.decoders = map[string]*decoder{}
	}
	f.decoders[name] = &decoder{file: reader, size: info.Size()}
	return f.decoders[name], nil
}

func (f *folder) close() {
	for _, file := range f.closers {
		_ = file.Close() // It was only read.
	}
	f.closers = nil
}
