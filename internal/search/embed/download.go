package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

// The models that can be downloaded by name. Both are under Apache 2.0.
const (
	DefaultModel      = "sentence-transformers/all-MiniLM-L6-v2"
	MultilingualModel = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

func knownModels() []hubModel {
	meanPooling := hubFile{poolingFile, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"}
	return []hubModel{
		{Name: DefaultModel, Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", Files: []hubFile{
			meanPooling,
			{configFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{tokenizerFile, 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{weightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		}},
		{Name: MultilingualModel, Commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", Files: []hubFile{
			meanPooling,
			{configFile, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{tokenizerFile, 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{weightsFile, 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		}},
	}
}

// Obtain returns the folder of a model that is given by its folder or its name,
// downloading it in the second case. "" is the default model.
// Nothing else in gitmem downloads anything.
func Obtain(ctx context.Context, folderOrName string, progress Progress) (dir string, err error) {
	if info, err := os.Stat(folderOrName); err == nil && info.IsDir() {
		return filepath.Abs(folderOrName)
	}
	for _, m := range knownModels() {
		if folderOrName == "" || strings.EqualFold(folderOrName, m.Name) ||
			strings.EqualFold(folderOrName, filepath.Base(m.Name)) {
			return fetch(ctx, m, progress)
		}
	}
	return "", fmt.Errorf("%s is neither a folder nor a model that gitmem can download: %s, %s",
		folderOrName, DefaultModel, MultilingualModel)
}

// A hubModel is one revision of a repository on the hub.
type hubModel struct {
	Name, Commit string
	Files        []hubFile
}

// A hubFile is named with its content, so no server or mirror has to be trusted.
type hubFile struct {
	Path   string
	Size   int64
	SHA256 string
}

const (
	attempts     = 4 // in a row that bring nothing new
	defaultStall = time.Minute
)

// Progress is told how a download goes. Either function may be nil.
type Progress struct {
	Bytes func(done, total int64)
	// Limited says that the hub has asked for a pause before the next request.
	Limited func(pause time.Duration)
}

// fetch returns the model's folder in the cache that Hugging Face's other clients use, after downloading
// whatever is missing or damaged there.
func fetch(ctx context.Context, m hubModel, progress Progress) (dir string, err error) {
	cache, err := hubCache()
	if err != nil {
		return "", err
	}
	repository := filepath.Join(cache, "models--"+strings.ReplaceAll(m.Name, "/", "--"))
	dir = filepath.Join(repository, "snapshots", m.Commit)
	var wanted []hubFile
	var done, total int64
	for _, f := range m.Files {
		if !f.isAt(filepath.Join(dir, f.Path)) {
			wanted = append(wanted, f)
			total += f.Size
		}
	}
	if len(wanted) == 0 {
		return dir, nil
	}
	for _, variable := range []string{"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"} {
		if isOn(variable) {
			return "", fmt.Errorf("%s is not in %s, and %s is set", m.Name, cache, variable)
		}
	}
	from, err := newHub()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(repository, 0o755); err != nil {
		return "", err
	}
	unlock, err := local.LockFile(ctx, filepath.Join(repository, "gitmem.lock"))
	if err != nil {
		return "", fmt.Errorf("wait for another download of %s: %w", m.Name, err)
	}
	defer unlock()
	for _, f := range wanted {
		d := download{hub: from, model: m, file: f, path: filepath.Join(dir, f.Path), limited: progress.Limited}
		d.progress = func(have int64) {
			if progress.Bytes != nil {
				progress.Bytes(done+have, total)
			}
		}
		if err := d.run(ctx); err != nil {
			return "", fmt.Errorf("download %s of %s: %w", f.Path, m.Name, from.withoutToken(err))
		}
		done += f.Size
	}
	return dir, nil
}

func hubCache() (string, error) {
	dir := cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"))
	if dir == "" {
		base := filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface")
		dir = filepath.Join(cmp.Or(os.Getenv("HF_HOME"), base), "hub")
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir), "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(dir)
}

func (f hubFile) isAt(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() != f.Size {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == f.SHA256
}

// A download brings one file to path, by way of a partial file beside it.
type download struct {
	hub      *hub
	model    hubModel
	file     hubFile
	path     string
	progress func(have int64)
	limited  func(pause time.Duration) // may be nil
}

func (d download) partial() string { return d.path + ".incomplete" }

func (d download) run(ctx context.Context) (err error) {
	if d.file.isAt(d.path) {
		return nil // another process has fetched it meanwhile
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o755); err != nil {
		return err
	}
	revision, most := d.model.Commit, d.have()
	for failures := 1; ctx.Err() == nil; failures++ {
		resumed := fsutil.Exists(d.partial())
		err = d.resume(ctx, revision)
		// Only a new high counts as a gain, since a server may send the same start again and again.
		if have := d.have(); have > most {
			most, failures = have, 0
		}
		pause := time.Duration(failures) * 200 * time.Millisecond
		answer, _ := errors.AsType[*hubError](err)
		switch {
		case answer != nil && answer.pause > longestPause:
			return err
		case answer != nil && answer.mayPass():
			pause = max(pause, answer.pause)
		case answer != nil && revision != "main":
			revision, pause = "main", 0 // some mirrors have nothing else, and the checksum still decides
		case answer != nil:
			return err
		case err != nil:
		case d.file.isAt(d.partial()):
			return fsutil.Rename(d.partial(), d.path)
		default:
			err = errors.New("what came does not match the file's checksum, and was thrown away")
			err = errors.Join(err, os.Remove(d.partial()))
			if !resumed {
				return err
			}
		}
		if failures >= attempts {
			return err
		}
		if answer != nil && answer.pause > 0 && d.limited != nil {
			d.limited(pause)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return ctx.Err()
}

// have returns how many bytes have come so far.
func (d download) have() int64 {
	if info, err := os.Stat(d.partial()); err == nil {
		return info.Size()
	}
	return 0
}

// resume appends what the partial file lacks.
func (d download) resume(ctx context.Context, revision string) error {
	have := d.have()
	if have >= d.file.Size {
		return nil
	}
	patience := defaultStall
	if seconds, err := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT")); err == nil && seconds > 0 {
		patience = time.Duration(seconds) * time.Second
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing came for %s", patience)) })
	defer stalled.Stop()

	response, err := d.hub.get(ctx, have, d.model.Name, "resolve", revision, d.file.Path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	mode := os.O_APPEND
	if response.StatusCode == http.StatusOK { // the whole file, whatever was asked for
		mode = os.O_TRUNC
		have = 0
	}
	out, err := os.OpenFile(d.partial(), os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	counter := writerFunc(func(n int) {
		stalled.Reset(patience)
		have += int64(n)
		d.progress(have)
	})
	_, err = io.Copy(io.MultiWriter(out, counter), io.LimitReader(response.Body, d.file.Size-have))
	return errors.Join(err, out.Close())
}

// A writerFunc is told the size of each write.
type writerFunc func(n int)

func (f writerFunc) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}
