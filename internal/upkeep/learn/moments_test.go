package learn

import "testing"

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
