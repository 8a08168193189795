package project

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"gitmem/internal/gitcmd"
)

func (p *Project) commitOf(ctx context.Context, revision string) (hash string, ok bool) {
	hash, err := p.git().Text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}")
	return hash, err == nil
}

// Ignores reports whether git would ignore a path, which need not exist.
func (p *Project) Ignores(ctx context.Context, path string) bool {
	// check-ignore refuses literal pathspecs; the "./" keeps a name from being read as magic.
	_, err := p.git().With("GIT_LITERAL_PATHSPECS=0").Run(ctx, []byte("./"+path+"\x00"), "check-ignore", "-z", "--stdin")
	return err == nil
}

// A Blob is a file of a commit.
type Blob struct {
	Path, Hash string
	Data       []byte
}

// Blobs reads the regular files of a revision that are no larger than maxSize.
// It returns nil if there is no such revision.
func (p *Project) Blobs(ctx context.Context, revision string, maxSize int) ([]Blob, error) {
	commit, ok := p.commitOf(ctx, revision)
	if !ok {
		return nil, nil
	}
	listing, err := p.git().Run(ctx, nil, "ls-tree", "-r", "-z", "--long", commit)
	if err != nil {
		return nil, err
	}
	var blobs []Blob
	var sizes []int
	var wanted []byte
	for _, entry := range gitcmd.Fields(listing) {
		about, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // mode, type, hash, size
		if size, err := strconv.Atoi(fields[3]); err == nil && size <= maxSize && strings.HasPrefix(fields[0], "100") {
			blobs, sizes = append(blobs, Blob{Path: path, Hash: fields[2]}), append(sizes, size)
			wanted = append(wanted, fields[2]+"\n"...)
		}
	}
	out, err := p.git().Run(ctx, wanted, "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	for i, size := range sizes {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		if string(header) != fmt.Sprintf("%s blob %d", blobs[i].Hash, size) || len(rest) <= size {
			return nil, fmt.Errorf("read %s in %s: git answered %q", blobs[i].Path, revision, header)
		}
		blobs[i].Data, out = rest[:size:size], rest[size+1:]
	}
	return blobs, nil
}
