package whole

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// CheckReplaceable returns the error that [Replace] would, for what is already at a name.
func CheckReplaceable(name string) error {
	_, err := permissionsFor(name)
	return err
}

// permissionsFor returns those of the file that is there, or 0 if there is none.
func permissionsFor(name string) (fs.FileMode, error) {
	const ownerWrites = 0o200
	switch existing, err := os.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return 0, nil
	case err != nil:
		return 0, cannotWrite(name, err)
	case !existing.Mode().IsRegular():
		return 0, fmt.Errorf("cannot write %s: it is a folder, a link or a device", name)
	case existing.Mode()&ownerWrites == 0:
		return 0, fmt.Errorf("cannot write %s: it is read-only", name)
	default:
		return existing.Mode().Perm(), nil
	}
}

// Replace writes a file, and keeps the permissions of any that it replaces. It stages the file beside its place,
// so that nobody can read it who could not there, and under a short name, since its own may be the longest allowed.
func Replace(name string, contents []byte) error {
	permissions, err := permissionsFor(name)
	if err != nil {
		return err
	}
	stage := filepath.Join(filepath.Dir(name), fmt.Sprint(".partial", rand.Uint64()))
	err = create(stage, bytes.NewReader(contents), cmp.Or(permissions, 0o666))
	if err == nil && permissions != 0 {
		err = os.Chmod(stage, permissions) // The umask may have taken some away.
	}
	if err == nil {
		err = os.Rename(stage, name)
	}
	if err != nil {
		_ = os.Remove(stage) // It may never have been made.
		return cannotWrite(name, err)
	}
	return nil
}

// cannotWrite names the file that the user asked for, in place of the stage.
func cannotWrite(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
