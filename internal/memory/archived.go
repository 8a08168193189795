package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/catalog"
	"gitmem/internal/upkeep/quarterly"
	"gitmem/store"
)

const archiveDir = "lessons/archive"

// WithdrawArchived moves the archived precedents and markers of a lesson that has
// become private to the private archive, and out of unpushed shared history.
func (w *Writer) WithdrawArchived(ctx context.Context, id string) error {
	return w.takeFromArchive(ctx, id, true)
}

// takeFromArchive also serves purge, which keeps nothing and covers the private archive.
func (w *Writer) takeFromArchive(ctx context.Context, id string, keep bool) error {
	head, err := w.Store.Head()
	if err != nil {
		return err
	}
	files, err := w.Store.Files(head)
	if err != nil {
		return err
	}
	for _, f := range files {
		_, isArchive := quarterly.KindOf(f.Path)
		isIndex := strings.HasPrefix(f.Path, archiveDir+"/") && strings.EqualFold(path.Base(f.Path), "INDEX.md")
		if !isArchive && !isIndex || keep && f.Private {
			continue
		}
		data, err := w.Store.Blob(f.Blob)
		if err != nil {
			return err
		}
		rest, cards := quarterly.Take(Text(data), id)
		if isIndex {
			lines := slices.Collect(strings.Lines(Text(data)))
			rest = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, " "+catalog.Text(id)+": [") }), "")
		}
		if rest == Text(data) {
			continue
		}
		if keep && len(cards) > 0 {
			if err := w.archivePrivately(ctx, id, path.Base(f.Path), cards); err != nil {
				return err
			}
		}
		if err := w.replaceUnpushed(ctx, f, []byte(rest)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) archivePrivately(ctx context.Context, id, name string, cards []quarterly.Card) error {
	return w.Update(ctx, "Withdraw archived text of", func(tx *store.Tx) error {
		file := archiveDir + "/private/" + name
		old, err := tx.Read(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for i := range cards {
			cards[i].Kind, _ = quarterly.KindOf(file)
		}
		if err := tx.WritePrivate(file, []byte(quarterly.Add(Text(old), cards))); err != nil {
			return err
		}
		data, err := tx.Read(store.LessonPath(id))
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a removed lesson has no links to mend
		} else if err != nil {
			return err
		}
		l, err := lesson.Parse(id, data)
		if err != nil {
			return err
		}
		data, err = lesson.SetBody(data, strings.ReplaceAll(l.Body, "archive/"+name, "archive/private/"+name))
		if err != nil {
			return err
		}
		return tx.Write(store.LessonPath(id), data)
	})
}

// replaceUnpushed gives a file new content and no unpushed past. In between,
// that content is kept outside git.
func (w *Writer) replaceUnpushed(ctx context.Context, f store.File, data []byte) error {
	spare := w.KeepRefused(f.Path, data)
	if err := w.Store.Purge(ctx, f.Path); err != nil {
		return err
	}
	w.own.closeIndex()
	err := w.Update(ctx, "Rewrite", func(tx *store.Tx) error {
		if f.Private {
			return tx.WritePrivate(f.Path, data)
		}
		return tx.Write(f.Path, data)
	})
	if err != nil {
		return fmt.Errorf("%w; the text of %s is kept in %s", err, f.Path, spare)
	}
	return os.Remove(spare)
}

// privateInSharedArchive lists the lessons that were marked private by hand after
// some of their text had moved to a shared archive file that is not yet pushed.
func (m *Memory) privateInSharedArchive(ctx context.Context) (ids []string, err error) {
	if _, err := m.Store.Capture(ctx, false); err != nil {
		return nil, err
	}
	head, err := m.Store.Head()
	if err != nil {
		return nil, err
	}
	unpushed, err := m.Store.Unpushed(ctx, false)
	if err != nil {
		return nil, err
	}
	for _, c := range unpushed {
		if _, isArchive := quarterly.KindOf(c.Path); !isArchive {
			continue
		}
		versions, err := m.Store.Blobs(c.Old, c.New)
		if err != nil {
			return nil, err
		}
		pushed := Text(versions[0])
		for _, card := range quarterly.Cards(Text(versions[1])) {
			source, err := m.Store.Lookup(head, store.LessonPath(card.Source))
			if err != nil {
				return nil, err
			}
			if source.Private && !slices.Contains(ids, card.Source) && !strings.Contains(pushed, card.Text) {
				ids = append(ids, card.Source)
			}
		}
	}
	return ids, nil
}

func (w *Writer) withdrawBeforePush(ctx context.Context) error {
	ids, err := w.privateInSharedArchive(ctx)
	for _, id := range ids {
		err = errors.Join(err, w.WithdrawArchived(ctx, id))
	}
	return err
}
