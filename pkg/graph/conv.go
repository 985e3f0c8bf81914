package graph

import "cmp"

// Window says how a kernel slides over a picture. Each pair is rows, then columns.
// A zero stride, dilation or number of groups means 1.
type Window struct {
	Stride   [2]int
	Dilation [2]int
	Before   [2]int // zeros added above and on the left
	After    [2]int // zeros added below and on the right
	Groups   int
}

// Conv correlates v, of shape [n, c, h, w], with a kernel of shape [out, c/groups, kh, kw], as
// PyTorch's conv2d does.
func (v Value) Conv(kernel Value, window Window) Value {
	window.Groups = cmp.Or(window.Groups, 1)
	if v.Rank() != 4 || kernel.Rank() != 4 || window.Groups < 1 || v.Size() == 0 || kernel.Size() == 0 ||
		v.Dim(1)%window.Groups != 0 || v.Dim(1)/window.Groups != kernel.Dim(1) || kernel.Dim(0)%window.Groups != 0 {
		Refuse("conv: kernel %v in %d groups does not fit input %v", kernel.Shape(), window.Groups, v.Shape())
	}
	var size [2]int
	for i := range size {
		stride, dilation := cmp.Or(window.Stride[i], 1), cmp.Or(window.Dilation[i], 1)
		before, after := window.Before[i], window.After[i]
		if min(stride, dilation, before, after) < 0 || max(stride, dilation, before, after) > MaxSize {
			Refuse("conv: window %+v is out of range", window)
		}
		room := before + v.Dim(2+i) + after - (kernel.Dim(2+i)-1)*dilation - 1
		if room < 0 {
			Refuse("conv: kernel %v is larger than the padded input %v", kernel.Shape(), v.Shape())
		}
		window.Stride[i], window.Dilation[i], size[i] = stride, dilation, room/stride+1
	}
	return conv(v.Transpose(0, 2, 3, 1), kernel.Transpose(2, 3, 1, 0), window, size).Transpose(0, 3, 1, 2)
}

// Depthwise returns an [OpConv] of planes with one channel each, as a convolution of one picture
// that has the planes for channels.
func Depthwise(v Value) Value {
	x, kernel, window := v.Arg(0), v.Arg(1), v.Attrs().Window
	window.Groups = x.Dim(0)
	kernel = kernel.Broadcast(kernel.Shape().Replace(3, window.Groups)...)
	return conv(x.Transpose(3, 1, 2, 0), kernel, window, [2]int(v.Shape()[1:3])).Transpose(3, 1, 2, 0)
}

// conv is the primitive, with channels last. The result's size takes the place of window.After,
// and window.Before may be negative.
func conv(x, kernel Value, window Window, size [2]int) Value {
	return newValue(OpConv, Shape{x.Dim(0), size[0], size[1], kernel.Dim(3)}, Attrs{Window: window}, x, kernel)
}

// convInputGradient is the transposed convolution. With a stride s, input position s·q + r is only
// reached by the taps s·t + r. So each phase r becomes channels of a convolution with stride 1,
// and no zeros are put between the elements of dy.
func convInputGradient(v, dy Value) Value {
	x, kernel, forward := v.Arg(0), v.Arg(1), v.Attrs().Window
	groups, stride := forward.Groups, forward.Stride
	back := Window{Stride: [2]int{1, 1}, Dilation: forward.Dilation, Groups: groups}
	var taps, size, crop [2]int
	for i, s := range stride {
		if s > 1 {
			kernel, back.Dilation[i] = kernel.spread(i, forward.Dilation[i]), 1
		}
		taps[i] = (kernel.Dim(i) + s - 1) / s
		kernel = kernel.Pad(i, 0, taps[i]*s-kernel.Dim(i), 0)
		crop[i] = (forward.Before[i]%s + s) % s
		back.Before[i] = (taps[i]-1)*back.Dilation[i] - (forward.Before[i]-crop[i])/s
		size[i] = (crop[i] + x.Dim(1+i) + s - 1) / s
	}
	n, in, out := x.Dim(0), kernel.Dim(2), kernel.Dim(3)/groups
	kernel = kernel.Reshape(taps[0], stride[0], taps[1], stride[1], in, groups, out).Flip(0).Flip(2).
		Transpose(0, 2, 6, 5, 1, 3, 4).Reshape(taps[0], taps[1], out, -1)
	phases := conv(dy, kernel, back, size).Reshape(n, size[0], size[1], groups, stride[0], stride[1], in)
	dx := phases.Transpose(0, 1, 4, 2, 5, 3, 6).Reshape(n, size[0]*stride[0], size[1]*stride[1], -1)
	return dx.Slice(1, crop[0], x.Dim(1)).Slice(2, crop[1], x.Dim(2))
}

// convKernelGradient slides dy over the input, with the batch in the role of the channels.
func convKernelGradient(v, dy Value) Value {
	x, kernel, window := v.Arg(0), v.Arg(1), v.Attrs().Window
	n, h, w, in := x.Dim(0), x.Dim(1), x.Dim(2), kernel.Dim(2)
	x = x.Reshape(n, h, w, window.Groups, in).Transpose(4, 1, 2, 3, 0).Reshape(in, h, w, -1)
	window.Stride, window.Dilation = window.Dilation, window.Stride
	return conv(x, dy.Transpose(1, 2, 0, 3), window, [2]int{kernel.Dim(0), kernel.Dim(1)}).Transpose(1, 2, 0, 3)
}
