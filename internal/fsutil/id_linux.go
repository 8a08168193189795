package fsutil

import "golang.org/x/sys/unix"

// FileID returns a number by which the file system knows a file or folder, or zero.
// It stays the same through a rename or a bind mount, and a copy has another.
func FileID(path string) uint64 {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &info) != nil {
		return 0
	}
	// ext4 gives a deleted folder's inode to the next one, which the time of birth tells apart.
	return info.Ino ^ uint64(info.Btime.Nsec)<<32
}
