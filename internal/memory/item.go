package memory

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/rules"
	"gitmem/store"
)

// An Item is a lesson as lists and search results show it.
type Item struct {
	ID           string   `json:"id"`
	Description  string   `json:"description"`
	Rev          string   `json:"rev"` // the blob hash
	Status       string   `json:"status"`
	Name         string   `json:"name,omitempty"`
	Type         string   `json:"type,omitempty"`
	Topic        string   `json:"topic,omitempty"`
	Subtopic     string   `json:"subtopic,omitempty"`
	Project      string   `json:"project,omitempty"`
	When         []string `json:"when,omitempty"`
	Paths        []string `json:"paths,omitempty"`
	ImportedFrom []string `json:"imported_from,omitempty"`
	Commands     []string `json:"commands,omitempty"`
	SupersededBy []string `json:"superseded_by,omitempty"`
	ValidAt      Date     `json:"valid_at,omitzero"`
	InvalidAt    Date     `json:"invalid_at,omitzero"`
	Private      bool     `json:"private"`
	Sensitive    bool     `json:"sensitive,omitempty"`
	Pinned       bool     `json:"pinned,omitempty"`
	Global       bool     `json:"global,omitempty"` // from the personal store
	File         string   `json:"file"`

	// CodeChanged is set if the last check found that its anchored code had changed, or that something it names was gone.
	CodeChanged *CodeChange `json:"code_changed,omitempty"`
	// Unlanded is the branch that it came from, if this checkout lacks that work.
	Unlanded string `json:"unlanded,omitempty"`

	// These three are set by Search alone.
	Score       float64 `json:"score,omitempty"`
	index.Match `json:"-"`
	Why         *index.Explanation `json:"why,omitempty"`

	ByMeaning bool `json:"by_meaning,omitempty"` // see package embed

	Size      int    `json:"-"` // of the file, in bytes
	ShortBody string `json:"-"` // the body, unless it is long

	entry index.Entry
}

// item returns an entry of the store's index as an Item.
func (s *indexedStore) item(e index.Entry) Item {
	dir := "" // a fetched branch has no folder
	if s.store != nil {
		dir = s.store.Dir()
	}
	return Item{
		ID: e.ID, Description: e.Description, Rev: e.Rev, Status: e.Status, Name: e.Name,
		Type: e.Type, Topic: e.Topic, Subtopic: e.Subtopic, Project: e.Project,
		When: e.When, Paths: e.Paths, Commands: e.Commands, ImportedFrom: e.ImportedFrom,
		SupersededBy: e.SupersededBy, ValidAt: Date(e.ValidAt), InvalidAt: Date(e.InvalidAt),
		Private: e.Private, Sensitive: e.Sensitive, Pinned: e.Pinned, Global: s.global,
		File: filepath.Join(dir, filepath.FromSlash(store.LessonPath(e.ID))),
		Size: e.Size, ShortBody: e.Body, entry: e,
	}
}

// Key returns the id, with a prefix for a personal lesson, since both stores may have that id.
func (it Item) Key() string {
	if it.Global {
		return personalPrefix + it.ID
	}
	return it.ID
}

// Triggers returns the lesson's triggers, as [rules.OfLesson] gives them, from the index.
func (it Item) Triggers() []*rules.Trigger { return it.entry.Triggers() }

// HasWhen reports whether a line of the lesson's when works.
func (it Item) HasWhen() bool { return it.entry.HasWhen }

// Always reports whether the lesson's when asks for a line at every start.
func (it Item) Always() bool { return it.entry.Always }

// Never reports whether the lesson's when keeps it from actions and starts.
func (it Item) Never() bool { return it.entry.Never }

// Version names a lesson together with its content.
func (it Item) Version() string { return it.Rev + " " + it.Key() }

// Current reports whether the lesson holds today.
func (it Item) Current() bool { return it.entry.CurrentAt(time.Now()) }

// Lasting reports whether the lesson holds today, here or on the trunk. It is the
// test for files that all checkouts share, such as MEMORY.md.
func (it Item) Lasting() bool { return it.Current() || it.entry.HoldsOnTrunk }

// Doubts says in a few words each why the lesson may not hold in this checkout.
func (it Item) Doubts() (doubts []string) {
	if it.Unlanded != "" {
		doubts = append(doubts, "unlanded: this checkout lacks the work of branch "+it.Unlanded)
	}
	if it.CodeChanged != nil {
		doubts = append(doubts, it.CodeChanged.Note())
	}
	return doubts
}

// Owns is false for a personal lesson that a project merely searches.
func (lib *Library) Owns(it Item) bool { return !it.Global || lib.Project == nil }

// A Detail is an Item with the rest of its file.
type Detail struct {
	Item
	Body          string           `json:"body"`
	Keywords      []string         `json:"keywords,omitempty"`
	Supersedes    []string         `json:"supersedes,omitempty"`
	Trigger       string           `json:"trigger,omitempty"`
	Action        string           `json:"action,omitempty"`
	Confidence    float64          `json:"confidence,omitempty"` // as written
	Evidence      []string         `json:"evidence,omitempty"`
	LastConfirmed Date             `json:"last_confirmed,omitzero"`
	ReverifyAfter Date             `json:"reverify_after,omitzero"`
	ArchivedOn    Date             `json:"archived_on,omitzero"`
	Anchors       []lesson.Anchor  `json:"anchors,omitempty"`
	KnownGone     []string         `json:"known_gone,omitempty"`
	RetiredReason string           `json:"retired_reason,omitempty"`
	Cues          []cue.Cue        `json:"cues,omitempty"` // set by Get alone
	Warnings      []lesson.Problem `json:"warnings,omitempty"`

	Raw []byte `json:"-"` // the file, byte for byte
	// Lesson includes what the store and other lessons say of this one: its
	// privacy, and a supersession written on the other side.
	Lesson *lesson.Lesson `json:"-"`
	// RemovedIn is set by [Memory.Removed] alone.
	RemovedIn *store.Commit `json:"-"`
}

// Load reads the file of a lesson that a look-up returned.
func (lib *Library) Load(item Item) (*Detail, error) {
	s := lib.own.store
	if !lib.Owns(item) {
		s = lib.personalStore().store
	}
	raw, err := s.Blob(item.Rev)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", item.ID, err)
	}
	l, err := lesson.Parse(item.ID, raw)
	if err != nil {
		return nil, err
	}
	l.Status, l.SupersededBy, l.Private = item.Status, item.SupersededBy, item.Private
	l.ValidAt, l.InvalidAt = time.Time(item.ValidAt), time.Time(item.InvalidAt)
	return &Detail{
		Item: item, Body: l.Body, Keywords: l.Keywords, Supersedes: l.Supersedes, Trigger: l.Trigger, Action: l.Action,
		Confidence: l.Confidence, Evidence: l.Evidence, Anchors: l.Anchors, Warnings: l.Warnings, Raw: raw, Lesson: l,
		LastConfirmed: Date(l.LastConfirmed), ReverifyAfter: Date(l.ReverifyAfter), ArchivedOn: Date(l.ArchivedOn),
		KnownGone: l.KnownGone, RetiredReason: l.RetiredReason,
	}, nil
}

// A Date is a time as lessons write it. The zero Date is absent.
type Date time.Time

// IsZero lets encoding/json leave an absent date out.
func (d Date) IsZero() bool { return time.Time(d).IsZero() }

func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return lesson.FormatDate(time.Time(d))
}

// MarshalJSON writes the date as a string.
func (d Date) MarshalJSON() ([]byte, error) { return json.Marshal(d.String()) }
