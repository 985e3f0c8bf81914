package limit

import (
	"fmt"
	"io"
	"io/fs"
)

// ReadFile is [fs.ReadFile] for a file of at most so many bytes.
func ReadFile(folder fs.FS, name string, maxBytes int64) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It is only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxBytes {
		return nil, fmt.Errorf("%s has %d MiB, over the limit of %d MiB", name, (info.Size()-1)>>20+1, maxBytes>>20)
	}
	contents := make([]byte, info.Size())
	if _, err := io.ReadFull(file, contents); err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return contents, nil
}
