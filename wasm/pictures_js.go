package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"syscall/js"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/web/promise"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// readPicture reads any Pixels of site/src/worker/engine.ts. A Tensor should have so many channels.
func readPicture(ctx context.Context, pixels js.Value, channels int, config fmps.Config) (imagefile.Picture, error) {
	var picture imagefile.Picture
	var err error
	switch {
	case pixels.InstanceOf(js.Global().Get("ImageData")):
		picture.Image = fromImageData(pixels)
	case pixels.InstanceOf(js.Global().Get("Blob")):
		picture.Image, err = fmps.ReadArray(blob{pixels}, "the .npy file")
	case pixels.Get("file").Truthy():
		picture, err = pictureFile{pixels}.read(ctx)
	default:
		picture.Image, err = fromTensor(pixels, channels, config)
	}
	return picture, err
}

// readPlanes is readPicture, with an array's axes in order.
func readPlanes(ctx context.Context, pixels js.Value, channels int, config fmps.Config) (imagefile.Picture, error) {
	picture, err := readPicture(ctx, pixels, channels, config)
	if array, ok := picture.Image.(*fmps.Array); ok && err == nil {
		picture.Image, err = array.AsPicture(channels)
	}
	return picture, err
}

// A pictureFile is a DecodableFile of site/src/worker/engine.ts.
type pictureFile struct{ js.Value }

// read leaves the pixels to the browser, which is many times faster, wherever that gives the file's own numbers.
func (f pictureFile) read(ctx context.Context) (imagefile.Picture, error) {
	name := f.Get("name").String()
	pages, err := f.parse()
	if errors.Is(err, imagefile.ErrFormat) || errors.Is(err, imagefile.ErrUnsupported) { // The browser may know it.
		pixels, err := f.decodeInBrowser(ctx, "default")
		return imagefile.Picture{Image: pixels}, err
	} else if err != nil {
		return imagefile.Picture{}, fmt.Errorf("%s is %w", name, err)
	}
	page := pages[0]
	if browsersMisread(page) {
		picture, err := page.Decode()
		if err != nil {
			return picture, fmt.Errorf("%s is %w", name, err)
		}
		return picture, nil
	}

	conversion := "none"
	if page.CMYK {
		conversion = "default"
	}
	pixels, err := f.decodeInBrowser(ctx, conversion)
	if err != nil {
		return imagefile.Picture{}, err
	}
	picture := imagefile.Picture{Image: pixels, Metadata: page.Metadata()}
	if picture.Metadata.Grey && pixels.Opaque() {
		picture.Image, _ = raster.Layout{Grey: true}.Copy(pixels, pixels.Rect)
	}
	if page.Format == imagefile.WebP { // site/src/worker/pixels.ts keeps the browser from turning it.
		picture.Image = page.Upright(picture.Image)
	}
	if page.Deep {
		notify(ctx, name+" has more than 8 bits a channel, but this browser decodes only 8; save it as a PNG to keep them")
	}
	if len(pages) > 1 {
		notify(ctx, fmt.Sprintf("%s has %d pages, of which only the first is read", name, len(pages)))
	}
	return picture, nil
}

// browsersMisread reports what they cut to 8 bits, do not all turn upright, or convert without its profile.
func browsersMisread(page imagefile.Page) bool {
	switch page.Format {
	case imagefile.PNG:
		return page.Deep || page.Turned()
	case imagefile.JPEG:
		return page.CMYK
	default:
		return false
	}
}

// parse looks at the start first, so that a large file of another kind never enters the wasm's memory.
func (f pictureFile) parse() ([]imagefile.Page, error) {
	const start = 4096
	size := f.Get("file").Get("size").Int()
	first := func(size int) ([]imagefile.Page, error) {
		data := make([]byte, size)
		if _, err := io.ReadFull(io.NewSectionReader(blob{f.Get("file")}, 0, int64(size)), data); err != nil {
			return nil, fmt.Errorf("no longer readable: %w", err)
		}
		return imagefile.Parse(data)
	}
	pages, err := first(min(size, start))
	switch {
	case size <= start || errors.Is(err, imagefile.ErrFormat):
		return pages, err
	case size > imagefile.MaxFileSize:
		return nil, fmt.Errorf("over the limit of %d GiB", imagefile.MaxFileSize>>30)
	default:
		return first(size)
	}
}

func (f pictureFile) decodeInBrowser(ctx context.Context, colorSpaceConversion string) (*image.NRGBA, error) {
	data, err := promise.Await(ctx, f.Call("decode", colorSpaceConversion))
	if err != nil {
		return nil, err
	}
	return fromImageData(data), nil
}

func fromImageData(data js.Value) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, data.Get("width").Int(), data.Get("height").Int()))
	js.CopyBytesToGo(picture.Pix, data.Get("data"))
	return picture
}

// convert saves a file again as the engine reads it, upright, and in the format of a name.
func convert(ctx context.Context, call js.Value) (any, error) {
	picture, err := pictureFile{call.Get("picture")}.read(ctx)
	if err != nil {
		return nil, err
	}
	return encode(picture, call.Get("name").String())
}

func hole(ctx context.Context, call js.Value) (any, error) {
	mask, err := readPlanes(ctx, call.Get("mask"), 1, fmps.Config{Shape: []int{1, 1, 1}})
	if err != nil {
		return nil, err
	}
	marked, err := fmps.Hole(mask.Image)
	if err != nil {
		return nil, err
	}
	return toImageData(marked), nil
}
