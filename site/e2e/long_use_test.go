package e2e_test

import (
	_ "embed"
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/internal/testkit/browser"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

//go:embed testdata/meter.js
var meterScript string

const askMeter = `new Promise((resolve) => {
	const channel = new BroadcastChannel("meter");
	channel.onmessage = ({ data }) => (channel.close(), resolve(data));
	channel.postMessage("");
})`

// manyRuns changes the size with each run, cancels every third, and loads the model anew for every tenth.
const manyRuns = `(async () => {
	const { load, denoise, toPNG } = await import("/docs/fmps.js");
	const [survivor, other] = document.querySelectorAll("fmps-demo");
	let model;
	for (let i = 0; i < %d; i++) {
		if (i %% 10 === 0) {
			await model?.dispose();
			model = await load("/weighty/");
			const copy = Object.assign(other.cloneNode(), { model: "/guided/" });
			await document.body.appendChild(copy).run();
			copy.remove();
			const loading = new AbortController();
			await load("/weighty/", { signal: loading.signal,
				onProgress: ({ file }) => file === "model.onnx" && loading.abort() }).catch(() => {});
		}
		const [controller, picture] = [new AbortController(), new ImageData(20 + 4 * (i %% 4), 32)];
		picture.data.fill(200);
		const onStep = () => i %% 3 === 0 && controller.abort();
		const run = model.sample({ conditions: [denoise(await toPNG(picture))], noise: 0.1, steps: 4,
			onStep, signal: controller.signal });
		await run.catch((error) => { if (error.name !== "AbortError") throw error; });
	}
	await model.dispose();
	let results = 0;
	survivor.addEventListener("result", () => results++, { once: true });
	await survivor.run();
	const { bytes } = await performance.measureUserAgentSpecificMemory();
	return { ...(await ` + askMeter + `), jsHeap: bytes, results };
})()`

type holding struct{ Buffers, GoHeap, CPUMemory, JSHeap, Results int }

func TestMemoryStaysFlatInLongUse(t *testing.T) {
	t.Run("gpu", func(t *testing.T) {
		first, last := useForLong(t, forceGPU, 20)
		assert.Positive(t, first.Buffers, "it keeps its weights")
		assert.Equal(t, first.Buffers, last.Buffers)
	})
	t.Run("cpu", func(t *testing.T) {
		first, last := useForLong(t, "", 100)
		assert.Positive(t, first.CPUMemory)
		assert.LessOrEqual(t, last.CPUMemory, first.CPUMemory+1<<18)
	})
}

// useForLong returns what is held after so many runs, and after three times as many.
func useForLong(t *testing.T, prelude string, runs int) (first, last holding) {
	t.Helper()
	mux, address := newHost(t)
	prependToWorker(t, mux, prelude+meterScript)
	weighty := ox.TiledFolder()
	weighty["model.onnx"].Data = ox.Model(18, ox.Input("x", -1, 3, -1, -1), ox.Input("t", -1),
		ox.Initializer("w", make([]float32, 3*3*11*11), 3, 3, 11, 11),
		ox.Node("v = Conv x w", ox.Attributes{"auto_pad": "SAME_UPPER"}), ox.Output("v"))
	mux.Handle("/weighty/", http.StripPrefix("/weighty", http.FileServerFS(weighty)))
	mux.HandleFunc("/isolated", func(w http.ResponseWriter, _ *http.Request) { // Only such a page may measure its memory.
		isolate(w)
		_, _ = fmt.Fprint(w, "<!doctype html>", script, `<fmps-demo model="/weighty/" steps="2"></fmps-demo>`, denoises)
	})
	eager := maps.Clone(browser.SwiftShader)
	eager["enable-blink-features"] = "ForceEagerMeasureMemory"
	tab := visit(t, eager, address+"/isolated")

	var rounds [3]holding
	for i := range rounds {
		rounds[i] = await[holding](tab, t, fmt.Sprintf(manyRuns, runs))
	}
	t.Logf("after each %d runs: %+v", runs, rounds)
	first, last = rounds[0], rounds[2]
	assert.Equal(t, 1, last.Results, "the embed that stayed still works")
	assert.LessOrEqual(t, last.GoHeap, first.GoHeap+2<<20)
	assert.LessOrEqual(t, last.JSHeap, first.JSHeap+1<<19, "JavaScript's heaps, in the page and the worker")
	return first, last
}
