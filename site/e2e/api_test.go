package e2e_test

import (
	"fmt"
	"image"
	"image/png"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/fmps"
)

// TestJavaScriptAPI runs each function that testdata/api.js exports.
func TestJavaScriptAPI(t *testing.T) {
	t.Run("gpu", func(t *testing.T) { testJavaScriptAPI(t, chromium(browser.SwiftShader), forceGPU) })
	t.Run("cpu", func(t *testing.T) { testJavaScriptAPI(t, chromium(browser.None), "") })
}

func testJavaScriptAPI(t *testing.T, open opener, prelude string) {
	t.Helper()
	mux, address := newHost(t)
	prependToWorker(t, mux, prelude)
	evaluate := open(t, address)
	var names []string
	evaluate(t, `import("/testdata/api.js").then(Object.keys)`, &names)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			evaluate(t, fmt.Sprintf(`import("/testdata/api.js").then((tests) => tests.%s()).then(() => true)`, name), new(bool))
		})
	}
}

func TestTheBrowserAndGoAgree(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 16, 16))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i * 37)
	}
	model, err := fmps.Load(onnxtest.Folder(-1))
	require.NoError(t, err)
	defer model.Close()
	samples, err := model.Sample(t.Context(), fmps.Options{Conditions: []fmps.Condition{fmps.Deblur(picture,
		fmps.Blur{Sigma: new(1.0)})}, Seed: 1 << 40, Noise: new(0.1)})
	require.NoError(t, err)

	mux, address := newHost(t)
	mux.HandleFunc("/picture.png", func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, png.Encode(w, picture))
	})
	tab := visit(t, browser.None, address)
	got := await[[]int](tab, t, `import("/docs/fmps.js").then(async ({ load, deblur }) => {
		const model = await load("tiny");
		const [result] = await model.sample({ conditions: [deblur("picture.png", { sigma: 1 })], seed: 2 ** 40, noise: 0.1 });
		return [...result.data];
	})`)
	assert.InDeltaSlice(t, samples[0].Picture().Pix, got, 1)
}

// outcome loads the tiny model through a script, and says how each of two runs ends.
const outcome = `import(%q).then(async ({ load }) => {
	const explain = (error) => error.code + ": " + error.message;
	const run = (model) => model.sample({ steps: 50 }).then(() => "ok", explain);
	return load("/tiny/", { device: %q }).then(async (model) => (await run(model)) + ", " + (await run(model)), explain);
})`

func TestTheScriptWorksFromASecondOrigin(t *testing.T) {
	_, page := newHost(t)
	_, scripts := newHost(t)
	assert.Equal(t, "ok, ok",
		await[string](visit(t, browser.None, page), t, fmt.Sprintf(outcome, scripts+"/docs/fmps.js", "auto")))
	assert.Equal(t, "ok, ok",
		await[string](visit(t, browser.None, page+"/isolated/"), t, fmt.Sprintf(outcome, scripts+"/docs/fmps.js", "auto")))
}

func TestTroubleInTheWorkerIsNamed(t *testing.T) {
	for name, c := range map[string]struct{ prelude, want string }{
		"no WebGPU":       {`delete WorkerNavigator.prototype.gpu`, "^no-webgpu: .* in this worker"},
		"no wasm":         {`self.fetch = async () => new Response("", { status: 404 })`, "^worker: .*wasm.*404"},
		"a broken script": {`throw new Error("oops")`, "^worker: .*oops"},
		"a lost device": {`{
			let calls = 0;
			const { createCommandEncoder } = GPUDevice.prototype;
			GPUDevice.prototype.createCommandEncoder = function () {
				if (++calls === 20) this.destroy();
				return createCommandEncoder.call(this);
			};
		}`, "^device-lost: .*, ok$"},
		"a GPU error": {`{
			const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
			GPUComputePassEncoder.prototype.dispatchWorkgroups = function () {
				GPUComputePassEncoder.prototype.dispatchWorkgroups = dispatchWorkgroups;
				this.dispatchWorkgroups(1 << 20);
			};
		}`, "(?s)^gpu: .*1048576.*, ok$"},
	} {
		t.Run(name, func(t *testing.T) {
			mux, address := newHost(t)
			prependToWorker(t, mux, c.prelude)
			assert.Regexp(t, c.want,
				await[string](visit(t, browser.SwiftShader, address), t, fmt.Sprintf(outcome, "/docs/fmps.js", "gpu")))
		})
	}
}

func TestThePageOffersEveryMethod(t *testing.T) {
	_, address := newHost(t)
	assert.Equal(t, fmps.Methods(), ask[[]string](newUser(t, address+"/docs/"),
		`until(() => one("select[name=method]")).then((s) => [...s.options].slice(1).map((o) => o.value))`))
}
