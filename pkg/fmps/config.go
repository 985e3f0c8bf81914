package fmps

import (
	"fmt"
	"io/fs"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/sampler"
)

// Format is the newest version of model.json that this package reads.
const Format = manifest.Format

// These types are model.json. Each field is its key with a capital letter, and docs/models.md describes the keys.
type (
	// Config is the whole file. Its methods include PictureShape, TrainingSize and Convention.
	Config = manifest.Config
	// Times is "time".
	Times = manifest.Times
	// Diffusion is "diffusion".
	Diffusion = manifest.Diffusion
	// Tiles is "tiles".
	Tiles = manifest.Tiles
	// Decoder is "decoder".
	Decoder = manifest.Decoder
	// Labels is "labels".
	Labels = manifest.Labels
	// Label is a class's name or number. In JSON it may be a string or a number.
	Label = manifest.Label
	// Prompt is "prompt".
	Prompt = manifest.Prompt
	// Names is a list of files. In JSON, a list of one may be a string.
	Names = manifest.Names
	// Guide is an entry of "guides".
	Guide = manifest.Guide
	// Part is an entry of a guide's "parts".
	Part = manifest.Part
	// Problem is "operator".
	Problem = manifest.Problem
	// Settings is an entry of "defaults". It has the fields of [Options] from Method to Texture.
	Settings = manifest.Settings
)

// DDPM returns the noise schedule of the original DDPM, which most pixel-space diffusion models share.
func DDPM() *Diffusion { return manifest.DDPM() }

// Methods lists the names that [Options.Method] takes.
func Methods() []string { return sampler.Methods() }

// Restorations lists the tasks that restore a picture.
func Restorations() []string { return manifest.Restorations() }

// ReadConfig reads a folder's model.json.
func ReadConfig(folder fs.FS) (Config, error) {
	config, err := manifest.Read(folder)
	if err != nil {
		return Config{}, err
	}
	if err := sampler.CheckDefaults(config); err != nil {
		return Config{}, fmt.Errorf("model.json: %w", err)
	}
	return config, nil
}
