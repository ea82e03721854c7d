package store

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// Reservation is room on the disk for a private file's next content.
type Reservation struct{ draft *Draft }

// Reserve takes size bytes beside path, before its caller gets data that cannot be had again. The caller holds
// a lock for path until it has called Release, so the room that a killed process took is used again.
func Reserve(path string, size int) (Reservation, error) {
	name := filepath.Join(filepath.Dir(path), draftPrefix+filepath.Base(path))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return Reservation{}, err
	}
	r := Reservation{&Draft{file, path}}
	filler := make([]byte, size)
	_, _ = rand.Read(filler) // A file system may compress zeros away.
	if err := r.overwrite(filler); err != nil {
		r.Release()
		return Reservation{}, err
	}
	return r, nil
}

func (r Reservation) overwrite(data []byte) error {
	if _, err := r.draft.WriteAt(data, 0); err != nil {
		return err
	}
	if err := r.draft.Truncate(int64(len(data))); err != nil {
		return err
	}
	return r.draft.Sync()
}

// Commit is WriteDurably into the reserved room.
func (r Reservation) Commit(data []byte) error {
	if err := r.overwrite(data); err != nil {
		return err
	}
	return r.draft.Commit()
}

// Release gives back the room, unless it was committed.
func (r Reservation) Release() { r.draft.Discard() }
