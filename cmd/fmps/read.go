package main

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

var (
	pictureExtensions = strings.Fields(`.png .apng .jpg .jpeg .jpe .jfif .mpo .webp .gif .tif .tiff .bmp .npy
		.heic .heif .hif .avif`)
	// unreadExtensions are pictures' too: cameras' raw files, editors' own, and rarer formats.
	unreadExtensions = strings.Fields(`.dng .cr2 .cr3 .crw .nef .nrw .arw .sr2 .srf .raf .orf .rw2 .pef .srw .x3f .3fr .iiq
		.raw .rwl .psd .psb .xcf .kra .svg .jxl .jp2 .j2k .jxr .exr .hdr .tga .pcx .ico .qoi .dds .dib .pbm .pgm .ppm .pnm
		.pam .dcm .fits`)
)

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func isPicture(name string) bool { return hasExtension(name, pictureExtensions...) }

func isArray(name string) bool { return hasExtension(name, ".npy") }

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// picturesIn lists a folder's pictures by name, and tells of those in formats that cannot be read.
func picturesIn(c console, folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	var unread []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || name[0] == '.':
		case isPicture(name):
			names = append(names, filepath.Join(folder, name))
		case hasExtension(name, unreadExtensions...):
			unread = append(unread, name)
		}
	}
	if unread != nil {
		c.notify(fmt.Sprintf("passed over in %s, as formats that cannot be read: %s", folder, strings.Join(unread, ", ")))
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("there are no pictures in %s", folder)
	}
	return names, err
}

// A page reads one picture of a file, with the file's own numbers.
type page func() (imagefile.Picture, error)

// pagesOf opens a picture, or an array that should have so many channels.
func pagesOf(name string, channels int) ([]page, error) {
	if isArray(name) {
		return []page{func() (imagefile.Picture, error) { return readArrayAsPicture(name, channels) }}, nil
	}
	opened, err := imagefile.Open(name)
	pages := make([]page, len(opened))
	for i := range pages {
		pages[i] = opened[i].Decode
	}
	return pages, err
}

func readFirstPage(name string, channels int) (imagefile.Picture, error) {
	pages, err := pagesOf(name, channels)
	if err != nil {
		return imagefile.Picture{}, err
	}
	return pages[0]()
}

// readPlane reads a mask or a kernel. Its numbers are no colours, so no profile applies.
func readPlane(name string) (image.Image, error) {
	picture, err := readFirstPage(name, 1)
	return picture.Image, err
}

// readSample reads a picture in sRGB, as models know them, or an array in the model's range.
func readSample(name string, config fmps.Config) (image.Image, error) {
	picture, err := readFirstPage(name, config.PictureShape()[0])
	return picture.SRGB(), err
}

func readNumbers(name string, config fmps.Config) (*fmps.Array, error) {
	picture, err := readSample(name, config)
	if err != nil {
		return nil, err
	}
	return fmps.ArrayOf(picture, config.PictureShape()[0], [2]float64(config.Range))
}

// readMeasurement reads a picture in sRGB, or an array of any shape. It returns nil for no name.
func readMeasurement(name string) (image.Image, error) {
	switch {
	case name == "":
		return nil, nil
	case isArray(name):
		return readArray(name)
	default:
		picture, err := imagefile.Read(name)
		return picture.SRGB(), err
	}
}

func readArrayAsPicture(name string, channels int) (imagefile.Picture, error) {
	array, err := readArray(name)
	if err != nil {
		return imagefile.Picture{}, err
	}
	if array, err = array.AsPicture(channels); err != nil {
		return imagefile.Picture{}, fmt.Errorf("%s: %w", name, err)
	}
	return imagefile.Picture{Image: array}, nil
}

func readArray(name string) (*fmps.Array, error) {
	return fmps.ReadArray(os.DirFS(filepath.Dir(name)), filepath.Base(name))
}
