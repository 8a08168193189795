package learn

import (
	"strings"
	"testing"
)

func TestConcedes(t *testing.T) {
	for reply, want := range map[string]bool{
		"You’re absolutely right — I used npm.":          true,
		"**My mistake.** Switching to the other branch.": true,
		"Sorry, that was the wrong file.":                true,
		"Вы совершенно правы, исправляю.":                true,
		"Added.": false,
		"If you're right about the cache, this test will fail.": false,
		`The dialog now says "You're right" on success.`:        false,
		strings.Repeat("Done. ", 60) + "You're right.":          false,
	} {
		if got := Concedes(reply); got != want {
			t.Errorf("Concedes(%q) = %v", reply, got)
		}
	}
}

func TestMends(t *testing.T) {
	for _, c := range []struct {
		failed, output, worked string
		want                   bool
	}{
		{"jobctl list --all-queues", "unknown flag: --all-queues", "jobctl list --queue=all", true},
		{"python report.py", "bash: python: command not found", "python3 report.py", true},
		{"curl host/a?b=1", "zsh: no matches found: host/a?b=1", "curl 'host/a?b=1'", true},
		{"make build", "ld: cannot find -lssl", "CGO_ENABLED=0 make build", true},
		{"jobctl list --all-queues", "unknown flag: --all-queues", "jobctl list --help", false},
		{"jobctl list --all-queues", "unknown flag: --all-queues", "git status", false},
		{"go test ./...", "--- FAIL: TestA", "cd app && go test ./... 2>&1 | tail -5", false},
		{"go test ./...", "--- FAIL: TestA", "go test ./store", false},
		{"ls a/*.md b", "zsh: no matches found: a/*.md", "ls a/*.txt b", false},
		{"ls tests", "ls: cannot access 'tests': No such file or directory", "ls test", false},
	} {
		if got := Mends(c.failed, c.worked, Misuse(c.output) != ""); got != c.want {
			t.Errorf("%q after %q: %v", c.worked, c.failed, got)
		}
	}
}
