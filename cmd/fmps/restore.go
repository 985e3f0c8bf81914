package main

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/pkg/fmps"
)

type inpaintCommand struct {
	Mask string `required:"" placeholder:"FILE|DIR" help:"A picture of the same size, in which white is the hole; or a folder with one of each input's name."`
	restoreJob
}

func (cmd inpaintCommand) Run(ctx context.Context, c console) (err error) {
	masks := []string{cmd.Mask}
	if isFolder(cmd.Mask) {
		if masks, err = picturesIn(cmd.Mask); err != nil {
			return err
		}
	}
	return cmd.restore(ctx, c, masks, func(name string, in image.Image) (fmps.Condition, error) {
		own := masks
		if isFolder(cmd.Mask) {
			own = slices.DeleteFunc(slices.Clone(masks), func(mask string) bool { return stem(filepath.Base(mask)) != stem(filepath.Base(name)) })
		}
		if len(own) != 1 {
			return fmps.Condition{}, fmt.Errorf("%s must have one mask of this name, but has %d", cmd.Mask, len(own))
		}
		mask, err := readPlanes(own[0], 1)
		return fmps.Inpaint(in, mask), err
	})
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
