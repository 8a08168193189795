package fsutil

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/edsrzf/mmap-go"
)

// A Mapped is a file's content, read in place so that only the pages used cost anything.
// Read it inside [GuardMapped] if others may shorten it.
type Mapped struct {
	Data  []byte
	unmap func() error
}

// OpenMapped maps a regular file, or reads it where the file system cannot map.
func OpenMapped(path string) (*Mapped, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The name may have passed to another file meanwhile.
	info, err = f.Stat()
	if err != nil {
		return nil, err
	}
	data, unmap, err := Map(f, int(info.Size()))
	return &Mapped{data, unmap}, err
}

// Release takes the first size bytes out of resident memory.
func (f *Mapped) Release(size int) {
	if f.unmap != nil {
		DropPages(f.Data[:size])
	}
}

// Close ends the use of Data.
func (f *Mapped) Close() {
	if f != nil && f.unmap != nil {
		_ = f.unmap() // it fails only for what was never mapped
		*f = Mapped{}
	}
}

// Map maps the start of an open file. unmap is nil if it had to be read instead, as
// on some network file systems.
func Map(f *os.File, size int) (data []byte, unmap func() error, err error) {
	if mapped, err := mmap.MapRegion(f, size, mmap.RDONLY, 0, 0); err == nil {
		return mapped, mapped.Unmap, nil
	}
	data = make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(f, 0, int64(size)), data)
	return data, nil, err
}

// GuardMapped runs f and reports whether it ended without a fault on a mapped file
// that was cut short meanwhile. Other panics go on.
func GuardMapped(f func()) (intact bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil, interface{ Addr() uintptr }:
		default:
			panic(cause)
		}
	}()
	f()
	return true
}
