package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/image/draw"

	"github.com/fmps/fmps/internal/disk/whole"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// checkpointFile is hidden, so that cmd/serve does not hand it out with the model.
const checkpointFile = ".checkpoint"

type trainCommand struct {
	Folder string   `arg:"" name:"dir" help:"A folder of pictures. If the model's size is fixed, each is cropped and resized to it."`
	From   string   `required:"" placeholder:"NAME|DIR" help:"The model to start from."`
	Output string   `short:"o" required:"" placeholder:"DIR" help:"The model folder to write. It must be new, or from an earlier run of this training, which then goes on."`
	Steps  uint     `default:"${steps}" help:"Steps to take in all."`
	Batch  *int     `placeholder:"N" help:"Pictures in a step. The default is 8."`
	Rate   *float64 `placeholder:"R" help:"The learning rate. The default is 0.0003."`
	Seed   uint64   `placeholder:"N" help:"Chooses the pictures, the times and the noise."`
}

func (cmd trainCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	unlock, err := lockFolder(cmd.Output)
	if err != nil {
		return err
	}
	defer unlock()
	checkpoint, err := cmd.readCheckpoint()
	if err != nil {
		return err
	}
	model, _, err := loadModel(cmd.From, on)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := cmd.checkEdits(model.Config()); err != nil {
		return err
	}
	examples, dataset, err := cmd.examples(ctx, c, model.Config())
	if err != nil {
		return err
	}
	options := fmps.Training{Batch: cmd.Batch, Rate: cmd.Rate, Seed: cmd.Seed, Dataset: dataset}
	trainer, err := model.NewTrainer(ctx, examples, options)
	if err != nil {
		return err
	}
	defer trainer.Close()
	if checkpoint != nil {
		if err := cmd.resume(c, trainer, checkpoint); err != nil {
			return fmt.Errorf("%s: %w; choose another folder to start afresh", cmd.Output, err)
		}
		c.printf("Going on from step %d.\n", trainer.Steps())
	}
	if err := cmd.train(ctx, c, trainer, model.Config().Velocity); err != nil {
		return err
	}
	if err := cmd.drawSamples(ctx, on); err != nil {
		return err
	}
	c.printf("Wrote %s at step %d, with its samples in samples.png. Pictures: %d.\n",
		cmd.Output, trainer.Steps(), len(examples))
	return nil
}

// readCheckpoint returns nil if the output is empty, and refuses one that is not a training's.
func (cmd trainCommand) readCheckpoint() ([]byte, error) {
	entries, err := os.ReadDir(cmd.Output)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != lockFile }) {
		return nil, nil
	}
	checkpoint, err := fs.ReadFile(modelFolder(cmd.Output), checkpointFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not empty, and holds no training to go on with; choose another folder", cmd.Output)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd.Output, err)
	}
	return checkpoint, nil
}

// resume migrates a checkpoint of format 1, which hashed pixels that were decoded and resized in another way. Since it
// may yet be another training's, a copy is kept.
func (cmd trainCommand) resume(c console, trainer *fmps.Trainer, checkpoint []byte) error {
	err := trainer.Resume(bytes.NewReader(checkpoint))
	if !errors.Is(err, fmps.ErrUnverified) {
		return err
	}
	if err := trainer.ResumeUnverified(bytes.NewReader(checkpoint)); err != nil {
		return err
	}
	kept := filepath.Join(cmd.Output, checkpointFile+"-format1")
	c.notify("the checkpoint is of an older format, which cannot show that it is of this training; " +
		"a copy is kept as " + kept)
	return whole.Replace(kept, checkpoint)
}

// checkEdits refuses, before any work, a model.json in the output that is invalid or would not use the new weights.
func (cmd trainCommand) checkEdits(from fmps.Config) error {
	edited, err := fmps.ReadConfig(modelFolder(cmd.Output))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", cmd.Output, err)
	case path.Clean(edited.Velocity) != path.Clean(from.Velocity):
		return fmt.Errorf(`%s: "velocity" in model.json is %q, but training writes %q; change it back`,
			cmd.Output, edited.Velocity, from.Velocity)
	default:
		return nil
	}
}

// train saves once a minute, at the end, and after Ctrl-C.
func (cmd trainCommand) train(ctx context.Context, c console, trainer *fmps.Trainer, network string) error {
	steps, bar := int(cmd.Steps), newProgressBar(c.log)
	defer bar.clear()
	var sum, count float64
	onStep := func(step int, loss float64) {
		sum, count = sum+loss, count+1
		if step%max(steps/20, 1) == 0 {
			bar.clear()
			c.printf("step %d\tloss %.4f\n", step, sum/count)
			sum, count = 0, 0
		}
		bar.show(step, steps)
	}
	for {
		minute, cancel := context.WithTimeout(ctx, time.Minute)
		err := trainer.Train(minute, steps, onStep)
		cancel()
		if err != nil && !errors.Is(err, minute.Err()) {
			return err
		}
		if err := cmd.save(context.WithoutCancel(ctx), trainer, network); err != nil {
			return err
		}
		if ctx.Err() != nil {
			c.notify(fmt.Sprintf("step %d is saved; the same command goes on from there", trainer.Steps()))
			return ctx.Err()
		} else if trainer.Steps() >= steps {
			return nil
		}
	}
}

// save writes the checkpoint first, since that marks the folder as this training's. It replaces only the network
// and its weights: the user may have edited any other file since it was first written.
func (cmd trainCommand) save(ctx context.Context, trainer *fmps.Trainer, network string) error {
	write := func(name string, contents []byte) error {
		name = filepath.Join(cmd.Output, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		return whole.Replace(name, contents)
	}
	var checkpoint bytes.Buffer
	if err := trainer.Checkpoint(&checkpoint); err != nil {
		return err
	}
	if err := write(checkpointFile, checkpoint.Bytes()); err != nil {
		return err
	}
	folder, _ := filepath.Abs(cmd.Output) // It has just been written to.
	return trainer.Save(ctx, filepath.Base(folder), func(name string, contents []byte) error {
		trained := name == network || name == network+".data"
		if _, err := os.Lstat(filepath.Join(cmd.Output, name)); err == nil && !trained {
			return nil
		}
		return write(name, contents)
	})
}

// drawSamples loads what was written, and so also proves that it works.
func (cmd trainCommand) drawSamples(ctx context.Context, on fmps.Device) error {
	const columns, rows = 4, 2
	config, err := fmps.ReadConfig(os.DirFS(cmd.Output))
	if err != nil {
		return err
	}
	size := config.TrainingSize()
	if config.Tiles != nil { // A whole tile would take long.
		config.Shape[1], config.Shape[2], config.Tiles = size.Y, size.X, nil
	}
	model, err := fmps.LoadWith(os.DirFS(cmd.Output), config)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := model.SetDevice(on); err != nil {
		return err
	}
	samples, err := model.Sample(ctx, fmps.Options{Count: new(columns * rows)})
	if err != nil {
		return err
	}
	grid := image.NewNRGBA(image.Rect(0, 0, columns*size.X, rows*size.Y))
	for i, sample := range samples {
		corner := image.Pt(i%columns*size.X, i/columns*size.Y)
		draw.Copy(grid, corner, sample.Picture(), image.Rectangle{Max: size}, draw.Src, nil)
	}
	return imagefile.Write(filepath.Join(cmd.Output, "samples.png"), imagefile.Picture{Image: grid})
}
