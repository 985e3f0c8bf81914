package raster

import (
	"fmt"
	"image"
	"reflect"
	"slices"
)

// This file checks and reads the pictures that users pass. A role, such as "mask", names one in an error.

// SizeOf returns a picture's size, or an error if it cannot be read or is past the limits.
func SizeOf(role string, picture image.Image) (image.Point, error) {
	if err := CheckReadable(role, picture); err != nil {
		return image.Point{}, err
	}
	size := picture.Bounds().Size()
	if err := CheckSize(size); err != nil {
		return image.Point{}, fmt.Errorf("the %s is %w", role, err)
	}
	return size, nil
}

// CheckReadable refuses a nil or empty picture, and an array whose shape does not match its values.
func CheckReadable(role string, picture image.Image) error {
	v := reflect.ValueOf(picture)
	if !v.IsValid() || (v.Kind() == reflect.Pointer && v.IsNil()) || picture.Bounds().Empty() {
		return fmt.Errorf("the %s is missing or empty", role)
	}
	a, isArray := picture.(*Array)
	if !isArray {
		return nil
	}
	size := float64(a.Shape[0]) * float64(a.Shape[1]) * float64(a.Shape[2]) // It cannot overflow.
	if slices.Min(a.Shape[:]) < 1 || size != float64(len(a.Values)) {
		return fmt.Errorf("the %s has shape %v but %d numbers", role, a.Shape, len(a.Values))
	}
	return nil
}

// CheckFinite refuses NaN and the infinities.
func CheckFinite(role string, values []float32) error {
	if !AllFinite(values) {
		return fmt.Errorf("the %s holds numbers that are not finite", role)
	}
	return nil
}

// snapshot returns a copy at the picture's own precision.
func snapshot(picture image.Image) image.Image {
	if a, isArray := picture.(*Array); isArray {
		return a.Clone()
	}
	copied, _ := LayoutOf(picture).Copy(picture, image.Rectangle{Max: picture.Bounds().Size()})
	return copied
}

// LumaWeights are those of ITU-R BT.601.
var LumaWeights = []float64{0.299, 0.587, 0.114}

// Luma returns the brightness of a colour.
func Luma(r, g, b float64) float64 { return LumaWeights[0]*r + LumaWeights[1]*g + LumaWeights[2]*b }

// Brightness returns, row by row, a picture's luma over black, or the values of an array with one channel.
func Brightness(picture image.Image) ([]float64, error) {
	var levels []float64
	if a, isArray := picture.(*Array); isArray {
		if a.Shape[0] != 1 {
			return nil, fmt.Errorf("an array for a mask or a kernel must have 1 channel, but has %d", a.Shape[0])
		}
		for _, x := range a.Values {
			levels = append(levels, float64(x))
		}
		return levels, nil
	}
	for p := range Pixels(picture) {
		levels = append(levels, Luma(float64(p.R), float64(p.G), float64(p.B))*float64(p.A))
	}
	return levels, nil
}
