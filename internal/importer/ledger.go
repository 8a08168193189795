package importer

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"strings"

	"gitmem/internal/local"
	"gitmem/store"
)

const ledgerVersion = 1

// A ledger is what this machine knows of imports beyond what the lessons say
// themselves. It holds no lesson text.
type ledger struct {
	Version int `json:"version"`
	// Lines are digests of the core lines, settings and lessons that were carried
	// over, so that one which was taken out or purged does not come back.
	Lines map[string]bool `json:"lines"`
	// Private holds the files and folders that were imported with --private, or if false with --shared.
	Private map[string]bool `json:"private,omitempty"`

	// Lessons and Split are from before lessons named their source; see unstamped.go.
	Lessons map[string]receipt `json:"lessons"`         // by absolute path, and "#" and the section
	Split   map[string]bool    `json:"split,omitempty"` // the files that are imported by section
}

type receipt struct {
	ID     string `json:"id"`
	Source string `json:"source"`         // blob hash of the source as last imported
	Base   string `json:"base,omitempty"` // if that is not in the store, an earlier one that is
}

func readLedger(st *store.Store) *ledger {
	l := local.Load[ledger](local.Dir(st.Local()), local.Imports)
	if l.Version != ledgerVersion || l.Lessons == nil || l.Lines == nil {
		l = ledger{Version: ledgerVersion, Lessons: map[string]receipt{}, Lines: map[string]bool{}}
	}
	if l.Private == nil {
		l.Private = map[string]bool{}
	}
	return &l
}

func (l *ledger) save(st *store.Store) error { return local.Dir(st.Local()).Save(local.Imports, l) }

// choose makes a place, with all that lies in it, private or shared.
func (l *ledger) choose(place string, private bool) {
	maps.DeleteFunc(l.Private, func(other string, _ bool) bool { return strings.HasPrefix(other, place+"/") })
	l.Private[place] = private
}

// choiceFor returns the choice for a place, or else for the nearest folder above it.
func (l *ledger) choiceFor(place string) (private, chosen bool) {
	for ; ; place = path.Dir(place) {
		if private, chosen := l.Private[place]; chosen || place == path.Dir(place) {
			return private, chosen
		}
	}
}

func digest(line string) string {
	sum := sha256.Sum256([]byte(line))
	return hex.EncodeToString(sum[:8])
}
