// Package site holds the page and the JavaScript API, as cmd/build leaves them in built/.
// Their sources are in src/.
package site

import (
	"embed"
	"io/fs"
)

// The folder has a placeholder, so that the package compiles before the first build.
//
//go:embed all:built
var built embed.FS

// Files returns the built site, without the models.
func Files() fs.FS {
	files, _ := fs.Sub(built, "built") // The name is valid.
	return files
}
