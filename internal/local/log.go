package local

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"gitmem/internal/fsutil"
)

// A Log holds one JSON record a line, oldest first. Processes append to it without
// a lock, which is safe because each record is one write.
type Log struct{ name }

// Append adds a record to a log.
func (d Dir) Append(l Log, record any) error {
	line, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode %s: %w", d.Path(l), err)
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(d.Path(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE|fsutil.NonBlocking, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// Records returns a log's records. It skips a line that cannot be read.
func Records[T any](d Dir, l Log) []T { return LastRecords[T](d, l, fsutil.MaxState) }

// LastRecords returns the records in the last so many bytes of a log.
func LastRecords[T any](d Dir, l Log, size int64) (records []T) {
	data, _ := fsutil.ReadTail(d.Path(l), size)
	for line := range bytes.Lines(data) {
		if record, ok := decode[T](line); ok {
			records = append(records, record)
		}
	}
	return records
}

// longLog is the size from which a log is shortened. Reading that much takes a command some milliseconds.
const longLog = 1 << 20

// Shorten drops the older half of a log that has grown long.
func (d Dir) Shorten(l Log) error {
	data, _ := fsutil.ReadUpTo(d.Path(l), fsutil.MaxState)
	if len(data) <= longLog {
		return nil
	}
	_, newer, _ := bytes.Cut(data[len(data)-longLog/2:], []byte("\n"))
	return fsutil.Replace(d.Path(l), newer, 0o600)
}

// IsLong reports whether a log has grown long.
func (d Dir) IsLong(l Log) bool {
	info, err := os.Stat(d.Path(l))
	return err == nil && info.Size() > longLog
}

// Drain empties a log, and returns its records. Of several processes that do so at once, only one gets each record.
func Drain[T any](d Dir, l Log) ([]T, error) {
	if !d.Has(l) {
		return nil, nil
	}
	aside := Log{l.name + name("."+strconv.Itoa(os.Getpid()))}
	if err := os.Rename(d.Path(l), d.Path(aside)); err != nil {
		return nil, err
	}
	records := Records[T](d, aside)
	return records, d.Remove(aside)
}
