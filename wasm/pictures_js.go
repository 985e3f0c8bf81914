package main

import (
	"bytes"
	"context"
	"image"
	"slices"
	"syscall/js"

	"github.com/kovidgoyal/imaging/apng"

	"github.com/fmps/fmps/pkg/fmps"
)

func fromImageData(data js.Value) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, data.Get("width").Int(), data.Get("height").Int()))
	js.CopyBytesToGo(picture.Pix, data.Get("data"))
	return picture
}

func toImageData(picture *image.NRGBA) js.Value {
	data := js.Global().Get("ImageData").New(picture.Rect.Dx(), picture.Rect.Dy())
	js.CopyBytesToJS(data.Get("data"), picture.Pix)
	return data
}

func toPictures(samples []fmps.Sample) []any {
	list := make([]any, len(samples))
	for i, sample := range samples {
		list[i] = toImageData(sample.Picture())
	}
	return list
}

func hole(_ context.Context, call js.Value) (any, error) {
	mask, err := pictureOf(call.Get("mask"), 1, fmps.Config{Shape: []int{1, 1, 1}})
	if err != nil {
		return nil, err
	}
	marked, err := fmps.Hole(mask)
	if err != nil {
		return nil, err
	}
	return toImageData(marked), nil
}

// encode makes a PNG without a canvas, which would change the colours of translucent pixels. Several
// pictures become an animation of two seconds, which rests on the last for two more.
func encode(_ context.Context, call js.Value) (any, error) {
	var animation apng.APNG
	pictures := call.Get("pictures")
	for i := range pictures.Length() {
		frame := apng.Frame{Image: fromImageData(pictures.Index(i)), DelayNumerator: 2, DelayDenominator: uint16(pictures.Length())}
		animation.Frames = append(animation.Frames, frame)
	}
	if last := len(animation.Frames) - 1; last > 0 { // The last also comes first, for whatever shows only one.
		animation.Frames[last].DelayDenominator = 1
		animation.Frames = slices.Concat(animation.Frames[last:], animation.Frames[:last])
	}
	var encoded bytes.Buffer
	if err := apng.Encode(&encoded, animation); err != nil {
		return nil, err
	}
	return js.Global().Get("Blob").New([]any{toBytes(encoded.Bytes())}, object{"type": "image/png"}), nil
}
