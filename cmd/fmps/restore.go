package main

import (
	"context"
	"fmt"
	"image"
	"path/filepath"

	"github.com/fmps/fmps/pkg/fmps"
)

type inpaintCommand struct {
	Mask string `required:"" placeholder:"FILE|DIR" help:"A picture of the same size, in which white is the hole; or a folder with one of each input's name."`
	restoreJob
}

func (cmd inpaintCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	if !isFolder(cmd.Mask) {
		mask, err := readPlane(cmd.Mask)
		if err != nil {
			return err
		}
		condition := func(in, _ image.Image) fmps.Condition { return fmps.Inpaint(in, mask) }
		return cmd.restore(ctx, c, on, restoration{condition: condition, alsoRead: []string{cmd.Mask}})
	}
	masks, err := picturesIn(c, cmd.Mask)
	if err != nil {
		return err
	}
	maskFor := byName(masks)
	return cmd.restore(ctx, c, on, restoration{fmps.Inpaint, masks, func(input string) (image.Image, error) {
		name, err := maskFor(input)
		if err != nil {
			return nil, err
		}
		return readPlane(name)
	}})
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
		return "", fmt.Errorf("%s must have one mask called %s, but has %d",
			filepath.Dir(masks[0]), stem(filepath.Base(input)), len(found))
	}
}

type upscaleCommand struct {
	factorFlag
	restoreJob
}

func (cmd upscaleCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	return cmd.restore(ctx, c, on, unmasked(func(in image.Image) fmps.Condition { return fmps.Upscale(in, cmd.Factor) }))
}

type deblurCommand struct {
	blurFlags
	restoreJob
}

func (cmd deblurCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	blur, err := cmd.blur()
	if err != nil {
		return err
	}
	return cmd.restore(ctx, c, on, unmasked(func(in image.Image) fmps.Condition {
		return fmps.Deblur(in, blur)
	}, cmd.Kernel))
}

type denoiseCommand struct{ restoreJob }

func (cmd denoiseCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	return cmd.restore(ctx, c, on, unmasked(fmps.Denoise))
}

type colorizeCommand struct {
	Hints string `placeholder:"FILE" help:"Strokes of colour, on a transparent layer of the same size or on a copy of the picture."`
	restoreJob
}

func (cmd colorizeCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	var hints image.Image
	if cmd.Hints != "" {
		layer, err := readFirstPage(cmd.Hints, 3)
		if err != nil {
			return err
		}
		hints = layer.SRGB()
	}
	condition := func(in image.Image) fmps.Condition { return fmps.ColorizeWith(in, hints) }
	return cmd.restore(ctx, c, on, unmasked(condition, cmd.Hints))
}
