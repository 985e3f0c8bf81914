package fmps

import (
	"image"
	"image/color"
	"image/draw"
	"io/fs"
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

// watched counts how often each file is opened.
type watched struct {
	fs.FS
	opened map[string]int
}

func (w watched) Open(name string) (fs.File, error) {
	w.opened[name]++
	return w.FS.Open(name)
}

// flat returns a picture of one colour, with any rectangles in another.
func flat(side int, ground, ink color.Color, marks ...image.Rectangle) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	draw.Draw(picture, picture.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	for _, mark := range marks {
		draw.Draw(picture, mark, image.NewUniform(ink), image.Point{}, draw.Src)
	}
	return picture
}

var red, blue = color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 0, 255, 255}

// guides has a network that returns the picture, and one that returns its levels of red.
func guides(t *testing.T) *Model {
	t.Helper()
	folder := withConfig(ox.Folder(-1), `"range"`, `"guides": {
		"identity": {"network": "same.onnx"}, "style": {"network": "same.onnx"},
		"sketch": {"network": "red.onnx", "compare": "strokes", "mean": [0], "deviation": [1]},
		"segmentation": {"network": "same.onnx", "compare": "parts", "parts": [
			{"name": "r", "color": "#ff0000"}, {"name": "g", "color": "#00ff00"}, {"name": "b", "color": "#0000ff"}]}
	}, "range"`)
	folder["same.onnx"] = &fstest.MapFile{Data: ox.Model(18, ox.Input("x", -1, 3, 16, 16), ox.Node("y = Identity x"),
		ox.Output("y"))}
	folder["red.onnx"] = &fstest.MapFile{Data: ox.Model(18, ox.Input("x", 1, 3, 16, 16),
		ox.Node("y g b = Split x", ox.Attributes{"axis": 1, "num_outputs": 3}), ox.Output("y"))}
	return load(t, folder)
}

func TestEachComparisonHasItsClosedForm(t *testing.T) {
	m, left, line := guides(t), image.Rect(0, 0, 8, 16), image.Rect(4, 0, 5, 16)
	right, grey := left.Add(image.Pt(8, 0)), color.Gray{150}
	specked := flat(16, color.White, color.Gray{170}, line)
	specked.Set(4, 4, color.Black)
	surprise := math.Log(1 + 2*math.Exp(-2)) // of logits 1, -1 and -1
	for name, c := range map[string]struct {
		condition Condition
		picture   image.Image
		want      float64
	}{
		"features":             {Identity(flat(40, red, nil)), flat(16, blue, nil), math.Sqrt(8.0 / 3)},
		"transparent is white": {Identity(flat(16, color.Transparent, nil)), flat(16, color.White, nil), 0},
		"gram ignores places":  {Style(flat(16, red, blue, left)), flat(16, red, blue, right), 0},
		"gram":                 {Style(flat(7, color.White, nil)), flat(16, red, nil), 4.0 / 3},
		"parts":                {Segmentation(flat(16, red, blue, left)), flat(16, red, nil), surprise + 1},
		"parts left open": {Segmentation(flat(64, color.Transparent, color.NRGBA{230, 30, 10, 255},
			image.Rect(0, 0, 32, 64))), flat(16, blue, red, left), surprise},
		"strokes that are met":    {Sketch(flat(16, color.White, color.Black, line)), flat(16, blue, red, line), 0},
		"strokes that are missed": {Sketch(flat(16, color.White, color.Black, line)), flat(16, blue, nil), 1},
		"pencil on grey paper":    {Sketch(flat(16, grey, color.Gray{90}, line)), flat(16, blue, red, line), 0},
		"pencil with a speck":     {Sketch(specked), flat(16, blue, red, line), 0},
		"white on nothing": {
			Sketch(flat(16, color.Transparent, color.White, line)), flat(16, blue, red, line), 0,
		},
		"chalk": {Sketch(flat(16, color.Black, color.White, line)), flat(16, blue, red, line), 0},
		"lines away from every stroke": {
			Sketch(flat(16, color.Transparent, color.Black, line)), flat(16, blue, red, line, right), math.Sqrt(3.0 / 2),
		},
		"a weighted measurement": {
			Denoise(flat(16, red, nil)).Weighted(0.5), flat(16, blue, nil), 0.5 * math.Sqrt(8*256),
		},
	} {
		got, err := m.Distance(t.Context(), c.condition, c.picture)
		require.NoError(t, err, name)
		assert.InDelta(t, c.want, got, 1e-4, name)
	}
}

func TestATracedPictureIsWhatAPersonWouldGive(t *testing.T) {
	line := image.Rect(4, 0, 5, 16)
	picture := flat(16, color.NRGBA{9, 9, 99, 255}, color.NRGBA{250, 9, 9, 255}, line)
	for want, condition := range map[*image.NRGBA]Condition{
		flat(16, color.White, color.Black, line): Sketch(picture),
		flat(16, blue, red, line):                Segmentation(picture),
	} {
		got, err := guides(t).Trace(t.Context(), condition)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestGuidesMixWithMeasurementsByWeight(t *testing.T) {
	m, mask := guides(t), pictures.CentreHole(16)
	redness := func(weight float64) (inside, outside float32) {
		conditions := []Condition{Inpaint(flat(16, blue, nil), mask), Identity(flat(16, red, nil)).Weighted(weight)}
		samples, err := m.Sample(t.Context(), Options{Conditions: conditions, Strength: new(2.0), Count: new(2)})
		require.NoError(t, err)
		assert.Equal(t, "fmps-guide", samples[1].Effort.Method)
		for i := range 8 {
			inside, outside = inside+*samples[1].Raw().internal().Cell(0, 8, 4+i)/8,
				outside+*samples[1].Raw().internal().Cell(0, 1, i)/8
		}
		return inside, outside
	}
	strong, known := redness(1)
	weak, _ := redness(0.1)
	assert.Greater(t, strong, weak+0.3)
	assert.InDelta(t, -1, known, 0.02)
}

func TestAGuideIsOpenedOnceAndOnlyWhenUsed(t *testing.T) {
	folder := watched{ox.GuidedFolder(), map[string]int{}}
	m := load(t, folder)
	sampleValues(t, m, Options{Steps: new(1)})
	assert.Zero(t, folder.opened["mean.onnx"])
	for _, tint := range []color.Color{red, blue} {
		sampleValues(t, m, Options{Steps: new(1), Conditions: []Condition{Match("tint", flat(4, tint, nil))}})
	}
	assert.Equal(t, 1, folder.opened["mean.onnx"])
	files, err := m.Files(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"mean.onnx", "model.json", "model.onnx"}, files)
}

func TestABadReferenceIsNamed(t *testing.T) {
	white, notices := flat(16, color.White, nil), ""
	for want, condition := range map[string]Condition{
		"the sketch has no strokes":        Sketch(white),
		"which are #ff0000 for r, #00ff00": Segmentation(white),
		"the style reference is missing":   Style(nil),
		`no guide for "pose"`:              Match("pose", white),
		`names no "operator"`:              Solve(white),
		"only a guide's condition":         Denoise(white).Using(&Network{}),
		"not finite":                       Identity(NewArray([]float32{0, 0, float32(math.NaN())}, 3, 1, 1)),
	} {
		_, err := guides(t).Sample(t.Context(), Options{Conditions: []Condition{condition}})
		assert.ErrorContains(t, err, want)
	}
	half := Segmentation(flat(16, color.White, red, image.Rect(0, 0, 8, 16)))
	sampleValues(t, guides(t),
		Options{Conditions: []Condition{half}, Steps: new(1), OnNotice: func(notice string) { notices += notice }})
	assert.Contains(t, notices, "50% of the segmentation is in no part's colour")
}

// latent has 8x8 latents. Its network is a sine, which nothing else in a step has, and its decoder doubles their size.
func latent() fstest.MapFS {
	folder := withConfig(ox.GuidedFolder(), `[3, 16, 16]`,
		`[3, 8, 8], "decoder": {"network": "up.onnx", "shape": [3, 16, 16], "scale": 2, "shift": 0.25}`)
	folder["model.onnx"].Data = ox.Model(18, ox.Input("x", 1, 3, 8, 8), ox.Input("t", 1), ox.Node("v = Sin x"),
		ox.Output("v"))
	folder["up.onnx"] = &fstest.MapFile{Data: ox.Model(18, ox.Input("z", 1, 3, 8, 8),
		ox.Initializer("scales", []float32{1, 1, 2, 2}, 4), ox.Node("y = Resize z _ scales"), ox.Output("y"))}
	return folder
}

func TestALatentModelIsSteeredThroughItsDecoder(t *testing.T) {
	m, picture := load(t, latent()), flat(16, red, nil)
	var last Progress
	for _, condition := range []Condition{Match("tint", picture), Inpaint(picture, pictures.CentreHole(16))} {
		samples, err := m.Sample(t.Context(), Options{
			Conditions: []Condition{condition}, Strength: new(4.0), Previews: true, OnStep: func(p Progress) { last = p },
		})
		require.NoError(t, err)
		require.Equal(t, [3]int{3, 16, 16}, samples[0].Raw().Shape)
		assert.Equal(t, samples[0].Raw(), last.Previews[0].Raw())
		assert.Greater(t, *samples[0].Raw().internal().Cell(0, 0, 0), *samples[0].Raw().internal().Cell(2, 0, 0)+0.5)
	}
	_, err := m.Sample(t.Context(), Options{Conditions: []Condition{Denoise(picture)}, Method: "flower"})
	assert.ErrorContains(t, err, "comes after a decoder")
}

func TestAStraightThroughEstimatorIsRefused(t *testing.T) {
	// This is how x + (x.round() - x).detach() is exported.
	estimator := &fstest.MapFile{Data: ox.Model(18, ox.Input("x", 1, 3, -1, -1),
		ox.Node("r = Round x"), ox.Node("d = Sub r x"), ox.Node("y = Add x d"), ox.Output("y"),
	)}
	guided, decoded, picture := ox.GuidedFolder(), ox.Folder(1), flat(16, red, nil)
	guided["mean.onnx"], decoded["vq.onnx"] = estimator, estimator
	decoded = withConfig(decoded, `"range"`, `"decoder": {"network": "vq.onnx", "shape": [3, 16, 16]}, "range"`)
	for what, c := range map[string]struct {
		folder    fstest.MapFS
		condition Condition
	}{
		"the operator":        {guided, Solve(picture)},
		"mean.onnx":           {guided, Match("tint", picture)},
		"the decoder vq.onnx": {decoded, Denoise(picture)},
	} {
		_, err := load(t, c.folder).Sample(t.Context(), Options{Conditions: []Condition{c.condition}})
		assert.ErrorContains(t, err, what+" has no gradient by the sample, so it cannot steer it")
	}
	sampleValues(t, load(t, decoded), Options{Steps: new(1)}) // Plain sampling needs no gradient.
}

// takesBackwardPass is for a network that is a sine, whose gradient is a cosine.
func takesBackwardPass(t *testing.T, m *Model, o Options) (backward bool) {
	t.Helper()
	r, err := prepared(t, m, o)
	require.NoError(t, err)
	for _, v := range graph.Sort(r.stepGraph(m.loaded.Denoiser, 1, r.objective.Canvas)...) {
		backward = backward || v.Op() == graph.OpCos
	}
	assert.Equal(t, backward, r.effort().Passes == 2*r.steps(), "the passes of %s", o.Method)
	return backward
}

func TestPassesCountWhatTheStepBuilds(t *testing.T) {
	folder := ox.Folder(1)
	folder["model.onnx"].Data = ox.Model(18, ox.Input("x", 1, 3, 16, 16), ox.Input("t", 1), ox.Node("v = Sin x"),
		ox.Output("v"))
	for _, method := range Methods() {
		takesBackwardPass(t, load(t, folder),
			Options{Conditions: []Condition{Upscale(flat(8, red, nil), 2)}, Method: method, Start: new(0.5)})
	}
	m := load(t, latent())
	for _, method := range []string{"", "fmps-free", "mpgd", "fmps-gradient", "dps", "fmps", "fmps-guide"} {
		backward := takesBackwardPass(t, m,
			Options{Conditions: []Condition{Match("tint", flat(16, red, nil))}, Method: method})
		assert.Equal(t, method == "" || method == "fmps-free" || method == "mpgd", !backward, method)
	}
}
