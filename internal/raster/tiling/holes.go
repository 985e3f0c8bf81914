package tiling

import (
	"image"
	"slices"
)

// windowStep rounds the size of the window around a hole, so that similar holes share their shaders.
const windowStep = 64

// Around covers only the holes of a picture, each with enough of its surroundings. inHole has the
// pixels row by row.
func (r Rules) Around(size image.Point, inHole []bool) ([]Region, error) {
	picture := image.Rectangle{Max: size}
	touchesHole := func(area image.Rectangle) bool {
		area = area.Intersect(picture)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			if slices.Contains(inHole[y*size.X:][area.Min.X:area.Max.X], true) {
				return true
			}
		}
		return false
	}
	groups := r.group(size, touchesHole)
	var all image.Rectangle
	for _, g := range groups {
		all = all.Union(g)
	}

	// Many small holes cost less as one.
	var best []Region
	for _, choice := range [][]image.Rectangle{{all}, groups} {
		regions := make([]Region, len(choice))
		for i, holes := range choice {
			region, err := r.cover(holes.Intersect(picture), r.window(holes, size))
			if err != nil {
				return nil, err
			}
			region.Tiles = slices.DeleteFunc(region.Tiles, func(t Tile) bool { return !touchesHole(t.Share().Intersect(holes)) })
			regions[i] = region
		}
		if best == nil || Pixels(regions) < Pixels(best) {
			best = regions
		}
	}
	return best, nil
}

// Pixels returns how many pixels the regions' tiles have.
func Pixels(regions []Region) int {
	total := 0
	for _, region := range regions {
		for _, t := range region.Tiles {
			total += t.Dx() * t.Dy()
		}
	}
	return total
}

// context is how much a window shows around its holes.
func (r Rules) context() int { return r.roundUp(2*r.Margin + r.Reach) }

// group returns boxes around the holes. Those that are near enough to see each other share a box.
func (r Rules) group(size image.Point, touchesHole func(image.Rectangle) bool) []image.Rectangle {
	var boxes []image.Rectangle
	cell := r.roundUp(16)
	for y := 0; y < size.Y; y += cell {
		for x := 0; x < size.X; x += cell {
			box := image.Rect(x, y, x+cell, y+cell)
			if !touchesHole(box) {
				continue
			}
			near := func(other image.Rectangle) bool { return other.Overlaps(box.Inset(-r.context())) }
			for i := slices.IndexFunc(boxes, near); i >= 0; i = slices.IndexFunc(boxes, near) {
				box, boxes = box.Union(boxes[i]), slices.Delete(boxes, i, i+1)
			}
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// window centres a box of holes as well as the picture's edges allow.
func (r Rules) window(holes image.Rectangle, size image.Point) image.Rectangle {
	around := func(from, to, length int) (int, int) {
		length, step := r.roundUp(length), r.roundUp(windowStep)
		side := min(ceilDiv(to-from+2*r.context(), step)*step, length)
		start := min(max((from+to-side)/2/r.Unit*r.Unit, 0), length-side)
		return start, start + side
	}
	left, right := around(holes.Min.X, holes.Max.X, size.X)
	top, bottom := around(holes.Min.Y, holes.Max.Y, size.Y)
	return image.Rect(left, top, right, bottom)
}
