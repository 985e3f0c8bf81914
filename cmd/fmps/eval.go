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
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// paperNoise is the paper's deviation of 0.05 on a range from -1 to 1.
const paperNoise = 0.025

type evalCommand struct {
	Folder string `arg:"" name:"dir" help:"A folder of clean pictures. If the model's size is fixed, each is cropped and shrunk to it."`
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
	model, err := cmd.load(models.Photo)
	if err != nil {
		return err
	}
	defer model.Close()
	config := model.Config()
	task, err := tasks[cmd.Task](cmd)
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
		truth, err := cmd.truth(name, config)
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

// mostScored is the longest side of what is scored. The host degrades pictures slowly.
const mostScored = 1024

// truth returns the part of a picture that is scored.
func (cmd evalCommand) truth(name string, config fmps.Config) (*fmps.Array, error) {
	full, err := readNumbers(filepath.Join(cmd.Folder, name), config)
	if err != nil {
		return nil, err
	}
	rows, columns, scale := config.Shape[1], config.Shape[2], scaleToFit(full, config)
	if config.Tiles != nil {
		unit := 1
		if cmd.Task == "upscale" {
			unit = max(cmd.Factor, 1)
		}
		rows, columns, scale = min(full.Shape[1], mostScored)/unit*unit, min(full.Shape[2], mostScored)/unit*unit, 1
	}
	if min(rows, columns) < metrics.Window {
		return nil, fmt.Errorf("SSIM needs at least %dx%[1]d pixels", metrics.Window)
	}
	return middle(full, rows, columns, scale)
}

// restore degrades picture number i, and returns the model's raw answer.
func (cmd evalCommand) restore(ctx context.Context, c console, model *fmps.Model, t task, truth *fmps.Array, i uint64) (*fmps.Array, error) {
	options := cmd.options(c)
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
	return samples[0].Raw(), nil
}
