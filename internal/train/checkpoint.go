package train

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A checkpoint is this line, a checkpointHeader, and then every state as float32. Format 1 has no such line.
const checkpointSignature = "FMPS checkpoint 2\n"

type checkpointHeader struct {
	Run   [sha256.Size]byte
	Steps int64
}

// Package fmps documents these.
var (
	ErrOtherRun   = errors.New("the checkpoint is of another model, other examples, another batch or another seed")
	ErrUnverified = errors.New("or its examples were decoded differently")
)

// Checkpoint writes all that is needed to go on later.
func (t *Trainer) Checkpoint(w io.Writer) error {
	header := checkpointHeader{t.identity(), int64(t.steps)}
	for _, part := range []any{[]byte(checkpointSignature), header, slices.Concat(t.states...)} {
		if err := binary.Write(w, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}

// Resume goes back to a checkpoint of a trainer that was made in the same way.
func (t *Trainer) Resume(r io.Reader) error {
	return t.restore(r, func(header checkpointHeader, format1 bool) error {
		switch {
		case format1 && header.Run != t.identify(""):
			return fmt.Errorf("%w, %w", ErrOtherRun, ErrUnverified)
		case !format1 && header.Run != t.identity():
			return ErrOtherRun
		default:
			return nil
		}
	})
}

// ResumeUnverified is [Trainer.Resume] for any checkpoint that has as many weights.
func (t *Trainer) ResumeUnverified(r io.Reader) error {
	return t.restore(r, func(checkpointHeader, bool) error { return nil })
}

func (t *Trainer) restore(from io.Reader, verify func(header checkpointHeader, format1 bool) error) error {
	r := bufio.NewReader(from)
	start, _ := r.Peek(len(checkpointSignature)) // The next read has any error.
	format1 := !bytes.Equal(start, []byte(checkpointSignature))
	if !format1 {
		_, _ = r.Discard(len(start))
	}
	var header checkpointHeader
	err := binary.Read(r, binary.LittleEndian, &header)
	if err == nil {
		if err := verify(header, format1); err != nil {
			return err
		}
	}
	states := make([][]float32, len(t.states))
	for i := 0; i < len(states) && err == nil; i++ {
		states[i] = make([]float32, len(t.states[i]))
		err = binary.Read(r, binary.LittleEndian, states[i])
	}
	if err != nil {
		return fmt.Errorf("the checkpoint is cut short, or of a smaller model: %w", err)
	}
	if _, err := r.Peek(1); err == nil && header.Run != t.identity() && header.Run != t.identify("") {
		return ErrOtherRun
	}
	t.states, t.steps = states, int(header.Steps)
	return nil
}

// identify tells this training from others, by the name of its data set or else by its pixels. The rate is left out,
// so that a run can go on at a lower one.
func (t *Trainer) identify(dataset string) [sha256.Size]byte {
	description := fmt.Append(nil, t.origin, t.loader.seed, t.loader.shape)
	if dataset != "" {
		return sha256.Sum256(append(description, dataset...))
	}
	for _, example := range t.loader.examples {
		description = append(description, hashOf(example.Array(example.Size).Values)...)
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
