package main

import (
	"context"
	"image"

	"github.com/fmps/fmps/pkg/fmps"
)

// job is what the commands that write pictures have in common.
type job struct {
	Output string `short:"o" required:"" placeholder:"OUT" help:"The picture to write. With --count, a number is added to its name."`
	Count  *int   `placeholder:"N" help:"How many different results to make."`
	samplerFlags
}

// run reads the input files, and samples under the condition that they make, if there is one.
func (j job) run(ctx context.Context, c console, inputs []string, condition func([]image.Image) fmps.Condition) error {
	options := j.options()
	options.Count = j.Count
	pictures := make([]image.Image, len(inputs))
	for i, name := range inputs {
		var err error
		if pictures[i], err = readPicture(name); err != nil {
			return err
		}
	}
	if condition != nil {
		options.Conditions = []fmps.Condition{condition(pictures)}
	}
	outputs, err := outputNames(j.Output, j.Count, inputs)
	if err != nil {
		return err
	}
	model, err := j.load()
	if err != nil {
		return err
	}
	defer model.Close()

	bar := newProgressBar(c.log)
	options.OnStep = func(p fmps.Progress) { bar.show(p.Step, p.Steps) }
	samples, err := model.Sample(ctx, options)
	bar.clear()
	if err != nil {
		return err
	}
	for i, sample := range samples {
		if err := writePicture(outputs[i], sample.Picture()); err != nil {
			return err
		}
		c.printf("%s\n", outputs[i])
	}
	return nil
}

type generateCommand struct{ job }

func (cmd generateCommand) Run(ctx context.Context, c console) error {
	return cmd.run(ctx, c, nil, nil)
}

// restoreJob is a job with an input picture.
type restoreJob struct {
	In string `arg:"" help:"The picture to restore."`
	job
}

func (j restoreJob) restore(ctx context.Context, c console, condition func(image.Image) fmps.Condition) error {
	return j.run(ctx, c, []string{j.In}, func(in []image.Image) fmps.Condition { return condition(in[0]) })
}

type inpaintCommand struct {
	Mask string `required:"" placeholder:"FILE" help:"A picture of the same size, in which white is the hole."`
	restoreJob
}

func (cmd inpaintCommand) Run(ctx context.Context, c console) error {
	return cmd.run(ctx, c, []string{cmd.In, cmd.Mask}, func(in []image.Image) fmps.Condition { return fmps.Inpaint(in[0], in[1]) })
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
	if cmd.Kernel == "" {
		return cmd.restore(ctx, c, func(in image.Image) fmps.Condition { return fmps.Deblur(in, cmd.sigma()) })
	}
	return cmd.run(ctx, c, []string{cmd.In, cmd.Kernel}, func(in []image.Image) fmps.Condition { return fmps.DeblurKernel(in[0], in[1]) })
}

type denoiseCommand struct{ restoreJob }

func (cmd denoiseCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, fmps.Denoise)
}

type colorizeCommand struct{ restoreJob }

func (cmd colorizeCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, fmps.Colorize)
}
