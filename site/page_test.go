package site_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/browser"
	"github.com/fmps/fmps/internal/onnx/onnxtest"
)

var screenshot = flag.String("screenshot", "", "save a picture of the page to this file")

func waitForStatus(tab context.Context, t *testing.T, pattern string) string {
	t.Helper()
	status, err := chromedp.Run(tab, chromedp.Poll[string](fmt.Sprintf(`(() => {
		const { textContent, classList } = document.getElementById("status");
		return (/%s/.test(textContent) || classList.contains("failed")) && textContent;
	})()`, pattern), chromedp.WithPollingMutation(), chromedp.WithPollingTimeout(0)))
	require.NoError(t, err)
	require.Regexp(t, pattern, status)
	return status
}

func canvasPixels(tab context.Context, t *testing.T, id string) []int {
	t.Helper()
	return await[[]int](tab, t, fmt.Sprintf(`[...document.getElementById(%q).getContext("2d").getImageData(0, 0, 128, 128).data]`, id))
}

// paint draws a stroke across the middle, where a face has its eyes.
func paint(tab context.Context, t *testing.T) {
	t.Helper()
	box := await[struct{ X, Y, Width float64 }](tab, t, `document.getElementById("mask").getBoundingClientRect().toJSON()`)
	eyes := box.Y + 0.5*box.Width
	require.NoError(t, chromedp.Do(tab, chromedp.DragAndDropXY(box.X+0.38*box.Width, eyes, box.X+0.62*box.Width, eyes)))
}

func TestPaintingOverTheFaceFillsTheHole(t *testing.T) {
	_, address := newHost(t)
	tab := visit(t, browser.SwiftShader, address+"/docs/")
	click := func(id string) { require.NoError(t, chromedp.Do(tab, chromedp.Click(chromedp.CSS("#"+id)))) }
	waitForStatus(tab, t, "^Paint over")
	paint(tab, t)

	// The page answers a click in the middle of a run.
	click("fill")
	waitForStatus(tab, t, "^Step [1-9] ")
	click("cancel")
	waitForStatus(tab, t, "^Cancelled")

	click("fill")
	waitForStatus(tab, t, "^Filled")
	source, mask, result := canvasPixels(tab, t, "source"), canvasPixels(tab, t, "mask"), canvasPixels(tab, t, "result")
	var hole, change, redMinusBlue int
	for i := 0; i < len(mask); i += 4 {
		switch mask[i+3] {
		case 0:
			require.Equal(t, source[i:i+4], result[i:i+4], "outside the hole")
		case 255:
			hole, change, redMinusBlue = hole+1, change+max(result[i]-source[i], source[i]-result[i]), redMinusBlue+result[i]-result[i+2]
		}
	}
	require.Greater(t, hole, 800)
	assert.Positive(t, change/hole, "the hole is redrawn")
	assert.Greater(t, redMinusBlue/hole, 25, "the hole is filled with skin")
	assert.Equal(t, "image/png", await[string](tab, t, `fetch(document.getElementById("download").href).then((r) => r.headers.get("Content-Type"))`))

	if *screenshot != "" {
		picture, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(*screenshot, picture, 0o644))
	}
}

func TestAnOpenedPictureIsRestoredAtItsOwnSize(t *testing.T) {
	_, address := newHost(t)
	tab := visit(t, browser.SwiftShader, address+"/docs/")
	waitForStatus(tab, t, "^Paint over")
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, &image.Gray{Pix: bytes.Repeat([]byte{90}, 45*40), Stride: 45, Rect: image.Rect(0, 0, 45, 40)}))
	file := filepath.Join(t.TempDir(), "grey.png")
	require.NoError(t, os.WriteFile(file, encoded.Bytes(), 0o644))
	require.NoError(t, chromedp.Do(tab, chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file})))
	waitForStatus(tab, t, "^Paint over a scratch")
	assert.Regexp(t, "^45x40 Model photo", await[string](tab, t, "`${result.width}x${result.height} ${credit.textContent}`"))

	paint(tab, t)
	require.NoError(t, chromedp.Do(tab, chromedp.Click(chromedp.CSS("#fill"))))
	waitForStatus(tab, t, "^Filled")
	assert.InDeltaSlice(t, canvasPixels(tab, t, "source"), canvasPixels(tab, t, "result"), 8)
}

func TestThePageTakesOtherModels(t *testing.T) {
	mux, address := newHost(t)
	mux.Handle("/docs/models/mine/", http.StripPrefix("/docs/models/mine", http.FileServerFS(onnxtest.Folder(1))))
	tab := visit(t, browser.SwiftShader, address+"/docs/?model=mine")
	waitForStatus(tab, t, "^Paint over")
	assert.Equal(t, 16, await[int](tab, t, `document.getElementById("mask").width`))
	colour := canvasPixels(tab, t, "source")
	assert.NotEqual(t, colour[0], colour[1])

	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, onnxtest.FolderOf(1, 2)))
	require.NoError(t, chromedp.Do(tab,
		chromedp.Evaluate[chromedp.Void](`document.getElementById("status").textContent = ""`),
		chromedp.SetUploadFiles(chromedp.CSS("#folder"), []string{folder}),
	))
	waitForStatus(tab, t, "^Paint over")
	grey := canvasPixels(tab, t, "source")
	assert.Equal(t, grey[0], grey[1])
	paint(tab, t)
	require.NoError(t, chromedp.Do(tab, chromedp.Click(chromedp.CSS("#fill"))))
	waitForStatus(tab, t, "^Filled")
	assert.Equal(t, grey[:64], canvasPixels(tab, t, "result")[:64])
}

func TestWithoutAnAdapterThePageSaysWhatToDo(t *testing.T) {
	_, address := newHost(t)
	tab := visit(t, browser.None, address+"/docs/")
	assert.Contains(t, waitForStatus(tab, t, "^WebGPU is not available"), "graphics acceleration")
	assert.True(t, await[bool](tab, t, `document.getElementById("new").disabled`))
}
