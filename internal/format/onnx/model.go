// Package onnx reads ONNX files, and turns them into graphs.
//
// The field numbers in this package are those of onnx.proto.
package onnx

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// ErrUnsupported is wrapped by the error for a valid model that uses something not implemented.
var ErrUnsupported = errors.New("unsupported")

// Model is a parsed ONNX file. Its weights stay in the files, which are open until Close.
type Model struct {
	Inputs  []Port // without those that an initializer fills
	Outputs []Port

	opset        int
	nodes        []*node
	initializers map[string]Tensor
	files        *folder
	source       *decoder
}

// Port is an input or an output of a model.
type Port struct {
	Name    string
	Element Element
	Shape   []int // nil if the rank is unknown
}

// Dynamic is the size of an axis that a model leaves open.
const Dynamic = -1

// Accepts reports whether a shape fits the port.
func (p Port) Accepts(shape graph.Shape) bool {
	return p.Shape == nil || slices.EqualFunc(p.Shape, shape, func(want, got int) bool {
		return want == Dynamic || want == got
	})
}

// Filled returns the port's shape, with the batch size for what it leaves open.
func (p Port) Filled(batch int) graph.Shape {
	if p.Shape == nil {
		return graph.Shape{batch}
	}
	shape := slices.Clone(p.Shape)
	for axis, n := range shape {
		if n == Dynamic {
			shape[axis] = batch
		}
	}
	return shape
}

// Open reads a model. It fails with one error that lists all that the model needs and this package lacks.
func Open(fsys fs.FS, name string) (*Model, error) {
	m := &Model{initializers: map[string]Tensor{}, files: &folder{fsys: fsys, dir: path.Dir(name)}}
	d, err := m.files.open(path.Base(name))
	if err != nil {
		m.Close()
		return nil, err
	}
	m.source = d
	if err = m.parse(d); err == nil {
		err = m.checkSupport()
	}
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// Files lists the model's file, and those that hold its weights.
func (m *Model) Files() []string {
	var names []string
	for name := range m.files.decoders {
		names = append(names, path.Join(m.files.dir, name))
	}
	slices.Sort(names)
	return names
}

// Close closes the model's files. Graphs built from it can no longer be loaded.
func (m *Model) Close() { m.files.close() }

func (m *Model) parse(d *decoder) error {
	if err := refuseImpostor(d); err != nil {
		return err
	}
	hasOpsets := false
	for f := range d.fields(extent{0, d.size}) {
		switch f.tag {
		case 7:
			m.parseGraph(d, f.contents)
		case 8:
			m.parseOpset(d, f.contents)
			hasOpsets = true
		}
	}
	if d.err == nil && (len(m.Outputs) == 0 || !hasOpsets) {
		return fmt.Errorf("it holds no ONNX graph: %w", errDamaged)
	}
	return d.err
}

// refuseImpostor names the files that commonly arrive in a model's place.
func refuseImpostor(d *decoder) error {
	switch head := d.peek(extent{0, min(d.size, 64)}); {
	case d.size == 0:
		return errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer and not the model; run git lfs pull")
	case bytes.HasPrefix(bytes.TrimLeft(head, "\uFEFF \t\r\n"), []byte("<")):
		return errors.New("this is an HTML page and not the model; check its address")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return errors.New("this is a zip archive, such as a PyTorch checkpoint; export the model to ONNX")
	default:
		return nil
	}
}

func (m *Model) parseOpset(d *decoder, message extent) {
	var domain string
	var version int
	for f := range d.fields(message) {
		switch f.tag {
		case 1:
			domain = d.text(f)
		case 2:
			version = int(f.number)
		}
	}
	if isStandard(domain) {
		m.opset = version
	}
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func (m *Model) parseGraph(d *decoder, message extent) {
	for f := range d.fields(message) {
		switch f.tag {
		case 1:
			m.nodes = append(m.nodes, parseNode(d, f.contents, m.files))
		case 5:
			name, tensor := parseTensor(d, f.contents, m.files)
			m.initializers[name] = tensor
		case 11:
			m.Inputs = append(m.Inputs, parsePort(d, f.contents))
		case 12:
			m.Outputs = append(m.Outputs, parsePort(d, f.contents))
		}
		d.limit("nodes", len(m.nodes), mostNodes)
		d.limit("initializers", max(len(m.initializers), len(m.Inputs)), mostNodes) // Old exporters list those as inputs.
		d.limit("outputs", len(m.Outputs), longestList)
	}
	m.nodes = sortNodes(m.nodes)
	m.Inputs = slices.DeleteFunc(m.Inputs, func(p Port) bool { _, filled := m.initializers[p.Name]; return filled })
}

func parsePort(d *decoder, message extent) Port {
	name, _ := d.child(message, 1)
	port := Port{Name: d.text(name)}
	anyType, _ := d.child(message, 2)
	tensorType, _ := d.child(anyType.contents, 1)
	element, _ := d.child(tensorType.contents, 1)
	port.Element = Element(element.number)
	if _, ok := elementTypes[port.Element]; !ok {
		d.fail(fmt.Errorf("%q: %w", port.Name, port.Element.unsupported()))
	}
	if shape, ranked := d.child(tensorType.contents, 2); ranked {
		port.Shape = []int{}
		for dim := range d.fields(shape.contents) {
			size, fixed := d.child(dim.contents, 1)
			if !fixed || size.number > math.MaxInt32 {
				port.Shape = append(port.Shape, Dynamic)
			} else {
				port.Shape = append(port.Shape, int(size.number))
			}
			d.limit("axes", len(port.Shape), highestRank)
		}
	}
	return port
}
