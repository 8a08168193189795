package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"time"

	"gitmem/internal/fsutil"
)

// The logs hold one JSON record a line. Hooks append to them without a lock,
// which is safe because each record is one write.
const (
	failuresLog = "failures.jsonl"
	agentsLog   = "agents.jsonl"
	usageLog    = "usage.jsonl"
	usageTotals = "usage.json"
	// maxLogSize is where Prune shortens a log.
	maxLogSize = 1 << 20
)

func (d Dir) append(log string, record any) error {
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(d.path(log), os.O_WRONLY|os.O_APPEND|os.O_CREATE|fsutil.NonBlocking, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func readLog[T any](file string) (records []T) {
	data, _ := fsutil.ReadUpTo(file, fsutil.MaxState)
	for line := range bytes.Lines(data) {
		var record T
		if json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

func (d Dir) trim(log string) error {
	data, _ := fsutil.ReadUpTo(d.path(log), fsutil.MaxState)
	if len(data) <= maxLogSize {
		return nil
	}
	_, newer, _ := bytes.Cut(data[len(data)-maxLogSize/2:], []byte("\n"))
	return fsutil.Replace(d.path(log), newer, 0o600)
}

// A Failure is something that a hook or a background job could not do.
type Failure struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"`
	Event   string    `json:"event"`
	Error   string    `json:"error"`
}

// RecordFailure logs an error for doctor.
func (d Dir) RecordFailure(session, event string, failure error) error {
	return d.append(failuresLog, Failure{time.Now(), session, event, Excerpt(failure.Error(), 600)})
}

// Failures lists the logged failures, oldest first.
func (d Dir) Failures() []Failure { return readLog[Failure](d.path(failuresLog)) }
