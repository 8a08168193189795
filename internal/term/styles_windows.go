package term

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// enableStyles asks the console to obey ANSI styles, and reports whether it does.
func enableStyles(terminal io.Writer) bool {
	file, ok := terminal.(*os.File)
	if !ok {
		return false
	}
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
