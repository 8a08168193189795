package fsutil

import (
	"os"
	"syscall"
	"unsafe"
)

// Map maps the start of an open file. unmap is nil if it had to be read instead.
func Map(f *os.File, size int) (data []byte, unmap func() error, err error) {
	mapping, err := syscall.CreateFileMapping(syscall.Handle(f.Fd()), nil, syscall.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return readWhole(f, size)
	}
	defer syscall.CloseHandle(mapping) //nolint:errcheck // the view keeps the mapping alive
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return readWhole(f, size)
	}
	start := *(**byte)(unsafe.Pointer(&address)) // outside the Go heap, so it cannot move
	return unsafe.Slice(start, size), func() error { return syscall.UnmapViewOfFile(address) }, nil
}

// DropPages is left to the system, which trims a working set by itself.
func DropPages([]byte) {}
