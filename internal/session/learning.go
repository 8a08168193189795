package session

import (
	"gitmem/store"
)

// Learning is what a session keeps in order to notice that something was learned.
type Learning struct {
	Exchange Exchange        `json:"exchange,omitzero"`
	Failed   []FailedCommand `json:"failed,omitempty"`
	Notes    int             `json:"notes,omitempty"` // requests for a lesson that rode on other replies
	Noted    []Moment        `json:"noted,omitempty"` // what those of this turn were about

	// Corrections and Reminders count the stops blocked for each since the last that yielded a lesson.
	Corrections int `json:"corrections,omitempty"`
	Reminders   int `json:"reminders,omitempty"`
	// StoreAtBlock is the memory when the last of them was blocked.
	StoreAtBlock store.Revision `json:"store_at_block,omitzero"`
}

// An Exchange is the user's latest prompt, if that could be a correction.
type Exchange struct {
	Prompt     string         `json:"prompt"`
	Store      store.Revision `json:"store"`
	Shown      []string       `json:"shown,omitempty"` // the lessons shown before it
	Transcript int64          `json:"transcript"`      // its size then; -1 once the reply has been looked for
}

// A Moment is a correction with its reply, or a failed command with its repair.
type Moment struct {
	Prompt string        `json:"prompt,omitempty"`
	Reply  string        `json:"reply,omitempty"`
	Failed FailedCommand `json:"failed,omitzero"`
	Worked string        `json:"worked,omitempty"`
}

// A FailedCommand may yet be followed by its repair.
type FailedCommand struct {
	Agent   string `json:"agent,omitempty"`
	Command string `json:"command"`
	Cause   string `json:"cause,omitempty"`
	Since   int    `json:"since,omitempty"` // commands run after it
}
