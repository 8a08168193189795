package session

import (
	"time"

	"gitmem/internal/local"
)

// A Failure is something that a hook or a background job could not do.
type Failure struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"`
	Event   string    `json:"event"`
	Error   string    `json:"error"`
}

// RecordFailure logs an error for doctor. If the log cannot be written, there is nowhere left to say so.
func RecordFailure(d local.Dir, session, event string, failure error) {
	const excerpt = 600
	_ = d.Append(local.Failures, Failure{time.Now(), session, event, Excerpt(failure.Error(), excerpt)})
}

// Failures lists the logged failures, oldest first.
func Failures(d local.Dir) []Failure { return local.Records[Failure](d, local.Failures) }
