package project

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// A Reflog lists the moves of a ref, oldest first.
type Reflog []refMove

type refMove struct{ from, to, message string }

// maxReflog is how much of the end of a log is read.
const maxReflog = 1 << 20

// Reflog returns a local branch's log, which git carries along in a rename. It starts no process.
func (p *Project) Reflog(branch string) Reflog {
	return readReflog(filepath.Join(p.CommonDir, "logs", "refs", "heads", filepath.FromSlash(branch)))
}

func readReflog(path string) (log Reflog) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-maxReflog, io.SeekEnd) // a shorter file is read from its start
	for lines := bufio.NewScanner(file); lines.Scan(); {
		header, message, _ := strings.Cut(lines.Text(), "\t")
		if fields := strings.SplitN(header, " ", 3); len(fields) == 3 && git.IsHash(fields[0]) {
			log = append(log, refMove{fields[0], fields[1], message})
		}
	}
	return log
}

func (m refMove) rename() (from, to string, ok bool) {
	names, ok := strings.CutPrefix(m.message, "Branch: renamed refs/heads/")
	if !ok {
		return "", "", false
	}
	return strings.Cut(names, " to refs/heads/")
}

// FormerNames lists what the branch was called before.
func (log Reflog) FormerNames() (names []string) {
	for _, move := range log {
		if from, _, ok := move.rename(); ok {
			names = append(names, from)
		}
	}
	return names
}

// Has reports whether the branch has been at a commit, which may be abbreviated.
func (log Reflog) Has(commit string) bool {
	return commit != "" && slices.ContainsFunc(log, func(m refMove) bool { return strings.HasPrefix(m.to, commit) })
}

// GrewFrom reports whether the branch has been at a commit and was never reset since.
// It may have been amended or rebased.
func (log Reflog) GrewFrom(commit string) bool {
	for i, move := range slices.Backward(log) {
		if log[i : i+1].Has(commit) {
			return true
		}
		if strings.HasPrefix(move.message, "reset: ") || strings.HasPrefix(move.message, "branch: Reset ") {
			break
		}
	}
	return false
}
