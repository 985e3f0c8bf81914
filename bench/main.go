// Command bench times a guided step of faces64 beside jax-js, in one Chromium, and checks both
// outputs. Run it with make bench, on an idle machine.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"

	"github.com/chromedp/chromedp"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/fmps/fmps/internal/browser"
	"github.com/fmps/fmps/internal/bundle"
	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/internal/faces64"
	"github.com/fmps/fmps/internal/onnx"
	"github.com/fmps/fmps/internal/server"
	"github.com/fmps/fmps/pkg/fmps"
)

const rounds, steps = 5, 20

type timing struct {
	First         float64
	Steps, Output []float64
}

func (t timing) median() float64 { return slices.Sorted(slices.Values(t.Steps))[len(t.Steps)/2] }

type report struct {
	Adapter     string
	LongestTask float64
	Ours, Jax   timing
}

func main() {
	log.SetFlags(0)
	if err := run(context.Background()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context) error {
	job := map[string]any{"rounds": rounds, "steps": steps}
	for name, file := range map[string]string{"x": "input_0", "t": "input_1", "cotangent": "cotangent_0"} {
		var err error
		if job[name], err = testCase(file); err != nil {
			return err
		}
	}
	r, err := measure(ctx, job)
	if err != nil {
		return err
	}
	gradient, err := testCase("gradient_0")
	if err != nil {
		return err
	}
	picture, err := nativeResult(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(near("jax-js's gradient", gradient, r.Jax.Output, 0.01), near("our picture", picture, r.Ours.Output, 0.01)); err != nil {
		return err
	}

	fmt.Printf("Adapter: %s. Median of %d rounds of %d steps; both outputs checked.\n\n", r.Adapter, rounds, steps)
	fmt.Println("| | Step | Load to first step |\n|---|---|---|")
	fmt.Printf("| FMPS, a whole guided step | %.0f ms | %.1f s |\n", r.Ours.median(), r.Ours.First/1000)
	fmt.Printf("| jax-js, the gradient alone | %.0f ms | %.1f s |\n\n", r.Jax.median(), r.Jax.First/1000)
	fmt.Printf("Ratio: %.1fx. While FMPS sampled, the main thread was held for at most %.0f ms.\n", r.Jax.median()/r.Ours.median(), r.LongestTask)
	return nil
}

func measure(ctx context.Context, job map[string]any) (report, error) {
	site, err := os.MkdirTemp("", "bench")
	if err != nil {
		return report{}, err
	}
	defer func() { _ = os.RemoveAll(site) }()
	script := api.BuildOptions{EntryPoints: []string{"bench/bench.ts"}, Outfile: filepath.Join(site, "bench.js"), Format: api.FormatESModule}
	if err := errors.Join(bundle.Site(ctx, ".", site), bundle.Script(script)); err != nil {
		return report{}, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", server.Tree{Site: os.DirFS(site)})
	mux.Handle("/models/faces64/", http.StripPrefix("/models/faces64", http.FileServerFS(faces64.Folder)))
	mux.Handle("/faces64-decomposed.onnx", http.FileServer(http.Dir("bench")))
	mux.HandleFunc("/mask.png", func(w http.ResponseWriter, _ *http.Request) { _ = png.Encode(w, mask()) })
	mux.HandleFunc("/blank", func(http.ResponseWriter, *http.Request) {})
	host := httptest.NewServer(mux)
	defer host.Close()

	tab, stop, err := browser.Open(ctx, browser.SwiftShader)
	if err != nil {
		return report{}, err
	}
	defer stop()
	if err := chromedp.Do(tab, chromedp.Navigate(host.URL+"/blank")); err != nil {
		return report{}, err
	}
	text, err := json.Marshal(job)
	if err != nil {
		return report{}, err
	}
	return browser.Await[report](tab, fmt.Sprintf(`import("/bench.js").then((bench) => bench.measure(%s))`, text))
}

func mask() image.Image {
	m := image.NewGray(image.Rect(0, 0, 64, 64))
	draw.Draw(m, m.Rect.Inset(16), image.White, image.Point{}, draw.Src)
	return m
}

// testCase returns one of the tensors that PyTorch computed.
func testCase(name string) ([]float64, error) {
	tensor, err := onnx.ReadTensor(os.DirFS("internal/faces64/test_data_set_0"), name+".pb")
	if err != nil {
		return nil, err
	}
	return eval.Run(tensor.Value, nil)
}

// nativeResult makes the browser's picture again on native WebGPU, whose steps the tests compare with PyTorch's.
func nativeResult(ctx context.Context) ([]float64, error) {
	file, err := os.Open("site/src/example.png")
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	example, err := png.Decode(file)
	if err != nil {
		return nil, err
	}
	model, err := fmps.Load(faces64.Folder)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	samples, err := model.Sample(ctx, fmps.Options{Conditions: []fmps.Condition{fmps.Inpaint(example, mask())}, Steps: new(steps)})
	if err != nil {
		return nil, err
	}
	var levels []float64
	for _, level := range samples[0].Picture().Pix {
		levels = append(levels, float64(level))
	}
	return levels, nil
}

// near allows errors up to a share of the largest expected magnitude.
func near(what string, want, got []float64, tolerance float64) error {
	limit := tolerance * max(slices.Max(want), -slices.Min(want))
	if !slices.EqualFunc(want, got, func(a, b float64) bool { return math.Abs(a-b) <= limit }) {
		return fmt.Errorf("%s is wrong by more than %g", what, limit)
	}
	return nil
}
