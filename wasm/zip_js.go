package main

import (
	"archive/zip"
	"context"
	"io"
	"syscall/js"
	"time"
)

// archive packs Files under their names. It does not compress, since pictures and weights would not shrink.
func archive(_ context.Context, call js.Value) (any, error) {
	var parts blobParts
	packer, files, buffer := zip.NewWriter(&parts), call.Get("files"), make([]byte, 1<<22)
	for i := range files.Length() {
		file := files.Index(i)
		into, err := packer.CreateHeader(&zip.FileHeader{Name: file.Get("name").String(), Modified: time.Now()})
		if err != nil {
			return nil, err
		}
		_, err = io.CopyBuffer(into, io.NewSectionReader(blob{file}, 0, int64(file.Get("size").Int())), buffer)
		if err != nil {
			return nil, err
		}
	}
	err := packer.Close()
	return js.Global().Get("File").New([]any(parts), call.Get("name"), object{"type": "application/zip"}), err
}

// blobParts leaves what is written with the browser, and not in the wasm's memory.
type blobParts []any

func (p *blobParts) Write(data []byte) (int, error) {
	*p = append(*p, js.Global().Get("Blob").New([]any{toBytes(data)}))
	return len(data), nil
}
