package evaluate

import (
	"image"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/fmps/fmps/internal/raster"
)

// The contact sheet shows so many pictures, each in a square of this side.
const (
	sheetRows = 16
	sheetCell = 128
)

func thumbnail(picture image.Image) image.Image {
	size, filter := picture.Bounds().Size(), draw.Interpolator(draw.CatmullRom)
	longer := max(size.X, size.Y)
	if longer < sheetCell {
		filter = draw.NearestNeighbor
	}
	resized := image.NewNRGBA(image.Rect(0, 0, max(size.X*sheetCell/longer, 1), max(size.Y*sheetCell/longer, 1)))
	filter.Scale(resized, resized.Rect, raster.NRGBA(picture), image.Rectangle{Max: size}, draw.Src, nil)
	return resized
}

// sheet has a row for each picture, and a column for the clean one, the input and each method.
func (r *Report) sheet() image.Image {
	const gap, line = 4, 13
	headings, columns := [][]string{{"clean"}, {"input"}}, [][]image.Image{r.clean, r.given}
	top := line
	for _, row := range r.Methods {
		words := strings.Split(row.Label, ":")
		headings, columns, top = append(headings, words), append(columns, row.results), max(top, line*len(words))
	}
	sheet := image.NewNRGBA(image.Rect(0, 0, len(columns)*(sheetCell+gap)+gap, top+len(r.clean)*(sheetCell+gap)+2*gap))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for i, column := range columns {
		left := gap + i*(sheetCell+gap)
		for k, word := range headings[i] {
			pen := font.Drawer{Dst: sheet, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(left, line*(k+1))}
			pen.DrawString(word)
		}
		for k, picture := range column {
			draw.Draw(sheet, picture.Bounds().Add(image.Pt(left, top+2*gap+k*(sheetCell+gap))), picture, image.Point{}, draw.Src)
		}
	}
	return sheet
}
