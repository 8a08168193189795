// Package embed finds lessons by meaning, with a model that runs in this process
// or through any OpenAI-compatible embeddings endpoint.
//
// Call [UseLocal] or [Update] once to make a memory's file of vectors, and then [Rank].
// A query embeds the lessons that are new if they are few. [InBackground] embeds the rest.
//
// A private lesson is sent only to an endpoint on the loopback interface.
package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/config"
	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
)

// KeyVariable names the environment variable that holds the endpoint's key,
// which so stays out of config files and listings.
const KeyVariable = "GITMEM_EMBED_KEY"

var (
	// ErrOff means that neither a local model nor an endpoint is set.
	ErrOff = errors.New("search by meaning is off; turn it on with `gitmem embed --local`")
	// ErrNoCache means that the store has not been embedded with this model.
	ErrNoCache = errors.New("no lessons are embedded yet; run `gitmem embed`")
)

// An embedder is where vectors come from: a [localModel], or the [client] of an endpoint.
type embedder interface {
	name() string
	// id tells models apart, and names the file of their vectors.
	id() string
	place() place
	understands(text string) bool
	passages(*lesson.Lesson) []string
	// embed returns a unit vector for each text.
	embed(ctx context.Context, texts []string, kind textKind) ([][]float32, error)
	close()
}

// A place is where a model runs.
type place int

const (
	inProcess place = iota
	onLoopback
	elsewhere
)

type textKind int

const (
	aPassage textKind = iota
	aQuery
)

// taskPrefix returns the words with which some models were trained to tell a
// query from a passage.
func taskPrefix(model string, kind textKind) string {
	model = strings.ToLower(model)
	switch {
	case strings.Contains(model, "nomic-embed"):
		return [...]string{aPassage: "search_document: ", aQuery: "search_query: "}[kind]
	case strings.Contains(model, "e5-small"), strings.Contains(model, "e5-base"), strings.Contains(model, "e5-large"):
		return [...]string{aPassage: "passage: ", aQuery: "query: "}[kind]
	}
	return ""
}

// A Report says what embedding a store did.
type Report struct {
	Model     string `json:"model"`
	Dimension int    `json:"dimension"`
	Embedded  int    `json:"embedded"`
	Cached    int    `json:"cached"`
	Withheld  int    `json:"withheld"` // private, and the endpoint is not loopback
	Foreign   int    `json:"foreign"`  // in a language that the model does not read
	Restarted bool   `json:"restarted"`
}

func cacheDir(lib *memory.Library) string { return lib.Local().Path(local.Vectors) }

// open opens the model that the settings name. Close the index's model.
func open(ctx context.Context, lib *memory.Library) (*index, error) {
	machine := lib.Machine(ctx)
	if err := machine.Err("embed."); err != nil {
		return nil, err
	}
	switch settings := machine.Embed; {
	case settings.Local != "":
		how := preparing
		if lib.Hurried() {
			how = asItIs
		}
		model, err := openLocal(settings.Local, lib.Local(), how)
		if err != nil {
			return nil, fmt.Errorf("%w; run `gitmem embed --local` again", err)
		}
		return newIndex(model, cacheDir(lib)), nil
	case settings.URL != "":
		model, err := newClient(settings.URL, settings.Model, os.Getenv(KeyVariable))
		if err != nil {
			return nil, err
		}
		return newIndex(model, cacheDir(lib)), nil
	}
	return nil, ErrOff
}

// ModelName returns the model in use, after opening it if it is a local one.
func ModelName(ctx context.Context, lib *memory.Library) (string, error) {
	x, err := open(ctx, lib)
	if err != nil {
		return "", err
	}
	defer x.model.close()
	return x.model.name(), nil
}

// Used reports whether this memory has been embedded, at the cost of one look at the disk.
func Used(lib *memory.Library) bool { return lib.Initialized() && lib.Local().Has(local.Vectors) }

// UseLocal turns search by meaning on with the model in dir,
// and embeds the store. A model that does not work changes no setting.
func UseLocal(ctx context.Context, m *memory.Memory, dir string, progress func(done, total int64)) (Report, error) {
	model, err := openLocal(dir, m.Local(), accepting)
	if err != nil {
		return Report{}, err
	}
	defer model.close()
	if _, err := model.embed(ctx, []string{"a test"}, aQuery); err != nil {
		return Report{}, err
	}
	// Set first, so that the background job finishes an interrupted run.
	if err := m.Store.SetConfig(ctx, config.Section+"embed.local", dir); err != nil {
		return Report{}, err
	}
	return newIndex(model, cacheDir(m.Library)).update(ctx, m.Library, progress)
}

// StopLocal turns the local model off. A yes to embed.recall goes with it: leave to match
// prompts on this machine is no leave to send them to an endpoint.
func StopLocal(ctx context.Context, m *memory.Memory) error {
	if settings := m.Machine(ctx).Embed; settings.Local != "" && settings.Recall {
		if err := m.Store.SetConfig(ctx, config.Section+"embed.recall", ""); err != nil {
			return err
		}
	}
	return m.Store.SetConfig(ctx, config.Section+"embed.local", "")
}

// Update embeds all of a memory's lessons that have no vectors yet. progress
// counts lessons, and may be nil.
func Update(ctx context.Context, lib *memory.Library, progress func(done, total int64)) (Report, error) {
	x, err := open(ctx, lib)
	if err != nil {
		return Report{}, err
	}
	defer x.model.close()
	return x.update(ctx, lib, progress)
}

// InBackground is [Update] for a job. It sends nothing to an endpoint whose model the user has yet to run it with.
func InBackground(ctx context.Context, lib *memory.Library) error {
	x, err := open(ctx, lib)
	if err != nil {
		return nil // it is off, or the next search or prompt reports why to someone who can see
	}
	defer x.model.close()
	c, err := x.open()
	if err != nil {
		return nil // likewise
	}
	complete := isComplete(ctx, lib, c)
	c.close()
	if !complete {
		_, err = x.update(ctx, lib, nil)
	}
	return err
}

// Behind reports whether [InBackground] has a local model to prepare, or lessons to embed with it.
func Behind(ctx context.Context, lib *memory.Library) bool {
	dir := lib.Machine(ctx).Embed.Local
	if dir == "" || !fsutil.Exists(dir) {
		return false
	}
	revision, err := lib.Revision(ctx)
	last, key := local.Last[completion](lib.Local(), completionCache)
	vectors := lib.Local().Path(local.Vectors.At(last.File))
	return err == nil && (revision != key || !fsutil.Exists(vectors) || !isPrepared(vectors))
}

// TrimVectors leaves only the vectors of present versions; see [memory.Trimmers]. It needs no model.
func TrimVectors(ctx context.Context, lib *memory.Library) error {
	if !Used(lib) {
		return nil
	}
	docs, _, err := docsOf(ctx, lib)
	if err != nil {
		return err
	}
	for _, path := range filesIn(cacheDir(lib), vectorsSuffix) {
		err = errors.Join(err, trim(ctx, path, docs))
	}
	return err
}

// staysLocal reports whether a lesson must not be sent to an endpoint.
func staysLocal(item memory.Item) bool { return item.Privacy() != memory.Shared || item.Global }

// docsOf lists all lessons, and says which revision that is.
func docsOf(ctx context.Context, lib *memory.Library) (docs []doc, revision string, err error) {
	revision, err = lib.Revision(ctx)
	if err != nil {
		return nil, "", err
	}
	items, err := lib.List(ctx, memory.Filter{All: true})
	for i := range items {
		item := &items[i]
		docs = append(docs, doc{item.Version(), item.Size, staysLocal(*item), func() (*lesson.Lesson, error) {
			detail, err := lib.Load(*item)
			if err != nil {
				return nil, err
			}
			return detail.Lesson, nil
		}})
	}
	return docs, revision, err
}

// update fills the index with a memory's lessons.
func (x *index) update(ctx context.Context, lib *memory.Library, progress func(done, total int64)) (Report, error) {
	docs, revision, err := docsOf(ctx, lib)
	if err != nil {
		return Report{}, err
	}
	report, err := x.fill(ctx, docs, progress)
	if err == nil {
		x.noteComplete(lib, revision)
	}
	return report, err
}

// A completion says that a file of vectors, at a size, had every lesson of the revision
// that is its key. It saves each search from listing the store to find out.
type completion struct {
	File string `json:"file"`
	Size int    `json:"size"`
}

var completionCache = local.Vectors.At("complete.json")

func (x *index) noteComplete(lib *memory.Library, revision string) {
	if c, err := x.open(); err == nil {
		lib.Local().Keep(completionCache, revision, completion{filepath.Base(c.path), c.size})
		c.close()
	}
}

// isComplete reports whether the file is known to have every lesson.
func isComplete(ctx context.Context, lib *memory.Library, c *cache) bool {
	revision, err := lib.Revision(ctx)
	last, key := local.Last[completion](lib.Local(), completionCache)
	return err == nil && revision != "" && key == revision && last == completion{filepath.Base(c.path), c.size}
}
