package fmps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Decoder describes a model that samples latents, which another network turns into pictures.
type Decoder struct {
	// Network names the ONNX file. It is given latent/Scale + Shift.
	Network string `json:"network"`
	// Shape is the channels, rows and columns of its pictures.
	Shape []int `json:"shape"`
	// Scale is 1 if it is 0.
	Scale float64 `json:"scale,omitempty"`
	Shift float64 `json:"shift,omitempty"`
}

func (c Config) validateDecoder() error {
	switch d := c.Decoder; {
	case d == nil:
		return nil
	case !inFolder(d.Network) || !validShape(d.Shape) || !positive(cmp.Or(d.Scale, 1)):
		return errors.New(`"decoder" must name a "network" inside the model's folder, and give the "shape" of its pictures; any "scale" must be above 0`)
	case c.Tiles != nil || c.Clamp:
		return errors.New(`"tiles" and "clamp" are for pictures, and cannot go with a "decoder"`)
	default:
		return nil
	}
}

// PictureShape returns the channels, rows and columns of the model's pictures.
func (c Config) PictureShape() (shape [3]int) {
	if c.Decoder != nil {
		copy(shape[:], c.Decoder.Shape)
	} else {
		copy(shape[:], c.Shape)
	}
	return shape
}

func (m *Model) openDecoder() (err error) {
	defer graph.Catch(&err)
	d := m.config.Decoder
	if d == nil {
		return nil
	}
	if m.decoder, err = openNetwork(m.folder, Guide{Network: d.Network}); err != nil {
		return err
	}
	m.files = append(m.files, m.decoder.file)
	if shape := m.decode(graph.Input("x", m.config.stateShape(1, m.config.size())...)).Shape()[1:]; !slices.Equal(shape, d.Shape) {
		return fmt.Errorf(`%s returns shape %v, but the "shape" of "decoder" is %v`, d.Network, shape, d.Shape)
	}
	return nil
}

// decode returns the pictures that a batch of samples stand for.
func (m *Model) decode(x graph.Value) graph.Value {
	d := m.config.Decoder
	if d == nil {
		return x
	}
	return m.decoder.outputs(x.Scale(1 / cmp.Or(d.Scale, 1)).Shift(d.Shift))[0]
}

// decodeNumbers decodes finished samples. A step that did so would pay for it every time.
func (m *Model) decodeNumbers(ctx context.Context, numbers []float32, batch int) ([]float32, error) {
	if m.decoder == nil {
		return numbers, nil
	}
	outputs, err := m.once(ctx, map[string][]float32{"x": numbers}, recipe{key: fmt.Sprint("decoder of ", batch), outputs: func() []graph.Value {
		return []graph.Value{m.decode(graph.Input("x", m.config.stateShape(batch, m.config.size())...))}
	}})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(outputs[0], notFinite) {
		return nil, errors.New("the decoder gave numbers that are not finite")
	}
	return outputs[0], nil
}
