package main

import (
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

// A poser returns the condition for one input.
type poser func(name string, in image.Image) (fmps.Condition, error)

func always(condition func(image.Image) fmps.Condition) poser {
	return func(_ string, in image.Image) (fmps.Condition, error) { return condition(in), nil }
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (j restoreJob) isBatch() bool {
	return len(j.In) > 1 || isFolder(j.In[0]) || isFolder(j.Output) || strings.HasSuffix(filepath.ToSlash(j.Output), "/")
}

// restore goes on past an input of a batch that fails. alsoRead names the other files that pose reads.
func (j restoreJob) restore(ctx context.Context, c console, alsoRead []string, pose poser) error {
	inputs, outputs, err := j.files()
	if err != nil {
		return err
	}
	s, err := j.open(c, models.Photo, slices.Concat(outputs...), slices.Concat(inputs, alsoRead))
	if err != nil {
		return err
	}
	defer s.close()
	if !j.isBatch() {
		return s.restore(ctx, inputs[0], outputs[0], pose, c.notify)
	}
	failed := 0
	for i, name := range inputs {
		notify := func(notice string) { c.notify(name + ": " + strings.TrimPrefix(notice, name+" ")) }
		switch err := s.restore(ctx, name, outputs[i], pose, notify); {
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

func (s *session) restore(ctx context.Context, name string, outputs []string, pose poser, onNotice func(string)) error {
	in, err := readSample(name, s.model.Config())
	if err != nil {
		return err
	}
	condition, err := pose(name, in)
	if err != nil {
		return err
	}
	return s.sample(ctx, outputs, onNotice, condition)
}

// files returns the inputs, and the names of each one's results. For a batch, it makes their folder.
func (j restoreJob) files() (inputs []string, outputs [][]string, err error) {
	if !j.isBatch() {
		return j.In, [][]string{numbered(j.Output, j.Count)}, nil
	}
	if isPicture(j.Output) && !isFolder(j.Output) {
		return nil, nil, fmt.Errorf("with several inputs, -o must name a folder, and not %s", j.Output)
	}
	for _, name := range j.In {
		found := []string{name}
		if isFolder(name) {
			if found, err = picturesIn(name); err != nil {
				return nil, nil, err
			}
		}
		inputs = append(inputs, found...)
	}
	names, err := resultNames(inputs)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		outputs = append(outputs, numbered(filepath.Join(j.Output, name), j.Count))
	}
	folder := resolved(j.Output)
	if slices.ContainsFunc(inputs, func(input string) bool { return resolved(filepath.Dir(input)) == folder }) {
		// Beside the inputs, a file with a result's name is likely an original too.
		for _, name := range slices.Concat(outputs...) {
			if _, err := os.Lstat(name); err == nil {
				return nil, nil, fmt.Errorf("writing %s would overwrite the input of that name, or a picture beside it; choose another folder", name)
			}
		}
	}
	return inputs, outputs, os.MkdirAll(j.Output, 0o777)
}

// looseName leaves out a file's folder and type, and its case, which some file systems ignore.
func looseName(file string) string { return strings.ToLower(stem(filepath.Base(file))) }

// resultNames calls the result of a.jpg a.png, or a.jpg.png if a.png is an input too.
func resultNames(inputs []string) ([]string, error) {
	stems := map[string]int{}
	for _, input := range inputs {
		stems[looseName(input)]++
	}
	names, sources := make([]string, len(inputs)), map[string]string{}
	for i, input := range inputs {
		name, extension := filepath.Base(input), ".png"
		if isArray(input) {
			extension = ".npy"
		}
		if stems[looseName(input)] == 1 || strings.EqualFold(filepath.Ext(name), extension) {
			name = stem(name)
		}
		names[i] = name + extension
		if other, taken := sources[strings.ToLower(names[i])]; taken {
			return nil, fmt.Errorf("the results of %s and %s would both be called %s; restore them into separate folders", other, input, names[i])
		}
		sources[strings.ToLower(names[i])] = input
	}
	return names, nil
}
