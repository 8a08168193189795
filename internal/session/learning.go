package session

import (
	"gitmem/store"
)

// Learning is what a session keeps in order to notice that something was learned.
type Learning struct {
	Prompted bool            `json:"prompted,omitempty"` // the user has typed something
	Failed   []FailedCommand `json:"failed,omitempty"`
	Notes    int             `json:"notes,omitempty"` // requests for a lesson that rode on other replies
	Noted    []Moment        `json:"noted,omitempty"` // what those of this turn were about
	Task     Task            `json:"task,omitzero"`

	// Reminders counts the stops that were blocked since the last that yielded a lesson.
	Reminders int `json:"reminders,omitempty"`
	// StoreAtBlock is the memory when the last of them was blocked.
	StoreAtBlock store.Revision `json:"store_at_block,omitzero"`
}

// A Task is the turns that lead to a commit. A lesson that is written during them is about that commit.
type Task struct {
	Store     store.Revision `json:"store,omitzero"`      // the memory when the task began
	Edits     int            `json:"edits,omitempty"`     // the session's count of edits then
	Prompt    store.Revision `json:"prompt,omitzero"`     // the memory at the task's latest prompt
	Recorded  bool           `json:"recorded,omitempty"`  // a lesson went to the personal store
	Committed bool           `json:"committed,omitempty"` // the next prompt begins another task
}

// A Moment is a correction, or a failed command with its repair.
type Moment struct {
	Prompt string        `json:"prompt,omitempty"`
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
