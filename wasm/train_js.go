package main

import (
	"context"
	"fmt"
	"image"
	"slices"
	"syscall/js"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/internal/web/jsdata"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// train returns the Files of a model folder.
func (e engine) train(ctx context.Context, call js.Value) (any, error) {
	model, err := e.model(call)
	if err != nil {
		return nil, err
	}
	options := struct {
		fmps.Training
		Steps int    `json:"steps"`
		Name  string `json:"name"`
	}{Steps: fmps.DefaultTrainingSteps}
	if err := strictjson.Decode([]byte(call.Get("options").String()), &options); err != nil {
		return nil, err
	}
	examples, err := examplesOf(ctx, call.Get("examples"), model.Config())
	if err != nil {
		return nil, err
	}
	trainer, err := model.NewTrainer(ctx, examples, options.Training)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	onStep := func(step int, loss float64) {
		call.Call("onStep", object{"step": step, "steps": options.Steps, "loss": loss})
	}
	if err := trainer.Train(ctx, options.Steps, onStep); err != nil {
		return nil, err
	}
	var files []any
	err = trainer.Save(ctx, options.Name, func(name string, contents []byte) error {
		files = append(files, js.Global().Get("File").New([]any{toBytes(contents)}, name))
		return nil
	})
	return files, err
}

// examplesOf reads a list of pictures, or one Float32Array with samples of the model's shape end to end.
func examplesOf(ctx context.Context, given js.Value, config fmps.Config) (examples []image.Image, err error) {
	shape := config.PictureShape()
	if !given.InstanceOf(js.Global().Get("Float32Array")) {
		examples = make([]image.Image, given.Length())
		for i := 0; i < len(examples) && err == nil; i++ {
			var picture imagefile.Picture
			picture, err = readPlanes(ctx, given.Index(i), shape[0], config)
			examples[i] = picture.SRGB()
		}
		return examples, err
	}
	size := shape[0] * shape[1] * shape[2]
	if given.Length()%size != 0 {
		return nil, fmt.Errorf("%d numbers are not whole examples of %d each", given.Length(), size)
	}
	for numbers := range slices.Chunk(jsdata.Floats(given), size) {
		examples = append(examples, fmps.NewArray(numbers, shape[:]...))
	}
	return examples, nil
}
