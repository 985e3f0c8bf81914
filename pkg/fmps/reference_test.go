package fmps

import (
	"image"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/testkit/faces64"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

func referenceArray(t *testing.T, name string, side int) *Array {
	t.Helper()
	return &Array{Shape: [3]int{3, side, side}, Values: faces64.Reference(t, name), Range: [2]float64{-1, 1}}
}

// The tests share one model, and so its compiled shaders.
var loadFaces = sync.OnceValues(func() (*Model, error) { return Load(faces64.Folder) })

func faces(t *testing.T) *Model {
	t.Helper()
	m, err := loadFaces()
	require.NoError(t, err)
	return m
}

// recorded noise holds one draw after another, for one sample.
type recorded []float32

func (recorded) Value(input string, shape graph.Shape, _ graph.Value) graph.Value {
	return graph.Input(input, shape...)
}
func (r recorded) Feed(draw, _, _ int) []float32 { return r[draw*3*64*64:][:3*64*64] }

func TestOperatorsMatchPyTorch(t *testing.T) {
	hole, err := Hole(pictures.CentreHole(64))
	require.NoError(t, err)
	erase := func(x graph.Value) graph.Value { return x.Mul(graph.Const(levelsOf(t, hole), 64, 64).Complement()) }
	for task, operator := range map[string]Operator{"inpaint": erase, "upscale": Downscale(4), "deblur": Blur{}.Apply} {
		t.Run(task, func(t *testing.T) {
			recipe := model.RecipeOf(operator(graph.Input("x", 1, 3, 64, 64)))
			got, err := faces(t).loaded.Evaluate(t.Context(), recipe, map[string][]float32{"x": faces64.Reference(t, "clean")})
			require.NoError(t, err)
			require.InDeltaSlice(t, faces64.Reference(t, task+"-operator"), got[0], 1e-5)
		})
	}
}

func TestStepsMatchPyTorch(t *testing.T) {
	// A software adapter is slow, so the GPU takes only one case of each method and of each task, and only natively.
	onTheGPU := []string{"plain", "inpaint-fmps", "upscale-fmps-gradient", "deblur-fmps-free"}
	check := func(name string, options Options) {
		for _, on := range []Device{CPU, GPU} {
			if on == GPU && (!slices.Contains(onTheGPU, name) || runtime.GOOS == "js") {
				continue
			}
			t.Run(name+"/"+string(on), func(t *testing.T) {
				require.NoError(t, faces(t).SetDevice(on))
				defer func() { require.NoError(t, faces(t).SetDevice(Auto)) }()
				options.Steps, options.Noise = new(6), new(0.025)
				samples, err := faces(t).sample(t.Context(), options, recorded(faces64.Reference(t, "noise")))
				require.NoError(t, err)
				require.InDeltaSlice(t, faces64.Reference(t, name), samples[0].Raw().Values, 5e-3)
			})
		}
	}
	check("plain", Options{})
	for task, condition := range map[string]Condition{
		"inpaint": Inpaint(referenceArray(t, "inpaint-measured", 64), pictures.CentreHole(64)),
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
	graphtest.RequireNear(t, []float64{0, 0, 0, 0, 0, 0, 10, 20, 30, 0, 0, 40, 0, 100, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
		got, 1e-12)
}

func TestAGaussianKernelBlursAsPyTorchDoes(t *testing.T) {
	distances := graph.Iota(25).Shift(-12).Square()
	weights := graphtest.Eval(t, distances.Add(distances.Reshape(25, 1)).Scale(-1.0/18).Exp(), nil)
	kernel := &Array{Shape: [3]int{1, 25, 25}, Values: interp.Convert[float32](weights)}
	got := graphtest.Eval(t, Blur{Kernel: kernel}.Apply(referenceArray(t, "clean", 64).Value()), nil)
	require.InDeltaSlice(t, faces64.Reference(t, "deblur-operator"), interp.Convert[float32](got), 1e-5)
}
