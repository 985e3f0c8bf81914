package imagefile

import "image"

// A browser has its own decoders for these, so the wasm carries none. Their metadata is read all the same.

func decodeGIF([]byte, image.Point) (image.Image, error) { return nil, notInWasm(GIF) }
func decodeBMP([]byte) (image.Image, error)              { return nil, notInWasm(BMP) }
func decodeTIFF(directory, int) (image.Image, error)     { return nil, notInWasm(TIFF) }
func decodeWebP([]byte) (image.Image, error)             { return nil, notInWasm(WebP) }
func decodeHEIF([]byte) (image.Image, error)             { return nil, notInWasm(HEIF) }

func notInWasm(format Format) error { return unsupported(format + " in WebAssembly") }
