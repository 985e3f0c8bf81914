package evaluate

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"github.com/fmps/fmps/internal/disk/whole"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// Store is a folder that keeps each result as it is made, so that a study can be taken up again.
type Store struct{ folder, fingerprint string }

// OpenStore makes a folder, or opens one that it made before for the same task. The fingerprint stands for all that
// results depend on besides the picture, the method and the options.
func OpenStore(folder, task, fingerprint string) (*Store, error) {
	marker := filepath.Join(folder, ".fmps-eval")
	entries, _ := os.ReadDir(folder) // What cannot be read cannot be written either, below.
	if earlier, _ := os.ReadFile(marker); len(entries) > 0 && string(earlier) != task {
		return nil, fmt.Errorf("%s holds other files than the results of %s; choose a new folder", folder, task)
	}
	return &Store{folder, fingerprint}, cmp.Or(os.MkdirAll(folder, 0o777), os.WriteFile(marker, []byte(task), 0o666))
}

func fingerprintOf(picture *fmps.Array) string {
	hash := sha256.New()
	_ = binary.Write(hash, binary.LittleEndian, picture.Values) // A hash takes anything.
	return fmt.Sprintf("%v %x", picture.Shape, hash.Sum(nil))
}

type stored struct {
	Key        string             `json:"key"`
	Scores     map[string]float64 `json:"scores"`
	Effort     fmps.Effort        `json:"effort"`
	Embeddings [][]float64        `json:"embeddings,omitempty"`
}

// recall returns the record that was kept for the very same run, or else solves the problem and keeps that.
func (s *Store) recall(p problem, method Method, solve func() (Record, error)) (Record, error) {
	if s == nil {
		return solve()
	}
	run, err := json.Marshal([]any{s.fingerprint, method.options(p), p.source})
	if err != nil {
		return Record{}, err
	}
	key := fmt.Sprintf("%x", sha256.Sum256(run))
	name := filepath.Join(s.folder, strings.ReplaceAll(method.label, ":", ","), p.name)

	var kept stored
	if text, err := os.ReadFile(name + ".json"); err == nil && json.Unmarshal(text, &kept) == nil && kept.Key == key {
		if result, err := imagefile.Read(name + ".png"); err == nil {
			return Record{p.name, kept.Scores, kept.Effort, kept.Embeddings, result.Image}, nil
		}
	}
	record, err := solve()
	if err != nil {
		return record, err
	}
	_ = os.Remove(name + ".json") // So that an older record never vouches for the new picture.
	if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), writePNG(name+".png", record.result)); err != nil {
		return record, err
	}
	return record, writeJSON(name+".json", stored{key, record.Scores, record.Effort, record.Embeddings})
}

// Save writes table.md, results.json and sheet.png.
func (s *Store) Save(r *Report) error {
	return cmp.Or(
		whole.Replace(filepath.Join(s.folder, "table.md"), []byte(r.Table())),
		writeJSON(filepath.Join(s.folder, "results.json"), r),
		writePNG(filepath.Join(s.folder, "sheet.png"), r.sheet()),
	)
}

func writeJSON(name string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return whole.Replace(name, append(text, '\n'))
}

func writePNG(name string, picture image.Image) error {
	return imagefile.Write(name, imagefile.Picture{Image: picture})
}
