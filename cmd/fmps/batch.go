package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// restoreJob is a job with one input picture, or a batch of them.
type restoreJob struct {
	In []string `arg:"" sep:"none" help:"The pictures or .npy arrays to restore, or folders of them."`
	job
}

// A restoration says what to ask of each input.
type restoration struct {
	condition func(picture, mask image.Image) fmps.Condition
	alsoRead  []string                                // files that no result may replace
	maskFor   func(input string) (image.Image, error) // nil unless each input has its own
}

func unmasked(condition func(image.Image) fmps.Condition, alsoRead ...string) restoration {
	return restoration{condition: func(in, _ image.Image) fmps.Condition { return condition(in) }, alsoRead: alsoRead}
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (j restoreJob) isBatch() bool {
	return len(j.In) > 1 || isFolder(j.In[0]) || isFolder(j.Output) || strings.HasSuffix(filepath.ToSlash(j.Output), "/")
}

// restore checks all that it can before any work.
func (j restoreJob) restore(ctx context.Context, c console, on fmps.Device, r restoration) error {
	inputs, err := j.inputs(c)
	if err != nil {
		return err
	}
	if j.isBatch() {
		removeIfEmpty, err := makeFolder(j.Output)
		if err != nil {
			return err
		}
		defer removeIfEmpty()
	}
	var written []string
	read := slices.Clone(r.alsoRead)
	for _, in := range inputs {
		written, read = append(written, slices.Concat(in.outputs...)...), append(read, in.name)
	}
	s, err := j.open(c, on, models.Photo, written, read)
	if err != nil {
		return err
	}
	defer s.close()
	if !j.isBatch() {
		return s.restore(ctx, r, inputs[0], c.notify)
	}
	if err := s.model.Validate(ctx, s.optionsWith(r.condition(nil, nil))); err != nil {
		return err
	}
	return s.restoreEach(ctx, r, inputs)
}

// restoreEach goes on past an input that fails.
func (s *session) restoreEach(ctx context.Context, r restoration, inputs []input) error {
	failed := 0
	for _, in := range inputs {
		notify := func(notice string) { s.notify(in.name + ": " + strings.TrimPrefix(notice, in.name+" ")) }
		switch err := s.restore(ctx, r, in, notify); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, fmps.ErrNoAdapter):
			return err
		case err != nil:
			notify(err.Error())
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d inputs failed", failed, len(inputs))
	}
	return nil
}

// restore goes on past a page that fails.
func (s *session) restore(ctx context.Context, r restoration, in input, onNotice func(string)) error {
	pages, err := pagesOf(in.name, s.model.Config().PictureShape()[0])
	if err != nil {
		return err
	}
	if len(pages) != len(in.outputs) {
		return fmt.Errorf("%s has changed since the run began", in.name)
	}
	var mask image.Image
	if r.maskFor != nil {
		if mask, err = r.maskFor(in.name); err != nil {
			return err
		}
	}
	var failures []error
	for i := 0; i < len(pages) && ctx.Err() == nil; i++ {
		picture, err := pages[i]()
		if err == nil {
			options := s.optionsWith(r.condition(picture.Image, mask))
			options.OnNotice = onNotice
			err = s.sample(ctx, options, in.outputs[i], picture.Metadata)
		}
		if err != nil && len(pages) > 1 {
			err = fmt.Errorf("page %d: %w", i+1, err)
		}
		failures = append(failures, err)
	}
	return cmp.Or(ctx.Err(), errors.Join(failures...))
}
