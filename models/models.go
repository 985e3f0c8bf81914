// Package models holds the bundled models. Each is a model folder, with its card in README.md.
package models

import (
	"embed"
	"io/fs"
)

// Default names the model to use when none is asked for.
const Default = "faces64"

// Files has a folder for each model.
//
//go:embed */model.json */*.onnx */README.md
var Files embed.FS

// Names lists the bundled models.
func Names() []string {
	names, _ := fs.Glob(Files, "*") // The pattern is valid.
	return names
}

// Folder returns the files of one model, for fmps.Load.
func Folder(name string) fs.FS {
	folder, err := fs.Sub(Files, name)
	if err != nil {
		return embed.FS{}
	}
	return folder
}
