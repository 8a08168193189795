package importer

import (
	"crypto/sha256"
	"encoding/hex"

	"gitmem/internal/fsutil"
	"gitmem/store"
)

const (
	ledgerFile    = "imports.json"
	ledgerVersion = 1
)

// A ledger is this machine's record of what came from where. Without it an
// import falls back on the store's history, which knows less: not the source
// of a lesson, and nothing of one that was purged. It holds no lesson text.
type ledger struct {
	Version int                `json:"version"`
	Lessons map[string]receipt `json:"lessons"` // by origin
	// Lines are digests of the core lines and settings that were carried over.
	Lines map[string]bool `json:"lines"`
	// Split holds the origins of the files that are imported by section.
	Split map[string]bool `json:"split,omitempty"`
}

type receipt struct {
	ID     string `json:"id"`
	Source string `json:"source"`         // blob hash of the source as last imported
	Base   string `json:"base,omitempty"` // if that is not in the store, an earlier one that is
}

func readLedger(st *store.Store) *ledger {
	l := fsutil.ReadState[ledger](st.Local(ledgerFile))
	if l.Version != ledgerVersion || l.Lessons == nil || l.Lines == nil {
		l = ledger{Version: ledgerVersion, Lessons: map[string]receipt{}, Lines: map[string]bool{}}
	}
	if l.Split == nil {
		l.Split = map[string]bool{}
	}
	return &l
}

func (l *ledger) save(st *store.Store) error { return fsutil.WriteJSON(st.Local(ledgerFile), l) }

func digest(line string) string {
	sum := sha256.Sum256([]byte(line))
	return hex.EncodeToString(sum[:8])
}
