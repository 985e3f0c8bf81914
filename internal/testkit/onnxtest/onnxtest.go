// Package onnxtest writes small ONNX files for tests.
package onnxtest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is encoded protobuf fields.
type Message []byte

// Bytes returns a field of text, or of messages joined.
func Bytes[T ~string | ~[]byte](tag protowire.Number, parts ...T) Message {
	var contents []byte
	for _, part := range parts {
		contents = append(contents, part...)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, tag, protowire.BytesType), contents)
}

// Ints returns a repeated field of integers.
func Ints(tag protowire.Number, numbers ...int) Message {
	var m Message
	for _, n := range numbers {
		m = protowire.AppendVarint(protowire.AppendTag(m, tag, protowire.VarintType), uint64(n))
	}
	return m
}

// Tensor returns a TensorProto.
func Tensor[T float32 | int64](name string, data []T, shape ...int) Message {
	element := 1
	if _, whole := any(data).([]int64); whole {
		element = 7
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, data) // It cannot fail on these types.
	return slices.Concat(Ints(1, shape...), Ints(2, element), Bytes(8, name), Bytes(9, raw))
}

// Initializer returns the part of a graph that names a tensor.
func Initializer[T float32 | int64](name string, data []T, shape ...int) Message {
	return Bytes(5, Tensor(name, data, shape...))
}

// External is like Initializer, for float32 numbers that lie in another file.
func External(name, location string, offset int, shape ...int) Message {
	entry := func(key, value string) Message { return Bytes(13, Bytes(1, key), Bytes(2, value)) }
	return Bytes(5, Ints(1, shape...), Ints(2, 1), Bytes(8, name), entry("location", location),
		entry("offset", fmt.Sprint(offset)), Ints(14, 1))
}

// Input returns the part of a graph that declares a float32 input. A negative size is dynamic.
func Input(name string, shape ...int) Message { return Bytes(11, port(name, shape)) }

// Output is like Input.
func Output(name string, shape ...int) Message { return Bytes(12, port(name, shape)) }

func port(name string, shape []int) Message {
	var dims []Message
	for _, n := range shape {
		if n < 0 {
			dims = append(dims, Bytes(1, Bytes(2, "n")))
		} else {
			dims = append(dims, Bytes(1, Ints(1, n)))
		}
	}
	return slices.Concat(Bytes(1, name), Bytes(2, Bytes(1, Ints(1, 1), Bytes(2, dims...))))
}

// Attributes holds values of type int, []int, float64 or string.
type Attributes map[string]any

// Node returns the part of a graph for a line such as "y = Add a b". An input "_" is left out.
func Node(line string, attributes ...Attributes) Message {
	outputs, call, _ := strings.Cut(line, "=")
	words := strings.Fields(call)
	parts := []Message{Bytes(4, words[0])}
	for _, input := range words[1:] {
		parts = append(parts, Bytes(1, strings.TrimPrefix(input, "_")))
	}
	for output := range strings.FieldsSeq(outputs) {
		parts = append(parts, Bytes(2, output))
	}
	for _, set := range attributes {
		for _, name := range slices.Sorted(maps.Keys(set)) {
			parts = append(parts, Bytes(5, Bytes(1, name), attribute(set[name])))
		}
	}
	return Bytes(1, parts...)
}

func attribute(value any) Message {
	switch value := value.(type) {
	case int:
		return Ints(3, value)
	case []int:
		return Ints(8, value...)
	case float64:
		return protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(float32(value)))
	default:
		return Bytes(4, fmt.Sprint(value))
	}
}

// Model returns a whole file.
func Model(opset int, graph ...Message) []byte {
	return slices.Concat(Ints(1, 10), Bytes(7, graph...), Bytes(8, Ints(2, opset)))
}

// Config is the model.json of [Folder].
const Config = `{
  "format": 1,
  "name": "tiny",
  "velocity": "model.onnx",
  "shape": [3, 16, 16],
  "prediction": "velocity",
  "time": {"noise": 1, "data": 0},
  "range": [-1, 1]
}`

// Network returns the parts of a graph that computes "v" from "x" and "t": the exact velocity for
// pixels that are independent, with mean 0 and variance 1/4.
func Network() Message {
	return slices.Concat(
		Initializer("one", []float32{1}), Initializer("variance", []float32{0.25}), Initializer("axes", []int64{1, 2, 3}, 3),
		Node("time = Unsqueeze t axes"), Node("a = Sub one time"), Node("av = Mul a variance"), Node("top = Sub time av"),
		Node("aav = Mul a av"), Node("tt = Mul time time"), Node("bottom = Add aav tt"), Node("gain = Div top bottom"),
		Node("v = Mul x gain"),
	)
}

// Folder returns a model folder for [Network]. A negative batch is dynamic.
func Folder(batch int) fstest.MapFS { return FolderOf(batch, 3) }

// FolderOf is [Folder] with any number of channels.
func FolderOf(batch, channels int) fstest.MapFS {
	return fstest.MapFS{
		"model.json": {Data: []byte(strings.Replace(Config, "[3,", fmt.Sprintf("[%d,", channels), 1))},
		"model.onnx": {Data: Model(18, Input("x", batch, channels, 16, 16), Input("t", batch), Network(),
			Output("v", batch, channels, 16, 16))},
	}
}

// GuidedFolder is [Folder] with the guide "tint", which compares mean colours, and an operator that measures them.
func GuidedFolder() fstest.MapFS {
	folder := Folder(-1)
	folder["model.json"].Data = []byte(strings.Replace(Config, `"range"`,
		`"guides": {"tint": {"network": "mean.onnx"}}, "operator": {"network": "mean.onnx"}, "range"`, 1))
	folder["mean.onnx"] = &fstest.MapFile{Data: Model(18, Input("x", 1, 3, -1, -1), Node("y = GlobalAveragePool x"),
		Output("y"))}
	folder["guide.json"] = &fstest.MapFile{Data: []byte(`{"network": "mean.onnx", "crop": [0, 0, 0.5, 1]}`)}
	return folder
}

// TiledFolder is [Folder] for any size, in tiles of up to 32x32.
func TiledFolder() fstest.MapFS {
	config := strings.Replace(Config, "[3, 16, 16]", `[3, 32, 32], "tiles": {"multiple": 4, "margin": 2}`, 1)
	return fstest.MapFS{
		"model.json": {Data: []byte(config)},
		"model.onnx": {Data: Model(18, Input("x", -1, 3, -1, -1), Input("t", -1), Network(), Output("v"))},
	}
}
