package client

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// peekBytes is how much of a transcript a hook looks at.
const peekBytes = 32 << 10

// Head returns the start of a transcript, or nil.
func Head(transcript string) []byte { return peek(transcript, func(int64) int64 { return 0 }) }

// Tail returns the end of a transcript, or nil.
func Tail(transcript string) []byte {
	return peek(transcript, func(size int64) int64 { return max(0, size-peekBytes) })
}

func peek(name string, offset func(size int64) int64) []byte {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, min(info.Size(), peekBytes))
	n, _ := file.ReadAt(data, offset(info.Size()))
	return data[:n]
}

// EndsInterrupted reports whether a transcript has the mark of an interruption
// after the last mark of the model speaking. Marks are pieces of JSON with their
// quotes, so a message that only mentions one does not match.
func EndsInterrupted(transcript, interruption, answer string) bool {
	tail := Tail(transcript)
	return bytes.LastIndex(tail, []byte(interruption)) > bytes.LastIndex(tail, []byte(answer))
}

// RunsHeadless reports whether the program that runs this hook was given -p or
// --prompt, or piped input. It is for clients that do not tell a hook so.
func RunsHeadless(program string) bool {
	const shellsBetween = 4
	pid := os.Getppid()
	for range shellsBetween {
		args, parent := process(pid)
		// The program is the first argument, or the script that node runs.
		script := slices.IndexFunc(args[min(1, len(args)):], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if len(args) > 0 && (isProgram(args[0], program) || isProgram(args[0], "node") && isProgram(args[script+1], program)) {
			return readsPipe(pid) || slices.ContainsFunc(args, func(arg string) bool {
				return arg == "-p" || arg == "--prompt" || strings.HasPrefix(arg, "--prompt=")
			})
		}
		pid = parent
	}
	return false
}

func isProgram(path, name string) bool { return strings.HasPrefix(filepath.Base(path), name) }
