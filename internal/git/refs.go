package git

import (
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
)

// ReadRef returns the hash that a full ref name holds, or "" if there is no
// such ref. It reads git's files, because a hook has no time for a process.
func ReadRef(gitDir, name string) string {
	// git packs a ref before it deletes the loose file, so this order misses none.
	if data, err := fsutil.ReadTracked(filepath.Join(gitDir, filepath.FromSlash(name))); err == nil {
		if hash := strings.TrimSpace(string(data)); IsHash(hash) {
			return hash
		}
		return ""
	}
	packed, _ := fsutil.ReadUpTo(filepath.Join(gitDir, "packed-refs"), 4*fsutil.MaxState)
	for line := range strings.Lines(string(packed)) {
		if hash, ref, _ := strings.Cut(strings.TrimSpace(line), " "); ref == name && IsHash(hash) {
			return hash
		}
	}
	return ""
}

// HeadRef returns the full name of the checked-out branch, or "" if HEAD is detached.
func HeadRef(gitDir string) string {
	data, _ := fsutil.ReadTracked(filepath.Join(gitDir, "HEAD"))
	if ref, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: "); ok {
		return ref
	}
	return ""
}

// IsHash reports whether s is a whole SHA-1 or SHA-256 object name.
func IsHash(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
