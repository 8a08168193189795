// Package local turns texts into vectors with a sentence-transformers model in
// a folder, inside this process.
package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"gitmem/internal/fsutil"
	"gitmem/internal/search/embed/bert"
	"gitmem/internal/search/embed/tokens"
)

// The files of a model. Without PoolingFile, a text's vector is its tokens' mean.
const (
	ConfigFile    = "config.json"
	TokenizerFile = "tokenizer.json"
	WeightsFile   = "model.safetensors"
	PoolingFile   = "1_Pooling/config.json"
)

// A Model is an open model.
type Model struct {
	// Checksum covers the files that make the model, and so tells models apart.
	Checksum uint32

	dir               string
	encoder           *bert.Model
	tokenizer         *tokens.Tokenizer
	weights, compiled *fsutil.Mapped
}

// A seal is how a model's folder looked when it was last read in full.
type seal struct {
	Dir      string `json:"dir"`
	Files    string `json:"files"` // their sizes and times
	Checksum uint32 `json:"checksum"`
}

// Open opens the model in dir. It keeps a checksum and the compiled tokenizer
// in cacheDir, and refuses files whose content has changed since, unless
// acceptChange is set.
func Open(dir, cacheDir string, acceptChange bool) (*Model, error) {
	m := &Model{dir: dir}
	err := bert.ErrDamaged
	fsutil.GuardMapped(func() { err = m.open(cacheDir, acceptChange) })
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("the model in %s: %w", dir, err)
	}
	return m, nil
}

func (m *Model) open(cacheDir string, acceptChange bool) error {
	sealFile := filepath.Join(cacheDir, "model.json")
	old := fsutil.ReadState[seal](sealFile)
	now := seal{Dir: m.dir, Checksum: old.Checksum}
	for _, name := range []string{ConfigFile, TokenizerFile, WeightsFile} {
		info, err := os.Stat(m.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is missing", name)
		} else if err != nil {
			return err
		}
		now.Files += fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ")
	}
	if err := m.openWeights(); err != nil {
		return err
	}
	if now != old || acceptChange {
		var err error
		now.Checksum, err = m.checksum()
		if err != nil {
			return err
		}
		if now.Dir == old.Dir && now.Checksum != old.Checksum && !acceptChange {
			return errors.New("its files have changed or are damaged")
		}
	}
	m.Checksum = now.Checksum
	if err := m.openTokenizer(filepath.Join(cacheDir, fmt.Sprintf("%08x.tokens", m.Checksum))); err != nil {
		return fmt.Errorf("%s: %w", TokenizerFile, err)
	}
	if now == old {
		return nil
	}
	return fsutil.WriteJSON(sealFile, now)
}

func (m *Model) path(name string) string { return filepath.Join(m.dir, filepath.FromSlash(name)) }

func (m *Model) openWeights() (err error) {
	var config bert.Config
	for _, name := range []string{ConfigFile, PoolingFile} {
		data, err := fsutil.ReadTracked(m.path(name))
		if err == nil {
			err = json.Unmarshal(data, &config)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	m.weights, err = fsutil.OpenMapped(m.path(WeightsFile))
	if err == nil {
		m.encoder, err = bert.New(config, m.weights.Data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", WeightsFile, err)
	}
	return nil
}

func (m *Model) checksum() (uint32, error) {
	f, err := fsutil.OpenMapped(m.path(TokenizerFile))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, m.encoder.Config)
	sum.Write(f.Data)
	// A piece at a time, so that the whole file is never resident.
	const piece = 8 << 20
	for rest := m.weights.Data; len(rest) > 0; rest = rest[min(len(rest), piece):] {
		sum.Write(rest[:min(len(rest), piece)])
		m.weights.Release()
	}
	return sum.Sum32(), nil
}

func (m *Model) openTokenizer(cacheFile string) (err error) {
	m.compiled, err = fsutil.OpenMapped(cacheFile)
	if err == nil {
		m.tokenizer, err = tokens.Load(m.compiled.Data)
	}
	if err == nil {
		return nil
	}
	m.compiled.Close()
	source, err := fsutil.OpenMapped(m.path(TokenizerFile))
	if err != nil {
		return err
	}
	defer source.Close()
	compiled, err := tokens.Compile(source.Data)
	if err != nil {
		return err
	}
	m.tokenizer, err = tokens.Load(compiled)
	return errors.Join(err, fsutil.Replace(cacheFile, compiled, 0o600))
}

// Close releases the model's files.
func (m *Model) Close() {
	m.weights.Close()
	m.compiled.Close()
}

// Multilingual goes by the vocabulary, since no file of a model says. English
// models have 30,000 tokens, and multilingual ones over 100,000.
func (m *Model) Multilingual() bool { return m.tokenizer.Size() > 100_000 }

// Embed returns a unit vector for each text, of which it reads maxTokens.
func (m *Model) Embed(ctx context.Context, texts []string, maxTokens int) ([][]float32, error) {
	// A container may be allowed far fewer processors than it sees, and the agent
	// needs some too. A single text is too little work for more than four.
	const maxThreads, maxThreadsForOne = 8, 4
	processors := min(runtime.GOMAXPROCS(0), maxThreads)
	workers := min(processors, len(texts))
	vectors := make([][]float32, len(texts))
	errs := make([]error, len(texts))
	var next atomic.Int32
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			encoder := m.encoder.NewEncoder(min(processors/workers, maxThreadsForOne))
			for i := int(next.Add(1)) - 1; i < len(texts) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				vectors[i], errs[i] = encoder.Encode(m.tokenizer.Encode(texts[i], min(maxTokens, m.encoder.MaxTokens)))
			}
		})
	}
	running.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, fmt.Errorf("the model in %s: %w", m.dir, err)
		}
	}
	return vectors, ctx.Err()
}
