package session

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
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
	Commands  []string `json:"commands,omitempty"`
	Commits   []Commit `json:"commits,omitempty"`
	Diff      string   `json:"diff,omitempty"` // a summary of all changes since the start
	Shown     []string `json:"lessons_shown,omitempty"`
	Written   []string `json:"lessons_written,omitempty"`
	Answer    string   `json:"answer,omitempty"`     // the last one
	AnswerEnd string   `json:"answer_end,omitempty"` // its end, which the next prompt often leans on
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
func Excerpt(text string, limit int) string {
	// Masking comes first and looks further, so that no secret is cut in two.
	return textutil.Shorten(secret.Mask(text[:min(len(text), 4*limit+4096)]), limit)
}

// Ending is like Excerpt for the end of a text.
func Ending(text string, limit int) string {
	masked := []rune(strings.Join(strings.Fields(secret.Mask(text[max(0, len(text)-4*limit-4096):])), " "))
	return string(masked[max(0, len(masked)-limit):])
}

// Worked reports whether the session did anything worth a recap.
func (j Journal) Worked() bool {
	return len(j.Edited)+len(j.Commands)+len(j.Commits)+len(j.Written) > 0 || j.Answer != ""
}

// JustEdited returns the files that the session's turn has edited, latest last. If
// there are none, as when a lesson is asked for afterwards, it returns the session's.
func (s *State) JustEdited() []string {
	if len(s.Turn.Edited) > 0 {
		return s.Turn.Edited
	}
	return s.Edited
}

// JustEdited is [State.JustEdited] for a process other than the session's hook.
func (d Dir) JustEdited(id string) []string {
	if id == "" {
		return nil
	}
	s := fsutil.ReadState[State](d.path("sessions", fileName(id)))
	return s.JustEdited()
}

// Journals returns the sessions that did any work and that keep accepts, the
// latest first. Zero means no limit or no maxAge, and keep may be nil. The
// result never is.
func (d Dir) Journals(limit int, maxAge time.Duration, keep func(Journal) bool) []Journal {
	return d.journalsIn(d.stateFiles("sessions"), limit, maxAge, keep)
}

func (d Dir) journalsIn(files []fs.FileInfo, limit int, maxAge time.Duration, keep func(Journal) bool) []Journal {
	journals := []Journal{}
	for _, info := range files {
		if maxAge > 0 && time.Since(info.ModTime()) > maxAge {
			break
		}
		if j := fsutil.ReadState[Journal](d.path("sessions", info.Name())); j.Worked() && (keep == nil || keep(j)) {
			journals = append(journals, j)
			if len(journals) == limit {
				break
			}
		}
	}
	return journals
}

// changesPatience gives up on git, which hashes a changed file however large it is.
const changesPatience = 5 * time.Second

// Changes sums up what has changed in a session's checkout since it began. It
// runs git. The answer is "" if that is slow or fails, as when the first commit
// has since been rebased away: a journal can do without it.
func (d Dir) Changes(ctx context.Context, id string) string {
	s := fsutil.ReadState[State](d.path("sessions", fileName(id)))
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

// NoteChanges keeps [Dir.Changes] in the journal of a session that has ended.
func (d Dir) NoteChanges(ctx context.Context, id string) error {
	summary := d.Changes(ctx, id)
	if summary == "" {
		return nil
	}
	state, save, err := d.Lock(ctx, id)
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
		{"recap.task", j.Task}, {"recap.branch", j.Branch}, {"recap.edited", edited}, {"recap.commands", latest(j.Commands, "; ")},
		{"recap.commits", latest(commits, "; ")}, {"recap.shown", latest(j.Shown, ", ")}, {"recap.written", latest(j.Written, ", ")},
		{"recap.answer", j.Answer},
	} {
		if fact[1] != "" {
			lines = append(lines, say(fact[0], "text", fact[1]))
		}
	}
	return strings.Join(lines, "\n")
}
