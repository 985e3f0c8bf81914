// Package libheif decodes HEIC and AVIF with the system's libheif, which it loads on first use and without cgo.
//
// The module github.com/gen2brain/heic would need nothing installed. But version 0.4 overwrites the first pixels
// of each picture and drops its alpha, 0.5 scrambles it, and from 0.6 on the decoder is under the AGPL.
package libheif

import "errors"

// ErrMissing says that the library is not installed.
var ErrMissing = errors.New("HEIC and AVIF need libheif; on Debian or Ubuntu install libheif1, and on macOS libheif")
