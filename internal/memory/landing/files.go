package landing

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"gitmem/internal/project"
)

const (
	// maxFileSize leaves out what is generated, such as a large lock file.
	maxFileSize = 512 << 10
	// maxCached bounds the memory of a long look at history.
	maxCached = 256
)

// files reads versions of the project's files as sets of lines.
type files struct {
	project  *project.Project
	partial  bool
	searched int                 // see maxSearched
	reader   *project.BlobReader // nil until needed
	cached   map[string]lineSet
	err      error // the first failure of git
}

// A lineSet gives the length of each line by its hash. Spaces do not count, so
// that a formatter changes nothing.
type lineSet map[string]int

func linesOf(data []byte) lineSet {
	set := lineSet{}
	for line := range bytes.Lines(data) {
		if text := bytes.Join(bytes.Fields(line), nil); len(text) > 0 {
			set[short(string(text), lineWidth)] = len(text)
		}
	}
	return set
}

// without lists the lines that other lacks, the longest first.
func (s lineSet) without(other lineSet) (lines []string) {
	for line := range s {
		if other[line] == 0 {
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return cmp.Or(s[b]-s[a], cmp.Compare(a, b)) })
	return lines
}

// lines returns one side of a [project.Edit], or false if that cannot be read.
func (f *files) lines(ctx context.Context, path, blob string) (lineSet, bool) {
	switch {
	case blob == "":
		return nil, true
	case blob == project.OnDisk:
		file := filepath.Join(f.project.Root, filepath.FromSlash(path))
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
			return nil, false
		}
		data, err := os.ReadFile(file)
		return linesOf(data), err == nil
	case f.cached[blob] != nil:
		return f.cached[blob], true
	}
	data, found := f.blob(ctx, blob)
	if !found {
		return nil, false
	}
	if f.cached == nil || len(f.cached) >= maxCached {
		f.cached = map[string]lineSet{}
	}
	f.cached[blob] = linesOf(data)
	return f.cached[blob], true
}

func (f *files) blob(ctx context.Context, hash string) ([]byte, bool) {
	if f.reader == nil {
		reader, err := f.project.BlobReader(ctx)
		if err != nil {
			f.err = cmp.Or(f.err, err)
			return nil, false
		}
		f.reader = reader
	}
	data, found, err := f.reader.Read(hash, maxFileSize)
	if err != nil {
		// Some versions of git exit at a blob that a partial clone lacks.
		f.close()
		f.err = cmp.Or(f.err, ctx.Err())
	}
	return data, found
}

func (f *files) close() {
	if f.reader != nil {
		f.reader.Close()
		f.reader = nil
	}
}
