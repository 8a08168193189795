package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
	"gitmem/store"
	"gitmem/templates"
)

// TeammatesOf names, by id, the authors of those of the lessons that someone other
// than the user first wrote and that are shared. It runs git.
func (m *Memory) TeammatesOf(ctx context.Context, ids []string) (map[string]string, error) {
	head, err := m.Store.Head()
	if err != nil {
		return nil, err
	}
	var shared []string
	for _, id := range ids {
		file, err := m.Store.Lookup(head, store.LessonPath(id))
		if err != nil {
			return nil, err
		}
		if file.Blob != "" && !file.Private {
			shared = append(shared, id)
		}
	}
	if len(shared) == 0 {
		return nil, nil
	}
	onlyOne := ""
	if len(shared) == 1 {
		onlyOne = shared[0]
	}
	all, err := m.Authorships(ctx, onlyOne)
	authors := map[string]string{}
	for _, id := range shared {
		if a := all[id]; a.ByTeammate {
			authors[id] = textutil.Shorten(a.Author+" <"+a.Email+">", 100)
		}
	}
	return authors, err
}

// Rewrites reports whether a new version of a lesson drops more than a third of the
// words of its description or of its body. Adding to it, or mending a word, does not.
func Rewrites(old, current []byte) bool {
	after, err := lesson.Parse("new", current)
	if err != nil {
		return false // it will not be committed
	}
	// Search terms would not do here: they leave out "not" and "never".
	losesMuch := func(old, current string) bool {
		o := words.NewSet(plainWords(old)).Overlap(words.NewSet(plainWords(current)))
		return o.First > 0 && o.OfFirst() < 2.0/3
	}
	before := parseOrEmpty(old) // mending an unreadable lesson is welcome
	return losesMuch(before.Description, after.Description) || losesMuch(before.Body, after.Description+"\n"+after.Body)
}

// retryWindow is how long after a refused write the session may make it after all.
const retryWindow = time.Hour

// wasPaused reports whether the session has lately been refused the write that a claim stands for.
func (m *Memory) wasPaused(paused local.Claim) bool {
	ours := func(c local.Claim) bool { return c.Session == paused.Session }
	return slices.ContainsFunc(m.local.Claims().On(paused.On, retryWindow), ours)
}

// pauseRewrite refuses once to rewrite a teammate's lesson. It is for tools that no
// hook is called before, so it records the refusal for the session itself.
func (m *Memory) pauseRewrite(ctx context.Context, ref string, old, current []byte) error {
	settings := &m.Rules().Settings
	id, err := m.ownID(ctx, ref)
	if err != nil || !settings.Guard.Teammates || !Rewrites(old, current) {
		return nil // the write itself reports a missing lesson
	}
	paused := local.Claim{On: "rewrite:" + local.Digest(id), Session: m.opts.Session}
	if m.wasPaused(paused) {
		return nil
	}
	authors, err := m.TeammatesOf(ctx, []string{id})
	if err == nil && authors[id] != "" {
		err = m.local.Claim(paused)
		if err == nil {
			say := templates.MessagesFor(settings)
			whose := say.Text("team.whose", "id", id, "author", authors[id])
			return errors.New(say.Text("team.paused", "lessons", whose))
		}
	}
	if err != nil {
		m.Warn(err) // a guard's own failure stops nothing
	}
	return nil
}
