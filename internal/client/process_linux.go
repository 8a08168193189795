package client

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// process returns the arguments and the parent of a process, or nothing.
func process(pid int) (args []string, parent int) {
	dir := "/proc/" + strconv.Itoa(pid)
	cmdline, _ := os.ReadFile(dir + "/cmdline")
	status, _ := os.ReadFile(dir + "/status")
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return strings.Split(string(cmdline), "\x00"), parent
}

// readsPipe reports whether a process's standard input is known not to be a terminal.
func readsPipe(pid int) bool {
	input, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/0")
	return err == nil && !strings.HasPrefix(input, "/dev/pts/") && !strings.HasPrefix(input, "/dev/tty")
}
