//go:build !((linux || darwin) && (amd64 || arm64))

package libheif

import (
	"errors"
	"image"
)

// Decode fails, since the library's functions return structs, which cannot be taken here without cgo.
func Decode([]byte) (image.Image, error) {
	return nil, errors.New("HEIC and AVIF are read only on Linux and macOS")
}
