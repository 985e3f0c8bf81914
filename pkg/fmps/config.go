package fmps

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/fmps/fmps/internal/strictjson"
)

// format is the newest version of model.json that this package reads.
const format = 1

// largestSide is the most rows, columns or channels that a model's samples may have.
const largestSide = 1 << 13

// Config is the contents of a model folder's model.json.
type Config struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Velocity names the network's ONNX file. Its first input is the sample, and its second the time.
	Velocity string `json:"velocity"`
	// Shape is the channels, rows and columns of one sample.
	Shape []int `json:"shape"`
	// Prediction says what the network returns. It must be "velocity".
	Prediction string `json:"prediction"`
	// Time gives the time input's values at the two ends. A velocity points toward the larger one.
	Time Times `json:"time"`
	// Range gives the values of black and white.
	Range   []float64 `json:"range"`
	License string    `json:"license,omitempty"`
	Credit  string    `json:"credit,omitempty"`
}

// Times are the values that a network's time input takes at pure noise and at clean data.
type Times struct {
	Noise float64 `json:"noise"`
	Data  float64 `json:"data"`
}

func parseConfig(text []byte) (Config, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return Config{}, errors.New("this is an HTML page and not JSON; check the model's address")
	}
	// A newer format may have keys that this version does not know, so it is read first, alone.
	var header struct{ Format int }
	if json.Unmarshal(text, &header) == nil && header.Format > format {
		return Config{}, fmt.Errorf("format %d is newer than this version of FMPS reads (%d); upgrade FMPS", header.Format, format)
	}
	var c Config
	if err := strictjson.Decode(text, &c); err != nil {
		return Config{}, err
	}
	return c, c.validate()
}

func (c Config) validate() error {
	switch {
	case c.Format < 1:
		return fmt.Errorf(`"format" must be %d`, format)
	case c.Name == "":
		return errors.New(`"name" is missing`)
	case !fs.ValidPath(c.Velocity):
		return fmt.Errorf(`"velocity" must name an ONNX file inside the model's folder, but is %q`, c.Velocity)
	case len(c.Shape) != 3 || slices.Min(c.Shape) < 1 || slices.Max(c.Shape) > largestSide:
		return fmt.Errorf(`"shape" must be [channels, rows, columns], each from 1 to %d, but is %v`, largestSide, c.Shape)
	case c.Prediction != "velocity":
		return fmt.Errorf(`"prediction" must be "velocity", but is %q`, c.Prediction)
	case c.Time.Noise == c.Time.Data:
		return errors.New(`"time" must give two different values, as in {"noise": 1, "data": 0}`)
	case len(c.Range) != 2 || c.Range[0] >= c.Range[1]:
		return fmt.Errorf(`"range" must be [black, white], as in [-1, 1], but is %v`, c.Range)
	default:
		return nil
	}
}
