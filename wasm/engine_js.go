package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/web/jsdata"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// The engine holds the loaded models by the numbers that the page gave them. WebAssembly has one
// thread, so the map needs no lock.
type engine struct{ models map[int]*fmps.Model }

func (e engine) load(ctx context.Context, call js.Value) (any, error) {
	wanted := fmps.Device(call.Get("device").String())
	device, adapter, err := wanted.Open(ctx) // Without one, nothing is worth downloading.
	if err != nil {
		return nil, err
	}
	model, err := fmps.Load(folder{ctx, call.Get("open")})
	if err != nil {
		return nil, err
	}
	e.models[call.Get("model").Int()] = model
	if err := model.SetDevice(wanted); err != nil {
		return nil, err
	}
	outline, err := json.Marshal(manifest.OutlineOf(model.Config(), folder{ctx, call.Get("open")}))
	if err != nil {
		return nil, err
	}
	info := js.Global().Get("JSON").Call("parse", string(outline))
	info.Set("device", string(device))
	info.Set("adapter", adapter)
	return info, nil
}

// files lists those of a folder that its model uses.
func files(ctx context.Context, call js.Value) (any, error) {
	model, err := fmps.Load(folder{ctx, call.Get("open")})
	if err != nil {
		return nil, err
	}
	defer model.Close()
	names, err := model.Files(ctx)
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list, err
}

func (e engine) dispose(_ context.Context, call js.Value) (any, error) {
	if id := call.Get("model").Int(); e.models[id] != nil {
		e.models[id].Close()
		delete(e.models, id)
	}
	return js.Undefined(), nil
}

func (e engine) model(call js.Value) (*fmps.Model, error) {
	if model := e.models[call.Get("model").Int()]; model != nil {
		return model, nil
	}
	return nil, errors.New("the model has been disposed; load it again")
}

func (e engine) velocity(ctx context.Context, call js.Value) (any, error) {
	model, err := e.model(call)
	if err != nil {
		return nil, err
	}
	velocity, err := model.Velocity(ctx, jsdata.Floats(call.Get("samples")), call.Get("time").Float())
	return jsdata.Float32Array(velocity), err
}

func (e engine) sample(ctx context.Context, call js.Value) (any, error) {
	model, err := e.model(call)
	if err != nil {
		return nil, err
	}
	var options fmps.Options
	if err := strictjson.Decode([]byte(call.Get("options").String()), &options); err != nil {
		return nil, err
	}
	conditions, restorations := call.Get("conditions"), 0
	for i := range conditions.Length() {
		if restores(conditions.Index(i)) {
			restorations++
		}
	}
	var restored *imagefile.Metadata
	for i := range conditions.Length() {
		condition, metadata, err := conditionOf(ctx, conditions.Index(i), restorations == 1, model.Config())
		if err != nil {
			return nil, err
		}
		restored = cmp.Or(restored, metadata)
		if given := conditions.Index(i).Get("network"); given.Truthy() {
			network, err := fmps.OpenNetwork(folder{ctx, conditions.Index(i).Get("open")}, given.Get("file").String())
			if err != nil {
				return nil, err
			}
			defer network.Close()
			condition = condition.Using(network)
		}
		options.Conditions = append(options.Conditions, condition)
	}
	present := newPresenter(restored)
	if onStep := call.Get("onStep"); onStep.Truthy() {
		options.OnStep, options.Previews = func(p fmps.Progress) { onStep.Invoke(toStepProgress(p, present)) }, true
	}
	options.OnNotice = func(notice string) { notify(ctx, notice) }
	if call.Get("output").String() == "path" {
		return paths(ctx, model, options)
	}
	samples, err := model.Sample(ctx, options)
	if err != nil {
		return nil, err
	}
	if call.Get("output").String() == "array" {
		return toFloat32Arrays(samples), nil
	}
	return present.results(samples)
}

// paths returns, for each sample, its numbers after each step, end to end.
func paths(ctx context.Context, model *fmps.Model, options fmps.Options) (any, error) {
	const mostNumbers = 1 << 27
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var numbers [][]float32
	onStep := options.OnStep
	options.States, options.OnStep = true, func(p fmps.Progress) {
		if p.Steps*len(p.States)*len(p.States[0]) > mostNumbers {
			stop(fmt.Errorf("the paths would be over the limit of %d numbers; take fewer steps or samples", mostNumbers))
		}
		for i, state := range p.States {
			if p.First+i == len(numbers) {
				numbers = append(numbers, nil)
			}
			numbers[p.First+i] = append(numbers[p.First+i], state...)
		}
		if onStep != nil {
			onStep(p)
		}
	}
	if _, err := model.Sample(ctx, options); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	list := make([]any, len(numbers))
	for i := range list {
		list[i] = jsdata.Float32Array(numbers[i])
	}
	return list, nil
}

func toStepProgress(p fmps.Progress, present presenter) object {
	distances := make([]any, len(p.Distances))
	for i, distance := range p.Distances {
		distances[i] = distance
	}
	return object{
		"step": p.Step, "steps": p.Steps, "first": p.First, "previews": present.previews(p.Previews), "distances": distances,
		"size":   object{"width": p.Size.X, "height": p.Size.Y},
		"bounds": object{"x": p.Bounds.Min.X, "y": p.Bounds.Min.Y, "width": p.Bounds.Dx(), "height": p.Bounds.Dy()},
	}
}
