package manifest

import (
	"image"

	"github.com/fmps/fmps/pkg/graph"
)

// PictureShape returns the shape of the model's pictures, as CHW.
func (c Config) PictureShape() (shape [3]int) {
	if c.Decoder != nil {
		copy(shape[:], c.Decoder.Shape)
	} else {
		copy(shape[:], c.Shape)
	}
	return shape
}

// Size returns the width and height of the model's pictures, or with [Tiles] of its largest tile.
func (c Config) Size() image.Point { return image.Pt(c.PictureShape()[2], c.PictureShape()[1]) }

// TrainingSize returns the size that training examples must have. With [Tiles], they may be larger.
func (c Config) TrainingSize() image.Point {
	const cropSide = 64
	size := c.Size()
	if c.Tiles == nil {
		return size
	}
	side := (cropSide + c.Tiles.Multiple - 1) / c.Tiles.Multiple * c.Tiles.Multiple
	return image.Pt(min(size.X, side), min(size.Y, side))
}

// BatchShape returns the NCHW shape of a batch of pictures.
func (c Config) BatchShape(batch int, size image.Point) graph.Shape {
	return graph.Shape{batch, c.PictureShape()[0], size.Y, size.X}
}

// StateShape returns the shape that the denoiser takes for those pictures: their own, or that of their latents.
func (c Config) StateShape(batch int, size image.Point) graph.Shape {
	if c.Decoder != nil {
		return append(graph.Shape{batch}, c.Shape...)
	}
	return c.BatchShape(batch, size)
}

// Span returns the difference between white and black.
func (c Config) Span() float64 { return c.Range[1] - c.Range[0] }

// Unit is 1 for a range from -1 to 1. The samplers' constants were tuned on that range, and are multiplied by this.
func (c Config) Unit() float64 { return c.Span() / 2 }

// StateUnit is [Config.Unit] for what the denoiser takes. That of a latent does not depend on the pictures' range.
func (c Config) StateUnit() float64 {
	if c.Decoder != nil {
		return 1
	}
	return c.Unit()
}
