package fmps

import (
	"embed"
	"encoding/binary"
	"image"
	"image/draw"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/testkit/faces64"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

//go:embed testdata/steps/*.f32
var referenceFiles embed.FS

func reference(t *testing.T, name string) []float32 {
	t.Helper()
	file, err := referenceFiles.ReadFile("testdata/steps/" + name + ".f32")
	require.NoError(t, err)
	numbers := make([]float32, len(file)/4)
	_, err = binary.Decode(file, binary.LittleEndian, numbers)
	require.NoError(t, err)
	return numbers
}

func referenceArray(t *testing.T, name string, side int) *Array {
	t.Helper()
	return &Array{Shape: [3]int{3, side, side}, Values: reference(t, name), Range: [2]float64{-1, 1}}
}

// The tests share one model, and so its compiled shaders.
var loadFaces = sync.OnceValues(func() (*Model, error) { return Load(faces64.Folder) })

func faces(t *testing.T) *Model {
	t.Helper()
	model, err := loadFaces()
	require.NoError(t, err)
	return model
}

func centreHole(side int) *image.Gray {
	mask := image.NewGray(image.Rect(0, 0, side, side))
	draw.Draw(mask, mask.Rect.Inset(side/4), image.White, image.Point{}, draw.Src)
	return mask
}

// recorded noise holds one draw after another, for one sample.
type recorded []float32

func (recorded) value(input string, shape graph.Shape, _ graph.Value) graph.Value {
	return graph.Input(input, shape...)
}
func (r recorded) numbers(draw, _, _ int) []float32 { return r[draw*3*64*64:][:3*64*64] }

func requireWithin(t *testing.T, want, got []float32, tolerance float64) {
	t.Helper()
	require.InDeltaSlice(t, want, got, tolerance)
}

func TestOperatorsMatchPyTorch(t *testing.T) {
	cache, err := faces(t).currentCache(t.Context())
	require.NoError(t, err)
	trust := Inpaint(referenceArray(t, "clean", 64), centreHole(64)).demand.(*restoration).source(faces(t).config, Options{}).known().copy(image.Rect(0, 0, 64, 64)).trust
	erase := func(x graph.Value) graph.Value { return x.Mul(graph.Const(trust, 64, 64)) }
	for task, operator := range map[string]Operator{"inpaint": erase, "upscale": Downscale(4), "deblur": Blur{}.Apply} {
		t.Run(task, func(t *testing.T) {
			plan, err := compile.Compile([]graph.Value{operator(graph.Input("x", 1, 3, 64, 64))}, cache.Device().Target)
			require.NoError(t, err)
			got, err := cache.Once(t.Context(), plan, map[string][]float32{"x": reference(t, "clean")})
			require.NoError(t, err)
			requireWithin(t, reference(t, task+"-operator"), got[0], 1e-5)
		})
	}
}

func TestStepsMatchPyTorch(t *testing.T) {
	check := func(name string, options Options) {
		t.Run(name, func(t *testing.T) {
			options.Steps, options.Noise = new(6), new(0.025)
			samples, err := faces(t).sample(t.Context(), options, recorded(reference(t, "noise")))
			require.NoError(t, err)
			requireWithin(t, reference(t, name), samples[0].Raw().Values, 5e-3)
		})
	}
	check("plain", Options{})
	for task, condition := range map[string]Condition{
		"inpaint": Inpaint(referenceArray(t, "inpaint-measured", 64), centreHole(64)),
		"upscale": Upscale(referenceArray(t, "upscale-measured", 16), 4),
		"deblur":  Deblur(referenceArray(t, "deblur-measured", 64), Blur{Sigma: new(3.0)}),
	} {
		conditions := []Condition{condition}
		check(task+"-fmps", Options{Conditions: conditions, Strength: new(3.0)})
		check(task+"-fmps-weak", Options{Conditions: conditions, Strength: new(0.3)})
		check(task+"-fmps-gradient", Options{Conditions: conditions, Method: "fmps-gradient", Strength: new(0.3)})
		check(task+"-fmps-free", Options{Conditions: conditions, Method: "fmps-free", Strength: new(1.0)})
	}
}

func TestAKernelSpreadsAPointIntoItsShape(t *testing.T) {
	kernel := &image.Gray{Pix: []uint8{10, 20, 30, 40, 0, 100}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	point := make([]float64, 25)
	point[2*5+2] = 200
	got := graphtest.Eval(t, Blur{Kernel: kernel}.Apply(graph.Const(point, 1, 1, 5, 5)), nil)
	graphtest.RequireNear(t, []float64{0, 0, 0, 0, 0, 0, 10, 20, 30, 0, 0, 40, 0, 100, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, got, 1e-12)
}

func TestAGaussianKernelBlursAsPyTorchDoes(t *testing.T) {
	distances := graph.Iota(25).Shift(-12).Square()
	weights := graphtest.Eval(t, distances.Add(distances.Reshape(25, 1)).Scale(-1.0/18).Exp(), nil)
	kernel := &Array{Shape: [3]int{1, 25, 25}, Values: interp.Convert[float32](weights)}
	got := graphtest.Eval(t, Blur{Kernel: kernel}.Apply(referenceArray(t, "clean", 64).Value()), nil)
	requireWithin(t, reference(t, "deblur-operator"), interp.Convert[float32](got), 1e-5)
}
