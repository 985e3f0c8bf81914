package main

import (
	"context"
	"fmt"
	"image"
	"slices"
	"syscall/js"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// A request is one condition as JavaScript describes it.
type request struct {
	pictures []image.Image
	options  []byte
	guide    string
}

type weight struct {
	Weight *float64 `json:"weight"`
}

// builders has an entry for each condition that site/src/api/conditions.ts offers.
var builders = map[string]func(request) (fmps.Condition, error){
	"inpaint": plain(func(r request) fmps.Condition { return fmps.Inpaint(r.pictures[0], r.pictures[1]) }),
	"denoise": plain(func(r request) fmps.Condition { return fmps.Denoise(r.pictures[0]) }),
	"colorize": plain(func(r request) fmps.Condition {
		return fmps.ColorizeWith(r.pictures[0], append(r.pictures, nil)[1])
	}),
	"match": plain(func(r request) fmps.Condition { return fmps.Match(r.guide, r.pictures[0]) }),
	"solve": plain(func(r request) fmps.Condition { return fmps.Solve(append(r.pictures, nil)[0]) }),
	"linear": plain(func(r request) fmps.Condition {
		matrix, _ := r.pictures[0].(*fmps.Array) // Anything else is reported as missing.
		values, _ := r.pictures[1].(*fmps.Array)
		return fmps.Linear(matrix, values)
	}),
	"upscale": func(r request) (fmps.Condition, error) {
		options := struct {
			weight
			Factor int `json:"factor"`
		}{Factor: fmps.DefaultFactor}
		err := strictjson.Decode(r.options, &options)
		return options.apply(fmps.Upscale(r.pictures[0], options.Factor)), err
	},
	"deblur": func(r request) (fmps.Condition, error) {
		var options struct {
			weight
			fmps.Blur
		}
		err := strictjson.Decode(r.options, &options)
		if len(r.pictures) > 1 {
			options.Kernel = r.pictures[1]
		}
		return options.apply(fmps.Deblur(r.pictures[0], options.Blur)), err
	},
}

// plain is the builder of a condition whose only option is its weight.
func plain(condition func(request) fmps.Condition) func(request) (fmps.Condition, error) {
	return func(r request) (fmps.Condition, error) {
		var options weight
		err := strictjson.Decode(r.options, &options)
		return options.apply(condition(r)), err
	}
}

func (w weight) apply(c fmps.Condition) fmps.Condition {
	if w.Weight == nil {
		return c
	}
	return c.Weighted(*w.Weight)
}

func restores(description js.Value) bool {
	return slices.Contains(fmps.Restorations(), description.Get("kind").String())
}

// conditionOf also returns the metadata of a file that is restored alone, and so in its own numbers. Masks and
// kernels are no colours, and every other picture is taken in sRGB.
func conditionOf(
	ctx context.Context, description js.Value, alone bool, config fmps.Config,
) (fmps.Condition, *imagefile.Metadata, error) {
	kind := description.Get("kind").String()
	r := request{options: []byte(description.Get("options").String()), guide: description.Get("guide").String()}
	read := readPlanes
	if kind == "solve" || kind == "linear" { // Their arrays may have any shape.
		read = readPicture
	}
	var metadata *imagefile.Metadata
	for pictures, i := description.Get("pictures"), 0; i < pictures.Length(); i++ {
		// Masks, kernels and what is to be coloured have one channel.
		channels := 1
		if (i == 0) != (kind == "colorize") {
			channels = config.PictureShape()[0]
		}
		picture, err := read(ctx, pictures.Index(i), channels, config)
		switch {
		case err != nil:
			return fmps.Condition{}, nil, fmt.Errorf("%s: %w", kind, err)
		case i == 0 && alone && restores(description) && pictures.Index(i).Get("file").Truthy():
			metadata = &picture.Metadata
		case i == 0 || kind == "colorize":
			picture.Image = picture.SRGB()
		}
		r.pictures = append(r.pictures, picture.Image)
	}
	condition, err := builders[kind](r)
	if err != nil {
		return condition, nil, fmt.Errorf("%s: %w", kind, err)
	}
	return condition, metadata, nil
}
