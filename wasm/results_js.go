package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"syscall/js"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

func toImageData(picture image.Image) js.Value {
	pixels, is8Bits := picture.(*image.NRGBA)
	if !is8Bits {
		pixels = raster.NRGBA(picture)
	}
	data := js.Global().Get("ImageData").New(pixels.Rect.Dx(), pixels.Rect.Dy())
	js.CopyBytesToJS(data.Get("data"), pixels.Pix)
	return data
}

// A presenter turns a run's samples into pictures for JavaScript.
type presenter struct {
	metadata *imagefile.Metadata // of the file that is restored, if there is one
	toSRGB   func(image.Image) image.Image
}

func newPresenter(metadata *imagefile.Metadata) presenter {
	if metadata == nil {
		return presenter{nil, imagefile.Metadata{}.Converter()}
	}
	return presenter{metadata, metadata.Converter()}
}

func (p presenter) previews(samples []fmps.Sample) []any {
	list := make([]any, len(samples))
	for i, sample := range samples {
		list[i] = toImageData(p.toSRGB(sample.Image()))
	}
	return list
}

// results returns a Result of site/src/api/protocol.ts for each sample.
func (p presenter) results(samples []fmps.Sample) ([]any, error) {
	metadata, err := json.Marshal(p.metadata)
	list := make([]any, len(samples))
	for i, sample := range samples {
		pixels := sample.Image()
		result := object{"picture": toImageData(p.toSRGB(pixels))}
		if p.metadata != nil {
			result["original"] = object{"pixels": toBytes(rgbaBytes(pixels)), "metadata": string(metadata)}
		}
		list[i] = result
	}
	return list, err
}

// rgbaBytes has four channels, of 8 bits or of 16.
func rgbaBytes(picture image.Image) []byte {
	switch picture := picture.(type) {
	case *image.NRGBA:
		return picture.Pix
	case *image.NRGBA64:
		return picture.Pix
	default:
		inColor, _ := raster.Layout{Deep: raster.LayoutOf(picture).Deep}.Copy(picture, picture.Bounds())
		return rgbaBytes(inColor)
	}
}

// save encodes a result as a file, without a canvas, which would change the colours of translucent pixels.
func save(_ context.Context, call js.Value) (any, error) {
	original := call.Get("original")
	bounds := image.Rect(0, 0, call.Get("width").Int(), call.Get("height").Int())
	pixels := make([]byte, original.Get("pixels").Length())
	js.CopyBytesToGo(pixels, original.Get("pixels"))
	picture := imagefile.Picture{Image: &image.NRGBA{Pix: pixels, Stride: 4 * bounds.Dx(), Rect: bounds}}
	if len(pixels) == 8*bounds.Dx()*bounds.Dy() {
		picture.Image = &image.NRGBA64{Pix: pixels, Stride: 8 * bounds.Dx(), Rect: bounds}
	}
	if err := json.Unmarshal([]byte(original.Get("metadata").String()), &picture.Metadata); err != nil {
		return nil, err
	}
	return encode(picture, call.Get("name").String())
}

func encode(picture imagefile.Picture, name string) (any, error) {
	format := imagefile.FormatFor(name)
	if format == "" {
		return nil, fmt.Errorf("cannot write %s: its name must end in .png, .jpg or .tif", name)
	}
	var file bytes.Buffer
	err := imagefile.Encode(&file, picture, format)
	return toFile(file.Bytes(), name, format), err
}

// animate makes an animation of two seconds, which rests on the last picture for two more. That one comes first in
// the file, for whatever shows only one.
func animate(_ context.Context, call js.Value) (any, error) {
	const milliseconds = 2000
	pictures := call.Get("pictures")
	frames := make([]imagefile.Frame, pictures.Length())
	for i := range frames {
		frames[(i+1)%len(frames)] = imagefile.Frame{
			Image: fromImageData(pictures.Index(i)), Milliseconds: uint16(milliseconds / len(frames)),
		}
	}
	frames[0].Milliseconds = milliseconds
	var file bytes.Buffer
	err := imagefile.EncodeAnimation(&file, frames)
	return toFile(file.Bytes(), "animation.png", imagefile.PNG), err
}

func toFile(data []byte, name string, format imagefile.Format) js.Value {
	return js.Global().Get("File").New([]any{toBytes(data)}, name,
		object{"type": "image/" + strings.ToLower(string(format))})
}
