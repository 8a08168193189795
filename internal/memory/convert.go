package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// convertUTF16 commits in UTF-8 the files that an earlier release committed as UTF-16
// without a byte order mark. A teammate who still runs that release can bring more,
// so it follows every capture and sync. It keeps no state: the index names such lessons.
func (w *Memory) convertUTF16(ctx context.Context, sh *shelf) {
	ix, err := sh.open(ctx)
	if err != nil {
		return // whoever reads the index reports that
	}
	paths, _ := fs.Glob(os.DirFS(sh.store.Dir()), "rules/*.rules")
	paths = append(paths, store.CorePath)
	for _, p := range ix.Problems() {
		if strings.HasPrefix(p.Cause, lesson.ZeroByte) {
			paths = append(paths, store.LessonPath(strings.TrimSuffix(p.File, ".md")))
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		data, _ := sh.store.ReadFile(path)
		_, converts := lesson.Converted(data)
		return !converts
	})
	if len(paths) == 0 {
		return
	}
	err = sh.store.Update(ctx, "Convert", func(tx *store.Tx) error {
		for _, path := range paths {
			// A file that is held, or would be, stays as it is, and is named as such.
			old, _ := tx.Read(path)
			if data, converts := lesson.Converted(old); converts {
				_ = tx.Write(path, data)
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, store.ErrBusy) && !errors.Is(err, fs.ErrPermission) {
		w.Warn(fmt.Errorf("convert files to UTF-8: %w", err))
	}
}
