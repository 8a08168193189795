// Package hub downloads a model from Hugging Face, into the cache that its other
// clients use. It is the only code in gitmem that downloads anything.
package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

// A Model is one revision of a repository on the hub.
type Model struct {
	Name, Commit string
	Files        []File
}

// A File is named with its content, so no server or mirror has to be trusted.
type File struct {
	Path   string
	Size   int64
	SHA256 string
}

const (
	attempts     = 4 // each goes on from where the last one stopped
	defaultStall = time.Minute
)

// A statusError is an answer that asking again would not change.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// Fetch returns the folder that holds the model, after downloading whatever is
// missing or damaged there. progress counts bytes, and may be nil.
func Fetch(ctx context.Context, m Model, progress func(done, total int64)) (dir string, err error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	repository := filepath.Join(cache, "models--"+strings.ReplaceAll(m.Name, "/", "--"))
	dir = filepath.Join(repository, "snapshots", m.Commit)
	var wanted []File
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
	if offline := strings.ToLower(os.Getenv("HF_HUB_OFFLINE")); offline == "1" || offline == "true" || offline == "yes" || offline == "on" {
		return "", fmt.Errorf("%s is not in %s, and HF_HUB_OFFLINE is set", m.Name, cache)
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
		d := download{model: m, file: f, path: filepath.Join(dir, f.Path), progress: func(have int64) {
			if progress != nil {
				progress(done+have, total)
			}
		}}
		if err := d.run(ctx); err != nil {
			return "", fmt.Errorf("download %s of %s: %w", f.Path, m.Name, err)
		}
		done += f.Size
	}
	return dir, nil
}

func cacheDir() (string, error) {
	dir := os.Getenv("HF_HUB_CACHE")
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

func (f File) isAt(path string) bool {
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
	model    Model
	file     File
	path     string
	progress func(have int64)
}

func (d download) partial() string { return d.path + ".incomplete" }

func (d download) run(ctx context.Context) (err error) {
	if d.file.isAt(d.path) {
		return nil // another process has fetched it meanwhile
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o755); err != nil {
		return err
	}
	revision := d.model.Commit
	for attempt := 0; attempt < attempts && ctx.Err() == nil; attempt++ {
		resumed := fsutil.Exists(d.partial())
		err = d.resume(ctx, revision)
		var status statusError
		switch {
		case errors.As(err, &status) && revision != "main":
			revision = "main" // some mirrors have nothing else, and the checksum still decides
		case errors.As(err, &status):
			return err
		case err != nil:
			time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
		case d.file.isAt(d.partial()):
			return os.Rename(d.partial(), d.path)
		default:
			err = errors.Join(errors.New("what came does not match the file's checksum, and was thrown away"), os.Remove(d.partial()))
			if !resumed {
				return err
			}
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// resume appends what the partial file lacks.
func (d download) resume(ctx context.Context, revision string) error {
	var have int64
	if info, err := os.Stat(d.partial()); err == nil {
		have = info.Size()
	}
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

	response, err := d.request(ctx, revision, have)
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

func (d download) request(ctx context.Context, revision string, from int64) (*http.Response, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("HF_ENDPOINT must look like https://huggingface.co")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.JoinPath(d.model.Name, "resolve", revision, d.file.Path).String(), nil)
	if err != nil {
		return nil, err
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := http.DefaultClient.Do(request) // it honours HTTPS_PROXY and NO_PROXY
	if err != nil {
		return nil, err
	}
	status := response.StatusCode
	if status == http.StatusOK || status == http.StatusPartialContent {
		return response, nil
	}
	response.Body.Close()
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return nil, errors.New("the server answered " + response.Status)
	}
	return nil, statusError(status)
}

// A writerFunc is told the size of each write.
type writerFunc func(n int)

func (f writerFunc) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}
