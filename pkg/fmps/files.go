package fmps

import (
	"context"
	"maps"
	"path"
	"slices"
)

// Files opens everything that the model loads only on first use, and returns the names of all its files.
func (m *Model) Files(ctx context.Context) ([]string, error) {
	c, names := m.config, []string{"model.json"}
	var conditions []Condition
	for _, guide := range slices.Sorted(maps.Keys(c.Guides)) {
		conditions = append(conditions, Match(guide, nil))
	}
	if c.Operator != nil && c.Operator.Measurement != "" {
		conditions, names = append(conditions, Solve(nil)), append(names, c.Operator.Measurement)
	} else if c.Operator != nil {
		conditions = append(conditions, Solve(&Array{}))
	}
	for _, condition := range conditions {
		if _, err := m.complete(ctx, condition); err != nil {
			return nil, err
		}
	}
	if c.Prompt != nil {
		names = append(names, c.Prompt.Tokenizer...)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, file := range m.files {
		names = append(names, file.Files()...)
	}
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
