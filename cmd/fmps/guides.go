package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/pkg/fmps"
)

// guideFlags add conditions to any command that writes pictures.
type guideFlags struct {
	Sketch       string             `placeholder:"FILE" help:"A few dark strokes on white to follow."`
	Segmentation string             `placeholder:"FILE" help:"A map to follow, painted in the colours of the model's parts."`
	Identity     string             `placeholder:"FILE" help:"A face to resemble."`
	Style        string             `placeholder:"FILE" help:"A painting whose manner to take."`
	Match        map[string]string  `mapsep:"none" placeholder:"GUIDE=FILE" help:"A reference for a guide of any other name."`
	Network      map[string]string  `mapsep:"none" placeholder:"GUIDE=FILE" help:"A guide's .json or an ONNX file, in place of the model's own."`
	Weight       map[string]float64 `mapsep:"," placeholder:"GUIDE=W" help:"A guide's share among several conditions. The default is 1."`
}

// references returns the file for each guide that is asked for.
func (f guideFlags) references() map[string]string {
	files := map[string]string{
		"sketch": f.Sketch, "segmentation": f.Segmentation, "identity": f.Identity, "style": f.Style,
	}
	maps.DeleteFunc(files, func(_, file string) bool { return file == "" })
	maps.Copy(files, f.Match)
	return files
}

func (f guideFlags) conditions(config fmps.Config, opened *networks) (conditions []fmps.Condition, err error) {
	references := f.references()
	for _, guide := range slices.Concat(slices.Sorted(maps.Keys(f.Network)), slices.Sorted(maps.Keys(f.Weight))) {
		if references[guide] == "" {
			return nil, fmt.Errorf("--network or --weight names the guide %q, which is given no picture", guide)
		}
	}
	for _, guide := range slices.Sorted(maps.Keys(references)) {
		reference, err := readSample(references[guide], config)
		if err != nil {
			return nil, err
		}
		network, err := opened.open(f.Network[guide])
		if err != nil {
			return nil, err
		}
		condition := fmps.Match(guide, reference).Using(network)
		if weight, given := f.Weight[guide]; given {
			condition = condition.Weighted(weight)
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}

// networks are those that a command has opened.
type networks struct {
	all     []*fmps.Network
	sources []source
}

// A source is some files of a folder.
type source struct {
	folder fs.FS
	names  []string
}

func fileSource(file string) source {
	return source{os.DirFS(filepath.Dir(file)), []string{filepath.Base(file)}}
}

// open returns nil for no file. A folder stands for its guide.json.
func (n *networks) open(file string) (*fmps.Network, error) {
	if file == "" {
		return nil, nil
	}
	if isFolder(file) {
		file = filepath.Join(file, "guide.json")
	}
	network, err := n.openIn(folderOf(file))
	if err != nil {
		return nil, fmt.Errorf("network %s: %w", file, err)
	}
	return network, nil
}

func (n *networks) openIn(folder fs.FS, name string) (*fmps.Network, error) {
	network, err := fmps.OpenNetwork(folder, name)
	if err == nil {
		n.all, n.sources = append(n.all, network), append(n.sources, source{folder, append(network.Files(), name)})
	}
	return network, err
}

func (n *networks) close() {
	for _, network := range n.all {
		network.Close()
	}
}
