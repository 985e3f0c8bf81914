package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/fmps"
)

func TestTheReadyFolderWorksOnAnotherHost(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=3")
	u.waitFor(`credit.textContent`)
	u.pick("picture", fileOf(t, "scan #2.png", greyPNG(t, 40, 30, 90)))
	u.waitFor(`one(".stack img")?.naturalWidth === 40`)
	u.stroke("mouse", 0.5)
	u.click("Embed this")
	folder, snippet := u.unzipped("Download a ready folder"), ask[string](u, "snippet.value")
	want := u.run()
	page, err := fs.ReadFile(folder, "index.html")
	require.NoError(t, err)
	assert.Contains(t, string(page), snippet)
	assert.NotContains(t, snippet, "127.0.0.1")

	disk := t.TempDir()
	require.NoError(t, os.CopyFS(disk, folder))
	host := httptest.NewServer(http.StripPrefix("/mine", http.FileServer(http.Dir(disk))))
	defer host.Close()
	reader := newUser(t, host.URL+"/mine/")
	reader.click("Try it")
	reader.done()
	assert.Equal(t, want, reader.savedPicture("Save"))
	assert.Empty(t, ask[[]any](reader, "indexedDB.databases()"), "an embed stores nothing")
}

func TestAnEmbedHasAWidthInAnyParent(t *testing.T) {
	demo := strings.Replace(denoises, " ", ` loading="eager" `, 1)
	u := newUser(t, newDocsHost(t, script+fmt.Sprintf(`<div style="display: flex">%[1]s</div>
		<div style="display: grid; place-content: center">%[1]s</div><table><tr><td>%[1]s</table>`, demo), "").address)
	u.waitFor(`all(".studio").length === 3`)
	for screen, want := range map[int64]float64{1180: 736, 360: 340} {
		u.do(chromedp.EmulateViewport(screen, 900))
		assert.InDeltaSlice(t, []float64{want, want, want}, ask[[]float64](u, `all(".studio").map((s) => s.offsetWidth)`), 5)
	}
}

func TestAnEmbedTakesEverySettingAndFollowsItsAttributes(t *testing.T) {
	model, err := fmps.Load(onnxtest.Folder(-1))
	require.NoError(t, err)
	defer model.Close()
	want, err := model.Sample(t.Context(), fmps.Options{
		Conditions: []fmps.Condition{fmps.Denoise(example(t, "face-small"))}, Method: "fmps", Steps: new(3),
		Strength: new(1.0), Start: new(0.7), Shift: new(2.0), Texture: new(0.4), Noise: new(0.2), Seed: 5,
	})
	require.NoError(t, err)
	u := newUser(t, newDocsHost(t, script+`<fmps-demo model="/tiny/" task="denoise" src="/docs/examples/face-small.png"
		method="fmps" steps="3" strength="1" start="0.7" shift="2"
		texture="0.4" noise="0.2" seed="5"></fmps-demo>`, "").address)
	u.click("Try it")
	u.done()
	assert.InDeltaSlice(t, want[0].Picture().Pix, u.savedPicture("Save").Pix, 1)

	ask[any](u, `one("fmps-demo").alt = "Another text"`)
	u.waitFor(`one(".stack img").alt === "Another text"`)

	// On this clock, any job is long.
	assert.Equal(t, "result", ask[string](u, `(async () => {
		const now = performance.now.bind(performance);
		performance.now = () => 1e6 * now();
		heard.length = 0;
		await one("fmps-demo").run();
		return heard.at(-1);
	})()`))
}

func TestAnEmbedsDownloadCanBeCancelledAndItsFallbackShows(t *testing.T) {
	host := newDocsHost(t, script+strings.Replace(denoises, "></", "><i>Sorry</i></", 1), "")
	var requests atomic.Int32
	host.HandleFunc("/tiny/model.onnx", func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			<-r.Context().Done()
		case 2:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(onnxtest.Folder(-1)["model.onnx"].Data)
		}
	})
	u := newUser(t, host.address)
	u.click("Try it")
	require.Eventually(t, func() bool { return requests.Load() == 1 }, 60e9, 1e7)
	u.waitFor(`!one("i")`)
	u.click("Cancel")
	u.status("^Cancelled")
	u.click("Try it")
	u.status("404")
	u.waitFor(`one("i")`)
	u.click("Try it")
	u.status("^Done")
}
