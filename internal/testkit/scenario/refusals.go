package scenario

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/jpeg"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/fmps"
)

// Refusals checks that each bad job gets an error that names its cause.
func (do Client) Refusals(t *testing.T) {
	for _, jobs := range []map[string]Job{
		badPictures(), badOptions(), generating(badConfigs()), generating(badNetworks()), generating(greedyNetworks()),
	} {
		for want, job := range jobs {
			t.Run(want, func(t *testing.T) {
				if job.Model == nil {
					job.Model = ox.TiledFolder()
				}
				_, err := do(t, job)
				assert.Regexp(t, want, fmt.Sprint(err))
			})
		}
	}
}

func generating(folders map[string]fstest.MapFS) map[string]Job {
	jobs := map[string]Job{}
	for want, folder := range folders {
		jobs[want] = Job{Model: folder, Task: "generate"}
	}
	return jobs
}

// claimingPNG and claimingJPEG return small files whose headers claim a size.
func claimingPNG(width, height uint64) File {
	file := saved(flat(8, 8, 0))
	binary.BigEndian.PutUint64(file.Data[16:], width<<32|height)
	binary.BigEndian.PutUint32(file.Data[29:], crc32.ChecksumIEEE(file.Data[12:29]))
	return file
}

func claimingJPEG(width, height uint32) File {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, flat(8, 8, 0), nil) // A buffer takes anything.
	binary.BigEndian.PutUint32(file.Bytes()[bytes.Index(file.Bytes(), []byte("\xff\xc0"))+5:], height<<16|width)
	return File{"picture.jpg", file.Bytes()}
}

func arrayOf(description, shape, data string) File {
	return File{"array.npy", fmt.Appendf(nil, "\x93NUMPY\x01\x00v\x00%-117s\n%s",
		"{'descr': '"+description+"', 'fortran_order': False, 'shape': "+shape+", }", data)}
}

func badPictures() map[string]Job {
	picture := saved(flat(width, height, 99))
	limit := fmt.Sprintf("over the limit of %d megapixels and %d pixels a side", fmps.MaxPixels/1_000_000, fmps.MaxSide)
	return map[string]Job{
		"60000x60000, " + limit:                  {Task: "denoise", Picture: claimingPNG(60_000, 60_000)},
		"20000x20000, " + limit:                  {Task: "inpaint", Picture: picture, Mask: claimingPNG(20_000, 20_000)},
		"15000x15000, " + limit:                  {Task: "denoise", Picture: claimingJPEG(15_000, 15_000)},
		"70000x1, " + limit:                      {Task: "denoise", Picture: saved(flat(70_000, 1, 0))},
		"the result is 68000x4, " + limit:        {Task: "upscale", Picture: saved(flat(17_000, 1, 0))},
		"would be 12000x12000 .* over the limit": {Task: "upscale", Picture: saved(flat(3000, 3000, 0))},
		"empty or cut short":                     {Task: "denoise", Picture: arrayOf("<f4", "(3, 1048576, 1048576)", "")},
		"holds integers from 200 to 200":         {Task: "denoise", Picture: arrayOf("|u1", "(1, 1, 3)", "\xc8\xc8\xc8")},
		"not a PNG, JPEG, WebP": {
			Task: "denoise", Picture: File{"picture.png", []byte("<!doctype html>")},
		},
		"damaged": {
			Task: "denoise", Picture: File{"half.png", picture.Data[:len(picture.Data)/2]},
		},
		"half.jpg is cut short": {
			Task: "denoise", Picture: File{"half.jpg", bytes.TrimSuffix(claimingJPEG(8, 8).Data, []byte("\xff\xd9"))},
		},
		"15 MiB for its colour profile": {
			Task: "denoise", Picture: withChunk(picture, "iCCP", inflatingToAGigabyte()),
		},
		"is (cut short|damaged)": {
			Task:    "denoise",
			Picture: File{"profile.png", slices.Concat(picture.Data[:33], []byte("\x7f\xff\xff\xffiCCP"), picture.Data[33:])},
		},
		"the mask is 24x16 but the picture is 48x32": {Task: "inpaint", Picture: picture, Mask: saved(flat(24, 16, 255))},
		"the mask marks no hole": {
			Task: "inpaint", Picture: picture, Mask: saved(flat(width, height, 0)),
		},
	}
}

func badOptions() map[string]Job {
	return map[string]Job{
		"steps must be from 1 to 10000, but is 2000000000": {Task: "generate", Options: Options{"steps": 2_000_000_000}},
		"count must be from 1 to 10000, but is 2000000000": {Task: "generate", Options: Options{"count": 2_000_000_000}},
		"over the limit of 150 megapixels in all": {
			Task: "denoise", Picture: saved(flat(500, 500, 0)), Options: Options{"count": 10_000},
		},
		"the prompt is longer than the model's 4 words": {
			Task: "generate", Model: withPrompt(4), Options: Options{"prompt": strings.Repeat("a ", 50_000)},
		},
	}
}

func withPrompt(tokens int) fstest.MapFS {
	folder := edited(withNetwork(ox.Input("text", -1, -1), ox.Node("y = Identity v")), `"range"`,
		`"prompt": {"tokenizer": "tokenizer.json", "encoder": "encoder.onnx"}, "range"`)
	folder["encoder.onnx"] = &fstest.MapFile{Data: ox.Model(18, ox.Input("tokens", 1, tokens),
		ox.Node("text = Neg tokens"), ox.Output("text"))}
	folder["tokenizer.json"] = &fstest.MapFile{Data: []byte(`{"pre_tokenizer": {"type": "Whitespace"}, "padding": {},
		"model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}}`)}
	return folder
}

func badConfigs() map[string]fstest.MapFS {
	config := func(pairs ...string) fstest.MapFS { return edited(ox.TiledFolder(), pairs...) }
	return map[string]fstest.MapFS{
		`unknown key "rnage"`: config("range", "rnage"),
		`"time.noise" must be a number, but got text in quotes`: config(`"noise": 1`, `"noise": "1"`),
		`the key "name" is there twice`:                         config(`"range"`, `"name": "other", "range"`),
		`the key "Name" is there twice`:                         config(`"range"`, `"Name": "other", "range"`),
		"line 9: the last item may have no comma":               config("[-1, 1]", "[-1, 1],"),
		"line 2: JSON has no comments":                          config(`"format": 1,`, `"format": 1, // the newest`),
		"line 3: quotes must be straight":                       config(`"tiny"`, "“tiny”"),
		`line 2: '\\u00a0' may stand only between quotes`:       config(`"format": 1`, "\"format\":\u00a01"),
		"cut short, or lacks a closing bracket":                 config("\n}", ""),
		"not UTF-8":                                             {"model.json": {Data: []byte("\xff\xfe{\x00}\x00")}},
		"model.json: the file is empty":                         {"model.json": {}},
		"HTML page and not JSON":                                config("{\n", "<html>"),
		"format 2 is newer .* upgrade FMPS":                     config(`"format": 1`, `"format": 2, "new": true`),
		"must name an ONNX file inside":                         config("model.onnx", `..\\model.onnx`),
		"exceeded max depth":                                    config("[-1, 1]", strings.Repeat("[", 100_000)),
		"has 5 MiB, over the limit of 4 MiB":                    config("tiny", strings.Repeat("x", 4<<20)),
		"1024x1024 in 1024 channels, over the limit":            edited(anyChannels(), "3, 32, 32", "1024, 1024, 1024"),
		"a fixed length of at most 1024":                        withPrompt(1 << 30),
	}
}

func anyChannels() fstest.MapFS {
	folder := ox.TiledFolder()
	folder["model.onnx"].Data = ox.Model(18, ox.Input("x", 1, -1, -1, -1), ox.Input("t", 1), ox.Network(), ox.Output("v"))
	return folder
}

func badNetworks() map[string]fstest.MapFS {
	file := func(data string) fstest.MapFS {
		return fstest.MapFS{"model.json": ox.TiledFolder()["model.json"], "model.onnx": {Data: []byte(data)}}
	}
	return map[string]fstest.MapFS{
		"HTML page and not the model":     file("<!doctype html>"),
		"Git LFS pointer":                 file("version https://git-lfs.github.com/spec/v1"),
		"the file is cut short":           file(string(ox.TiledFolder()["model.onnx"].Data[:200])),
		"separate file.*model.onnx.data":  withSideFile("model.onnx.data"),
		"lies outside the model's folder": withSideFile("../model.onnx.data"),
		`step 1 of 20 .* not finite`:      withNetwork(ox.Node("y = Sqrt x")),
		`Det \(node "a"\), Relu with alpha \(node "y"\)`: withNetwork(ox.Node("a = Det x"),
			ox.Node("y = Relu a", ox.Attributes{"alpha": 0.1})),
	}
}

// greedyNetworks are small files that ask for much.
func greedyNetworks() map[string]fstest.MapFS {
	repeated := func(n int, part func(i int) ox.Message) (parts ox.Message) {
		for i := range n {
			parts = append(parts, part(i)...)
		}
		return parts
	}
	nested := ox.Node("y = Neg x")
	for range 2000 { // Each If has the last as its branch.
		nested = ox.Bytes(1, ox.Bytes(4, "If"), ox.Bytes(2, "y"),
			ox.Bytes(5, ox.Bytes(1, "then_branch"), ox.Bytes(6, nested)))
	}
	filled := func(sizes ...int64) ox.Message {
		return slices.Concat(ox.Initializer("sizes", sizes, len(sizes)), ox.Node("filled = ConstantOfShape sizes"))
	}
	heavy := withNetwork(repeated(8200, func(i int) ox.Message { return ox.External(fmt.Sprint(i), "weights", 0, 1<<20) }))
	heavy["weights"] = &fstest.MapFile{Data: make([]byte, 4<<20)}
	return map[string]fstest.MapFS{
		`\[1099511627776\] has more than the limit`: withNetwork(ox.Initializer("w", []float32{1}, 1<<40)),
		`\[1048576 1048576\] has more than`:         withNetwork(filled(1<<20, 1<<20)),
		"over the limit of 32 GiB":                  heavy,
		"limit of 100000 nodes":                     withNetwork(bytes.Repeat(ox.Node("y = Neg x"), 100_001)),
		"limit of 16 axes":                          withNetwork(filled(slices.Repeat([]int64{1}, 17)...)),
		`unsupported operators: If`:                 withNetwork(nested),
		"must fit in 256 MiB": withNetwork(ox.Bytes(5, ox.Ints(2, 7),
			ox.Bytes(7, make([]byte, 17<<20)))),
		"takes more than the limit of 256 MiB": withNetwork(ox.Initializer("n", []float32{1 << 20}),
			ox.Node("zero = Sub one one"), bytes.Repeat(ox.Node("y = Range zero n one"), 1000)),
		"more than the limit of 67108864 operations": withNetwork(filled(1<<30), ox.Node("sum = ReduceSum filled"),
			ox.Node("y = Reshape x sum")),
		"a table of .* positions": withNetwork(filled(1<<30), ox.Node("y = ArgMax filled")),
	}
}
