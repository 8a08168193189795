package fsutil

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyAFailureThatMayPassIsRetried(t *testing.T) {
	busy, other := errors.New("busy"), errors.New("other")
	for _, last := range []error{nil, other} {
		results := []error{busy, busy, last, busy}
		err := retryWhile(func(err error) bool { return errors.Is(err, busy) }, func() (err error) {
			err, results = results[0], results[1:]
			return err
		})
		if !errors.Is(err, last) || len(results) != 1 {
			t.Errorf("got %v with %d tries left, want %v with 1", err, len(results), last)
		}
	}
}

// This is hard only on Windows.
func TestAFileIsReplacedOnceItsReaderIsDone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lesson.md")
	if err := Replace(path, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(20*time.Millisecond, func() { reader.Close() })
	err = Replace(path, []byte("new"), 0o644)
	if got, _ := os.ReadFile(path); err != nil || string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}
