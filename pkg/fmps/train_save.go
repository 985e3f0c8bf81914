package fmps

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/onnx"
)

// Save hands over each file of a model folder that has the averaged weights, and this name unless it is empty.
// The network keeps its file's name, and its weights have that name with ".data" added. model.json comes last.
func (t *Trainer) Save(ctx context.Context, name string, write func(file string, contents []byte) error) error {
	if err := t.check(); err != nil {
		return err
	}
	averages := map[string][]float32{}
	for i, p := range t.parameters {
		averages[p.name] = t.states[i*stateParts+averagePart]
	}
	config := t.model.Config()
	config.Name = cmp.Or(name, config.Name)
	weights := config.Velocity + ".data"
	var data bytes.Buffer
	structure, unsaved := t.model.velocity.Save(&data, onnx.Saving{Location: path.Base(weights), Replaced: averages})
	text, unwritten := json.MarshalIndent(config, "", "  ")
	files, err := t.model.Files(ctx)
	if err = errors.Join(unsaved, unwritten, err); err != nil {
		return err
	}
	for _, file := range files {
		if file == "model.json" || slices.Contains(t.model.velocity.Files(), file) {
			continue
		}
		contents, err := fs.ReadFile(t.model.folderFor(ctx), file)
		if err == nil {
			err = write(file, contents)
		}
		if err != nil {
			return err
		}
	}
	if err := write(weights, data.Bytes()); err != nil {
		return err
	}
	if err := write(config.Velocity, structure); err != nil {
		return err
	}
	return write("model.json", append(text, '\n'))
}

// A checkpoint is this, and then every state as float32.
type checkpointHeader struct {
	Run   [sha256.Size]byte
	Steps int64
}

// ErrOtherRun means that a checkpoint is not of this training.
var ErrOtherRun = errors.New("the checkpoint is of another model, other examples, another batch or another seed")

// Checkpoint writes all that is needed to go on later.
func (t *Trainer) Checkpoint(w io.Writer) error {
	if err := t.check(); err != nil {
		return err
	}
	return errors.Join(binary.Write(w, binary.LittleEndian, checkpointHeader{t.identity(), int64(t.steps)}), binary.Write(w, binary.LittleEndian, slices.Concat(t.states...)))
}

// Resume goes back to a checkpoint of a trainer that was made in the same way.
func (t *Trainer) Resume(r io.Reader) error {
	if err := t.check(); err != nil {
		return err
	}
	var header checkpointHeader
	err := binary.Read(r, binary.LittleEndian, &header)
	if err == nil && header.Run != t.identity() {
		return ErrOtherRun
	}
	states := make([][]float32, len(t.states))
	for i := 0; i < len(states) && err == nil; i++ {
		states[i] = make([]float32, len(t.states[i]))
		err = binary.Read(r, binary.LittleEndian, states[i])
	}
	if err != nil {
		return fmt.Errorf("the checkpoint is cut short: %w", err)
	}
	t.states, t.steps = states, int(header.Steps)
	return nil
}

// identify tells this training from others. The rate is left out, so that a run can go on at a lower one.
func (t *Trainer) identify() [sha256.Size]byte {
	description := fmt.Append(nil, t.origin, t.lesson.seed, t.lesson.shape)
	for _, example := range t.lesson.examples {
		description = append(description, hashOf(example.array(example.size).Values)...)
	}
	return sha256.Sum256(description)
}

func hashOf(arrays ...[]float32) []byte {
	hash := sha256.New()
	for _, numbers := range arrays {
		_ = binary.Write(hash, binary.LittleEndian, numbers) // A hash takes anything.
	}
	return hash.Sum(nil)
}
