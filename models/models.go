// Package models holds the bundled models. Each is a model folder, with its card in README.md.
package models

import (
	"embed"
	"io/fs"
)

// The names of the bundled models.
const (
	// Faces draws cartoon faces, to a prompt or without. It is the default for making pictures.
	Faces = "faces"
	// Photo is a prior for photographs of any size. It is the default for restoring them.
	Photo = "photo"
)

// Files has a folder for each model.
//
//go:embed */*.json */*.onnx */README.md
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
