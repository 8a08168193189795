package project

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/git"
)

// Committed returns the blob of each of some files that HEAD has.
func (p *Project) Committed(ctx context.Context, files []string) (map[string]string, error) {
	if len(files) == 0 || p.Head(ctx) == "" {
		return nil, nil
	}
	out, err := p.git().Run(ctx, nil, append([]string{"ls-tree", "-r", "-z", "HEAD", "--"}, pathspecsFor(files)...)...)
	blobs := map[string]string{}
	for _, entry := range git.Fields(out) {
		about, file, _ := strings.Cut(entry, "\t")
		blobs[file] = about[strings.LastIndexByte(about, ' ')+1:]
	}
	return blobs, err
}

// IsCheckoutOf reports whether data is a blob's content, with either kind of line end.
func IsCheckoutOf(blob string, data []byte) bool {
	withLF := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return slices.ContainsFunc([][]byte{data, withLF}, func(data []byte) bool {
		object := append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)
		if len(blob) == 2*sha1.Size {
			return blob == fmt.Sprintf("%x", sha1.Sum(object))
		}
		return blob == fmt.Sprintf("%x", sha256.Sum256(object))
	})
}

// A Version is a file as a commit left it.
type Version struct {
	Commit, Path, Blob string
	Time               time.Time // when it was committed
}

// Versions lists what the history of HEAD has had under some names, newest first.
func (p *Project) Versions(ctx context.Context, names ...string) ([]Version, error) {
	log := []string{
		"log", "-z", "--raw", "-c", "--root", "--no-abbrev", "--no-renames", "--no-follow", "--no-show-signature",
		"--topo-order", "--format=%x1e%H %ct", "HEAD", "--",
	}
	out, err := p.git().Run(ctx, nil, append(log, names...)...)
	var versions []Version
	var v Version
	for fields := git.Fields(out); len(fields) > 0; fields = fields[1:] {
		switch words := strings.Fields(fields[0]); {
		case len(words) == 2 && words[0][0] == '\x1e':
			unix, _ := strconv.ParseInt(words[1], 10, 64)
			v = Version{Commit: words[0][1:], Time: time.Unix(unix, 0)}
		case len(words) > 2 && len(fields) > 1: // ":MODES HASHES STATUS", then the path
			v.Blob, v.Path, fields = words[len(words)-2], fields[1], fields[1:]
			versions = append(versions, v)
		}
	}
	return versions, err
}

// HasCommit reports whether this clone has a commit, without fetching it.
func (p *Project) HasCommit(ctx context.Context, commit string) bool {
	_, has := p.commitOf(Offline(ctx), commit)
	return has
}

// IsAncestor reports whether a commit is in the history of a revision.
func (p *Project) IsAncestor(ctx context.Context, commit, revision string) bool {
	_, err := p.offline().Run(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", commit, revision)
	return err == nil
}

// BranchesWith names the branches, local or of a remote, that have a commit.
func (p *Project) BranchesWith(ctx context.Context, commit string) ([]string, error) {
	out, err := p.offline().Text(ctx, "for-each-ref", "--contains="+commit,
		"--format=%(refname)", "refs/heads", "refs/remotes")
	names := strings.Fields(out)
	for i, ref := range names {
		name, local := strings.CutPrefix(ref, "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		}
		names[i] = name
	}
	return names, err
}
