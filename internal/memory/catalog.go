package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/index"
	"gitmem/internal/local"
	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// CATALOG.md lists the lessons by topic. The list stands between these two comments, and text
// outside them is kept. It holds no date, so the same lessons always give the same bytes.
const (
	listStart = "<!-- AUTO-INDEX:START"
	listEnd   = "<!-- AUTO-INDEX:END -->"
)

// maxCatalog is more than the lines of a hundred thousand lessons.
const maxCatalog = 64 << 20

// A CatalogEntry is one line of the catalog.
type CatalogEntry struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Topic       string `json:"topic,omitempty"`
	Subtopic    string `json:"subtopic,omitempty"`
}

// Catalog brings CATALOG.md up to date, and returns its lessons in order and its text.
func (m *Memory) Catalog(ctx context.Context) (entries []CatalogEntry, text string, err error) {
	err = m.look(ctx, View{}, func(lookup) error {
		entries, text, err = m.writeCatalog(m.own.index)
		return err
	})
	return entries, text, err
}

// updateCatalog writes CATALOG.md if the lessons or settings have changed. It runs on every command.
func (m *Memory) updateCatalog(ix *index.Index) error {
	// Work on a copy, since the command may yet change the settings that this would cache.
	library := *m.Library
	library.opts.Warn = nil
	m = &Memory{Library: &library, Store: m.Store}

	settings := &m.Rules().Settings
	trunk, _ := local.Last[reaches](m.local, trunkReaches) // landed work closes lessons too
	key := local.Digest(fmt.Sprintf("%v %q %v %q %s", m.own.head, settings.Catalog, m.Pooled(), settings.Project,
		trunk.Has))
	// The size tells a file that someone else has replaced since.
	size, lastKey := local.Last[int64](m.local, local.Catalog)
	if info, err := os.Stat(m.catalogFile()); ix.Behind() || err == nil && info.Size() == size && lastKey == key {
		return nil
	}
	_, text, err := m.writeCatalog(ix)
	if err == nil {
		m.local.Keep(local.Catalog, key, len(text))
	}
	// A read-only store can still be read, and the next look-up mends a damaged index.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, index.ErrDamaged) {
		return nil
	}
	return err
}

func (m *Memory) catalogFile() string { return filepath.Join(m.LessonsDir(), "CATALOG.md") }

func (m *Memory) writeCatalog(ix *index.Index) (entries []CatalogEntry, text string, err error) {
	entries, now := make([]CatalogEntry, 0, ix.Len()), time.Now()
	ix.Where(func(e index.Entry) bool {
		if (e.CurrentAt(now) || e.HoldsOnTrunk) && !e.Sensitive && m.appliesHere(e.Project, false) {
			entries = append(entries, CatalogEntry{e.ID, e.Description, e.Topic, e.Subtopic})
		}
		return false
	})
	var old []byte
	if info, statErr := os.Lstat(m.catalogFile()); statErr == nil && info.Mode().IsRegular() {
		old, err = fsutil.ReadUpTo(m.catalogFile(), maxCatalog)
	}
	if err := cmp.Or(ix.Err(), err); err != nil {
		return nil, "", err
	}
	settings := &m.Rules().Settings
	sortCatalog(entries, settings.Topics())
	text = WithList(cmp.Or(textutil.Readable(old), "# Catalog\n"), catalogList(entries, settings))
	if text == string(old) || ix.Behind() {
		return entries, text, nil
	}
	return entries, text, fsutil.Replace(m.catalogFile(), []byte(text), 0o600)
}

// sortCatalog puts entries in order: the given topics, the others by name, then lessons without one.
func sortCatalog(entries []CatalogEntry, topics []rules.Topic) {
	ranks := map[string]int{"": len(topics) + 2}
	for i, topic := range slices.Backward(topics) {
		ranks[strings.ToLower(topic.Slug)] = i + 1
	}
	slices.SortFunc(entries, func(a, b CatalogEntry) int {
		if a.Topic == b.Topic && a.Subtopic == b.Subtopic {
			return strings.Compare(a.ID, b.ID)
		}
		aTopic, bTopic := strings.ToLower(a.Topic), strings.ToLower(b.Topic)
		return cmp.Or(
			cmp.Or(ranks[aTopic], len(topics)+1)-cmp.Or(ranks[bTopic], len(topics)+1),
			strings.Compare(aTopic, bTopic),
			strings.Compare(strings.ToLower(a.Subtopic), strings.ToLower(b.Subtopic)),
			strings.Compare(a.ID, b.ID))
	})
}

// catalogList lays out sorted entries under the headings of their topics.
func catalogList(entries []CatalogEntry, settings *rules.Settings) string {
	var list strings.Builder
	if settings.Catalog.Preamble != "" {
		list.WriteString("\n" + strings.ReplaceAll(settings.Catalog.Preamble, "<!--", "&lt;!--") + "\n")
	}
	topics := settings.Topics()
	for i, e := range entries {
		newTopic := i == 0 || !strings.EqualFold(e.Topic, entries[i-1].Topic)
		if newTopic {
			title, isTopic := e.Topic, func(t rules.Topic) bool { return strings.EqualFold(t.Slug, e.Topic) }
			if at := slices.IndexFunc(topics, isTopic); at >= 0 {
				title = topics[at].Title
			}
			list.WriteString("\n### " + markdown.Inline(cmp.Or(title, "No topic")) + "\n\n")
		}
		if e.Subtopic != "" {
			if newTopic || !strings.EqualFold(e.Subtopic, entries[i-1].Subtopic) {
				list.WriteString("- **" + markdown.Inline(e.Subtopic) + ":**\n")
			}
			list.WriteString("  ")
		}
		list.WriteString("- " + markdown.Link(cmp.Or(e.Description, e.ID), e.ID+".md") + "\n")
	}
	return list.String()
}

// WithList puts a generated list in place of the one in a text, or else after that text.
func WithList(text, list string) string {
	before, after, found := cutList(text)
	if !found {
		before, after = strings.TrimRight(text, "\n")+"\n\n", "\n"
	}
	const remark = " generated by gitmem; edits between these comments are lost -->\n"
	return before + listStart + remark + list + "\n" + listEnd + after
}

// HasOwnText reports whether a catalog holds more than headings and its generated list.
func HasOwnText(catalog string) bool {
	before, after, _ := cutList(catalog)
	return slices.ContainsFunc(strings.Split(before+after, "\n"), func(line string) bool {
		return strings.TrimSpace(line) != "" && line[0] != '#'
	})
}

// cutList returns the text around a generated list and its comments. An unclosed one is ordinary text.
func cutList(text string) (before, after string, found bool) {
	to := strings.LastIndex(text, listEnd)
	from := strings.LastIndex(text[:max(to, 0)], listStart)
	if from < 0 {
		return text, "", false
	}
	return text[:from], text[to+len(listEnd):], true
}
