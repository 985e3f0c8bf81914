package imagefile

import "image"

// A ycbcrRange says which levels BT.601's planes use.
type ycbcrRange struct {
	black, lumaGain, chromaGain float32
	narrowest                   int // The chroma of a picture that is narrower is not interpolated.
}

// fullRange is JPEG's.
var fullRange = ycbcrRange{0, 1, 1, 5}

// toRGB interpolates halved chroma, as libjpeg and libwebp do. Go's decoders return the planes and leave that to
// their caller; [image.YCbCr.At] repeats each sample, which shows as blocks.
func (r ycbcrRange) toRGB(planes *image.YCbCr) *image.NRGBA {
	size, step := planes.Rect.Size(), chromaSteps[planes.SubsampleRatio]
	smooth := size.X >= r.narrowest && step.X <= 2
	out, columns := image.NewNRGBA(image.Rectangle{Max: size}), chromaTaps(size.X, step.X, smooth)
	for y, row := range chromaTaps(size.Y, step.Y, smooth) {
		near, far := row.near*planes.CStride, row.far*planes.CStride
		chroma := func(plane []uint8, column tap) float32 {
			sum := 9*int(plane[near+column.near]) + 3*int(plane[near+column.far]) +
				3*int(plane[far+column.near]) + int(plane[far+column.far])
			return r.chromaGain * float32((sum+8)/16-128)
		}
		lumas, pixels := planes.Y[y*planes.YStride:], out.Pix[y*out.Stride:]
		for x, column := range columns {
			luma, cb, cr := r.lumaGain*(float32(lumas[x])-r.black), chroma(planes.Cb, column), chroma(planes.Cr, column)
			*(*[4]uint8)(pixels[4*x:]) = [4]uint8{
				level(luma + 1.402*cr), level(luma - 0.344136*cb - 0.714136*cr), level(luma + 1.772*cb), 255,
			}
		}
	}
	return out
}

func level(x float32) uint8 { return uint8(min(max(int(x+0.5), 0), 255)) }

var chromaSteps = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1},
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

// A tap is the two chroma samples of a pixel along one axis, which weigh 3 and 1.
type tap struct{ near, far int }

func chromaTaps(pixels, step int, smooth bool) []tap {
	taps := make([]tap, pixels)
	for i := range taps {
		taps[i] = tap{i / step, i / step}
		if step == 2 && smooth {
			taps[i].far = min(max(i/2+2*(i%2)-1, 0), (pixels-1)/2)
		}
	}
	return taps
}
