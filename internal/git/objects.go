package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Errors of reading an object.
var (
	ErrNoObject = errors.New("no such object")
	ErrTooLarge = errors.New("is too large to read")
)

// An Object describes a blob, a tree, a commit or a tag. It is zero if there is none.
type Object struct {
	Hash string
	Type string
	Size int64
}

// parseObject reads cat-file's "HASH TYPE SIZE". Any other line is its way to say that there is none.
func parseObject(line string) Object {
	words := strings.Fields(line)
	if len(words) != 3 || !IsHash(words[0]) {
		return Object{}
	}
	size, err := strconv.ParseInt(words[2], 10, 64)
	if err != nil || size < 0 {
		return Object{}
	}
	return Object{words[0], words[1], size}
}

// LookUp describes many objects with one process, in the order of their names.
// A name is a hash or "COMMIT:PATH", without a line end.
func (r Runner) LookUp(ctx context.Context, names []string) ([]Object, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := r.Run(ctx, asLines(names), "cat-file", "--batch-check", "--buffer")
	objects := make([]Object, 0, len(names))
	for line := range strings.Lines(string(out)) {
		objects = append(objects, parseObject(line))
	}
	if err == nil && len(objects) != len(names) {
		return nil, fmt.Errorf("git cat-file gave %d answers for %d names", len(objects), len(names))
	}
	return objects, err
}

// An ObjectReader reads objects one at a time through a process that it starts
// when first needed. It is safe for concurrent use.
type ObjectReader struct {
	command func() *exec.Cmd

	mu  sync.Mutex
	cmd *exec.Cmd // nil while no process runs
	in  io.WriteCloser
	out *bufio.Reader
}

// Objects returns a reader that works until ctx ends. Close it.
func (r Runner) Objects(ctx context.Context) *ObjectReader {
	return &ObjectReader{command: func() *exec.Cmd {
		return r.Command(ctx, "cat-file", "--batch-command", "--follow-symlinks")
	}}
}

// Read returns the object that a hash or "COMMIT:PATH" names, following links in
// the path. It returns [ErrNoObject] if there is none, and [ErrTooLarge] if it is over maxSize.
// A link that leads to no object of the repository is another error.
func (o *ObjectReader) Read(name string, maxSize int64) (Object, []byte, error) {
	if strings.ContainsAny(name, "\r\n") {
		return Object{}, nil, ErrNoObject
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	object, data, err := o.read(name, maxSize)
	if err != nil && !errors.Is(err, ErrNoObject) && !errors.Is(err, ErrTooLarge) {
		o.stop() // it has ended, or is in the middle of an answer
	}
	return object, data, err
}

func (o *ObjectReader) read(name string, maxSize int64) (Object, []byte, error) {
	object, err := o.ask("info", name)
	if err != nil {
		return object, nil, err
	}
	if object.Size > maxSize {
		return object, nil, fmt.Errorf("an object of %d bytes %w", object.Size, ErrTooLarge)
	}
	if _, err := o.ask("contents", object.Hash); err != nil {
		return object, nil, err
	}
	data := make([]byte, object.Size+int64(len("\n")))
	if _, err := io.ReadFull(o.out, data); err != nil {
		return object, nil, fmt.Errorf("git cat-file: %w", err)
	}
	return object, data[:object.Size], nil
}

func (o *ObjectReader) ask(command, name string) (Object, error) {
	if o.cmd == nil {
		if err := o.start(); err != nil {
			return Object{}, err
		}
	}
	if _, err := fmt.Fprintln(o.in, command, name); err != nil {
		return Object{}, fmt.Errorf("git cat-file: %w", err)
	}
	line, err := o.out.ReadString('\n')
	switch object := parseObject(line); {
	case err != nil:
		return Object{}, fmt.Errorf("git cat-file: %w", err)
	case object.Hash != "":
		return object, nil
	case strings.HasPrefix(line, name+" "): // "NAME missing"
		return Object{}, ErrNoObject
	}
	return Object{}, errors.New("it does not lead to a file of this repository")
}

func (o *ObjectReader) start() error {
	cmd := o.command()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	switch err := errors.Join(inErr, outErr, cmd.Start()); {
	case errors.Is(err, exec.ErrNotFound):
		return ErrMissing
	case err != nil:
		return fmt.Errorf("git cat-file: %w", err)
	}
	o.cmd, o.in, o.out = cmd, in, bufio.NewReader(out)
	return nil
}

// Close ends the process. A later Read starts another, which sees the packs made since.
func (o *ObjectReader) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
}

func (o *ObjectReader) stop() {
	if o.cmd != nil {
		_ = o.in.Close()
		_, _ = io.Copy(io.Discard, o.out)
		_ = o.cmd.Wait() // a failure has shown in a Read
		o.cmd = nil
	}
}

// A TreeEntry is a file, a link or a submodule of a commit.
type TreeEntry struct {
	Path, Hash string
	Mode       Mode
}

// Tree lists all that a commit has at or under some paths, or everywhere if none is given.
func (r Runner) Tree(ctx context.Context, commit string, paths ...string) ([]TreeEntry, error) {
	lines, err := r.List(ctx, slices.Concat([]string{"ls-tree", "-r", "-z", "--end-of-options", commit}, paths)...)
	entries := make([]TreeEntry, 0, len(lines))
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		if words := strings.Fields(about); len(words) == 3 { // mode, type, hash
			entries = append(entries, TreeEntry{path, words[2], Mode(words[0])})
		}
	}
	return entries, err
}

// IsHash reports whether s is a whole SHA-1 or SHA-256 object name.
func IsHash(s string) bool {
	return (len(s) == 2*sha1.Size || len(s) == 2*sha256.Size) && strings.Trim(s, "0123456789abcdef") == ""
}

// BlobHash returns the name that git gives to data, in the repository that has an object named like.
func BlobHash(data []byte, like string) string {
	sum := sha1.New()
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

// ObjectFormat returns "sha1" or "sha256".
func (r Runner) ObjectFormat(ctx context.Context) (string, error) {
	return r.Text(ctx, "rev-parse", "--show-object-format")
}
