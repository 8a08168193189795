package store

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Action is the kind of write that made a commit. It is kept in a trailer,
// so that programs need not read the subject, which is for people.
type Action string

// The actions that programs tell apart. A commit made with plain git has none,
// and one from a later release may have another.
const (
	ActionWrite   Action = "write" // any write that has no action of its own
	ActionImport  Action = "import"
	ActionShare   Action = "share"
	ActionUnshare Action = "unshare"
	ActionUndo    Action = "undo"
	// ActionPromote copies a project's lesson into the personal store.
	ActionPromote Action = "promote"
	// ActionArchive moves old text to the archive unasked, and teaches nothing.
	ActionArchive Action = "archive"
	// ActionTidy follows from another change, so that nobody means to undo it.
	ActionTidy Action = "tidy"
)

// verbs start the subjects of the actions that have one of their own. The first
// release had no action trailer, so its commits are known by them.
var verbs = []struct {
	action Action
	verb   string
}{
	{ActionImport, "Import "},
	{ActionShare, "Share "},
	{ActionUnshare, "Unshare "},
	{ActionUndo, "Undo "},
	{ActionArchive, "Auto-archive "},
}

func actionOfSubject(subject string) Action {
	for _, v := range verbs {
		if strings.HasPrefix(subject, v.verb) {
			return v.action
		}
	}
	return ActionWrite
}

// The trailers of a commit. The change id ties together the two commits of a
// write that touched both histories, and orders writes within one second.
const (
	sessionTrailer   = "Gitmem-Session"
	clientTrailer    = "Gitmem-Client"
	changeTrailer    = "Gitmem-Change"
	actionTrailer    = "Gitmem-Action"
	wasSharedTrailer = "Gitmem-Draft"
	noSession        = "none"
	// skipBuilds is where most hosts look before they build a branch.
	skipBuilds = "Gitmem-Build: [skip ci]"
)

// trailers are what a commit's message says of its write.
type trailers struct {
	session, client, change string
	action                  Action
	wasShared               bool
}

// newTrailers returns those of a write by this session.
func (s *Store) newTrailers() trailers {
	change := strconv.FormatInt(time.Now().UnixNano(), 16)
	return trailers{session: s.opts.Session, client: s.opts.Client, change: change, action: ActionWrite}
}

// ownTrailers returns those of gitmem's own work, such as a merge. It names no
// session, since undoing a session must leave that work alone.
func (s *Store) ownTrailers(action Action) trailers {
	t := s.newTrailers()
	t.session, t.action = "", action
	return t
}

func (t trailers) message(subject string) string {
	lines := []string{messageValue(subject), ""}
	// The first commit has no action, since it must be the same in every release.
	if t.action != "" {
		lines = append(lines, skipBuilds) // early, as CircleCI reads only the start
	}
	lines = append(lines,
		sessionTrailer+": "+cmp.Or(messageValue(t.session), noSession),
		clientTrailer+": "+cmp.Or(messageValue(t.client), "cli"),
		changeTrailer+": "+t.change)
	if t.action != "" {
		lines = append(lines, actionTrailer+": "+messageValue(string(t.action)))
	}
	if t.wasShared {
		lines = append(lines, wasSharedTrailer+": true")
	}
	return strings.Join(lines, "\n") + "\n"
}

// messageValue keeps a value from adding lines or field separators to a commit message.
func messageValue(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' }), " ")
}

const mergeSubject = "Merge the remote memory"

// subject words this Tx's commit to one history.
func (tx *Tx) subject(changes []Change) string {
	added := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Old != "" })
	edited := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Old == "" })
	switch {
	case tx.verb == "Add" && len(added) == 1 && len(edited) > 0: // an add changes only the lessons that it closes
		return "Supersede " + listOf(edited) + " with " + listOf(added)
	case tx.verb == "Add" || tx.verb == "":
		return describe(tx.trailers.action, changes)
	}
	return tx.verb + " " + listOf(changes)
}

// describe words the subject of a commit. It names only the commit's own files,
// so that a shared commit never mentions a private lesson.
func describe(action Action, changes []Change) string {
	for _, v := range verbs {
		if v.action == action {
			return v.verb + listOf(changes)
		}
	}
	byVerb := map[string][]Change{}
	for _, c := range changes {
		byVerb[verbOf(c)] = append(byVerb[verbOf(c)], c)
	}
	added, removed := byVerb["add"], byVerb["remove"]
	if len(changes) == 2 && len(added) == 1 && len(removed) == 1 && added[0].New == removed[0].Old {
		return "Rename " + listOf(removed) + " to " + listOf(added)
	}
	var clauses []string
	for _, verb := range sortedKeys(byVerb) {
		clauses = append(clauses, verb+" "+listOf(byVerb[verb]))
	}
	subject := cmp.Or(strings.Join(clauses, "; "), "change nothing")
	return strings.ToUpper(subject[:1]) + subject[1:]
}

func verbOf(c Change) string {
	switch _, isConflict := ConflictOf(c.Path); {
	case isConflict && c.New == "":
		return "resolve"
	case isConflict:
		return "keep both versions of"
	case c.New == "":
		return "remove"
	case c.Old == "":
		return "add"
	}
	return "edit"
}

// maxNamed is the most lessons that a subject lists by id.
const maxNamed = 3

// listOf names the lessons that changes are about, or else the other files.
func listOf(changes []Change) string {
	var lessons, others []string
	for _, c := range changes {
		if name := subjectOf(c.Path); isLesson(name) {
			lessons = append(lessons, nameOf(name))
		} else {
			others = append(others, nameOf(name))
		}
	}
	names, noun := lessons, "lessons"
	if len(lessons) == 0 {
		names, noun = others, "files"
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 || len(names) > maxNamed {
		return fmt.Sprintf("%d %s", len(names), noun)
	}
	return strings.Join(names, ", ")
}
