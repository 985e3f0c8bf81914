//go:build firefox

package e2e_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/testkit/scenario"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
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

func TestFirefoxRunsTheJavaScriptAPI(t *testing.T) { testJavaScriptAPI(t, firefox) }

func TestFirefoxMendsPhonePhotos(t *testing.T) { testPhonePhotos(t, firefox) }

// Both sides take a few steps of the bundled models, from the page's examples.
func TestFirefoxAgreesWithGoOnEachKindOfJob(t *testing.T) {
	example := func(name string) image.Image {
		picture, err := imagefile.Read("../examples/" + name + ".png")
		require.NoError(t, err)
		return picture.Image
	}
	_, address := newHost(t)
	evaluate := firefox(t, address)
	for _, job := range []struct {
		model, script, prompt string
		condition             fmps.Condition
	}{
		{
			models.Photo, `inpaint(example("scene-scratched"), example("scene-mask"))`, "",
			fmps.Inpaint(example("scene-scratched"), example("scene-mask")),
		},
		{models.Photo, `upscale(example("scene-small"))`, "", fmps.Upscale(example("scene-small"), fmps.DefaultFactor)},
		{models.Photo, `deblur(example("scene-blurred"))`, "", fmps.Deblur(example("scene-blurred"), fmps.Blur{})},
		{models.Photo, `denoise(example("scene-noisy"))`, "", fmps.Denoise(example("scene-noisy"))},
		{models.Faces, `colorize(example("face-grey"))`, "", fmps.Colorize(example("face-grey"))},
		{models.Faces, `sketch(example("strokes-round"))`, "", fmps.Sketch(example("strokes-round"))},
		{models.Faces, `segmentation(example("layout"))`, "", fmps.Segmentation(example("layout"))},
		{models.Faces, `identity(example("face-other"))`, "", fmps.Identity(example("face-other"))},
		{models.Faces, `style(example("painting-autumn"))`, "red hair", fmps.Style(example("painting-autumn"))},
	} {
		t.Run(job.script, func(t *testing.T) {
			model, err := fmps.Load(models.Folder(job.model))
			require.NoError(t, err)
			defer model.Close()
			want, err := model.Sample(t.Context(),
				fmps.Options{Conditions: []fmps.Condition{job.condition}, Steps: new(4), Prompt: job.prompt})
			require.NoError(t, err)
			var got []byte
			evaluate(t, fmt.Sprintf(`import("/docs/fmps.js").then(async (api) => {
				const example = (name) => "/docs/examples/" + name + ".png";
				const model = await api.load("/docs/models/%s/");
				const [result] = await model.sample({ conditions: [api.%s], steps: 4, prompt: %q });
				await model.dispose();
				return new Uint8Array(result.data).toBase64();
			})`, job.model, job.script, job.prompt), &got)
			assert.InDeltaSlice(t, want[0].Picture().Pix, got, 2)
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
