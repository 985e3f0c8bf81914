package main

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"sync"

	"github.com/fmps/fmps/pkg/fmps"
)

type inpaintCommand struct {
	Mask string `required:"" placeholder:"FILE|DIR" help:"A picture of the same size, in which white is the hole; or a folder with one of each input's name."`
	restoreJob
}

func (cmd inpaintCommand) Run(ctx context.Context, c console) error {
	if !isFolder(cmd.Mask) {
		read := sync.OnceValues(func() (image.Image, error) { return readPlanes(cmd.Mask, 1) })
		return cmd.restore(ctx, c, []string{cmd.Mask}, func(_ string, in image.Image) (fmps.Condition, error) {
			mask, err := read()
			return fmps.Inpaint(in, mask), err
		})
	}
	masks, err := picturesIn(cmd.Mask)
	if err != nil {
		return err
	}
	maskFor := byName(masks)
	return cmd.restore(ctx, c, masks, func(name string, in image.Image) (fmps.Condition, error) {
		own, err := maskFor(name)
		if err != nil {
			return fmps.Condition{}, err
		}
		mask, err := readPlanes(own, 1)
		return fmps.Inpaint(in, mask), err
	})
}

// byName finds the mask with an input's very name, or else the one that differs only in case and type.
func byName(masks []string) func(input string) (string, error) {
	alike := map[string][]string{}
	for _, mask := range masks {
		alike[looseName(mask)] = append(alike[looseName(mask)], mask)
	}
	return func(input string) (string, error) {
		found := alike[looseName(input)]
		for _, mask := range found {
			if len(found) == 1 || filepath.Base(mask) == filepath.Base(input) {
				return mask, nil
			}
		}
		return "", fmt.Errorf("%s must have one mask called %s, but has %d", filepath.Dir(masks[0]), stem(filepath.Base(input)), len(found))
	}
}

type upscaleCommand struct {
	factorFlag
	restoreJob
}

func (cmd upscaleCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, nil, always(func(in image.Image) fmps.Condition { return fmps.Upscale(in, cmd.Factor) }))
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
	return cmd.restore(ctx, c, []string{cmd.Kernel}, always(func(in image.Image) fmps.Condition { return fmps.Deblur(in, blur) }))
}

type denoiseCommand struct{ restoreJob }

func (cmd denoiseCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, nil, always(fmps.Denoise))
}

type colorizeCommand struct{ restoreJob }

func (cmd colorizeCommand) Run(ctx context.Context, c console) error {
	return cmd.restore(ctx, c, nil, always(fmps.Colorize))
}
