package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
)

// A Journal is what one session did. Its lists are oldest first, and keep only
// the latest entries.
type Journal struct {
	ID      string    `json:"session"`
	Client  string    `json:"client"`
	Model   string    `json:"model,omitempty"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Ended   bool      `json:"ended,omitempty"`
	Root    string    `json:"root,omitempty"` // the checkout
	Branch  string    `json:"branch,omitempty"`

	Task      string   `json:"task,omitempty"` // the latest prompt of any substance
	Read      []string `json:"read,omitempty"`
	Edited    []string `json:"edited,omitempty"`
	Edits     int      `json:"edits,omitempty"`
	Editing   []Edit   `json:"editing,omitempty"`
	Commands  []string `json:"commands,omitempty"`
	Commits   []Commit `json:"commits,omitempty"`
	Diff      string   `json:"diff,omitempty"` // a summary of all changes since the start
	Shown     []string `json:"lessons_shown,omitempty"`
	Written   []string `json:"lessons_written,omitempty"`
	Answer    string   `json:"answer,omitempty"`     // the last one
	AnswerEnd string   `json:"answer_end,omitempty"` // its end, which the next prompt often leans on

	// These say whether it left work to do; see [Journal.LeftWork].
	EditedOn   string `json:"edited_on,omitempty"`   // the commit that was checked out at its last edit
	MidTurn    bool   `json:"mid_turn,omitempty"`    // its last prompt has no answer yet
	HandedOver bool   `json:"handed_over,omitempty"` // its last prompt closed it, so the answer says what is left
}

// An Edit is one that has gone ahead, and is not yet known to have been made.
type Edit struct {
	Agent string   `json:"agent,omitempty"`
	Path  string   `json:"path"`  // of its file, absolute
	Names []string `json:"names"` // of that file in the project
	Stamp string   `json:"stamp"` // of the file as it was before
}

// Changing returns the files that the session has edited, or may have by now.
func (j Journal) Changing() []string {
	files := slices.Clone(j.Edited)
	for _, edit := range j.Editing {
		files = append(files, edit.Names...)
	}
	return files
}

// A Commit is one that the session made in the project.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

// maxEntries keeps the state of a long session quick to read on every hook.
const maxEntries = 60

// Remember moves entries to the end of a journal's list.
func Remember(list []string, entries ...string) []string {
	for _, entry := range entries[max(0, len(entries)-maxEntries):] {
		list = append(slices.DeleteFunc(list, func(old string) bool { return old == entry }), entry)
	}
	return list[max(0, len(list)-maxEntries):]
}

// Excerpt returns the start of a text for the journal: one line, secrets masked.
func Excerpt(text string, limit int) string { return textutil.Shorten(masked(text, 4*limit), limit) }

// masked returns the start of a text that is to be cut to so many bytes. It looks
// further than that, so that no secret is cut in two.
func masked(text string, size int) string { return secret.Mask(text[:min(len(text), size+4096)]) }

// Ending is like Excerpt for the end of a text.
func Ending(text string, limit int) string {
	masked := []rune(strings.Join(strings.Fields(secret.Mask(text[max(0, len(text)-4*limit-4096):])), " "))
	return string(masked[max(0, len(masked)-limit):])
}

// Worked reports whether the session did anything worth a recap.
func (j Journal) Worked() bool {
	return len(j.Edited)+len(j.Editing)+len(j.Commands)+len(j.Commits)+len(j.Written) > 0 || j.Answer != ""
}

// LeftWork reports whether there is work to pick up from the session, in a checkout that is at head:
// it was cut off, it ended with a handover, or nothing has been committed since its last edit.
func (j Journal) LeftWork(head string) bool {
	return j.MidTurn || j.HandedOver || len(j.Edited) > 0 && j.EditedOn == head
}

// JustEdited returns the files that the session's turn has edited, latest last. If
// there are none, as when a lesson is asked for afterwards, it returns the session's.
func (s *State) JustEdited() []string {
	if len(s.Turn.Edited) > 0 {
		return s.Turn.Edited
	}
	return s.Edited
}

// JustEdited is [State.JustEdited] for a process other than the session's hook. Without an id there are none.
func JustEdited(d local.Dir, id string) []string {
	if id == "" {
		return nil
	}
	return Read(d, id).JustEdited()
}

// Journals returns the sessions that did any work and that keep accepts, the
// latest first. Zero means no limit, and keep may be nil. The result never is.
func Journals(d local.Dir, limit int, keep func(Journal) bool) []Journal {
	return journalsIn(d, d.List(local.Sessions), limit, keep)
}

func journalsIn(d local.Dir, files []local.Listed, limit int, keep func(Journal) bool) []Journal {
	journals := []Journal{}
	for _, listed := range files {
		if j := local.Load[Journal](d, listed.File); j.Worked() && (keep == nil || keep(j)) {
			journals = append(journals, j)
			if len(journals) == limit {
				break
			}
		}
	}
	return journals
}

// A session that is at work adds the name of its file to [local.RecentSessions] now and
// then. That lets a hook find the recent ones without listing every past one.
const (
	recentTail  = 2 << 10 // bytes, which hold some sixty names
	relistAfter = time.Minute
)

func listAsRecent(d local.Dir, s *State) error {
	if !s.Worked() || time.Since(s.Listed).Abs() < relistAfter {
		return nil
	}
	s.Listed = time.Now()
	return d.Append(local.RecentSessions, local.Sessions.For(s.ID).Base())
}

// Recent is [Journals] for hooks. It looks only at the last few dozen sessions, and
// of those at the ones that were active within maxAge.
func Recent(d local.Dir, limit int, maxAge time.Duration, keep func(Journal) bool) []Journal {
	var files []local.Listed
	if names := local.LastRecords[string](d, local.RecentSessions, recentTail); len(names) > 0 {
		files = d.ListNamed(local.Sessions, textutil.Unique(names))
	} else {
		files = d.List(local.Sessions) // the first release kept no such log
	}
	files = slices.DeleteFunc(files, func(f local.Listed) bool { return time.Since(f.Written) > maxAge })
	return journalsIn(d, files, limit, keep)
}

// changesPatience gives up on git, which hashes a changed file however large it is.
const changesPatience = 5 * time.Second

// Changes sums up what has changed in a session's checkout since it began. It
// runs git. The answer is "" if that is slow or fails, as when the first commit
// has since been rebased away: a journal can do without it.
func Changes(ctx context.Context, d local.Dir, id string) string {
	s := Read(d, id)
	if s.FirstHead == "" || len(s.Edited)+len(s.Commands) == 0 {
		return ""
	}
	p, err := project.Find(s.Root)
	if err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, changesPatience)
	defer cancel()
	summary, _ := p.Git().DiffStat(ctx, s.FirstHead)
	return summary
}

// NoteChanges keeps [Changes] in the journal of a session that has ended.
func NoteChanges(ctx context.Context, d local.Dir, id string) error {
	summary := Changes(ctx, d, id)
	if summary == "" {
		return nil
	}
	state, save, err := Lock(ctx, d, id)
	if err != nil {
		return err
	}
	state.Diff = summary
	return save()
}

// Recap says where a session's work stood, a fact a line. say words each line
// from a message id and its text, and each list shows its latest few entries.
func (j Journal) Recap(few int, say func(id string, namesAndValues ...any) string) string {
	latest := func(list []string, separator string) string {
		if len(list) > few {
			list = append([]string{"…"}, list[len(list)-few:]...)
		}
		return strings.Join(list, separator)
	}
	var commits []string
	for _, c := range j.Commits {
		commits = append(commits, strings.TrimSpace(c.Hash[:min(7, len(c.Hash))]+" "+c.Subject))
	}
	edited := latest(j.Edited, ", ")
	if j.Diff != "" {
		edited = strings.TrimSpace(edited + " (" + j.Diff + ")")
	}
	var lines []string
	for _, fact := range [][2]string{
		{"recap.task", j.Task},
		{"recap.branch", j.Branch},
		{"recap.edited", edited},
		{"recap.commands", latest(j.Commands, "; ")},
		{"recap.commits", latest(commits, "; ")},
		{"recap.shown", latest(j.Shown, ", ")},
		{"recap.written", latest(j.Written, ", ")},
		{"recap.answer", j.Answer},
	} {
		if fact[1] != "" {
			lines = append(lines, say(fact[0], "text", fact[1]))
		}
	}
	return strings.Join(lines, "\n")
}
