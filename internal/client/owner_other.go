//go:build !unix

package client

// subfoldersLoadLocal is false: here Claude Code loads only the settings of the
// folder that it was started in.
func subfoldersLoadLocal(string) bool { return false }
