//go:build unix

package fsutil

// isInUse is always false, since an open file can be replaced and deleted here.
func isInUse(error) bool { return false }
