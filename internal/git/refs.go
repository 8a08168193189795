package git

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
)

// This file has every direct read of git's refs, HEAD and reflogs. Hooks need
// them, having no time for a process. Each serves both formats: files and reftable.

// ReadRef returns the hash that a full ref name holds, or "" if there is no such ref.
func ReadRef(gitDir, name string) string {
	// git packs a ref before it deletes the loose file, so this order misses none.
	data, err := fsutil.ReadTracked(filepath.Join(gitDir, filepath.FromSlash(name)))
	if hash := strings.TrimSpace(string(data)); IsHash(hash) {
		return hash
	}
	if ref, isReftable := reftableRef(gitDir, name); isReftable || err == nil {
		return ref.hash
	}
	packed, _ := fsutil.ReadUpTo(filepath.Join(gitDir, "packed-refs"), 4*fsutil.MaxState)
	for line := range strings.Lines(string(packed)) {
		if hash, ref, _ := strings.Cut(strings.TrimSpace(line), " "); ref == name && IsHash(hash) {
			return hash
		}
	}
	return ""
}

func reftableRef(gitDir, name string) (ref tableRecord, isReftable bool) {
	refs, isReftable := reftableRecords(gitDir, refBlock, name)
	if len(refs) > 0 && refs[0].key == name {
		ref = refs[0]
	}
	return ref, isReftable
}

// SymbolicRef returns the full name of the ref that a symbolic one points to, or "".
func SymbolicRef(gitDir, name string) string {
	data, _ := fsutil.ReadTracked(filepath.Join(gitDir, filepath.FromSlash(name)))
	target, isSymbolic := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: ")
	if isSymbolic && target != "refs/heads/.invalid" { // a reftable repository's placeholder
		return target
	}
	ref, _ := reftableRef(gitDir, name)
	return ref.target
}

// HeadRef returns the full name of the checked-out branch, or "" if HEAD is detached.
func HeadRef(gitDir string) string { return SymbolicRef(gitDir, "HEAD") }

// LooseRefs lists the refs under a prefix, such as "refs/heads", that have moved
// since git last packed its refs, and in a reftable all. The names lack the prefix.
func LooseRefs(gitDir, prefix string) (names []string) {
	if refs, isReftable := reftableRecords(gitDir, refBlock, prefix+"/"); isReftable {
		for _, ref := range refs {
			names = append(names, strings.TrimPrefix(ref.key, prefix+"/"))
		}
		return names
	}
	folder := os.DirFS(filepath.Join(gitDir, filepath.FromSlash(prefix)))
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// A ReflogEntry is one move of a ref.
type ReflogEntry struct{ Old, New, Message string }

// maxReflog is how much of the end of a reflog is read: some five thousand moves.
const maxReflog = 1 << 20

// ReadReflog returns the latest moves of HEAD or of a ref with a full name, oldest first.
func ReadReflog(gitDir, name string) (entries []ReflogEntry) {
	if moves, isReftable := reftableRecords(gitDir, logBlock, name+"\x00"); isReftable {
		for _, r := range slices.Backward(moves) {
			if strings.Trim(r.move.Old+r.move.New, "0") != "" { // that only says that the log exists
				entries = append(entries, r.move)
			}
		}
		return entries
	}
	file, err := os.Open(filepath.Join(gitDir, "logs", filepath.FromSlash(name)))
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-maxReflog, io.SeekEnd) // a shorter file is read from its start
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 2*maxReflog)
	for lines.Scan() {
		header, message, _ := strings.Cut(lines.Text(), "\t")
		if words := strings.SplitN(header, " ", 3); len(words) == 3 && IsHash(words[0]) {
			entries = append(entries, ReflogEntry{words[0], words[1], message})
		}
	}
	return entries
}

// A Ref is a full name and the object that it points to.
type Ref struct {
	Name, Hash string
	CheckedOut bool
}

// Refs asks git for refs, in order of name. The arguments are prefixes and the
// filters of for-each-ref, such as "--contains=COMMIT".
func (r Runner) Refs(ctx context.Context, args ...string) ([]Ref, error) {
	out, err := r.Text(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(HEAD)"}, args...)...)
	return parseRefs(out), err
}

// RemoteRefs asks another repository for its refs.
func (r Runner) RemoteRefs(ctx context.Context, url string) ([]Ref, error) {
	out, err := r.Text(ctx, "ls-remote", "--", url)
	return parseRefs(out), err
}

// RemoteObjectFormat asks another repository for its hash function, "sha1" or "sha256". An empty
// one has no ref to tell by, and git shows its answer only in a trace of the protocol.
func (r Runner) RemoteObjectFormat(ctx context.Context, url string) (string, error) {
	trace, err := os.CreateTemp("", "gitmem-trace-")
	if err != nil {
		return "", err
	}
	defer os.Remove(trace.Name())
	defer trace.Close()
	if _, err := r.With("GIT_TRACE_PACKET="+trace.Name()).Run(ctx, nil, "ls-remote", "--heads", "--", url); err != nil {
		return "", err
	}
	packets, err := io.ReadAll(trace)
	if found := regexp.MustCompile(`object-format=(sha1|sha256)`).FindSubmatch(packets); found != nil {
		return string(found[1]), err
	}
	return "sha1", err // the host knows no other
}

func parseRefs(out string) (refs []Ref) {
	for line := range strings.Lines(out) {
		// A name may hold any space but those of ASCII.
		words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' })
		if len(words) > 1 {
			refs = append(refs, Ref{Name: words[1], Hash: words[0], CheckedOut: len(words) > 2})
		}
	}
	return refs
}
