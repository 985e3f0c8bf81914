package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/internal/disk/whole"
	"github.com/fmps/fmps/internal/evaluate"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/pkg/fmps"
)

type packCommand struct {
	Network string           `arg:"" name:"model.onnx" help:"The exported network. A model.json beside it is taken over."`
	Output  string           `short:"o" required:"" placeholder:"DIR" help:"The folder to write, which must be new or empty."`
	F16     bool             `name:"f16" help:"Store the weights as fp16, which halves the download and the GPU memory."`
	Example string           `placeholder:"PICTURE" help:"Like those it was trained on. The convention is found by which one denoises it."`
	Name    string           `help:"The model's name. The default is the folder's."`
	Shape   numbers[int]     `placeholder:"C,H,W" help:"The shape of one sample, if the network leaves it open."`
	Range   numbers[float64] `placeholder:"BLACK,WHITE" help:"The default is -1,1."`
	NCHW    bool             `name:"nchw" help:"Accept a shape that looks like channels last."`
	Labels  int              `placeholder:"N" help:"The number of classes, if the third input is a label."`
}

func (cmd packCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	if entries, _ := os.ReadDir(cmd.Output); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; remove it, or choose another folder", cmd.Output)
	}
	source, name := folderOf(cmd.Network)
	network, err := onnx.Open(source, name)
	if err != nil {
		return err
	}
	defer network.Close()
	config, assumed, err := cmd.config(source, network)
	if err != nil {
		return err
	}
	model, err := fmps.LoadWith(source, config)
	if err != nil {
		return err
	}
	defer model.Close()
	if cmd.Example != "" {
		if config, err = cmd.identify(ctx, c, model, on); err != nil {
			return err
		}
	} else if assumed {
		c.printf("Assuming %s. Pass --example PICTURE to find out.\n", config.Convention())
	}
	files, err := model.Files(ctx)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(files, func(name string) bool {
		return name == "model.json" || slices.Contains(network.Files(), name)
	})
	if err := cmd.write(ctx, network, config, others); err != nil {
		return err
	}
	c.printf("Wrote %s\n", cmd.Output)
	return nil
}

// config also reports whether its convention is only assumed.
func (cmd packCommand) config(source fs.FS, network *onnx.Model) (config fmps.Config, assumed bool, err error) {
	config, err = fmps.ReadConfig(source)
	assumed = errors.Is(err, fs.ErrNotExist) || (err == nil && config.Velocity != filepath.Base(cmd.Network))
	if assumed {
		folder, _ := filepath.Abs(cmd.Output) // Without it, the name is merely missing.
		config = fmps.Config{
			Format: fmps.Format, Name: filepath.Base(folder), Velocity: filepath.Base(cmd.Network),
			Prediction: "velocity", Time: fmps.Times{Noise: 1}, Range: []float64{-1, 1},
		}
		if len(network.Inputs) == 0 || len(network.Inputs[0].Shape) != 4 {
			return config, false, errors.New("the network's first input must be the sample, as NCHW; " +
				"if it takes the time first, export it with tools/export.py --time-first")
		}
		config.Shape = network.Inputs[0].Shape[1:]
		if len(network.Inputs) > 1 && network.Inputs[1].Element.Whole() {
			// Only a diffusion model counts its time in whole numbers.
			config.Prediction, config.Time, config.Diffusion = "noise", fmps.Times{Noise: 999}, fmps.DDPM()
		}
	} else if err != nil {
		return config, false, err
	}
	config.Name = cmp.Or(cmd.Name, config.Name)
	if cmd.Shape != nil {
		config.Shape = cmd.Shape
	} else if slices.Contains(config.Shape, onnx.Dynamic) {
		return config, false, errors.New("the network leaves its size open; give one with --shape C,H,W")
	}
	if looksChannelsLast(config.Shape) && !cmd.NCHW {
		return config, false, fmt.Errorf("a sample of shape %v looks like channels last (NHWC), but FMPS needs NCHW; "+
			"export the network with a transpose at each end, or pass --nchw if it does have %d channels",
			config.Shape, config.Shape[0])
	}
	if cmd.Range != nil {
		config.Range = cmd.Range
	}
	if cmd.Labels != 0 {
		config.Labels = &fmps.Labels{Count: cmd.Labels}
	} else if len(network.Inputs) == 3 && config.Labels == nil && config.Prompt == nil {
		return config, false, errors.New("the network has a third input; if that is a class label, " +
			"give the number of classes with --labels N")
	}
	return config, assumed, nil
}

// looksChannelsLast reports whether a shape is more likely rows, columns and channels. Many channels of one or two
// columns are also how signals are stored, so those count only if they are square. tools/export.py has the same rule.
func looksChannelsLast(shape []int) bool {
	return len(shape) == 3 && min(shape[0], shape[1]) >= 8 && shape[2] <= 4 && (shape[2] >= 3 || shape[0] == shape[1])
}

func (cmd packCommand) identify(
	ctx context.Context, c console, model *fmps.Model, on fmps.Device,
) (fmps.Config, error) {
	if err := model.SetDevice(on); err != nil {
		return fmps.Config{}, err
	}
	before := model.Config()
	full, err := readNumbers(cmd.Example, before)
	if err != nil {
		return before, err
	}
	example, err := evaluate.Fitted(full, before)
	if err != nil {
		return before, err
	}
	guesses, err := model.Identify(ctx, example)
	if err != nil {
		return before, err
	}
	c.printf("Gain in denoising the example:\n")
	for _, guess := range guesses[:3] {
		c.printf("%6.1f dB  %s\n", guess.Gain, guess.Config.Convention())
	}
	found, err := fmps.Convincing(guesses)
	if err != nil {
		return before, fmt.Errorf("%w; check that the example is like the training pictures, and --range", err)
	}
	// A diffusion model's first estimates are far out of range. Pictures have a range to keep to, but arrays need not.
	found.Clamp = before.Clamp || (found.Diffusion != nil && before.Diffusion == nil && !isArray(cmd.Example))
	c.printf("Found %s.\n", found.Convention())
	return found, nil
}

// write moves the folder into place only once it is known to load.
func (cmd packCommand) write(ctx context.Context, network *onnx.Model, config fmps.Config, others []string) error {
	source, _ := folderOf(cmd.Network)
	return whole.Build(cmd.Output, func(stage string) error {
		if err := cmd.writeFiles(stage, network, config); err != nil {
			return err
		}
		if err := copyFiles(stage, source, others); err != nil {
			return err
		}
		if err := cmd.writeTestCases(stage, source, others); err != nil {
			return err
		}
		if err := checkLoads(ctx, os.DirFS(stage)); err != nil {
			return fmt.Errorf("the packed model does not load: %w", err)
		}
		return ctx.Err()
	})
}

func copyFiles(folder string, source fs.FS, names []string) error {
	for _, name := range names {
		file, err := source.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(whole.Create(filepath.Join(folder, name), file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (cmd packCommand) writeFiles(folder string, network *onnx.Model, config fmps.Config) error {
	const weights = "model.onnx.data"
	config.Velocity = "model.onnx"
	text, err := json.MarshalIndent(config, "", "  ")
	if err != nil {
		return err
	}
	if err := whole.Create(filepath.Join(folder, "model.json"), bytes.NewReader(append(text, '\n'))); err != nil {
		return err
	}
	data, err := os.Create(filepath.Join(folder, weights))
	if err != nil {
		return err
	}
	structure, err := network.Save(data, onnx.Saving{Location: weights, Halve: cmd.F16})
	return errors.Join(err, data.Sync(), data.Close(),
		whole.Create(filepath.Join(folder, config.Velocity), bytes.NewReader(structure)))
}
