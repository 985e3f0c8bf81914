// Package manifest reads and checks model.json. It needs none of a model's other files, and no device.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/internal/limit"
)

// Format is the newest version of model.json that this package reads.
const Format = 1

// maxSide is the most rows, columns or channels that a model's samples may have.
const maxSide = 1 << 13

// Config is the contents of a model folder's model.json.
type Config struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Velocity names the network's ONNX file. Its inputs are the sample, the timestep, perhaps a
	// class label, and then the outputs of any text encoder.
	Velocity string `json:"velocity"`
	// Shape is that of one sample, as CHW. With Tiles, it is also the largest tile,
	// and with a Decoder, that of a latent.
	Shape []int `json:"shape"`
	// Prediction says what the network returns: "velocity" or "clean" for a flow, and "noise", "v"
	// or "clean" for a diffusion model.
	Prediction string `json:"prediction"`
	// Time gives the timestep's values at the two ends. A velocity points toward the larger one.
	Time Times `json:"time"`
	// Shift, above 1, spends more of a flow's steps at high noise.
	Shift float64 `json:"shift,omitempty"`
	// LastTime, if given, is where a flow's last step starts, before any shift. The others are spread
	// evenly down to it, as diffusers spreads them.
	LastTime float64 `json:"lastTime,omitempty"`
	// Diffusion is set for a model that was trained as DDPM is.
	Diffusion *Diffusion `json:"diffusion,omitempty"`
	// Clamp keeps each estimate of the clean sample within Range.
	Clamp bool `json:"clamp,omitempty"`
	// Range gives the values of black and white.
	Range []float64 `json:"range"`
	// Display lists the channels that a picture shows; see docs/models.md.
	Display []int    `json:"display,omitempty"`
	Labels  *Labels  `json:"labels,omitempty"`
	Prompt  *Prompt  `json:"prompt,omitempty"`
	Tiles   *Tiles   `json:"tiles,omitempty"`
	Decoder *Decoder `json:"decoder,omitempty"`
	// Guides are the networks that compare a sample with a reference, by name. Each is loaded when it is first used.
	Guides map[string]Guide `json:"guides,omitempty"`
	// Operator is the folder's own inverse problem.
	Operator *Problem `json:"operator,omitempty"`
	// Defaults has the best settings for each task.
	Defaults map[string]Settings `json:"defaults,omitempty"`
	License  string              `json:"license,omitempty"`
	Credit   string              `json:"credit,omitempty"`
}

// Times are the values that a network's timestep input takes at pure noise and at clean data. For a
// diffusion model, those are its last step and its first.
type Times struct {
	Noise float64 `json:"noise"`
	Data  float64 `json:"data"`
}

// Tiles describes a network that takes any size, and in which a pixel depends only on its surroundings.
type Tiles struct {
	// Multiple divides the rows and the columns of every size that the network takes.
	Multiple int `json:"multiple"`
	// Margin is how many pixels beside a cut come out worse for it. Tiles overlap by twice that.
	Margin int `json:"margin"`
}

func (t *Tiles) validate(size image.Point) error {
	if t == nil {
		return nil
	}
	if t.Multiple < 1 || size.X%t.Multiple != 0 || size.Y%t.Multiple != 0 {
		return fmt.Errorf(`"multiple" of "tiles" must divide the rows and columns of "shape", but is %d`, t.Multiple)
	}
	return limit.Check(`"margin" of "tiles"`, t.Margin, 1, min(size.X, size.Y)/4)
}

// maxBytes is the size of the largest model.json, or guide's .json.
const maxBytes = 4 << 20

// ErrNoFolder is the error for a nil folder.
var ErrNoFolder = errors.New("the folder is nil")

// Read reads a folder's model.json.
func Read(folder fs.FS) (Config, error) {
	if folder == nil {
		return Config{}, ErrNoFolder
	}
	text, err := limit.ReadFile(folder, "model.json", maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, fmt.Errorf("not a model folder: %w", err)
	} else if err != nil {
		return Config{}, err
	}
	config, err := parseConfig(text)
	if err != nil {
		return Config{}, fmt.Errorf("model.json: %w", err)
	}
	return config, nil
}

func parseConfig(text []byte) (Config, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	// A newer format may have keys that this version does not know, so it is read first, alone.
	var header struct{ Format int }
	if json.Unmarshal(text, &header) == nil && header.Format > Format {
		return Config{}, fmt.Errorf("format %d is newer than this version of FMPS reads (%d); upgrade FMPS",
			header.Format, Format)
	}
	c := Config{Time: Times{math.NaN(), math.NaN()}} // A missing end must not pass for 0.
	if err := strictjson.Decode(text, &c); err != nil {
		return Config{}, err
	}
	return c, Validate(c)
}

// Validate checks all of a configuration but the samplers that it names.
func Validate(c Config) error {
	missingChannel := func(channel int) bool { return channel < 0 || channel >= c.PictureShape()[0] }
	switch {
	case c.Format < 1:
		return fmt.Errorf(`"format" must be %d`, Format)
	case c.Name == "":
		return errors.New(`"name" is missing`)
	case !inFolder(c.Velocity):
		return fmt.Errorf(`"velocity" must name an ONNX file inside the model's folder, but is %q`, c.Velocity)
	case !validShape(c.Shape):
		return fmt.Errorf(`"shape" must be [channels, rows, columns], each from 1 to %d, but is %v`, maxSide, c.Shape)
	case c.validateDecoder() != nil:
		return c.validateDecoder()
	case len(c.Range) != 2 || !positive(c.Span()):
		return fmt.Errorf(`"range" must be [black, white], as in [-1, 1], but is %v`, c.Range)
	case len(c.Display) > 3 || slices.ContainsFunc(c.Display, missingChannel):
		return fmt.Errorf(`"display" must list up to 3 channels from 0 to %d, but is %v`, c.PictureShape()[0]-1, c.Display)
	default:
		return cmp.Or(c.validateConvention(), c.Labels.validate(), c.Prompt.validate(), c.Tiles.validate(c.Size()),
			c.validateGuides(), c.Operator.validate(), c.validateDefaults())
	}
}

func (c Config) validateDefaults() error {
	tasks := slices.Concat(unguidedTasks(), slices.Sorted(maps.Keys(c.Guides)))
	for _, task := range slices.Sorted(maps.Keys(c.Defaults)) {
		if !slices.Contains(tasks, task) {
			return fmt.Errorf(`"defaults" has the unknown task %q; choose from %s`, task, strings.Join(tasks, ", "))
		}
		if err := c.Defaults[task].Check(); err != nil {
			return fmt.Errorf(`"defaults" for %s: %w`, task, err)
		}
	}
	return nil
}

func validShape(shape []int) bool {
	return len(shape) == 3 && slices.Min(shape) >= 1 && slices.Max(shape) <= maxSide
}

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat32 }

// Clone copies a valid configuration, which has only finite numbers and so survives JSON.
func Clone(c Config) (copied Config) {
	text, _ := json.Marshal(c)
	_ = json.Unmarshal(text, &copied)
	return copied
}

// inFolder also refuses names that would lead out of the folder only on Windows.
func inFolder(name string) bool {
	return name != "" && fs.ValidPath(path.Clean(name)) && !strings.ContainsAny(name, `\:`)
}
