//go:build firefox

package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/testkit/scenario"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

func firefox(t *testing.T, address string) func(*testing.T, string, any) {
	tab, err := browser.OpenFirefox(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(tab.Close)
	require.NoError(t, tab.Navigate(t.Context(), address))
	return func(t *testing.T, expression string, result any) {
		t.Helper()
		require.NoError(t, tab.Await(t.Context(), expression, result))
	}
}

func TestFirefoxRunsTheScenarios(t *testing.T) { scenario.Run(t, client(t, firefox, "")) }

func TestFirefoxRunsTheJavaScriptAPI(t *testing.T) { testJavaScriptAPI(t, firefox, forceGPU) }

func TestFirefoxMendsPhonePhotos(t *testing.T) { testPhonePhotos(t, firefox) }

func TestFirefoxAgreesWithGoOnEachKindOfJob(t *testing.T) {
	_, address := newHost(t)
	evaluate := firefox(t, address+"/isolated/")
	for _, job := range []job{
		{
			models.Photo, `inpaint(example("scene-scratched"), example("scene-mask"))`, "",
			fmps.Inpaint(example(t, "scene-scratched"), example(t, "scene-mask")),
		},
		{models.Photo, `upscale(example("scene-small"))`, "", fmps.Upscale(example(t, "scene-small"), fmps.DefaultFactor)},
		{models.Photo, `deblur(example("scene-blurred"))`, "", fmps.Deblur(example(t, "scene-blurred"), fmps.Blur{})},
		{models.Photo, `denoise(example("scene-noisy"))`, "", fmps.Denoise(example(t, "scene-noisy"))},
		{
			models.Photo, `colorize(example("face-grey"), { hints: example("face") })`, "",
			fmps.ColorizeWith(example(t, "face-grey"), example(t, "face")),
		},
		{models.Faces, `colorize(example("face-grey"))`, "", fmps.Colorize(example(t, "face-grey"))},
		{models.Faces, `sketch(example("strokes-round"))`, "", fmps.Sketch(example(t, "strokes-round"))},
		{models.Faces, `segmentation(example("layout"))`, "", fmps.Segmentation(example(t, "layout"))},
		{models.Faces, `identity(example("face-other"))`, "", fmps.Identity(example(t, "face-other"))},
		{models.Faces, `style(example("painting-autumn"))`, "red hair", fmps.Style(example(t, "painting-autumn"))},
	} {
		t.Run(job.script, func(t *testing.T) {
			want := job.onTheGPU(t)
			for _, device := range []fmps.Device{fmps.GPU, fmps.CPU} {
				var got []byte
				evaluate(t, job.expression(device), &got)
				assert.InDeltaSlice(t, want, got, 2, device)
			}
		})
	}
}

// The page is worked by its own elements' methods, where Chromium's tests send real input.
func TestFirefoxShowsThePage(t *testing.T) {
	var width int
	firefox(t, tinySite(t)+"?task=generate&model=guided&steps=3")(t, `(async () => {
		const until = async (find) => find() || new Promise((resolve) => setTimeout(resolve, 50)).then(() => until(find));
		const saved = new Promise((resolve) => (HTMLAnchorElement.prototype.click = function () { resolve(this.href); }));
		await until(() => document.querySelector("button.primary")?.textContent);
		document.querySelector("button.primary").click();
		const status = await until(() => [...document.querySelectorAll("[role=status]")]
			.find((s) => /^Done/.test(s.textContent) || s.matches(".failed")));
		if (status.matches(".failed")) throw new Error(status.textContent);
		[...document.querySelectorAll("button")].find((button) => button.textContent === "Save").click();
		return (await createImageBitmap(await (await fetch(await saved)).blob())).width;
	})()`, &width)
	assert.Equal(t, 16, width)
}
