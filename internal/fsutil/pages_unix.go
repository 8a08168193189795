//go:build unix

package fsutil

import (
	"golang.org/x/sys/unix"
)

// DropPages takes the start of a mapping out of resident memory. Its content
// stays in the file cache, and is mapped again when it is next read.
func DropPages(mapped []byte) { _ = unix.Madvise(mapped, unix.MADV_DONTNEED) }
