//go:build unix

package term

import "io"

// enableStyles has nothing to do, since terminals here obey ANSI styles unasked.
func enableStyles(io.Writer) bool { return true }
