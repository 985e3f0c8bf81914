package main

import (
	"context"
	"io"
	"io/fs"
	"syscall/js"
	"time"

	"github.com/fmps/fmps/internal/web/promise"
)

// A folder is a model's files as Blobs. They stay in the browser, so a model of any size costs
// the wasm's heap only one tensor at a time.
type folder struct {
	ctx  context.Context //nolint:containedctx // fs.FS has no other way to take one.
	open js.Value        // (name: string) => Promise<Blob>
}

// WithContext implements [fmps.ContextFS]. A model's later files are fetched by the call that needs them.
func (folder) WithContext(ctx context.Context) fs.FS {
	call, _ := ctx.Value(callKey{}).(js.Value)
	return folder{ctx, call.Get("open")}
}

func (f folder) Open(name string) (fs.File, error) {
	contents, err := promise.Await(f.ctx, f.open.Invoke(name))
	if err != nil {
		return nil, err
	}
	return blob{contents}.Open(name)
}

// A blob is also a folder, in which every name stands for it.
type blob struct{ js.Value }

func (b blob) Open(name string) (fs.File, error) {
	return file{io.NewSectionReader(b, 0, int64(b.Get("size").Int())), name}, nil
}

func (b blob) ReadAt(into []byte, offset int64) (n int, err error) {
	defer promise.Catch(&err)
	part := js.Global().Get("FileReaderSync").New().Call("readAsArrayBuffer",
		b.Call("slice", offset, offset+int64(len(into))))
	return js.CopyBytesToGo(into, js.Global().Get("Uint8Array").New(part)), nil
}

// A file is its own [fs.FileInfo].
type file struct {
	*io.SectionReader
	name string
}

func (f file) Stat() (fs.FileInfo, error) { return f, nil }
func (f file) Name() string               { return f.name }
func (file) Close() error                 { return nil }
func (file) Mode() fs.FileMode            { return 0o444 }
func (file) ModTime() time.Time           { return time.Time{} }
func (file) IsDir() bool                  { return false }
func (file) Sys() any                     { return nil }
