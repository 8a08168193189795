package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"gitmem/internal/client/settings"
	"gitmem/internal/fsutil"
)

const (
	recordName    = "gitmem-setup.json"
	lockName      = "gitmem-setup.flock"
	recordVersion = 1
)

// A record is the JSON file, in the project's common git directory, that says
// what init set up and what that displaced. Uninstall reads it to put things
// back and then deletes it, which is what stops Restore. It holds no copy of a
// settings file, since those can contain keys.
type record struct {
	Version int      `json:"version"`
	Clients []string `json:"clients"`
	// Checkouts is keyed by worktree name, "" for the main one, so that it
	// stays true when the project is moved.
	Checkouts map[string]*footprint `json:"checkouts"`
}

// A footprint is what gitmem did in one checkout. Paths are relative to it.
type footprint struct {
	Files   map[string]*settings.Undo `json:"files"`
	Store   string                    `json:"store,omitempty"`   // that the settings were written for
	Folders []string                  `json:"folders,omitempty"` // those it made
	Tracked []string                  `json:"tracked,omitempty"` // files that Restore leaves alone
}

// readRecord returns a record with no clients if gitmem is not set up.
func readRecord(gitDir string) (*record, error) {
	r := &record{Version: recordVersion}
	path := filepath.Join(gitDir, recordName)
	data, err := fsutil.ReadTracked(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if json.Unmarshal(data, r) != nil {
		// Without a record gitmem's entries are still known by their text.
		r = &record{Version: recordVersion}
	}
	if r.Version > recordVersion {
		return nil, fmt.Errorf("%s was written by a newer gitmem: upgrade this one", path)
	}
	return r, nil
}

// lockRecord keeps two commands from changing the setup at once.
func lockRecord(ctx context.Context, gitDir string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(gitDir, lockName))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

func (r *record) write(gitDir string) error {
	return fsutil.WriteJSON(filepath.Join(gitDir, recordName), r)
}

// footprint returns the entry of a checkout, adding it if need be.
func (r *record) footprint(name string) *footprint {
	if r.Checkouts[name] == nil {
		settings.SetKey(&r.Checkouts, name, &footprint{})
	}
	return r.Checkouts[name]
}
