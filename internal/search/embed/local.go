package embed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/search/embed/bert"
	"gitmem/internal/textutil"
)

// The files of a model. Without poolingFile, a text's vector is its tokens' mean.
const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
	poolingFile   = "1_Pooling/config.json"
)

// queryTokens is how much of a query the local model reads. The prompt hook's time goes with it.
const queryTokens = 64

// A localModel is a sentence-transformers model in a folder, which runs in this process.
type localModel struct {
	sum               uint32 // of its files
	dir               string
	encoder           *bert.Model
	tokenizer         *bert.Tokenizer
	weights, compiled *fsutil.Mapped
}

// A modelStamp is how a model's folder looked when it was last read in full.
type modelStamp struct {
	Dir      string `json:"dir"`
	Files    string `json:"files"` // their sizes and times
	Checksum uint32 `json:"checksum"`
}

var stampCache = local.Vectors.At("model.json")

// openLocal opens the model in dir. It keeps a checksum and the compiled tokenizer
// in state's caches, and refuses files whose content has changed since, unless
// acceptChange is set.
func openLocal(dir string, state local.Dir, acceptChange bool) (*localModel, error) {
	m := &localModel{dir: dir}
	err := bert.ErrDamaged
	fsutil.GuardMapped(func() { err = m.open(state, acceptChange) })
	if err != nil {
		m.close()
		return nil, fmt.Errorf("the model in %s: %w", dir, err)
	}
	return m, nil
}

func (m *localModel) open(state local.Dir, acceptChange bool) error {
	old, _ := local.Last[modelStamp](state, stampCache)
	now := modelStamp{Dir: m.dir, Checksum: old.Checksum}
	for _, name := range []string{configFile, tokenizerFile, weightsFile} {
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
	m.sum = now.Checksum
	if err := m.openTokenizer(state.Path(local.Vectors.At(fmt.Sprintf("%08x.tokens", m.sum)))); err != nil {
		return fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	if now != old {
		state.Keep(stampCache, now.Files, now)
	}
	return nil
}

func (m *localModel) path(name string) string { return filepath.Join(m.dir, filepath.FromSlash(name)) }

func (m *localModel) openWeights() (err error) {
	var config bert.Config
	for _, name := range []string{configFile, poolingFile} {
		data, err := fsutil.ReadTracked(m.path(name))
		if err == nil {
			err = json.Unmarshal(data, &config)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	m.weights, err = fsutil.OpenMapped(m.path(weightsFile))
	if err == nil {
		m.encoder, err = bert.New(config, m.weights.Data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", weightsFile, err)
	}
	return nil
}

func (m *localModel) checksum() (uint32, error) {
	f, err := fsutil.OpenMapped(m.path(tokenizerFile))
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
		m.weights.Release(len(m.weights.Data))
	}
	return sum.Sum32(), nil
}

func (m *localModel) openTokenizer(cacheFile string) (err error) {
	m.compiled, err = fsutil.OpenMapped(cacheFile)
	if err == nil {
		m.tokenizer, err = bert.LoadTokenizer(m.compiled.Data)
	}
	if err == nil {
		return nil
	}
	m.compiled.Close()
	source, err := fsutil.OpenMapped(m.path(tokenizerFile))
	if err != nil {
		return err
	}
	defer source.Close()
	compiled, err := bert.CompileTokenizer(source.Data)
	if err != nil {
		return err
	}
	m.tokenizer, err = bert.LoadTokenizer(compiled)
	return errors.Join(err, fsutil.Replace(cacheFile, compiled, 0o600))
}

func (m *localModel) close() {
	m.weights.Close()
	m.compiled.Close()
}

// name reads a folder of the hub's cache, models--OWNER--NAME/snapshots/COMMIT, as OWNER/NAME.
func (m *localModel) name() string {
	if repository, ok := strings.CutPrefix(filepath.Base(filepath.Dir(filepath.Dir(m.dir))), "models--"); ok {
		return strings.Replace(repository, "--", "/", 1)
	}
	return filepath.Base(m.dir)
}

func (m *localModel) id() string                         { return fmt.Sprintf("%08x", m.sum) }
func (m *localModel) place() place                       { return inProcess }
func (m *localModel) passages(l *lesson.Lesson) []string { return passages(l) }

// understands is false for an English model and another language, in which all
// texts would look alike to it.
func (m *localModel) understands(text string) bool {
	// No file of a model says. English ones have 30,000 tokens, and multilingual ones over 100,000.
	if m.tokenizer.Size() > 100_000 {
		return true
	}
	latin, other := 0, 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			latin++
		} else if unicode.IsLetter(r) {
			other++
		}
	}
	return other <= latin/4 && words.Detect(text) == 0
}

func (m *localModel) embed(ctx context.Context, texts []string, kind textKind) ([][]float32, error) {
	limit := min([...]int{aPassage: passageTokens, aQuery: queryTokens}[kind], m.encoder.MaxTokens)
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
				const longestToken = 16 // characters, nearly always
				text := taskPrefix(m.name(), kind) + textutil.Head(texts[i], longestToken*limit)
				vectors[i], errs[i] = encoder.Encode(m.tokenizer.Encode(text, limit))
			}
		})
	}
	running.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, fmt.Errorf("the model in %s: %w", m.dir, err)
	}
	return vectors, ctx.Err()
}
