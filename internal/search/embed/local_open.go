package embed

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/search/embed/bert"
)

// The files that are made once from a model's, and kept beside its vectors under its id.
const (
	quantizedSuffix = ".weights"
	compiledSuffix  = ".tokens"
)

// errNotPrepared means that a hook found one of those files missing or damaged, and left it to the background job.
var errNotPrepared = errors.New("the model has not been prepared yet")

// An opening is what [openLocal] may do besides reading.
type opening int

const (
	asItIs    opening = iota // for a hook, which has no time to prepare a model
	preparing                // quantize the weights and compile the tokenizer, if need be
	accepting                // that, and take the folder's content even if it has changed
)

// A modelStamp is how a model's folder looked when it was last read in full.
type modelStamp struct {
	Dir      string `json:"dir"`
	Files    string `json:"files"` // their sizes and times
	Checksum uint32 `json:"checksum"`
}

var stampCache = local.Vectors.At("model.json")

// openLocal opens the model in dir. It keeps a checksum and the prepared files in
// state's caches, and refuses files whose content has changed since.
func openLocal(dir string, state local.Dir, how opening) (*localModel, error) {
	m := &localModel{dir: dir}
	err := bert.ErrDamaged
	fsutil.GuardMapped(func() { err = m.open(state, how) })
	if err != nil {
		m.close()
		return nil, fmt.Errorf("the model in %s: %w", dir, err)
	}
	return m, nil
}

func (m *localModel) open(state local.Dir, how opening) (err error) {
	old, _ := local.Last[modelStamp](state, stampCache)
	now := modelStamp{Dir: m.dir, Checksum: old.Checksum}
	for _, name := range []string{configFile, tokenizerFile, weightsFile} {
		info, err := os.Stat(m.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is missing", name)
		} else if err != nil {
			return err
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		now.Files += fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ")
	}
	if err := m.readConfig(); err != nil {
		return err
	}
	if m.weights, err = os.Open(m.path(weightsFile)); err != nil {
		return err
	}
	if now != old || how == accepting {
		if now.Checksum, err = m.checksum(); err != nil {
			return err
		}
		if now.Dir == old.Dir && now.Checksum != old.Checksum && how != accepting {
			return errors.New("its files have changed or are damaged")
		}
	}
	m.sum = now.Checksum
	prepared := state.Path(local.Vectors.At(m.id()))
	if err := m.openPrepared(prepared+compiledSuffix, how, m.compileTokenizer, m.loadTokenizer); err != nil {
		return fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	if err := m.openPrepared(prepared+quantizedSuffix, how, m.quantize, m.loadEncoder); err != nil {
		return fmt.Errorf("%s: %w", weightsFile, err)
	}
	if now != old {
		state.Keep(stampCache, now.Files, now)
	}
	return nil
}

func (m *localModel) path(name string) string { return filepath.Join(m.dir, filepath.FromSlash(name)) }

func (m *localModel) readConfig() error {
	for _, name := range []string{configFile, poolingFile} {
		data, err := fsutil.ReadTracked(m.path(name))
		if err == nil {
			err = json.Unmarshal(data, &m.config)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (m *localModel) checksum() (uint32, error) {
	tokenizer, err := os.Open(m.path(tokenizerFile))
	if err != nil {
		return 0, err
	}
	defer tokenizer.Close()
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, m.config)
	_, err = io.Copy(sum, io.MultiReader(tokenizer, m.weights))
	return sum.Sum32(), err
}

// openPrepared gives load the content of a prepared file, after making it if it is missing or load refuses it.
func (m *localModel) openPrepared(
	path string, how opening, prepare func() ([]byte, error), load func([]byte) error,
) error {
	if file, err := fsutil.OpenMapped(path); err == nil {
		m.mapped = append(m.mapped, file)
		if load(file.Data) == nil {
			return nil
		}
		file.Close()
		_ = fsutil.Remove(path) // so that [Behind] can tell; a command replaces it in any case
	}
	if how == asItIs {
		return errNotPrepared
	}
	data, err := prepare()
	if err != nil {
		return err
	}
	return errors.Join(load(data), fsutil.Replace(path, data, 0o600))
}

func (m *localModel) compileTokenizer() ([]byte, error) {
	source, err := os.ReadFile(m.path(tokenizerFile))
	if err != nil {
		return nil, err
	}
	return bert.CompileTokenizer(source)
}

func (m *localModel) loadTokenizer(compiled []byte) (err error) {
	m.tokenizer, err = bert.LoadTokenizer(compiled)
	return err
}

func (m *localModel) quantize() ([]byte, error) {
	return bert.Quantize(m.config, m.weights, m.tokenizer.Encode("", 2))
}

func (m *localModel) loadEncoder(quantized []byte) (err error) {
	m.encoder, err = bert.Load(m.config, quantized, m.weights)
	return err
}

func (m *localModel) close() {
	_ = m.weights.Close() // it was only read, if it was opened at all
	for _, file := range m.mapped {
		file.Close()
	}
}

// isPrepared reports whether a file of vectors has its model's prepared files beside it.
func isPrepared(vectors string) bool {
	base := strings.TrimSuffix(vectors, vectorsSuffix)
	return fsutil.Exists(base+quantizedSuffix) && fsutil.Exists(base+compiledSuffix)
}
