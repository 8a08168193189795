package client

import (
	"strings"

	"golang.org/x/sys/unix"
)

// process returns the arguments and the parent of a process, or nothing.
func process(pid int) (args []string, parent int) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return nil, 0
	}
	// A count of four bytes, then the program's path, the arguments and the environment.
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	words := strings.FieldsFunc(string(data[min(4, len(data)):]), func(r rune) bool { return r == 0 })
	if len(words) > 1 {
		args = words[1:min(len(words), 1+int(data[0]))]
	}
	return args, int(info.Eproc.Ppid)
}

// readsPipe cannot tell here.
func readsPipe(int) bool { return false }
