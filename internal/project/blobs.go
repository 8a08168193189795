package project

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
)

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
	// Asking for the sizes makes a partial clone fetch the files.
	listing, err := p.git().Run(ctx, nil, "ls-tree", "-r", "-z", "--long", commit)
	if err != nil {
		return nil, err
	}
	reader, err := p.BlobReader(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var blobs []Blob
	for _, entry := range git.Fields(listing) {
		about, path, _ := strings.Cut(entry, "	")
		fields := strings.Fields(about) // mode, type, hash, size
		if !strings.HasPrefix(fields[0], "100") {
			continue
		}
		data, found, err := reader.Read(fields[2], maxSize)
		if err != nil {
			return nil, fmt.Errorf("read %s in %s: %w", path, revision, err)
		}
		if found {
			blobs = append(blobs, Blob{path, fields[2], data})
		}
	}
	return blobs, nil
}

// FileOf returns a regular file as a revision has it, following links within
// the repository. It reports false if the revision has no such file.
func (p *Project) FileOf(ctx context.Context, revision, path string) (data []byte, found bool, err error) {
	commit, ok := p.commitOf(ctx, revision)
	if !ok {
		return nil, false, errNoCommit(revision)
	}
	about, err := p.git().Run(ctx, []byte(commit+":"+path+"\n"), "cat-file", "--batch-check", "--follow-symlinks")
	if err != nil || strings.HasSuffix(string(about), " missing\n") {
		return nil, false, err
	}
	var hash string
	var size int
	if _, err := fmt.Sscanf(string(about), "%s blob %d", &hash, &size); err != nil {
		return nil, false, fmt.Errorf("%s in %s is not a file of this repository", path, revision)
	}
	if size > fsutil.MaxTracked {
		return nil, false, fmt.Errorf("%s in %s is too large: %d bytes", path, revision, size)
	}
	data, err = p.git().Run(ctx, nil, "cat-file", "blob", hash)
	return data, err == nil, err
}

// FileAt returns a file as a commit had it, or nil if this clone has no such
// thing or it is over maxSize.
func (p *Project) FileAt(ctx context.Context, commit, path string, maxSize int) []byte {
	if commit == "" || strings.Trim(commit, "0123456789abcdef") != "" || strings.ContainsAny(path, "\r\n") {
		return nil
	}
	reader, err := p.BlobReader(ctx)
	if err != nil {
		return nil
	}
	defer reader.Close()
	data, _, _ := reader.Read(commit+":"+path, maxSize)
	return data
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
	if len(fields) != 3 || fields[1] != "blob" {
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
