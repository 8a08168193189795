package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// AddOptions say where a new lesson was learned.
type AddOptions struct {
	// Dir is the folder that its relative paths were given in. Empty means the project's top.
	Dir string
	// Edited are the files that the session which adds it has just edited, latest last.
	Edited []string
}

// Add commits a new lesson, and closes those that it supersedes in the same commit. Only
// its description is required; the id is made from that if it is empty. Of the other fields,
// those count that [newKeys] lists.
func (m *Memory) Add(ctx context.Context, l lesson.Lesson, opts AddOptions) (Written, error) {
	if err := m.prepare(ctx, &l, opts); err != nil {
		return Written{}, err
	}
	var unused []string // of a lesson that is stored already, the keys that l would have changed
	w, err := only(m.Update(ctx, "Add", func(tx *Tx) error {
		replaced, err := m.replacedBy(ctx, &l)
		if err != nil {
			return err
		}
		stored, err := m.alreadyStored(ctx, &l)
		if err != nil {
			return err
		}
		if stored != nil {
			unused = unusedKeys(&l, stored)
			tx.Report(stored.ID).Existing = true
			return closeReplaced(tx, replaced, stored.ID, l.ValidAt)
		}
		l.ID, err = m.freeID(ctx, tx, &l)
		if err != nil {
			return err
		}
		tx.Report(l.ID)
		if err := tx.put(l.ID, lesson.New(l.Body, append(newKeys(&l), m.branchKeys(&l)...)...), false); err != nil {
			return err
		}
		return closeReplaced(tx, replaced, l.ID, l.ValidAt)
	}))
	if err == nil && len(unused) > 0 {
		m.Warn(store.Effectf("%s says the same, so it keeps its own %s; edit it to change that",
			w.ID, strings.Join(unused, ", ")))
	}
	if w.Existing && (l.Private || l.Sensitive) && !w.Private {
		m.Warn(store.Effectf("%s says the same and is shared; `gitmem unshare %[1]s` makes it private", w.ID))
	}
	return w, err
}

// prepare checks a new lesson, and ties it to the project's files.
func (m *Memory) prepare(ctx context.Context, l *lesson.Lesson, opts AddOptions) (err error) {
	l.ID, l.Description = strings.TrimSuffix(l.ID, ".md"), textutil.Squeeze(l.Description)
	l.Scope, l.Paths = strings.ToLower(l.Scope), m.patternsFrom(ctx, opts.Dir, l.Paths)
	if l.Description == "" {
		return ErrNoDescription
	}
	// An id made from the description would carry the secret into messages.
	if found := secret.Find(l.Description + "\n" + l.ID); len(found) > 0 {
		return fmt.Errorf("the description or id looks like it holds a secret (%s); remove it", found[0].Kind)
	}
	if len(l.Body) > lesson.MaxSize {
		return errors.New("the body is over the limit of 1 MiB")
	}
	l.Body, err = lesson.Decode([]byte(l.Body))
	if err != nil {
		return fmt.Errorf("the body: %w", err)
	}
	if err := cmp.Or(checkPaths(l.Paths), checkCommands(l.Commands)); err != nil {
		return err
	}
	if l.ID != "" {
		if err := lesson.Portable(l.ID); err != nil {
			return err
		}
	}
	l.OriginFiles = m.learnedIn(ctx, l, opts.Edited)
	l.Anchors, err = m.stampAnchors(ctx, l.Anchors)
	if len(l.Anchors) > 0 && l.Project == "" && m.Pooled() {
		l.Project = m.ProjectNames()[0] // or the pool's other projects would find the code gone
	}
	return err
}

// ErrNoDescription refuses a lesson whose description is blank.
var ErrNoDescription = errors.New("a lesson needs a description")

// newKeys returns the header of a new lesson.
func newKeys(l *lesson.Lesson) (keys []lesson.Change) {
	add := func(isSet bool, key lesson.Change) {
		if isSet {
			keys = append(keys, key)
		}
	}
	text := func(key, value string) { add(value != "", lesson.Set(key, value)) }
	list := func(key string, values []string) { add(len(values) > 0, lesson.SetList(key, values)) }
	flag := func(key string, on bool) { add(on, lesson.SetRaw(key, "true")) }

	text("name", path.Base(l.ID))
	text("description", l.Description)
	text("type", l.Type)
	text("topic", l.Topic)
	text("project", l.Project)
	text("scope", l.Scope)
	list("keywords", l.Keywords)
	list("when", l.When)
	list("paths", l.Paths)
	list("commands", l.Commands)
	list(originFilesKey, l.OriginFiles)
	list("anchors", anchorStrings(l.Anchors))
	add(!l.ValidAt.IsZero(), lesson.SetRaw("valid_at", lesson.FormatDate(l.ValidAt)))
	list("supersedes", l.Supersedes)
	flag("pinned", l.Pinned)
	flag("private", l.Private && !l.Sensitive)
	flag("sensitive", l.Sensitive)
	return keys
}

// replacedBy finds the lessons that l supersedes, and fits l to them.
func (m *Memory) replacedBy(ctx context.Context, l *lesson.Lesson) (replaced []Item, err error) {
	l.Supersedes = slices.Clone(l.Supersedes)
	for i, ref := range l.Supersedes {
		l.Supersedes[i], err = m.ownID(ctx, ref)
		if err != nil {
			return nil, err
		}
		old, err := m.Find(ctx, l.Supersedes[i], View{})
		if err != nil {
			return nil, err
		}
		replaced = append(replaced, old)
		// A correction of something private is about the same private thing.
		l.Private, l.Sensitive = l.Private || old.Private, l.Sensitive || old.Sensitive
	}
	if len(replaced) > 0 && l.ValidAt.IsZero() {
		l.ValidAt = Today()
	}
	return replaced, nil
}

// closeReplaced records that the lesson with this id has taken the place of others at a date.
func closeReplaced(tx *Tx, replaced []Item, id string, at time.Time) error {
	if len(replaced) == 0 {
		return nil
	}
	private, err := tx.IsPrivate(store.LessonPath(id))
	if err != nil {
		return err
	}
	successor, _, err := tx.Lesson(id)
	for _, old := range replaced {
		switch {
		case err != nil:
		// The old file stays open if the new lesson counts only on this machine, or
		// only with its branch's work. There the new one's supersedes closes it.
		case private && !old.Private || successor.FromBranch != "":
			err = tx.SetKeys(id, func(l *lesson.Lesson) []lesson.Change {
				return lesson.Extend("supersedes", l.Supersedes, old.ID)
			})
		default:
			err = tx.SetKeys(old.ID, func(l *lesson.Lesson) []lesson.Change {
				link := lesson.Extend("superseded_by", l.SupersededBy, id)
				return append(closingKeys(l, lesson.Superseded, at), link...)
			})
		}
	}
	return err
}

// distinctiveBody is the number of words from which two equal bodies are one
// lesson, however it is described.
const distinctiveBody = 8

// alreadyStored returns the current lesson that says just what l says, or nil. It asks for the
// same words, since taking a similar lesson for the same would lose the new one. For the same
// reason, a stored body under another description is a conflict.
func (m *Memory) alreadyStored(ctx context.Context, l *lesson.Lesson) (*Item, error) {
	fingerprint := l.Fingerprint()
	filter := Filter{View: View{ValidAt: l.ValidAt}, Own: true}
	sameBody, err := m.Select(ctx, filter, func(ix *index.Index) []index.Entry {
		return ix.WithFingerprint(fingerprint)
	})
	if err != nil {
		return nil, err
	}
	similar, err := m.Search(ctx, Query{Filter: filter, Text: l.Description, Limit: 3})
	description, body := plainWords(l.Description), plainWords(l.Body)
	for at, item := range slices.Concat(sameBody, similar) {
		sameDescription := slices.Equal(description, plainWords(item.Description))
		// What a hook showed, saved again, has the description at the start of its body.
		repeatsHint := slices.Equal(body, description) ||
			slices.Equal(body, plainWords(item.Description+" "+item.ShortBody))
		switch {
		case slices.Contains(l.Supersedes, item.ID):
		case sameDescription && (at < len(sameBody) || repeatsHint):
			return &item, nil
		case at < len(sameBody) && l.ID == "" && len(body) >= distinctiveBody:
			return nil, fmt.Errorf("%w: %s has this body already, described as %q; "+
				"edit it, or add this one with --supersedes %[2]s or an id of its own",
				ErrConflict, item.ID, item.Description)
		}
	}
	return nil, err
}

// plainWords returns the words of a text in lower case, without the punctuation that may end one.
func plainWords(text string) []string {
	isEnding := func(r rune) bool { return r == '.' || r == ':' || unicode.Is(unicode.Pd, r) }
	list := strings.Fields(strings.ToLower(text))
	for i, word := range list {
		list[i] = strings.TrimRightFunc(word, isEnding)
	}
	return list
}

// unusedKeys names what a new lesson asks for that the stored one, which stands in for it, may lack.
func unusedKeys(l *lesson.Lesson, stored *Item) (names []string) {
	dated := len(l.Supersedes) == 0 && !l.ValidAt.IsZero()
	for _, key := range []struct {
		name    string
		differs bool
	}{
		{"type", l.Type != "" && !strings.EqualFold(l.Type, stored.Type)},
		{"topic", l.Topic != "" && l.Topic != stored.Topic},
		{"project", l.Project != "" && l.Project != stored.Project},
		{"valid_at", dated && Date(l.ValidAt).String() != stored.ValidAt.String()},
		{"pinned", l.Pinned && !stored.Pinned},
		{"sensitive", l.Sensitive && !stored.Sensitive},
		{"when", len(l.When) > 0 && !slices.Equal(l.When, stored.When)},
		{"paths, commands, keywords and anchors", len(l.Paths)+len(l.Commands)+len(l.Keywords)+len(l.Anchors) > 0},
	} {
		if key.differs {
			names = append(names, key.name)
		}
	}
	return names
}

// freeID returns the id for a new lesson: the one that it asks for, or else its
// description's, with a number if that is taken.
func (m *Memory) freeID(ctx context.Context, tx *Tx, l *lesson.Lesson) (string, error) {
	ix, err := m.own.open(ctx)
	if err != nil {
		return "", err
	}
	base := cmp.Or(l.ID, lesson.Slug(l.Description))
	for id, n := base, 2; ; id, n = textutil.Numbered(base, n), n+1 {
		// Ids that differ only in case are one file on macOS and Windows.
		sameFile := func(other string) bool { return lesson.FoldName(other) == lesson.FoldName(id) }
		_, err := tx.Read(store.LessonPath(id))
		switch {
		case errors.Is(err, fs.ErrNotExist) && !slices.ContainsFunc(ix.Resolve(id), sameFile):
			return id, nil
		case err != nil && !errors.Is(err, fs.ErrNotExist) && !isHeld(err):
			return "", err
		case l.ID != "":
			return "", fmt.Errorf("%w: lesson %s exists; change it with `gitmem edit`, "+
				"or replace it with --supersedes under a new id", ErrConflict, id)
		}
	}
}
