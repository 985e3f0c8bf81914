package main

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"syscall/js"

	"github.com/fmps/fmps/pkg/fmps"
)

func fromImageData(data js.Value) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, data.Get("width").Int(), data.Get("height").Int()))
	js.CopyBytesToGo(picture.Pix, data.Get("data"))
	return picture
}

func toImageData(samples []fmps.Sample) []any {
	list := make([]any, len(samples))
	for i, sample := range samples {
		picture := sample.Picture()
		data := js.Global().Get("ImageData").New(picture.Rect.Dx(), picture.Rect.Dy())
		js.CopyBytesToJS(data.Get("data"), picture.Pix)
		list[i] = data
	}
	return list
}

// encode makes a PNG without a canvas, which would change the colours of translucent pixels.
func encode(_ context.Context, call js.Value) (any, error) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, fromImageData(call.Get("picture"))); err != nil {
		return nil, err
	}
	array := js.Global().Get("Uint8Array").New(encoded.Len())
	js.CopyBytesToJS(array, encoded.Bytes())
	return js.Global().Get("Blob").New([]any{array}, object{"type": "image/png"}), nil
}
