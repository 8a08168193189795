package embed

import (
	"cmp"
	"context"
	"fmt"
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
	sum       uint32 // of its files
	dir       string
	config    bert.Config
	encoder   *bert.Model
	tokenizer *bert.Tokenizer
	weights   *os.File
	mapped    []*fsutil.Mapped // what encoder and tokenizer read in place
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
