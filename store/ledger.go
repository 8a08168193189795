package store

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
)

// ledgerFile outlives a private file, and even its history. Each line is
// "BLOB PATH" for a version committed in private, or "- PATH" once the name
// has become a shared lesson's. The last line about a path counts.
const ledgerFile = "private-ledger"

func (s *Store) notePrivate(from, to Revision) error {
	changes, err := s.private.diff(from.Private, to.Private)
	if err != nil {
		return err
	}
	shared, err := s.shared.diff(from.Shared, to.Shared)
	if err != nil {
		return err
	}
	justShared := map[string]bool{}
	for _, c := range shared {
		justShared[path.Base(c.Path)] = c.Old == ""
	}
	lines := []byte("\n") // ends a line that a full disk cut short
	for _, c := range changes {
		if c.New != "" {
			lines = fmt.Appendf(lines, "%s %s\n", c.New, c.Path)
		} else if taken, _ := s.shared.blobAt(to.Shared, c.Path); taken != "" || justShared[path.Base(c.Path)] {
			lines = fmt.Appendf(lines, "- %s\n", c.Path)
		}
	}
	file, err := os.OpenFile(s.Local(ledgerFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}

// ledger returns the last private version of each path, newest first.
func (s *Store) ledger() []File {
	data, _ := fsutil.ReadUpTo(s.Local(ledgerFile), fsutil.MaxState)
	var files []File
	settled := map[string]bool{}
	for _, line := range slices.Backward(strings.Split(string(data), "\n")) {
		if blob, name, ok := strings.Cut(line, " "); ok && !settled[name] {
			settled[name] = true
			if blob != "-" {
				files = append(files, File{name, blob, true})
			}
		}
	}
	return files
}

func (s *Store) strikeFromLedger(paths map[string]bool) error {
	var kept []byte
	for _, f := range slices.Backward(s.ledger()) {
		if !about(paths, f.Path) {
			kept = fmt.Appendf(kept, "%s %s\n", f.Blob, f.Path)
		}
	}
	return fsutil.ReplaceDurably(s.Local(ledgerFile), kept, 0o600)
}
