package condition

import (
	"slices"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/sampler"
)

// TaskOf describes a list of conditions. It has a task's name only if they are all of that task.
func TaskOf(conditions []Condition) sampler.Task {
	if len(conditions) == 0 {
		return sampler.Task{Name: manifest.Generate}
	}
	task := sampler.Task{HasConditions: true, HasGuides: slices.ContainsFunc(conditions, Condition.isGuide)}
	if !slices.ContainsFunc(conditions, func(c Condition) bool { return c.task != conditions[0].task }) {
		task.Name = conditions[0].task
	}
	return task
}

// These take the place of a model's defaults. Both only polish a start that is nearly right.
var (
	// A start of 0 is raised to the level of the artefacts.
	deblocking   = manifest.Settings{Method: manifest.PnP, Steps: new(4), Start: new(0.0)}
	mendingSeams = manifest.Settings{Method: manifest.PnP, Steps: new(3), Start: new(0.15)}
)

// Task is [TaskOf] the conditions, in the light of what their picture turned out to be.
func (o *Objective) Task(conditions []Condition) sampler.Task {
	task := TaskOf(conditions)
	if len(conditions) != 1 || len(o.measurements) != 1 || o.measurements[0].nonlinear {
		return task
	}
	m := o.measurements[0]
	if task.Name == manifest.Deblur && m.isIdentity() {
		task.Name = manifest.Denoise
	}
	switch {
	case o.patched != nil:
		task.Defaults = mendingSeams
	case task.Name == manifest.Denoise && m.isIdentity() && m.artefacts > 2*m.sigma:
		task.Defaults = deblocking
	}
	return task
}
