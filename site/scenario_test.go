package site_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"net/http"
	"testing"

	"github.com/kovidgoyal/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/browser"
	"github.com/fmps/fmps/internal/scenario"
)

const doJob = `import("/docs/fmps.js").then(async (api) => {
	const [folder, task, pictures, options] = %s;
	const model = await api.load(folder + "model/");
	try {
		const conditions = task === "generate" ? [] : [api[task](...pictures)];
		const [result] = await model.sample({ ...options, conditions, onNotice() {} });
		const file = new Uint8Array(await (await api.toPNG(result)).arrayBuffer());
		return { png: btoa(Array.from(file, (byte) => String.fromCharCode(byte)).join("")) };
	} finally {
		await model.dispose();
	}
}).catch((error) => ({ failure: error.code + ": " + error.message }))`

// client does every job in one tab, whose wasm may have 1 GiB. A script may run in the worker first.
func client(t *testing.T, prelude string) scenario.Client {
	t.Helper()
	mux, address := newHost(t)
	prependToWorker(t, mux, prelude)
	capped := maps.Clone(browser.SwiftShader)
	capped["js-flags"] = "--wasm-max-mem-pages=16384"
	tab, jobs := visit(t, capped, address), 0
	return func(t *testing.T, job scenario.Job) (*image.NRGBA, error) {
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
		outcome := await[struct {
			PNG     []byte
			Failure string
		}](tab, t, fmt.Sprintf(doJob, args))
		if outcome.PNG == nil {
			require.Regexp(t, "^(input|model|gpu): ", outcome.Failure)
			return nil, errors.New(outcome.Failure)
		}
		result, err := png.Decode(bytes.NewReader(outcome.PNG))
		require.NoError(t, err)
		return imaging.Clone(result), nil
	}
}

func TestScenarios(t *testing.T) { scenario.Run(t, client(t, "")) }

func TestAnActivationMayBeAsLargeAsTheAdapterOffers(t *testing.T) {
	job := scenario.Job{Model: scenario.LargeActivation(), Task: "generate", Options: scenario.Options{"steps": 1}}
	offering := `Object.defineProperty(GPUSupportedLimits.prototype, "maxStorageBufferBindingSize", { value: %d << 20 })`
	_, err := client(t, fmt.Sprintf(offering, 256))(t, job)
	require.NoError(t, err)
	_, err = client(t, fmt.Sprintf(offering, 128))(t, job)
	assert.Regexp(t, "^gpu: .*256 MiB is larger than this GPU's limit of 128 MiB", err)
}
