package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"

	"gitmem/internal/glob"
	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// A Draft is a lesson to add. Only Description is required.
type Draft struct {
	ID          string // made from the description if empty
	Description string
	Body        string
	Type        string
	Topic       string
	Project     string
	Scope       string
	Keywords    []string
	Paths       []string
	Commands    []string
	Anchors     []lesson.Anchor
	Supersedes  []string
	ValidAt     time.Time
	Private     bool
	Sensitive   bool
	Pinned      bool
	// Dir is the folder that relative Paths were given in. Empty means the project's top.
	Dir string
	// Edited are the files that the session which adds it has just edited, latest last.
	Edited []string

	origin []string
}

// Written names the version that a write left.
type Written struct {
	ID      string `json:"id"`
	Rev     string `json:"rev"`
	Private bool   `json:"private"`
	// Existing means that the text was stored already, and nothing was added.
	Existing bool `json:"existing,omitempty"`
	// Merged means that the lesson also holds changes made since the base.
	Merged bool `json:"merged,omitempty"`
	// Advice is what [Library.Lint] has to say of a text that was added or edited.
	Advice []string `json:"advice,omitempty"`
}

// Add commits a new lesson, and closes those that it supersedes in the same commit.
func (w *Memory) Add(ctx context.Context, d Draft) (Written, error) {
	d.Paths = w.patternsFrom(ctx, d.Dir, d.Paths)
	d.origin = w.originOf(ctx, d)
	if err := d.check(); err != nil {
		return Written{}, err
	}
	if err := w.stampDraft(ctx, &d); err != nil {
		return Written{}, err
	}
	var id string
	var existing bool
	err := w.Update(ctx, "Add", func(tx *store.Tx) error {
		replaced, err := w.replacedBy(ctx, &d)
		if err != nil {
			return err
		}
		id, err = w.alreadyStored(ctx, d)
		if err != nil {
			return err
		}
		existing = id != ""
		if existing {
			if err := w.checkRestated(ctx, id, d); err != nil {
				return err
			}
		} else {
			id, err = w.freeID(ctx, tx, d)
			if err != nil {
				return err
			}
			if err := tx.Write(store.LessonPath(id), w.withWork(id, d.render(id))); err != nil {
				return err
			}
		}
		return closeReplaced(tx, replaced, id, existing, d)
	})
	if err != nil {
		return Written{}, err
	}
	if !existing {
		return w.linted(ctx, id)
	}
	written, err := w.written(id)
	written.Existing = true
	if (d.Private || d.Sensitive) && !written.Private {
		w.Warn(fmt.Errorf("%s says the same and is shared; `gitmem unshare %[1]s` makes it private", id))
	}
	if len(d.Paths)+len(d.Commands)+len(d.Keywords)+len(d.Anchors) > 0 {
		w.Warn(fmt.Errorf("%s keeps its own paths, commands, keywords and anchors; edit it to change them", id))
	}
	return written, err
}

func (m *Memory) written(id string) (Written, error) {
	head, err := m.Store.Head()
	if err != nil {
		return Written{}, err
	}
	file, err := m.Store.Lookup(head, store.LessonPath(id))
	return Written{ID: id, Rev: file.Blob, Private: file.Private}, err
}

func (d *Draft) check() error {
	d.Description, d.ID = textutil.Squeeze(d.Description), strings.TrimSuffix(d.ID, ".md")
	if d.Description == "" {
		return errors.New("a lesson needs a description")
	}
	// An id made from the description would carry the secret into messages.
	if found := secret.Find(d.Description + "\n" + d.ID); len(found) > 0 {
		return fmt.Errorf("the description or id looks like it holds a secret (%s); remove it", found[0].Kind)
	}
	if len(d.Body) > lesson.MaxSize {
		return errors.New("the body is over the limit of 1 MiB")
	}
	var err error
	d.Body, err = lesson.Decode([]byte(d.Body))
	if err != nil {
		return fmt.Errorf("the body: %w", err)
	}
	for _, pattern := range d.Paths {
		if err := glob.CheckListed(pattern); err != nil {
			return fmt.Errorf("path %q: %w", pattern, err)
		}
	}
	if err := checkCommands(d.Commands); err != nil {
		return err
	}
	if d.ID != "" {
		return lesson.Portable(d.ID)
	}
	return nil
}

func checkCommands(phrases []string) error {
	for _, phrase := range phrases {
		if cue.CommandKey(phrase) == "" {
			return fmt.Errorf("command %q can match nothing: give one command, such as \"npm install\", or one pipeline", phrase)
		}
	}
	return nil
}

// replacedBy finds the lessons that d supersedes, and fits d to them.
func (w *Memory) replacedBy(ctx context.Context, d *Draft) ([]Item, error) {
	var replaced []Item
	d.Supersedes = slices.Clone(d.Supersedes)
	for i, ref := range d.Supersedes {
		id, err := w.ownID(ctx, ref)
		if err != nil {
			return nil, err
		}
		old, err := w.Find(ctx, id, View{})
		if err != nil {
			return nil, err
		}
		replaced, d.Supersedes[i] = append(replaced, old), id
		// A correction of something private is about the same private thing.
		d.Private, d.Sensitive = d.Private || old.Private, d.Sensitive || old.Sensitive
	}
	if len(replaced) > 0 && d.ValidAt.IsZero() {
		d.ValidAt = Today()
	}
	return replaced, nil
}

func closeReplaced(tx *store.Tx, replaced []Item, id string, existing bool, d Draft) error {
	if len(replaced) == 0 {
		return nil
	}
	private, err := tx.IsPrivate(store.LessonPath(id))
	if err != nil {
		return err
	}
	data, err := tx.Read(store.LessonPath(id))
	if err != nil {
		return err
	}
	successor, err := lesson.Parse(id, data)
	if err != nil {
		return err
	}
	for _, old := range replaced {
		// The old file stays open if the new lesson counts only on this machine, or
		// only with its branch's work. There the new one's supersedes closes it.
		if private && !old.Private || successor.FromBranch != "" {
			if existing {
				err = change(tx, id, func(l *lesson.Lesson) []lesson.Change {
					return lesson.Extend("supersedes", l.Supersedes, old.ID)
				})
			}
		} else {
			err = change(tx, old.ID, func(l *lesson.Lesson) []lesson.Change {
				return append(closing(l, lesson.Superseded, d.ValidAt), lesson.Extend("superseded_by", l.SupersededBy, id)...)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// distinctiveBody is the number of words from which two equal bodies are one
// lesson, however it is described.
const distinctiveBody = 8

// alreadyStored returns the id of a current lesson that says what d says, or "".
func (w *Memory) alreadyStored(ctx context.Context, d Draft) (id string, err error) {
	l, err := lesson.Parse("new", d.render("new"))
	if err != nil {
		return "", nil // writing it reports the fault
	}
	description, body := wordsOf(d.Description), wordsOf(d.Body)
	err = w.read(ctx, View{}, func(all shelves, now time.Time) error {
		id = ""
		sameText := all[0].index.WithFingerprint(l.Fingerprint())
		candidates := slices.Clone(sameText)
		for _, hit := range index.Search(index.Query{Text: d.Description, Limit: 3}, all[0].index) {
			candidates = append(candidates, hit.Entry)
		}
		for at, e := range candidates {
			if !w.keeps(Filter{View: View{ValidAt: d.ValidAt}}, all, 0, e, now) || slices.Contains(d.Supersedes, e.ID) {
				continue
			}
			sameDescription := slices.Equal(description, wordsOf(e.Description))
			if at < len(sameText) && (sameDescription || d.ID == "" && len(body) >= distinctiveBody) ||
				// What a hook showed, saved again.
				sameDescription && (slices.Equal(body, description) || slices.Equal(body, wordsOf(e.Description+" "+e.Body))) {
				id = e.ID
				break
			}
		}
		return nil
	})
	return id, err
}

func wordsOf(text string) []string {
	words := strings.Fields(strings.ToLower(text))
	for i, word := range words {
		words[i] = strings.TrimRightFunc(word, func(r rune) bool { return r == '.' || r == ':' || unicode.Is(unicode.Pd, r) })
	}
	return words
}

func (w *Memory) freeID(ctx context.Context, tx *store.Tx, d Draft) (string, error) {
	ix, err := w.own.open(ctx)
	if err != nil {
		return "", err
	}
	base := cmp.Or(d.ID, lesson.Slug(d.Description))
	for id, n := base, 2; ; id, n = textutil.Numbered(base, n), n+1 {
		_, err := tx.Read(store.LessonPath(id))
		// Ids that differ only in case are one file on macOS and Windows.
		if errors.Is(err, fs.ErrNotExist) && !slices.ContainsFunc(ix.Resolve(id), func(other string) bool { return lesson.FoldName(other) == lesson.FoldName(id) }) {
			return id, nil
		}
		var held *store.Refusal
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.As(err, &held) {
			return "", err
		}
		if d.ID != "" {
			return "", fmt.Errorf("%w: lesson %s exists; change it with `gitmem edit`, or replace it with --supersedes under a new id", ErrConflict, id)
		}
	}
}

func (d Draft) render(id string) []byte {
	keys := []lesson.Change{lesson.Set("name", id[strings.LastIndexByte(id, '/')+1:]), lesson.Set("description", d.Description)}
	for _, text := range [][2]string{{"type", d.Type}, {"topic", d.Topic}, {"project", d.Project}, {"scope", d.Scope}} {
		if text[1] != "" {
			keys = append(keys, lesson.Set(text[0], text[1]))
		}
	}
	list := func(key string, values []string) {
		if len(values) > 0 {
			keys = append(keys, lesson.SetList(key, values))
		}
	}
	list("keywords", d.Keywords)
	list("paths", d.Paths)
	list("commands", d.Commands)
	list(originKey, d.origin)
	list("anchors", anchorStrings(d.Anchors))
	if !d.ValidAt.IsZero() {
		keys = append(keys, lesson.SetRaw("valid_at", lesson.FormatDate(d.ValidAt)))
	}
	list("supersedes", d.Supersedes)
	flag := func(key string, on bool) {
		if on {
			keys = append(keys, lesson.SetRaw(key, "true"))
		}
	}
	flag("pinned", d.Pinned)
	flag("private", d.Private && !d.Sensitive)
	flag("sensitive", d.Sensitive)
	return lesson.New(d.Body, keys...)
}

func anchorStrings(anchors []lesson.Anchor) []string {
	texts := make([]string, len(anchors))
	for i, a := range anchors {
		texts[i] = a.String()
	}
	return texts
}
