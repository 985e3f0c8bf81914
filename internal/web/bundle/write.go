package bundle

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/andybalholm/brotli"

	"github.com/fmps/fmps/internal/web/server"
)

var compressors = map[string]func(io.Writer) io.WriteCloser{
	".br": func(w io.Writer) io.WriteCloser {
		return brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: brotli.BestCompression, LGWin: 24})
	},
	".gz": func(w io.Writer) io.WriteCloser {
		compressor, _ := gzip.NewWriterLevel(w, gzip.BestCompression) // The level is valid.
		return compressor
	},
}

// Compress adds a .br and a .gz beside each file that gains by it. The wasm takes half a minute, so
// what an earlier build made of the same file is taken over.
func (f Files) Compress(earlier fs.FS) error {
	for name, data := range maps.Clone(f) {
		if path.Ext(name) == ".png" || name == server.WholeScript || name == server.ServiceWorker {
			continue
		}
		before, _ := fs.ReadFile(earlier, name) // If it is missing, it is not the same.
		for extension, compressor := range compressors {
			if kept, err := fs.ReadFile(earlier, name+extension); err == nil && bytes.Equal(before, data) {
				f[name+extension] = kept
				continue
			}
			var compressed bytes.Buffer
			w := compressor(&compressed)
			_, err := w.Write(data)
			if err := errors.Join(err, w.Close()); err != nil {
				return err
			}
			f[name+extension] = compressed.Bytes()
		}
	}
	return nil
}

// Write puts the files in a folder.
func (f Files) Write(folder string) error {
	for name, data := range f {
		file := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666)); err != nil {
			return err
		}
	}
	return nil
}
