package main

import (
	"context"
	"image"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// job is what the commands that write pictures have in common.
type job struct {
	Output string `short:"o" required:"" placeholder:"OUT" help:"The picture or .npy array to write. With --count, a number is added to its name."`
	Count  *int   `placeholder:"N" help:"How many different results to make."`
	Method string `placeholder:"M" help:"One of ${methods}. The default is the model's best for the task."`
	samplerFlags
	guideFlags
}

type conditionMaker func(fmps.Config, *networks) ([]fmps.Condition, error)

// run samples under the conditions that are made for the model. inputs names the files that they read.
func (j job) run(ctx context.Context, c console, defaultModel string, inputs []string, conditions conditionMaker) error {
	model, _, err := j.load(defaultModel)
	if err != nil {
		return err
	}
	defer model.Close()
	if problem := model.Config().Operator; problem != nil {
		inputs = append(inputs, filepath.Join(j.Model, problem.Measurement))
	}
	outputs, err := outputNames(j.Output, j.Count, slices.AppendSeq(inputs, maps.Values(j.references())))
	if err != nil {
		return err
	}
	options := j.options(c)
	options.Method, options.Count = j.Method, j.Count
	var opened networks
	defer opened.close()
	for _, maker := range []conditionMaker{conditions, j.conditions} {
		made, err := maker(model.Config(), &opened)
		if err != nil {
			return err
		}
		options.Conditions = append(options.Conditions, made...)
	}

	bar := newProgressBar(c.log)
	options.OnStep = func(p fmps.Progress) { bar.show(p.Step, p.Steps) }
	samples, err := model.Sample(ctx, options)
	bar.clear()
	if err != nil {
		return err
	}
	for i, sample := range samples {
		if err := writeSample(outputs[i], sample); err != nil {
			return err
		}
		c.printf("%s\n", outputs[i])
	}
	return nil
}

type generateCommand struct{ job }

func (cmd generateCommand) Run(ctx context.Context, c console) error {
	return cmd.run(ctx, c, models.Faces, nil, func(fmps.Config, *networks) ([]fmps.Condition, error) { return nil, nil })
}

type solveCommand struct {
	Measurement string `arg:"" optional:"" help:"The .npy array or picture that was measured. The default is the model folder's."`
	Operator    string `placeholder:"FILE" help:"The forward operator, in ONNX. The default is the model folder's."`
	job
}

func (cmd solveCommand) Run(ctx context.Context, c console) error {
	return cmd.run(ctx, c, models.Faces, []string{cmd.Measurement}, func(config fmps.Config, opened *networks) ([]fmps.Condition, error) {
		measurement, err := readMeasurement(cmd.Measurement, config)
		if err != nil {
			return nil, err
		}
		operator, err := opened.open(cmd.Operator)
		return []fmps.Condition{fmps.Solve(measurement).Using(operator)}, err
	})
}

// restoreJob is a job with an input picture.
type restoreJob struct {
	In string `arg:"" help:"The picture or .npy array to restore."`
	job
}

func (j restoreJob) restore(ctx context.Context, c console, condition func(image.Image) fmps.Condition, otherInputs ...string) error {
	return j.run(ctx, c, models.Photo, append(otherInputs, j.In), func(config fmps.Config, _ *networks) ([]fmps.Condition, error) {
		in, err := readSample(j.In, config)
		return []fmps.Condition{condition(in)}, err
	})
}

type inpaintCommand struct {
	Mask string `required:"" placeholder:"FILE" help:"A picture of the same size, in which white is the hole."`
	restoreJob
}

func (cmd inpaintCommand) Run(ctx context.Context, c console) error {
	mask, err := readPlane(cmd.Mask)
	if err != nil {
		return err
	}
	return cmd.restore(ctx, c, func(in image.Image) fmps.Condition { return fmps.Inpaint(in, mask) }, cmd.Mask)
}

type upscaleCommand struct {
	factorFlag
	restoreJob
}

func (cmd upscaleCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, func(in image.Image) fmps.Condition { return fmps.Upscale(in, cmd.Factor) })
}

type deblurCommand struct {
	blurFlags
	restoreJob
}

func (cmd deblurCommand) Run(ctx context.Context, c console) error {
	blur, err := cmd.blur()
	if err != nil {
		return err
	}
	return cmd.restore(ctx, c, func(in image.Image) fmps.Condition { return fmps.Deblur(in, blur) }, cmd.Kernel)
}

type denoiseCommand struct{ restoreJob }

func (cmd denoiseCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, fmps.Denoise)
}

type colorizeCommand struct{ restoreJob }

func (cmd colorizeCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, fmps.Colorize)
}
