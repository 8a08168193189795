package store

import (
	"crypto/sha1"
	"fmt"
	"io"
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

// An objectPool reads a repository's objects with go-git, and with
// `git cat-file` where go-git cannot: SHA-256, or a pack made after it looked.
type objectPool struct {
	gitDir string
	git    *git.ObjectReader

	mu   sync.Mutex
	idle []*filesystem.Storage // not safe for concurrent use, so one a reader
}

func (p *objectPool) read(hash string) ([]byte, error) {
	if data, err := p.readInProcess(hash); err == nil {
		return data, nil
	}
	return p.readWithGit(hash)
}

func (p *objectPool) readInProcess(hash string) ([]byte, error) {
	if len(hash) != 2*sha1.Size {
		return nil, git.ErrNoObject
	}
	storage := p.take()
	defer p.put(storage)
	object, err := storage.EncodedObject(plumbing.AnyObject, plumbing.NewHash(hash))
	if err != nil {
		return nil, err
	}
	if object.Size() < 0 || object.Size() > maxObjectSize {
		return nil, git.ErrTooLarge
	}
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, object.Size())
	_, err = io.ReadFull(reader, data)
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
	_, data, err := p.git.Read(hash, maxObjectSize)
	if err != nil {
		return nil, fmt.Errorf("read %.12s: %w", hash, err)
	}
	return data, nil
}

// close may be followed by more reads, which see packs made since.
func (p *objectPool) close() {
	p.git.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, storage := range p.idle {
		_ = storage.Close()
	}
	p.idle = nil
}
