package fsutil

// DropPages is left to the system, which trims a working set by itself.
func DropPages([]byte) {}
