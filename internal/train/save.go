package train

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/format/onnx"
)

// Save hands over each file of a model folder that has the averaged weights. model.json comes last.
func (t *Trainer) Save(ctx context.Context, name string, write func(file string, contents []byte) error) error {
	averages := map[string][]float32{}
	for i, p := range t.parameters {
		averages[p.name] = t.states[i*statesPerParameter+average]
	}
	config := t.model.Config
	config.Name = cmp.Or(name, config.Name)
	location := config.Velocity + ".data"
	var data bytes.Buffer
	structure, unsaved := t.model.File.Save(&data, onnx.Saving{Location: path.Base(location), Replaced: averages})
	text, unwritten := json.MarshalIndent(config, "", "  ")
	files, err := t.model.Files(ctx)
	if err = errors.Join(unsaved, unwritten, err); err != nil {
		return err
	}
	for _, file := range files {
		if file == "model.json" || slices.Contains(t.model.File.Files(), file) {
			continue
		}
		contents, err := fs.ReadFile(t.model.Folder(ctx), file)
		if err == nil {
			err = write(file, contents)
		}
		if err != nil {
			return err
		}
	}
	if err := write(location, data.Bytes()); err != nil {
		return err
	}
	if err := write(config.Velocity, structure); err != nil {
		return err
	}
	return write("model.json", append(text, '\n'))
}
