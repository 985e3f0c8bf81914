package fmps

import (
	"image"

	"github.com/fmps/fmps/internal/raster"
)

// Sample is one result.
type Sample struct {
	Effort Effort

	result raster.Result
}

// Effort says how a sample was made, and at what cost.
type Effort struct {
	// Settings are those that were used, with none left open.
	Settings
	// Passes counts the network evaluations (NFE) for one tile of one sample. A backward pass counts as one.
	Passes int `json:"passes"`
	// Bytes is the device memory that the steps took, with the weights.
	Bytes int `json:"bytes"`
}

// Raw returns the sampler's own values, with nothing pasted back. Where it has worked only around the holes, that is
// [Sample.Array].
func (s Sample) Raw() *Array { return publicArray(s.result.Raw()) }

// Array returns the sample's values, neither clamped nor rounded. Outside a hole they are the input's.
func (s Sample) Array() *Array { return publicArray(s.result.Array()) }

// Picture returns the sample in 8 bits. Where the conditions restore one picture, its alpha is kept, and so are its
// pixels outside a hole.
func (s Sample) Picture() *image.NRGBA { return s.result.Render(raster.Layout{}).(*image.NRGBA) }

// Image is [Sample.Picture] in the layout of the picture that was restored. It is an [*image.NRGBA64] if that had
// 16 bits, and an [*image.Gray] or [*image.Gray16] if that was one and has not been given colours.
func (s Sample) Image() image.Image { return s.result.Render(s.result.Layout()) }
