package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/testkit/scenario"
)

const doJob = `import("/docs/fmps.js").then(async (api) => {
	const [folder, task, pictures, options] = %s;
	const model = await api.load(folder + "model/");
	try {
		const conditions = task === "generate" ? [] : [api[task](...pictures)];
		const [result] = await model.sample({ ...options, conditions, onNotice() {} });
		const encoded = async (file) => (await (await file).bytes()).toBase64();
		return { saved: await encoded(api.toFile(result)), shown: await encoded(api.toPNG(result)) };
	} finally {
		await model.dispose();
	}
}).catch((error) => ({ failure: error.code + ": " + error.message }))`

// An opener visits an address in some browser. The function that it returns awaits an expression there.
type opener func(t *testing.T, address string) func(t *testing.T, expression string, result any)

func chromium(adapter browser.Adapter) opener {
	return func(t *testing.T, address string) func(*testing.T, string, any) {
		tab := visit(t, adapter, address)
		return func(t *testing.T, expression string, result any) {
			require.NoError(t, json.Unmarshal(await[json.RawMessage](tab, t, expression), result))
		}
	}
}

// cappedChromium's wasm may have 1 GiB.
func cappedChromium(adapter browser.Adapter) opener {
	capped := maps.Clone(adapter)
	capped["js-flags"] = "--wasm-max-mem-pages=16384"
	return chromium(capped)
}

// client does every job in one tab. A script may run in the worker first.
func client(t *testing.T, open opener, prelude string) scenario.Client {
	t.Helper()
	mux, address := newHost(t)
	prependToWorker(t, mux, prelude)
	evaluate, jobs := open(t, address), 0
	return func(t *testing.T, job scenario.Job) (scenario.Result, error) {
		jobs++
		folder, pictures := fmt.Sprintf("/job%d/", jobs), []string{}
		mux.Handle(folder+"model/", http.StripPrefix(folder+"model", http.FileServerFS(job.Model)))
		for i, file := range []scenario.File{job.Picture, job.Mask} {
			if name := fmt.Sprint(folder, i, file.Name); file.Name != "" {
				mux.HandleFunc(name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file.Data) })
				pictures = append(pictures, name)
			}
		}
		args, err := json.Marshal([]any{folder, job.Task, pictures, job.Options})
		require.NoError(t, err)
		var outcome struct {
			scenario.Result
			Failure string
		}
		evaluate(t, fmt.Sprintf(doJob, args), &outcome)
		if outcome.Saved == nil {
			require.Regexp(t, "^(input|model|gpu): ", outcome.Failure)
			return scenario.Result{}, errors.New(outcome.Failure)
		}
		return outcome.Result, nil
	}
}

func TestScenarios(t *testing.T) { scenario.Run(t, client(t, cappedChromium(browser.None), "")) }

func TestAnActivationMayBeAsLargeAsTheAdapterOffers(t *testing.T) {
	job := scenario.Job{Model: scenario.LargeActivation(), Task: "generate", Options: scenario.Options{"steps": 1}}
	offering := forceGPU +
		`Object.defineProperty(GPUSupportedLimits.prototype, "maxStorageBufferBindingSize", { value: %d << 20 })`
	_, err := client(t, cappedChromium(browser.SwiftShader), fmt.Sprintf(offering, 256))(t, job)
	require.NoError(t, err)
	_, err = client(t, cappedChromium(browser.SwiftShader), fmt.Sprintf(offering, 128))(t, job)
	assert.Regexp(t, "^gpu: .*256 MiB is larger than this device's limit of 128 MiB", err)
}
