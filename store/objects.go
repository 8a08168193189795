package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"gitmem/internal/git"
)

// maxObjectSize bounds what a remote can make us load. The tree of a folder
// with a million lessons still fits.
const maxObjectSize = 128 << 20

// deltaCache holds the bases of a pack's deltas. It is small because each reader
// has one, and with small objects it takes twice the memory that it counts.
const deltaCache = 256 * cache.KiByte

var (
	errNoObject = errors.New("no such object in the store")
	errTooLarge = errors.New("is too large to read")
)

// An objectPool reads a repository's objects with go-git, and with
// `git cat-file` where go-git cannot: SHA-256, or a pack made after it looked.
type objectPool struct {
	gitDir string
	git    git.Runner

	mu   sync.Mutex
	idle []*filesystem.Storage // not safe for concurrent use, so one a reader

	batchMu sync.Mutex
	batch   *catFile
}

func (p *objectPool) read(hash string) ([]byte, error) {
	if data, err := p.readInProcess(hash); err == nil {
		return data, nil
	}
	return p.readWithGit(hash)
}

func (p *objectPool) readInProcess(hash string) ([]byte, error) {
	if formatOf(hash) != sha1Format {
		return nil, errNoObject
	}
	storage := p.take()
	defer p.put(storage)
	object, err := storage.EncodedObject(plumbing.AnyObject, plumbing.NewHash(hash))
	if err != nil {
		return nil, err
	}
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return readObject(reader, object.Size())
}

func readObject(r io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > maxObjectSize {
		return nil, fmt.Errorf("an object of %d bytes %w", size, errTooLarge)
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

func (p *objectPool) take() *filesystem.Storage {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		storage := p.idle[last]
		p.idle = p.idle[:last]
		return storage
	}
	return filesystem.NewStorageWithOptions(osfs.New(p.gitDir), cache.NewObjectLRU(deltaCache),
		filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: maxObjectSize})
}

func (p *objectPool) put(storage *filesystem.Storage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, storage)
}

func (p *objectPool) readWithGit(hash string) ([]byte, error) {
	p.batchMu.Lock()
	defer p.batchMu.Unlock()
	if p.batch == nil {
		batch, err := startCatFile(p.git)
		if err != nil {
			return nil, err
		}
		p.batch = batch
	}
	data, err := p.batch.read(hash)
	if err != nil && !errors.Is(err, errNoObject) {
		p.batch.stop() // its output is no longer at the start of an answer
		p.batch = nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %.12s: %w", hash, err)
	}
	return data, nil
}

// close may be followed by more reads, which see packs made since.
func (p *objectPool) close() {
	p.mu.Lock()
	for _, storage := range p.idle {
		_ = storage.Close()
	}
	p.idle = nil
	p.mu.Unlock()

	p.batchMu.Lock()
	defer p.batchMu.Unlock()
	if p.batch != nil {
		p.batch.stop()
		p.batch = nil
	}
}

type catFile struct {
	in   io.Writer
	out  *bufio.Reader
	stop func()
}

func startCatFile(runner git.Runner) (*catFile, error) {
	ctx, cancel := context.WithCancel(context.Background())
	cmd := runner.Command(ctx, "cat-file", "--batch")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		cancel()
		if errors.Is(err, exec.ErrNotFound) {
			return nil, git.ErrMissing
		}
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return &catFile{in, bufio.NewReader(out), func() { cancel(); _ = cmd.Wait() }}, nil
}

func (c *catFile) read(hash string) ([]byte, error) {
	if _, err := io.WriteString(c.in, hash+"\n"); err != nil {
		return nil, err
	}
	header, err := c.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(header) // "HASH KIND SIZE", or "HASH missing"
	if len(fields) != 3 {
		return nil, errNoObject
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return nil, err
	}
	data, err := readObject(c.out, size)
	if err != nil {
		return nil, err
	}
	_, err = c.out.Discard(1)
	return data, err
}
