//go:build (linux || darwin) && (amd64 || arm64)

package libheif

import (
	"fmt"
	"image"
	"image/color"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/fmps/fmps/internal/raster"
)

// The values of heif.h's enumerations.
const (
	colorspaceRGB      = 1
	chromaRGBA         = 11
	chromaRRGGBBAABig  = 13
	channelInterleaved = 10
)

// status is struct heif_error.
type status struct {
	code, _ int32
	message *byte
}

// library has the functions of heif.h that are used. A pointer to one of its objects is a uintptr.
type library struct {
	version       func() string
	newContext    func() uintptr
	freeContext   func(context uintptr)
	read          func(context uintptr, data *byte, size uintptr, options uintptr) status
	primary       func(context uintptr, handle *uintptr) status
	releaseHandle func(handle uintptr)
	handleBits    func(handle uintptr) int32
	premultiplied func(handle uintptr) int32
	decode        func(handle uintptr, picture *uintptr, colorspace, chroma int32, options uintptr) status
	releaseImage  func(picture uintptr)
	width, height func(picture uintptr, channel int32) int32
	bits          func(picture uintptr, channel int32) int32
	plane         func(picture uintptr, channel int32, stride *int32) *byte
}

var names = map[string][]string{
	"linux":  {"libheif.so.1"},
	"darwin": {"libheif.1.dylib", "/opt/homebrew/lib/libheif.1.dylib"},
}

var load = sync.OnceValue(func() *library {
	for _, name := range names[runtime.GOOS] {
		if shared, err := purego.Dlopen(name, purego.RTLD_NOW); err == nil {
			return bind(shared)
		}
	}
	return nil
})

func bind(shared uintptr) *library {
	l := new(library)
	for name, function := range map[string]any{
		"get_version":                          &l.version,
		"context_alloc":                        &l.newContext,
		"context_free":                         &l.freeContext,
		"context_read_from_memory":             &l.read,
		"context_get_primary_image_handle":     &l.primary,
		"image_handle_release":                 &l.releaseHandle,
		"image_handle_get_luma_bits_per_pixel": &l.handleBits,
		"image_handle_is_premultiplied_alpha":  &l.premultiplied,
		"decode_image":                         &l.decode,
		"image_release":                        &l.releaseImage,
		"image_get_width":                      &l.width,
		"image_get_height":                     &l.height,
		"image_get_bits_per_pixel_range":       &l.bits,
		"image_get_plane_readonly":             &l.plane,
	} {
		symbol, err := purego.Dlsym(shared, "heif_"+name)
		if err != nil { // It is older than 1.12.
			return nil
		}
		purego.RegisterFunc(function, symbol)
	}
	return l
}

func (l *library) errorOf(s status) error {
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(s.message), length)) != 0 {
		length++
	}
	return fmt.Errorf("libheif %s says: %s", l.version(), unsafe.Slice(s.message, length))
}

// Decode returns the primary image, cropped and turned as the file says.
func Decode(data []byte) (image.Image, error) {
	l := load()
	if l == nil {
		return nil, ErrMissing
	}
	context := l.newContext()
	defer l.freeContext(context)
	if s := l.read(context, unsafe.SliceData(data), uintptr(len(data)), 0); s.code != 0 {
		return nil, l.errorOf(s)
	}
	var handle, picture uintptr
	if s := l.primary(context, &handle); s.code != 0 {
		return nil, l.errorOf(s)
	}
	defer l.releaseHandle(handle)
	deep, chroma := l.handleBits(handle) > 8, int32(chromaRGBA)
	if deep {
		chroma = chromaRRGGBBAABig
	}
	if s := l.decode(handle, &picture, colorspaceRGB, chroma, 0); s.code != 0 {
		return nil, l.errorOf(s)
	}
	defer l.releaseImage(picture)
	return l.copyOut(picture, deep, l.premultiplied(handle) != 0)
}

// copyOut stretches 10 or 12 bits to 16.
func (l *library) copyOut(picture uintptr, deep, premultiplied bool) (image.Image, error) {
	size := image.Pt(int(l.width(picture, channelInterleaved)), int(l.height(picture, channelInterleaved)))
	if err := raster.CheckSize(size); err != nil {
		return nil, err
	}
	var stride int32
	first := l.plane(picture, channelInterleaved, &stride)
	plane, bounds := unsafe.Slice(first, int(stride)*size.Y), image.Rectangle{Max: size}
	at := raster.ReaderOf(&image.NRGBA{Pix: plane, Stride: int(stride), Rect: bounds})
	white := uint32(0xffff)
	if deep {
		at = (&image.NRGBA64{Pix: plane, Stride: int(stride), Rect: bounds}).NRGBA64At
		white = 1<<l.bits(picture, channelInterleaved) - 1
	}
	stretch := func(level uint16) uint16 { return uint16((min(uint32(level), white)*0xffff + white/2) / white) }
	return raster.Layout{Deep: deep}.Draw(size, func(x, y int) color.NRGBA64 {
		p := at(x, y)
		if deep {
			p = color.NRGBA64{stretch(p.R), stretch(p.G), stretch(p.B), stretch(p.A)}
		}
		if premultiplied {
			return raster.Straight(color.RGBA64{min(p.R, p.A), min(p.G, p.A), min(p.B, p.A), p.A})
		}
		return p
	}), nil
}
