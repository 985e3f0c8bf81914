package manifest

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// The tasks that need no guide. A task names a kind of run, in a folder's "defaults" and on the page.
const (
	Generate = "generate"
	Inpaint  = "inpaint"
	Upscale  = "upscale"
	Deblur   = "deblur"
	Denoise  = "denoise"
	Colorize = "colorize"
	Solve    = "solve"
)

// Restorations lists the tasks that restore a picture.
func Restorations() []string { return []string{Inpaint, Upscale, Deblur, Denoise, Colorize} }

func unguidedTasks() []string {
	return slices.Concat([]string{Generate}, Restorations(), []string{Solve})
}

// An Outline says what a model can do. It is Outline of site/src/api/protocol.ts.
type Outline struct {
	Name           string                  `json:"name"`
	Channels       int                     `json:"channels"`
	Height         int                     `json:"height"`
	Width          int                     `json:"width"`
	AnySize        bool                    `json:"anySize"`
	TakesPrompt    bool                    `json:"takesPrompt"`
	Words          []string                `json:"words"`
	SameForAnySeed []string                `json:"sameForAnySeed"`
	NeedsHints     bool                    `json:"needsHints"`
	Solves         bool                    `json:"solves"`
	Tasks          []string                `json:"tasks"`
	Guides         map[string]GuideOutline `json:"guides"`
	Classes        int                     `json:"classes"`
	Labels         []string                `json:"labels"`
	License        string                  `json:"license"`
	Credit         string                  `json:"credit"`
}

// A GuideOutline says what kind of reference a guide takes.
type GuideOutline struct {
	Compare string `json:"compare"`
	Parts   []Part `json:"parts"`
}

// OutlineOf also takes a configuration that is not valid. No list in the result is nil, which JSON would make null.
func OutlineOf(c Config, folder fs.FS) Outline {
	shape := c.PictureShape()
	o := Outline{
		Name: c.Name, Channels: shape[0], Height: max(shape[1], 1), Width: max(shape[2], 1),
		License: c.License, Credit: c.Credit,
		AnySize: c.Tiles != nil, TakesPrompt: c.Prompt != nil, Solves: c.Operator != nil,
		NeedsHints: c.Defaults[Colorize].DrawsNoNoise(),
		Tasks:      append(Restorations(), Generate), Guides: map[string]GuideOutline{}, Labels: []string{},
		Words: []string{}, SameForAnySeed: []string{},
	}
	if o.Solves {
		o.Tasks = append(o.Tasks, Solve)
	}
	if o.TakesPrompt {
		o.Tasks = append(o.Tasks, "prompt")
		o.Words = append(o.Words, c.Prompt.words(folder)...)
	}
	for _, task := range Restorations() {
		if c.Defaults[task].DrawsNoNoise() {
			o.SameForAnySeed = append(o.SameForAnySeed, task)
		}
	}
	if c.Labels != nil {
		o.Classes, o.Labels = c.Labels.Count, append(o.Labels, c.Labels.Names...)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Guides)) {
		parts := []Part{}
		for _, part := range c.Guides[name].Parts {
			parts = append(parts, Part{part.Name, "#" + strings.TrimPrefix(part.Color, "#")})
		}
		o.Tasks, o.Guides[name] = append(o.Tasks, name), GuideOutline{c.Guides[name].Compare, parts}
	}
	return o
}
