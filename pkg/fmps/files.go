package fmps

import (
	"context"
	"maps"
	"path"
	"slices"
)

// Files opens everything that the model loads only on first use, and returns the names of all its files.
func (m *Model) Files(ctx context.Context) ([]string, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	c, names := m.config, []string{"model.json"}
	guides := maps.Collect(maps.All(c.Guides))
	if c.Operator != nil {
		guides[solveTask] = Guide{Network: c.Operator.Network}
	}
	for _, task := range slices.Sorted(maps.Keys(guides)) {
		if _, err := m.own(ctx, task, guides[task]); err != nil {
			return nil, err
		}
	}
	if c.Operator != nil && c.Operator.Measurement != "" {
		if _, err := c.Operator.readMeasurement(m.folderFor(ctx)); err != nil {
			return nil, err
		}
		names = append(names, c.Operator.Measurement)
	}
	if c.Prompt != nil {
		names = append(names, c.Prompt.Tokenizer...)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errClosed
	}
	for _, file := range m.files {
		names = append(names, file.Files()...)
	}
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
