package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// maxIndexLines is how much of MEMORY.md Claude Code loads.
const maxIndexLines = 200

// ExportOptions say what to export.
type ExportOptions struct {
	Private bool // private lessons and the core too
	All     bool // closed lessons too, though the index leaves them out
	Force   bool // replace files that differ
}

// An ExportReport counts what was written and what was left out.
type ExportReport struct {
	Dir         string `json:"dir"`
	Exported    int    `json:"exported"`
	LeftPrivate int    `json:"left_private"`
	LeftClosed  int    `json:"left_closed"`
}

// Export writes the lessons to dir with a MEMORY.md that lists them, which is
// the layout of Claude Code's own memory. It writes nothing if a file there
// would be lost.
func Export(ctx context.Context, m *memory.Memory, dir string, opts ExportOptions) (*ExportReport, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	abs = project.RealPath(abs)
	if _, own := m.StorePath(abs); own {
		return nil, fmt.Errorf("%s is inside the store; export to another folder", dir)
	}
	items, err := m.List(ctx, memory.Filter{All: true})
	if err != nil {
		return nil, err
	}
	report, files := &ExportReport{Dir: abs}, map[string][]byte{}
	var listed []memory.Item
	for _, it := range items {
		switch {
		case !m.Owns(it):
		case it.Privacy() == memory.Private && !opts.Private:
			report.LeftPrivate++
		case !it.Current() && !opts.All:
			report.LeftClosed++
		default:
			files[it.ID+".md"], err = plain(m.Store, it)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", it.ID, err)
			}
			if it.Privacy() == memory.PartlyPrivate && !opts.Private {
				files[it.ID+".md"] = withoutPrivateCards(files[it.ID+".md"], items)
			}
			report.Exported++
			if it.Current() && !it.Sensitive {
				listed = append(listed, it)
			}
		}
	}
	core, mode := "", fs.FileMode(0o644)
	if opts.Private {
		data, err := m.Store.ReadFile(store.LessonPath("MEMORY"))
		if err == nil {
			core, err = lesson.Decode(data)
		}
		mode = 0o600
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("MEMORY.md: %s", unreadable("", err).Cause)
		}
	}
	maps.Copy(files, indexFiles(core, listed))
	return report, writeAll(abs, files, mode, opts.Force)
}

// plain returns the file in UTF-8. One that only its history kept private now
// says so, and so stays private if it is imported again.
func plain(st *store.Store, it memory.Item) ([]byte, error) {
	data, err := st.Blob(it.Rev)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		text, err := lesson.Decode(data)
		if err != nil {
			return nil, err
		}
		data = []byte(text)
	}
	if mark := lesson.MarkPrivate(data); it.Private && mark != nil {
		return lesson.Update(data, mark...)
	}
	return data, nil
}

// withoutPrivateCards takes out of a shared archive file what came from lessons
// that are private now. The store itself does so only before a push or after a session.
func withoutPrivateCards(archive []byte, lessons []memory.Item) []byte {
	text := textutil.Readable(archive)
	for _, it := range lessons {
		if it.Private && strings.Contains(text, "("+it.ID+".md)") {
			text, _ = lesson.TakeCardsOf(text, it.ID)
			archive = []byte(text)
		}
	}
	return archive
}

// indexFiles lists the lessons in MEMORY.md, pinned ones first, and those that
// Claude Code would cut off in CATALOG.md.
func indexFiles(core string, lessons []memory.Item) map[string][]byte {
	linked := map[string]bool{}
	for _, link := range lesson.Links(core) {
		linked[link.Target] = true
	}
	slices.SortStableFunc(lessons, func(a, b memory.Item) int {
		if a.Pinned == b.Pinned {
			return 0
		} else if a.Pinned {
			return -1
		}
		return 1
	})
	index := strings.TrimRight(cmp.Or(core, "# Memory"), "\n") + "\n\n"
	lines := strings.Count(index, "\n")
	var rest []string
	for _, e := range lessons {
		const room = 100 // for the line that points to the rest
		switch line := indexLine(e); {
		case linked[e.ID+".md"]:
		case rest == nil && lines+1 < maxIndexLines && len(index)+len(line)+room <= memory.CoreMaxBytes:
			index, lines = index+line, lines+1
		default:
			rest = append(rest, line)
		}
	}
	if rest == nil {
		return map[string][]byte{"MEMORY.md": []byte(strings.TrimRight(index, "\n") + "\n")}
	}
	return map[string][]byte{
		"MEMORY.md": fmt.Appendf([]byte(index),
			"- [%d more lessons](CATALOG.md) — search this list before starting a task\n", len(rest)),
		"CATALOG.md": []byte("# More lessons\n\n" + strings.Join(rest, "")),
	}
}

func indexLine(e memory.Item) string {
	target := e.ID + ".md"
	if strings.ContainsAny(target, " ()") {
		target = "<" + target + ">"
	}
	title := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(cmp.Or(e.Name, e.ID))
	return fmt.Sprintf("- [%s](%s) — %s\n", title, target, textutil.Shorten(e.Description, 150))
}

func writeAll(dir string, files map[string][]byte, mode fs.FileMode, force bool) error {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if project.RealPath(path) != path {
			return fmt.Errorf("%s leads through a symbolic link; nothing was written", path)
		}
		old, err := readLimited(path, int64(len(files[name])))
		switch {
		case err == nil && bytes.Equal(old, files[name]):
			continue
		case err == nil && !force:
			return fmt.Errorf("%s exists and differs; nothing was written (--force replaces such files)", path)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s: %s; nothing was written", path, unreadable("", err).Cause)
		}
		changed = append(changed, name)
	}
	for _, name := range changed {
		if err := fsutil.Replace(filepath.Join(dir, name), files[name], mode); err != nil {
			return err
		}
	}
	return nil
}
