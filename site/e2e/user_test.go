package e2e_test

import (
	"archive/zip"
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/browser"
)

//go:embed testdata/user.js
var userScript string

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this folder")

// A user works a page with real input events, and finds things by what they say.
type user struct {
	t   *testing.T
	tab context.Context //nolint:containedctx // To chromedp, a tab is a context.
}

func command[P, R any](c cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, c, params)
		return err
	})
}

func onEachPage(script string) chromedp.Action[chromedp.Void] {
	return command(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
}

func newUser(t *testing.T, address string, before ...chromedp.Action[chromedp.Void]) user {
	t.Helper()
	return user{t, visit(t, browser.None, address, append(before, onEachPage(userScript))...)}
}

func ask[T any](u user, script string, args ...any) T {
	u.t.Helper()
	if len(args) > 0 {
		script = fmt.Sprintf(script, args...)
	}
	return await[T](u.tab, u.t, script)
}

func (u user) do(actions ...chromedp.Action[chromedp.Void]) {
	u.t.Helper()
	do(u.tab, u.t, actions...)
}

func (u user) waitFor(condition string, args ...any) {
	u.t.Helper()
	ask[any](u, "until(async () => !!("+condition+"))", args...)
}

type box struct{ X, Y, Width, Height float64 }

func (b box) at(x, y float64) (float64, float64) { return b.X + x*b.Width, b.Y + y*b.Height }

// find waits for the element that an expression gives, and brings it into view.
func (u user) find(expression string) box {
	u.t.Helper()
	return ask[box](u, `until(() => %s, 30).then((e) => (e.scrollIntoView({ block: "center" }), `+
		`e.getBoundingClientRect().toJSON()))`, expression)
}

// press clicks the element that an expression gives. It aims again if the page has moved under the pointer.
func (u user) press(expression string) {
	u.t.Helper()
	for range 5 {
		u.do(chromedp.MouseClickXY(u.find("globalThis.aim = ("+expression+")").at(0.5, 0.5)))
		if ask[bool](u, "!globalThis.aim") {
			return
		}
	}
	u.t.Fatalf("%s cannot be clicked", expression)
}

func (u user) click(label string) {
	u.t.Helper()
	u.press(fmt.Sprintf("labelled(%q)", label))
}

func (u user) fill(field, text string) {
	u.t.Helper()
	ask[any](u, `((field) => (field.focus(), field.select()))(one("[name=%s]"))`, field)
	u.do(chromedp.KeyEvent(text))
}

// status waits for a message that matches, or for a failure.
func (u user) status(pattern string) string {
	u.t.Helper()
	status := ask[string](u,
		`until(() => all("[role=status]").find((s) => new RegExp(%q).test(s.textContent) || `+
			`s.matches(".failed"))?.textContent)`, pattern)
	require.Regexp(u.t, pattern, status)
	return status
}

// start presses the main button.
func (u user) start() {
	u.t.Helper()
	u.press(`one("button.primary")?.textContent && one("button.primary")`)
}

// done waits for a run to end. On a busy machine, that takes agreeing to its estimate.
func (u user) done() {
	u.t.Helper()
	if u.status("^Done|takes about")[0] != 'D' {
		u.click("Run it")
		u.status("^Done")
	}
}

// run returns the main button's result, as it is saved.
func (u user) run() *image.NRGBA {
	u.t.Helper()
	u.start()
	u.done()
	return u.savedPicture("Save")
}

// choose goes to the page's task of this title.
func (u user) choose(title string) {
	u.t.Helper()
	chip := fmt.Sprintf(`all("nav button").find((b) => b.textContent === %q)`, title)
	u.press(chip)
	u.waitFor(`%s.ariaPressed === "true"`, chip)
}

// takeOn makes the entry that is shown the input of the task with this title.
func (u user) takeOn(title string) {
	u.t.Helper()
	u.click("Use as input")
	choice := fmt.Sprintf(`all("[aria-label='For which task'] button").find((b) => b.textContent === %q)`, title)
	u.press(choice)
	u.waitFor(`one("nav [aria-pressed=true]").textContent === %q && !one("[aria-label='For which task']")`, title)
}

func (u user) history() []string {
	u.t.Helper()
	return ask[[]string](u, `all("[aria-label=History] button").map((b) => b.textContent)`)
}

// reload waits until the page has stored its work, and then until it is back.
func (u user) reload() {
	u.t.Helper()
	u.waitFor(`stored.ariaBusy === "false"`)
	u.do(chromedp.Reload())
	u.waitFor(`credit.textContent`)
}

// touch sends one event, with the fingers that are then down.
func (u user) touch(kind input.DispatchTouchEventType, fingers ...[2]float64) {
	u.t.Helper()
	points := []*input.TouchPoint{}
	for i, at := range fingers {
		points = append(points, &input.TouchPoint{X: at[0], Y: at[1], ID: new(float64(i + 1))})
	}
	u.do(command(input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points}))
}

// unzipped clicks a button that saves an archive.
func (u user) unzipped(label string) *zip.Reader {
	u.t.Helper()
	file := u.savedFile(label)
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(u.t, err)
	return archive
}

func (u user) savedFile(label string) []byte {
	u.t.Helper()
	u.press(fmt.Sprintf(`all("button").findLast((b) => b.textContent === %q && b.checkVisibility())`, label))
	return u.fileAt("saved.pop()")
}

// fileAt waits for an expression to give a URL, and fetches that.
func (u user) fileAt(expression string) []byte {
	u.t.Helper()
	file, err := base64.StdEncoding.DecodeString(ask[string](u,
		`until(() => %s).then(fetch).then((r) => r.bytes()).then((bytes) => bytes.toBase64())`, expression))
	require.NoError(u.t, err)
	return file
}

func (u user) savedPicture(label string) *image.NRGBA { return u.decoded(u.savedFile(label)) }

func (u user) decoded(file []byte) *image.NRGBA {
	u.t.Helper()
	picture, err := png.Decode(bytes.NewReader(file))
	require.NoError(u.t, err)
	return raster.NRGBA(picture)
}

const surface = `one("[role=application]")`

// stroke draws across the painting surface at a height, with a mouse or a pen.
func (u user) stroke(pointer input.DispatchMouseEventPointerType, height float64) {
	u.t.Helper()
	area := u.find(surface)
	for i, kind := range []input.DispatchMouseEventType{
		chromedp.MouseMoved, chromedp.MousePressed, chromedp.MouseMoved, chromedp.MouseReleased,
	} {
		x, y := area.at(0.3+0.4*float64(i/2), height)
		u.do(command(input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: x, Y: y, Button: "left", ClickCount: 1, Buttons: int64(min(i, 3-i)), PointerType: pointer,
		}))
	}
}

func (u user) pick(field string, files ...string) {
	u.t.Helper()
	u.do(chromedp.SetUploadFiles(chromedp.CSS("input[name="+field+"]"), files))
}

func (u user) drop(files ...string) {
	u.t.Helper()
	x, y := u.find(`one("h1")`).at(0.5, 0.5)
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: files, DragOperationsMask: 1}
		u.do(command(input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: x, Y: y, Data: data}))
	}
}

func (u user) photograph(name string) {
	u.t.Helper()
	if *screenshots != "" {
		picture, err := chromedp.Run(u.tab, chromedp.FullScreenshot(100))
		require.NoError(u.t, err)
		require.NoError(u.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644))
	}
}

// greyPNG returns a picture of one level, with any rectangles in white.
func greyPNG(t *testing.T, width, height int, level uint8, white ...image.Rectangle) []byte {
	t.Helper()
	picture := &image.Gray{
		Pix: bytes.Repeat([]byte{level}, width*height), Stride: width, Rect: image.Rect(0, 0, width, height),
	}
	for _, area := range white {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			copy(picture.Pix[y*width+area.Min.X:], bytes.Repeat([]byte{255}, area.Dx()))
		}
	}
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, picture))
	return encoded.Bytes()
}

func fileOf(t *testing.T, name string, data []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(file, data, 0o644))
	return file
}
