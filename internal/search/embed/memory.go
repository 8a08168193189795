package embed

import (
	"context"
	"crypto/sha256"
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

// ErrOff means that neither a local model nor an endpoint is set.
var ErrOff = errors.New("search by meaning is off; turn it on with `gitmem embed --local`")

func cacheDir(lib *memory.Library) string { return lib.Local().Path(local.Vectors) }

// TrimVectors leaves every model's file with the present versions alone; see
// [memory.Trimmers]. It needs no model.
func TrimVectors(ctx context.Context, lib *memory.Library) error {
	if !Used(lib) {
		return nil
	}
	docs, _, err := docsOf(ctx, lib)
	if err != nil {
		return err
	}
	files, err := os.ReadDir(cacheDir(lib))
	for _, file := range files {
		path := filepath.Join(cacheDir(lib), file.Name())
		if strings.HasPrefix(file.Name(), fsutil.TempPrefix) { // left by a killed writer
			err = errors.Join(err, fsutil.Remove(path))
		} else if filepath.Ext(path) == ".vectors" {
			err = errors.Join(err, (&index{path: path}).trim(ctx, docs))
		}
	}
	return err
}

// openIndex opens the model that the settings name; see [openLocal] for acceptChange.
func openIndex(ctx context.Context, lib *memory.Library, acceptChange bool) (*index, error) {
	machine := lib.Machine(ctx)
	if err := machine.Err("embed."); err != nil {
		return nil, err
	}
	switch settings := machine.Embed; {
	case settings.Local != "":
		x, err := openLocal(lib, settings.Local, acceptChange)
		if err != nil {
			return nil, fmt.Errorf("%w; run `gitmem embed --local` again", err)
		}
		return x, nil
	case settings.URL != "":
		c, err := newClient(settings.URL, settings.Model, os.Getenv(KeyVariable))
		if err != nil {
			return nil, err
		}
		name := sha256.Sum256([]byte(c.model))
		return &index{c, filepath.Join(cacheDir(lib), fmt.Sprintf("%x.vectors", name[:8]))}, nil
	}
	return nil, ErrOff
}

func (x *index) isLocal() bool {
	_, is := x.model.(localModel)
	return is
}

// staysLocal also covers quarterly archives, which may hold text of a lesson
// that has since become private.
func staysLocal(item memory.Item) bool {
	_, isArchive := lesson.ArchiveKind(item.ID)
	return item.Private || item.Global || isArchive
}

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

// UseLocal turns search by meaning on, for prompts too, with the model in dir,
// and embeds the store. A model that does not work changes no setting.
func UseLocal(ctx context.Context, m *memory.Memory, dir string, progress func(done, total int64)) (Report, error) {
	x, err := openLocal(m.Library, dir, true)
	if err != nil {
		return Report{}, err
	}
	defer x.model.close()
	queries, _ := calibrationTexts()
	if _, err := x.model.embed(ctx, queries[:1], aQuery); err != nil {
		return Report{}, err
	}
	// Set first, so that the background job finishes an interrupted run.
	for _, setting := range [][2]string{{"embed.local", dir}, {"embed.recall", "true"}} {
		if err := m.Store.SetConfig(ctx, config.Section+setting[0], setting[1]); err != nil {
			return Report{}, err
		}
	}
	return x.update(ctx, m.Library, progress)
}

// Update embeds all of a memory's lessons that have no vectors yet. progress
// counts lessons, and may be nil.
func Update(ctx context.Context, lib *memory.Library, progress func(done, total int64)) (Report, error) {
	x, err := openIndex(ctx, lib, false)
	if err != nil {
		return Report{}, err
	}
	defer x.model.close()
	return x.update(ctx, lib, progress)
}

func (x *index) update(ctx context.Context, lib *memory.Library, progress func(done, total int64)) (Report, error) {
	docs, revision, err := docsOf(ctx, lib)
	if err != nil {
		return Report{}, err
	}
	report, err := x.fill(ctx, docs, progress)
	if err != nil {
		return report, err
	}
	return report, x.noteComplete(lib, revision)
}

// A completion says that a cache file, at a size, had every lesson of the revision
// that is its key. It saves each search from listing the store to find out.
type completion struct {
	File string `json:"file"`
	Size int    `json:"size"`
}

var completionCache = local.Vectors.At("complete.json")

func (x *index) noteComplete(lib *memory.Library, revision string) error {
	c, err := mapCache(x.path)
	if err != nil || revision == "" {
		return err
	}
	defer c.close()
	lib.Local().Keep(completionCache, revision, completion{filepath.Base(x.path), c.size})
	return nil
}

// isComplete reports whether the cache is known to have every lesson.
func isComplete(ctx context.Context, lib *memory.Library, c *cache) bool {
	revision, err := lib.Revision(ctx)
	last, key := local.Last[completion](lib.Local(), completionCache)
	return err == nil && key == revision && last == completion{filepath.Base(c.path), c.size}
}

// catchUp embeds those new lessons that choose picks, and counts the rest.
func (x *index) catchUp(ctx context.Context, lib *memory.Library, choose func(missing []doc) []doc) (behind int, err error) {
	docs, revision, err := docsOf(ctx, lib)
	if err != nil {
		return 0, err
	}
	behind, err = x.step(ctx, docs, choose)
	if err == nil && behind == 0 {
		err = x.noteComplete(lib, revision)
	}
	return behind, err
}

func firstOf(n int) func([]doc) []doc {
	return func(missing []doc) []doc { return missing[:min(len(missing), n)] }
}

// Used reports whether this memory has been embedded, at the cost of one look at the disk.
func Used(lib *memory.Library) bool { return lib.Initialized() && lib.Local().Has(local.Vectors) }

// Behind reports whether [InBackground] has lessons to embed with a local model.
func Behind(ctx context.Context, lib *memory.Library) bool {
	dir := lib.Machine(ctx).Embed.Local
	if dir == "" || !fsutil.Exists(dir) {
		return false
	}
	revision, err := lib.Revision(ctx)
	last, key := local.Last[completion](lib.Local(), completionCache)
	return err == nil && (revision != key || !fsutil.Exists(filepath.Join(cacheDir(lib), last.File)))
}

// InBackground embeds the lessons that are new: all of them with a local model,
// and a batch through an endpoint that has been used before.
func InBackground(ctx context.Context, lib *memory.Library) error {
	if !Used(lib) && lib.Machine(ctx).Embed.Local == "" {
		return nil
	}
	x, err := openIndex(ctx, lib, false)
	if err != nil {
		return nil // the next search or prompt reports it, to someone who can see
	}
	defer x.model.close()
	if !x.isLocal() {
		if _, err := x.catchUp(ctx, lib, firstOf(batchSize)); !errors.Is(err, ErrNoCache) {
			return err
		}
		return nil
	}
	if local.IsLocked(x.lockFile()) {
		return nil // whoever holds it is doing this work
	}
	_, err = x.update(ctx, lib, nil)
	return err
}

// ModelName returns the model in use, after opening it if it is a local one.
func ModelName(ctx context.Context, lib *memory.Library) (string, error) {
	x, err := openIndex(ctx, lib, false)
	if err != nil {
		return "", err
	}
	defer x.model.close()
	return x.model.name(), nil
}
