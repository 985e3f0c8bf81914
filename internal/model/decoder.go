package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

func (m *Model) openDecoder() (err error) {
	defer graph.Catch(&err)
	d := m.Config.Decoder
	if d == nil {
		return nil
	}
	if m.decoder, err = openNetwork(m.folder, manifest.Guide{Network: d.Network}); err != nil {
		return err
	}
	m.files = append(m.files, m.decoder.File)
	latents := graph.Input("x", m.Config.StateShape(1, m.Config.Size())...)
	if shape := m.Decode(latents).Shape()[1:]; !slices.Equal(shape, d.Shape) {
		return fmt.Errorf(`%s returns shape %v, but the "shape" of "decoder" is %v`, d.Network, shape, d.Shape)
	}
	return nil
}

// Decode returns the pictures that a batch of samples stand for. Without a VAE, those are the samples.
func (m *Model) Decode(x graph.Value) graph.Value {
	d := m.Config.Decoder
	if d == nil {
		return x
	}
	return m.decoder.Outputs(x.Scale(1 / cmp.Or(d.Scale, 1)).Shift(d.Shift))[0]
}

// DecodeValues decodes finished samples, in a plan of its own, so that the steps do not pay for it.
func (m *Model) DecodeValues(ctx context.Context, values []float32, batch int) ([]float32, error) {
	if m.decoder == nil {
		return values, nil
	}
	pictures := m.Decode(graph.Input("x", m.Config.StateShape(batch, m.Config.Size())...))
	outputs, err := m.Evaluate(ctx, RecipeOf(pictures), map[string][]float32{"x": values})
	if err != nil {
		return nil, err
	}
	if !raster.AllFinite(outputs[0]) {
		return nil, errors.New("the VAE decoder gave numbers that are not finite")
	}
	return outputs[0], nil
}
