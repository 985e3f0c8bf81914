package main

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// samplerFlags are shared by every command that samples.
type samplerFlags struct {
	Model    string   `default:"${model}" placeholder:"NAME|DIR" help:"A bundled model (${models}) or a model folder."`
	Method   string   `placeholder:"M" help:"One of ${methods}. The default is fmps."`
	Steps    *int     `placeholder:"N" help:"Steps to take. Each method has its default."`
	Strength *float64 `placeholder:"R" help:"How hard to steer. Each method has its default."`
	Seed     uint64   `placeholder:"N" help:"Chooses the noise. The default is 0."`
	Noise    *float64 `placeholder:"S" help:"The input's noise: a standard deviation, where black to white is 1."`
}

func (f samplerFlags) options() fmps.Options {
	return fmps.Options{Method: f.Method, Steps: f.Steps, Strength: f.Strength, Seed: f.Seed, Noise: f.Noise}
}

func (f samplerFlags) load() (*fmps.Model, error) {
	var folder fs.FS
	if slices.Contains(models.Names(), f.Model) {
		folder = models.Folder(f.Model)
	} else if info, err := os.Stat(f.Model); err == nil && info.IsDir() {
		folder = os.DirFS(f.Model)
	} else {
		return nil, fmt.Errorf("model %q is neither a folder nor a bundled model (%s)", f.Model, strings.Join(models.Names(), ", "))
	}
	model, err := fmps.Load(folder)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", f.Model, err)
	}
	return model, nil
}

type factorFlag struct {
	Factor int `default:"${factor}" help:"How many times larger the result is."`
}

type blurFlags struct {
	Sigma  *float64 `xor:"blur" placeholder:"PIXELS" help:"The standard deviation of a Gaussian blur. The default is ${sigma}."`
	Kernel string   `xor:"blur" placeholder:"FILE" help:"A picture of what the blur makes of one white point on black."`
}

func (f blurFlags) sigma() float64 {
	if f.Sigma == nil {
		return fmps.DefaultSigma
	}
	return *f.Sigma
}
