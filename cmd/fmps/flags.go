package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// samplerFlags are shared by every command that samples.
type samplerFlags struct {
	Model         string `placeholder:"NAME|DIR" help:"A bundled model or a model folder. The default is ${photo} to restore, and otherwise ${faces}."`
	fmps.Settings `group:"Sampler settings, which default to the model's best for the task:"`
	Seed          uint64   `placeholder:"N" help:"Chooses the noise. The default is 0."`
	Prompt        string   `placeholder:"TEXT" help:"What to draw, for a model that takes a prompt."`
	Guidance      *float64 `placeholder:"W" help:"The classifier-free guidance (CFG) scale. Each model has its default."`
	Label         string   `placeholder:"CLASS" help:"A class, by name or number, for a model that has labels."`
	Noise         *float64 `placeholder:"S" help:"The measurement noise's standard deviation, where black to white is 1. By default it is estimated."`
}

func (f samplerFlags) options() fmps.Options {
	return fmps.Options{
		Seed: f.Seed, Prompt: f.Prompt, Guidance: f.Guidance, Label: fmps.Label(f.Label), Noise: f.Noise,
	}.With(f.Settings)
}

// loadModel takes a bundled model's name, or a folder's.
func loadModel(name string, on fmps.Device) (model *fmps.Model, folder fs.FS, err error) {
	switch {
	case slices.Contains(models.Names(), name):
		folder = models.Folder(name)
	case isFolder(name):
		folder = modelFolder(name)
	default:
		return nil, nil, fmt.Errorf("model %q is neither a folder nor a bundled model (%s)",
			name, strings.Join(models.Names(), ", "))
	}
	if model, err = fmps.Load(folder); err != nil {
		return nil, nil, fmt.Errorf("model %s: %w", name, err)
	}
	return model, folder, model.SetDevice(on)
}

type factorFlag struct {
	Factor int `default:"${factor}" help:"How many times larger the result is."`
}

type blurFlags struct {
	Sigma  *float64 `xor:"blur" placeholder:"PIXELS" help:"The standard deviation of a Gaussian blur. By default deblur estimates it, and eval takes ${sigma}."`
	Kernel string   `xor:"blur" placeholder:"FILE" help:"A picture of what the blur makes of one white point on black."`
}

func (f blurFlags) blur() (blur fmps.Blur, err error) {
	blur.Sigma = f.Sigma
	if f.Kernel != "" {
		blur.Kernel, err = readPlane(f.Kernel)
	}
	return blur, err
}

// decimal reads a whole number. kong's own way takes 010 for octal.
var decimal = kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("number", &text); err != nil {
		return err
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && target.CanInt() {
		target.SetInt(n)
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil && target.CanUint() {
		target.SetUint(n)
	} else {
		return fmt.Errorf("%q is not a whole number in range", text)
	}
	return nil
})

// numbers is a list with commas. As one word, it may start with a minus sign, which kong's own lists may not.
type numbers[T int | float64] []T

func (n *numbers[T]) UnmarshalText(text []byte) error {
	if json.Unmarshal(fmt.Appendf(nil, "[%s]", text), (*[]T)(n)) != nil {
		return fmt.Errorf("%q is not a list of numbers with commas", text)
	}
	return nil
}
