package e2e_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// overPlainHTTP visits a local address under a name that is not a secure context.
func overPlainHTTP(t *testing.T, address string) user {
	t.Helper()
	lan := browser.Adapter{"host-resolver-rules": "MAP workshop.test 127.0.0.1", "no-proxy-server": true}
	return user{t, visit(t, lan, strings.Replace(address, "127.0.0.1", "workshop.test", 1), onEachPage(userScript))}
}

const cores = `Object.defineProperty(navigator, "hardwareConcurrency", { value: %d });`

func TestAutoChoosesTheDevice(t *testing.T) {
	const asRealGPU = "delete GPUAdapter.prototype.info;"
	const refusing = `GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error("no"));`
	for name, c := range map[string]struct{ page, prelude, want string }{
		"a real GPU":                {"/", asRealGPU, "gpu: unnamed adapter"},
		"a software adapter":        {"/", "", "cpu: CPU, 1 thread"},
		"a GPU that fails to start": {"/", asRealGPU + refusing, "cpu: CPU, 1 thread"},
		"an isolated page":          {"/isolated/", fmt.Sprintf(cores, 3), "cpu: CPU, 3 threads"},
		"no more workers":           {"/isolated/", "self.Worker = undefined", "cpu: CPU, 1 thread"},
	} {
		t.Run(name, func(t *testing.T) {
			mux, address := newHost(t)
			prependToWorker(t, mux, c.prelude)
			assert.Equal(t, c.want, await[string](visit(t, browser.SwiftShader, address+c.page), t,
				`import("/docs/fmps.js").then(({ load }) => load("/tiny/"))
					.then((model) => model.sample().then(() => model.device + ": " + model.adapter))`))
		})
	}
}

func TestATrapInAHelperThreadIsAnError(t *testing.T) {
	mux, address := newHost(t)
	prependToWorker(t, mux, fmt.Sprintf(cores, 3)+`if (self.name) WebAssembly.Instance = function () {
		return { exports: { run() { throw new WebAssembly.RuntimeError("trap"); } } };
	}`)
	assert.Contains(t, await[string](visit(t, browser.None, address+"/isolated/"), t, `import("/docs/fmps.js")
		.then(({ load }) => load("/docs/models/faces/")).then((model) => model.sample({ steps: 1000 })).catch(String)`),
		"a kernel trapped")
}

func TestThePageWorksOverPlainHTTPAndNamesItsDevice(t *testing.T) {
	u := overPlainHTTP(t, tinySite(t)+"?task=denoise")
	require.False(t, ask[bool](u, "isSecureContext"))
	openGrey(u, 20, 20)
	assert.Equal(t, 20, u.run().Rect.Dx())
	u.waitFor(`one(".studio").textContent.includes("On the CPU, 1 thread.")`)
}

func TestTheServedPageIsIsolated(t *testing.T) {
	assert.True(t, ask[bool](newUser(t, tinySite(t)), "crossOriginIsolated"))
}

func example(t *testing.T, name string) *image.NRGBA {
	t.Helper()
	picture, err := imagefile.Read("../examples/" + name + ".png")
	require.NoError(t, err)
	return raster.NRGBA(picture.Image)
}

// A job is a few steps of a bundled model on one of the page's examples, in JavaScript and in Go.
type job struct {
	model, script, prompt string
	condition             fmps.Condition
}

func (j job) onTheGPU(t *testing.T) []byte {
	t.Helper()
	model, err := fmps.Load(models.Folder(j.model))
	require.NoError(t, err)
	defer model.Close()
	require.NoError(t, model.SetDevice(fmps.GPU))
	options := fmps.Options{Conditions: []fmps.Condition{j.condition}, Steps: new(4), Prompt: j.prompt}
	samples, err := model.Sample(t.Context(), options)
	require.NoError(t, err)
	return samples[0].Picture().Pix
}

// expression gives the result's pixels.
func (j job) expression(device fmps.Device) string {
	return fmt.Sprintf(`import("/docs/fmps.js").then(async (api) => {
		const example = (name) => "/docs/examples/" + name + ".png";
		const model = await api.load("/docs/models/%s/", { device: %q });
		const [result] = await model.sample({ conditions: [api.%s], steps: 4, prompt: %q });
		await model.dispose();
		return new Uint8Array(result.data).toBase64();
	})`, j.model, device, j.script, j.prompt)
}

func TestWholeRunsOnTheCPUAgreeWithTheGPU(t *testing.T) {
	sketch := job{models.Faces, `sketch(example("strokes-round"))`, "", fmps.Sketch(example(t, "strokes-round"))}
	want := sketch.onTheGPU(t)
	onTheCPU := func(page, prelude string) []byte {
		mux, address := newHost(t)
		prependToWorker(t, mux, prelude)
		var got []byte
		chromium(browser.None)(t, address+page)(t, sketch.expression(fmps.CPU), &got)
		assert.InDeltaSlice(t, want, got, 1, "%s %s", page, prelude)
		return got
	}
	assert.Equal(t, onTheCPU("/", ""), onTheCPU("/isolated/", fmt.Sprintf(cores, 3)), "threads change nothing")
	onTheCPU("/", "WebAssembly.validate = () => false") // No relaxed SIMD
}
