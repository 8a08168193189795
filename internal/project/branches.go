package project

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/gitcmd"
)

// trunkNames lists the branches that work lands on. It starts no process.
func (p *Project) trunkNames() []string {
	names := []string{"main", "master", "trunk", "develop"}
	data, _ := fsutil.ReadTracked(filepath.Join(p.CommonDir, "refs", "remotes", "origin", "HEAD"))
	if name, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: refs/remotes/origin/"); ok {
		names = append(names, name)
	}
	return names
}

// IsTrunk reports whether work lands on a branch, and does not start there: it is
// origin's default branch, or has a usual name for one. It starts no process.
func (p *Project) IsTrunk(branch string) bool { return slices.Contains(p.trunkNames(), branch) }

// Branches is the state of a clone's branches at one moment.
type Branches struct {
	project *Project
	tips    map[string]string // by name: the local branch's, else origin's
	trunks  []string          // commits
	left    map[string]string // by name: where HEAD was when it last left; nil until read
	// Current is the checked-out branch, or "".
	Current string
}

// Branches reads the local branches and those of the remotes.
func (p *Project) Branches(ctx context.Context) (*Branches, error) {
	out, err := p.git().Text(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(HEAD)", "refs/heads", "refs/remotes")
	b := &Branches{project: p, tips: map[string]string{}}
	trunks := p.trunkNames()
	for line := range strings.Lines(out) { // local ones first
		fields := strings.Fields(line)
		name, local := strings.CutPrefix(fields[1], "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(name, "refs/remotes/"), "/")
		}
		if len(fields) > 2 {
			b.Current = name
		}
		if b.tips[name] == "" {
			b.tips[name] = fields[0]
		}
		if slices.Contains(trunks, name) && !slices.Contains(b.trunks, fields[0]) {
			b.trunks = append(b.trunks, fields[0])
		}
	}
	return b, err
}

// Tip returns a branch's last known commit, even if it has been deleted since, or "".
func (b *Branches) Tip(name string) string {
	if tip := b.tips[name]; tip != "" {
		return tip
	}
	if b.left == nil {
		b.left = b.project.branchesLeft()
	}
	return b.left[name]
}

// maxReflog is how much of the end of HEAD's log is read.
const maxReflog = 1 << 20

// branchesLeft reads HEAD's log, which outlives a deleted branch's own.
func (p *Project) branchesLeft() map[string]string {
	left := map[string]string{}
	file, err := os.Open(filepath.Join(p.GitDir, "logs", "HEAD"))
	if err != nil {
		return left
	}
	defer file.Close()
	_, _ = file.Seek(-maxReflog, io.SeekEnd) // a shorter file is read from its start
	for lines := bufio.NewScanner(file); lines.Scan(); {
		commit, _, _ := strings.Cut(lines.Text(), " ")
		if _, move, ok := strings.Cut(lines.Text(), "\tcheckout: moving from "); ok && gitcmd.IsHash(commit) {
			name, _, _ := strings.Cut(move, " ")
			left[name] = commit
		}
	}
	return left
}

// Fork returns the newest commit that a commit shares with any trunk, or "".
func (b *Branches) Fork(ctx context.Context, commit string) (string, error) {
	if len(b.trunks) == 0 {
		return "", nil
	}
	if slices.Contains(b.trunks, commit) {
		return commit, nil
	}
	fork, err := b.project.git().Text(ctx, append([]string{"merge-base", commit}, b.trunks...)...)
	if gitcmd.Exited(err, 1) {
		return "", nil
	}
	return fork, err
}

// CommitTime returns when a commit was made.
func (p *Project) CommitTime(ctx context.Context, commit string) (time.Time, error) {
	text, err := p.git().Text(ctx, "log", "-1", "--no-show-signature", "--format=%ct", "--end-of-options", commit, "--")
	unix, _ := strconv.ParseInt(text, 10, 64)
	return time.Unix(unix, 0), err
}

// Beyond lists the commits that commit has and other lacks.
func (p *Project) Beyond(ctx context.Context, commit, other string) ([]string, error) {
	out, err := p.git().Text(ctx, "rev-list", "--end-of-options", commit, "^"+other, "--")
	return strings.Fields(out), err
}

// An Edit is one file going from one blob to another. An empty blob is no file.
type Edit struct{ Path, Old, New string }

// OnDisk as an [Edit]'s New stands for the file in the checkout.
const OnDisk = "on disk"

// Edits lists how a commit differs from base or, if to is "", how the tracked files do.
func (p *Project) Edits(ctx context.Context, base, to string) ([]Edit, error) {
	args := []string{"diff-tree", "-r", "-z", "--no-renames", "--end-of-options", base, to, "--"}
	if to == "" {
		args = []string{"diff-index", "-z", "--no-renames", "--ignore-submodules", "--end-of-options", base, "--"}
	}
	out, err := p.offline().Run(ctx, nil, args...)
	return parseEdits(gitcmd.Fields(out)), err
}

// Untracked lists the files that git neither tracks nor ignores, as new ones.
func (p *Project) Untracked(ctx context.Context) ([]Edit, error) {
	out, err := p.git().Run(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard")
	var edits []Edit
	for _, path := range gitcmd.Fields(out) {
		edits = append(edits, Edit{Path: path, New: OnDisk})
	}
	return edits, err
}

// parseEdits reads pairs of ":MODE MODE OLD NEW STATUS" and a path, and keeps the regular files.
func parseEdits(fields []string) (edits []Edit) {
	for ; len(fields) > 1; fields = fields[2:] {
		parts := strings.Fields(strings.TrimLeft(fields[0], ":\n"))
		if len(parts) < 5 {
			continue
		}
		e := Edit{Path: fields[1]}
		if strings.HasPrefix(parts[0], "100") {
			e.Old = parts[2]
		}
		if strings.HasPrefix(parts[1], "100") {
			e.New = parts[3]
			if strings.Trim(e.New, "0") == "" {
				e.New = OnDisk
			}
		}
		if e.Old != e.New {
			edits = append(edits, e)
		}
	}
	return edits
}

// A Step is a commit on the line of first parents. A merge stands for all that it brings.
type Step struct {
	Time    time.Time
	Commits []string // itself first
	Subject string
	// Messages holds those of all its commits.
	Messages string
	Merge    bool
	Edits    []Edit // from its first parent
}

// Steps returns the line that leads to tip, oldest first. It leaves out what the
// commit after has, unless that is "", and what is older than since.
func (p *Project) Steps(ctx context.Context, tip, after string, since time.Time) ([]Step, error) {
	args := []string{"log", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--diff-merges=first-parent", "--no-show-signature",
		"--no-color", "--no-notes", "--format=%x00%x1e%ct %H %P%n%B"}
	if since.Unix() > 0 {
		args = append(args, "--max-age="+strconv.FormatInt(since.Unix(), 10))
	}
	args = append(args, "--end-of-options", tip)
	if after != "" {
		args = append(args, "^"+after)
	}
	out, err := p.offline().Run(ctx, nil, append(args, "--")...)
	if err != nil {
		return nil, err
	}
	return lineOf(parseLogged(string(out)), tip), nil
}

type logged struct {
	time    time.Time
	parents []string
	message string
	edits   []Edit
}

func parseLogged(out string) map[string]logged {
	commits := map[string]logged{}
	for _, record := range strings.Split(out, "\x00\x1e")[1:] {
		text, raw, _ := strings.Cut(record, "\x00")
		header, message, _ := strings.Cut(text, "\n")
		if fields := strings.Fields(header); len(fields) >= 2 {
			unix, _ := strconv.ParseInt(fields[0], 10, 64)
			commits[fields[1]] = logged{time.Unix(unix, 0), fields[2:], message, parseEdits(gitcmd.Fields([]byte(raw)))}
		}
	}
	return commits
}

// lineOf empties commits into the steps that first reach them.
func lineOf(commits map[string]logged, tip string) []Step {
	var line []string
	for at := tip; len(line) < len(commits); at = commits[at].parents[0] {
		if _, listed := commits[at]; !listed {
			break
		}
		line = append(line, at)
		if len(commits[at].parents) == 0 {
			break
		}
	}
	var steps []Step
	for _, hash := range slices.Backward(line) {
		first := commits[hash]
		step := Step{Time: first.time, Merge: len(first.parents) > 1, Edits: first.edits}
		step.Subject, _, _ = strings.Cut(first.message, "\n")
		var messages []string
		for queue := []string{hash}; len(queue) > 0; queue = queue[1:] {
			if c, left := commits[queue[0]]; left {
				delete(commits, queue[0])
				step.Commits = append(step.Commits, queue[0])
				messages = append(messages, c.message)
				queue = append(queue, c.parents...)
			}
		}
		step.Messages = strings.Join(messages, "\n")
		steps = append(steps, step)
	}
	return steps
}

// A BlobReader reads many blobs through one process. Close it.
type BlobReader struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// BlobReader starts the process.
func (p *Project) BlobReader(ctx context.Context) (*BlobReader, error) {
	cmd := p.offline().Command(ctx, "cat-file", "--batch-command")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &BlobReader{cmd, in, bufio.NewReader(out)}, cmd.Start()
}

// Read returns a blob, or false if the clone lacks it or it is over maxSize.
func (r *BlobReader) Read(hash string, maxSize int) ([]byte, bool, error) {
	size, found, err := r.ask("info", hash)
	if err != nil || !found || size > maxSize {
		return nil, false, err
	}
	if _, _, err := r.ask("contents", hash); err != nil {
		return nil, false, err
	}
	data := make([]byte, size+len("\n"))
	_, err = io.ReadFull(r.out, data)
	return data[:size], err == nil, err
}

func (r *BlobReader) ask(command, hash string) (size int, found bool, err error) {
	if _, err := fmt.Fprintln(r.in, command, hash); err != nil {
		return 0, false, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := r.out.ReadString('\n')
	if err != nil {
		return 0, false, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header) // hash, type, size; or hash, "missing"
	if len(fields) < 3 {
		return 0, false, nil
	}
	size, err = strconv.Atoi(fields[2])
	return size, err == nil, err
}

// Close ends the process.
func (r *BlobReader) Close() {
	_ = r.in.Close()
	_ = r.cmd.Wait() // a failure has shown in a Read
}

// HeadInFiles is [Project.Head] without a process, and so "" in a reftable repository.
func (p *Project) HeadInFiles() string {
	if ref := gitcmd.HeadRef(p.GitDir); ref != "" {
		return gitcmd.ReadRef(p.CommonDir, ref)
	}
	return gitcmd.ReadRef(p.GitDir, "HEAD")
}
