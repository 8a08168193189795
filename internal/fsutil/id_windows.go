package fsutil

import (
	"os"
	"syscall"
)

// FileID returns the number by which the file system knows a file or folder, or zero.
// It stays the same through a rename, and a copy has another.
func FileID(path string) uint64 {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil {
		return 0
	}
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
}
