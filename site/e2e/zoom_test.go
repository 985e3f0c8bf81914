package e2e_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

// views returns where the input and the result lie in their frames.
func (u user) views() []string {
	u.t.Helper()
	return ask[[]string](u,
		`all(".stack").map(({ style: s }) => [s.left, s.top, s.width].map(parseFloat).map(Math.round).join())`)
}

func TestBothPicturesZoomAndPanTogether(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=2")
	openGrey(u, 400, 400)
	brush := func() float64 { return ask[float64](u, `one("[name=size]").valueAsNumber`) }
	assert.InDelta(t, 24.0/400, brush(), 0.005)
	x, y := u.find(surface).at(0.25, 0.25)
	mouse := func(kind input.DispatchMouseEventType, x, y, wheel float64) {
		u.do(command(input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: x, Y: y, DeltaX: 1e-9, DeltaY: wheel, Button: "left", Buttons: 1, ClickCount: 1,
		}))
	}
	mouse("mouseWheel", x, y, -120)
	mouse("mouseWheel", x, y, -120)
	u.waitFor(`one(".stack").style.width.startsWith("200")`)
	assert.Equal(t, []string{"-25,-25,200", "-25,-25,200"}, u.views(), "what is under the pointer stays there")

	u.click("Move")
	area := u.find(surface)
	x, y = area.at(0.5, 0.5)
	mouse("mousePressed", x, y, 0)
	mouse("mouseMoved", x-area.Width/4, y, 0)
	mouse("mouseReleased", x-area.Width/4, y, 0)
	assert.Equal(t, []string{"-50,-25,200", "-50,-25,200"}, u.views())
}

func TestAPanoramaAndACornerCanBePainted(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint")
	openGrey(u, 6000, 400)
	assert.Greater(t, ask[float64](u, `one(".stack").getBoundingClientRect().height`), 120.0)
	openGrey(u, 100, 100)
	u.do(chromedp.MouseClickXY(u.find(surface).at(0.95, 0.05)))
	assert.EqualValues(t, 255, u.savedPicture("Save mask").NRGBAAt(95, 5).R)
}

func TestAPhoneShowsEverythingAtOnceAndAPinchZooms(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=2",
		chromedp.EmulateViewport(390, 750, chromedp.EmulateMobile, chromedp.EmulateTouch))
	openGrey(u, 60, 80)
	x, y := u.find(surface).at(0.5, 0.5)
	u.touch("touchStart", [2]float64{x - 20, y})
	u.touch("touchStart", [2]float64{x - 20, y}, [2]float64{x + 20, y})
	for spread := 25.0; spread <= 60; spread += 5 {
		u.touch("touchMove", [2]float64{x - spread, y}, [2]float64{x + spread, y})
	}
	u.touch("touchEnd")
	u.waitFor(`Math.abs(parseFloat(one(".stack").style.height) - 300) < 10`)
	u.start()
	u.status("Paint something first")

	x, y = u.find(surface).at(0.5, 0.5)
	u.touch("touchStart", [2]float64{x, y})
	u.touch("touchEnd")
	u.waitFor(`isPainted(0.5, 0.5)`)
	ask[any](u, `scrollTo(0, 0), one("button.primary").click()`)
	u.done()
	assert.Empty(t, ask[[]string](u, `all(".frame, button.primary, [role=status]").filter((e) =>
		((box) => box.top < -1 || box.bottom > innerHeight + 1)(e.getBoundingClientRect())).map((e) => e.className)`))
	u.photograph("phone")
	assert.Empty(t, ask[[]string](u, `all("button, input, select, summary").filter((e) => e.checkVisibility() &&
		Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML)`))
}
