package store

import (
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/privacy"
)

// A subject names only lessons of its own commit's history, so that a shared
// commit never mentions a private lesson.

const mergeSubject = "Merge the remote memory"

// describe words a commit that has no verb of its own.
func describe(action Action, changes []Change) string {
	switch action {
	case ActionImport:
		return "Import " + listOf(changes)
	case ActionArchive:
		return "Auto-archive old text of " + listOf(changes)
	case ActionUndo:
		return "Undo changes to " + listOf(changes)
	case ActionShare:
		return "Share " + listOf(changes)
	}
	byVerb := map[string][]Change{}
	for _, c := range changes {
		_, isConflict := ConflictOf(c.Path)
		verb := "edit"
		switch {
		case isConflict && c.New == "":
			verb = "resolve"
		case isConflict:
			verb = "keep both versions of"
		case c.New == "":
			verb = "remove"
		case c.Old == "":
			verb = "add"
		}
		byVerb[verb] = append(byVerb[verb], c)
	}
	added, removed := byVerb["add"], byVerb["remove"]
	if len(changes) == 2 && len(added) == 1 && len(removed) == 1 && added[0].New == removed[0].Old {
		return "Rename " + listOf(removed) + " to " + listOf(added)
	}
	var clauses []string
	for _, verb := range []string{"add", "edit", "remove", "resolve", "keep both versions of"} {
		if len(byVerb[verb]) > 0 {
			clauses = append(clauses, verb+" "+listOf(byVerb[verb]))
		}
	}
	subject := strings.Join(clauses, "; ")
	if subject == "" {
		return "Change nothing"
	}
	return strings.ToUpper(subject[:1]) + subject[1:]
}

// maxNamed is the most lessons that a subject lists by id.
const maxNamed = 3

// listOf names the lessons that changes are about, or else the other files.
func listOf(changes []Change) string {
	var lessons, others []string
	for _, c := range changes {
		name := c.Path
		if subject, isConflict := ConflictOf(name); isConflict {
			name = subject
		}
		if _, isLesson := LessonID(name); isLesson {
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

// subject words this Tx's commit to one history.
func (tx *Tx) subject(h *history, changes []Change) string {
	if tx.verb == "" || tx.verb == "Add" || tx.verb == "Edit" {
		if subject := tx.supersession(h, changes); subject != "" {
			return subject
		}
	}
	if tx.verb == "" {
		return describe(tx.sign.action, changes)
	}
	return tx.verb + " " + listOf(changes)
}

// supersession words changes that do nothing but replace some lessons with one
// other, whichever of the files says so. For any others it returns "".
func (tx *Tx) supersession(h *history, changes []Change) string {
	if len(changes) > maxNamed+1 {
		return ""
	}
	replaced, successors := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		id, _ := LessonID(c.Path)
		old, _ := tx.store.Blob(c.Old)
		before, after := parseOrEmpty(old), parseOrEmpty(tx.edits[c.Path].data)
		for _, ref := range after.Supersedes {
			if other := tx.nameable(h, ref); other != "" && !slices.Contains(before.Supersedes, ref) {
				replaced[other], successors[id] = true, true
			}
		}
		for _, ref := range after.SupersededBy {
			if other := tx.nameable(h, ref); other != "" && !slices.Contains(before.SupersededBy, ref) {
				replaced[id], successors[other] = true, true
			}
		}
	}
	if len(successors) != 1 || slices.ContainsFunc(changes, func(c Change) bool { return !replaced[nameOf(c.Path)] && !successors[nameOf(c.Path)] }) {
		return ""
	}
	return "Supersede " + strings.Join(sortedKeys(replaced), ", ") + " with " + sortedKeys(successors)[0]
}

// nameable returns the id that ref gives, if a commit to h may name that lesson.
func (tx *Tx) nameable(h *history, ref string) string {
	for _, id := range []string{strings.TrimSuffix(ref, ".md"), privacy.Stem(ref)} {
		if _, err := tx.Read(LessonPath(id)); err != nil {
			continue
		}
		if private, err := tx.IsPrivate(LessonPath(id)); err == nil && (h.private || !private) {
			return id
		}
	}
	return ""
}
