//go:build !linux && !darwin

package client

// process knows nothing here, so a run counts as attended.
func process(int) (args []string, parent int) { return nil, 0 }

// readsPipe cannot tell here.
func readsPipe(int) bool { return false }
