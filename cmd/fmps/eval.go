package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kovidgoyal/imaging"

	"github.com/fmps/fmps/internal/metrics"
	"github.com/fmps/fmps/pkg/fmps"
)

// paperNoise is the paper's deviation of 0.05 on a range from -1 to 1.
const paperNoise = 0.025

type evalCommand struct {
	Folder string `arg:"" name:"dir" help:"A folder of clean pictures. Each is cropped and shrunk to the model's size."`
	Task   string `required:"" enum:"${tasks}" placeholder:"T" help:"One of ${enum}."`
	Limit  uint   `placeholder:"N" help:"Use only the first N pictures, by name."`
	factorFlag
	blurFlags
	samplerFlags
}

// Validate refuses a flag that the task would ignore.
func (cmd evalCommand) Validate() error {
	if (cmd.Task != "upscale" && cmd.Factor != fmps.DefaultFactor) || (cmd.Task != "deblur" && cmd.blurFlags != blurFlags{}) {
		return errors.New("--factor goes only with upscale, and --sigma and --kernel only with deblur")
	}
	return nil
}

func (cmd evalCommand) Run(ctx context.Context, c console) error {
	names, err := cmd.pictureNames()
	if err != nil {
		return err
	}
	model, err := cmd.load()
	if err != nil {
		return err
	}
	defer model.Close()
	config := model.Config()
	if min(config.Shape[1], config.Shape[2]) < metrics.Window {
		return fmt.Errorf("SSIM needs a model of at least %dx%[1]d pixels", metrics.Window)
	}
	task, err := tasks[cmd.Task](cmd, config)
	if err != nil {
		return err
	}
	adapter, err := fmps.Adapter(ctx)
	if err != nil {
		return err
	}

	var psnr, ssim, scored float64
	start := time.Now()
	for i, name := range names {
		truth, err := readTruth(filepath.Join(cmd.Folder, name), config)
		if err != nil {
			c.printf("%s\tskipped: %v\n", name, err)
			continue
		}
		result, err := cmd.restore(ctx, c, model, task, truth, uint64(i))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		p, s := metrics.PSNR(truth, result), metrics.SSIM(truth, result)
		c.printf("%s\tPSNR %.2f\tSSIM %.4f\n", name, p, s)
		psnr, ssim, scored = psnr+p, ssim+s, scored+1
	}
	if scored > 0 {
		c.printf("mean of %.0f\tPSNR %.2f\tSSIM %.4f\t%.2f s each on %s\n", scored, psnr/scored, ssim/scored, time.Since(start).Seconds()/scored, adapter)
	}
	if skipped := len(names) - int(scored); skipped > 0 {
		return fmt.Errorf("%d of %d pictures could not be read", skipped, len(names))
	}
	return nil
}

func (cmd evalCommand) pictureNames() ([]string, error) {
	entries, err := os.ReadDir(cmd.Folder)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if _, err := imaging.FormatFromFilename(entry.Name()); (err == nil || isArray(entry.Name())) && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("there are no pictures in %s", cmd.Folder)
	}
	if cmd.Limit > 0 {
		names = names[:min(uint(len(names)), cmd.Limit)]
	}
	return names, nil
}

// restore degrades picture number i, and returns the model's raw answer.
func (cmd evalCommand) restore(ctx context.Context, c console, model *fmps.Model, t task, truth *fmps.Array, i uint64) (*fmps.Array, error) {
	options := cmd.options()
	options.Seed += i
	options.Noise = cmp.Or(options.Noise, new(paperNoise))
	measured, err := degrade(truth, t.operator, *options.Noise, options.Seed)
	if err != nil {
		return nil, err
	}
	options.Conditions = []fmps.Condition{t.condition(measured)}
	bar := newProgressBar(c.log)
	defer bar.clear()
	options.OnStep = func(p fmps.Progress) { bar.show(p.Step, p.Steps) }
	samples, err := model.Sample(ctx, options)
	if err != nil {
		return nil, err
	}
	return samples[0].Raw, nil
}
