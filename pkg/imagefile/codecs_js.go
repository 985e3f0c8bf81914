package imagefile

import (
	"bytes"
	"errors"
	"image"

	"github.com/gen2brain/jpegn"
)

// decodeJPEG uses the decoder that is linked in with the encoder anyway, which keeps a second one out of the wasm.
func decodeJPEG(data []byte) (image.Image, error) {
	pixels, err := jpegn.Decode(bytes.NewReader(data))
	switch {
	case err == nil:
		return pixels, nil
	case errors.Is(err, jpegn.ErrUnsupported):
		return nil, unsupported("this kind of JPEG")
	default:
		return nil, damaged(err)
	}
}

// A browser has its own decoders for these, so the wasm carries none. Their metadata is read all the same.

func decodeGIF([]byte, image.Point) (image.Image, error) { return nil, notInWasm(GIF) }
func decodeBMP([]byte) (image.Image, error)              { return nil, notInWasm(BMP) }
func decodeTIFF(directory, int) (image.Image, error)     { return nil, notInWasm(TIFF) }
func decodeWebP([]byte) (image.Image, error)             { return nil, notInWasm(WebP) }
func decodeHEIF([]byte) (image.Image, error)             { return nil, notInWasm(HEIF) }

func notInWasm(format Format) error { return unsupported(format + " in WebAssembly") }
