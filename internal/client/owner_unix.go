//go:build unix

package client

import (
	"os"
	"syscall"
)

// subfoldersLoadLocal reports whether a session started in a subfolder loads the
// root's local settings. It does so only if the root is the user's own.
func subfoldersLoadLocal(root string) bool {
	var info syscall.Stat_t
	return syscall.Stat(root, &info) == nil && int(info.Uid) == os.Geteuid()
}
