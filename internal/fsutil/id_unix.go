//go:build unix && !linux

package fsutil

import "syscall"

// FileID returns the number by which the file system knows a file or folder, or zero.
// It stays the same through a rename or a bind mount, and a copy has another.
func FileID(path string) uint64 {
	var info syscall.Stat_t
	if syscall.Stat(path, &info) != nil {
		return 0
	}
	return info.Ino
}
