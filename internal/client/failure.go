package client

import (
	"slices"
	"strings"

	"gitmem/internal/shell"
)

// GuessFailure takes a command's output from a client that gives no exit code.
// The command is not marked as failed on a guess, but output that reads like an
// error is worth a look in the memory.
func (e *Event) GuessFailure(output string) {
	if readsLikeFailure(output) && !onlyPrints(e.Command) {
		e.Output = output
	}
}

func readsLikeFailure(output string) bool {
	const tail = 8000
	output = strings.ToLower(output[max(0, len(output)-tail):])
	return slices.ContainsFunc([]string{
		"error:", "error[", "error ", "err!", "fatal:", "panic:", "exception", "traceback", "failed", "--- fail", "not found",
		"no such file", "permission denied", "refused", "cannot ", "undefined", "timed out", "ошибка",
	}, func(sign string) bool { return strings.Contains(output, sign) })
}

// onlyPrints reports whether a command shows files, whose text may well speak of errors.
func onlyPrints(command string) bool {
	return !slices.ContainsFunc(shell.Parse(command, "/").Commands, func(simple string) bool {
		return !slices.ContainsFunc([]string{"cat ", "sed ", "head", "tail", "nl ", "rg ", "grep ", "ls", "cd ", "git diff", "git log", "gitmem "},
			func(prefix string) bool { return strings.HasPrefix(simple, prefix) })
	})
}
