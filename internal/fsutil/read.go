package fsutil

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

const (
	// MaxState is far above any file that gitmem or git keeps for itself and reads whole.
	MaxState = 128 << 20
	// MaxTracked is far above any rules or settings that people write.
	MaxTracked = 4 << 20
)

// NonBlocking is a flag for os.OpenFile that means nothing to a regular file. It spares
// the four system calls with which Go would set it and take it back.
const NonBlocking = syscall.O_NONBLOCK

// ErrTooLarge means that [ReadUpTo] left a file unread.
var ErrTooLarge = errors.New("is over the limit")

// ReadTracked reads a file that may have come with a clone, and so may be huge,
// or a link to a pipe or a device that never ends.
func ReadTracked(path string) ([]byte, error) { return ReadUpTo(path, MaxTracked) }

// ReadUpTo reads a regular file of at most limit bytes, a whole number of MiB.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content bytes.Buffer
	if size <= limit {
		content.Grow(int(size) + bytes.MinRead)
		size, err = content.ReadFrom(io.LimitReader(file, limit+1))
	}
	if size > limit {
		return nil, fmt.Errorf("%s: %w of %d MiB", path, ErrTooLarge, limit>>20)
	}
	return content.Bytes(), err
}

// ReadPart returns at most limit bytes of a regular file, from an offset on.
func ReadPart(path string, offset, limit int64) ([]byte, error) {
	file, _, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, limit))
}

// ReadTail returns at most the last limit bytes of a regular file.
func ReadTail(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return ReadPart(path, max(0, info.Size()-limit), limit)
}

// openRegular looks first, since merely opening a device may do something.
func openRegular(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s: is not a regular file", path)
	}
	file, err = os.OpenFile(path, os.O_RDONLY|NonBlocking, 0)
	return file, info.Size(), err
}
