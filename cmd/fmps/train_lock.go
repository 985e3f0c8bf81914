package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockFile carries an advisory lock, which the system drops when its process ends. The file alone locks nothing.
const lockFile = ".training.lock"

// lockFolder keeps other trainings out of a folder, and makes the folder if it is new.
// Unlocking removes the folders that it made, if nothing was written to them.
func lockFolder(dir string) (unlock func(), err error) {
	removeIfEmpty, err := makeFolder(dir)
	if err != nil {
		return nil, err
	}
	// NFS locks only a file that is open for writing.
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	if !locked || !isInPlace(lock) {
		busy := fmt.Errorf("another training is writing to %s; wait for it, or choose another folder", dir)
		return nil, errors.Join(busy, lock.Close())
	}
	return func() {
		// What cannot be removed does no harm. The file goes while it is locked, so that it is never another's lock.
		_ = os.Remove(lock.Path())
		_ = lock.Close()
		removeIfEmpty()
	}, nil
}

// isInPlace reports whether the locked file still has its name. Its last holder may have removed it just after
// it was opened, and a lock on that file keeps nobody out.
func isInPlace(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}
