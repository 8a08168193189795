package fsutil

import (
	"errors"

	"golang.org/x/sys/windows"
)

// isInUse reports whether a file could not be replaced or deleted because a reader,
// such as another hook or a virus scanner, has it open.
func isInUse(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
