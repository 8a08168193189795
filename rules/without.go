package rules

import (
	"hash/fnv"
	"slices"
	"strconv"

	"gitmem/internal/glob"
)

// A Past is what has happened beside a [Subject], which is what "without" asks about.
type Past interface {
	// spares reports whether a trigger, whose first half matches a subject, stays quiet.
	spares(t *Trigger, paths glob.Case) bool
}

// Earlier returns the Past in which just these things have happened.
func Earlier(subjects ...*Subject) Past { return &record{subjects: subjects} }

// AboutChanges returns the subjects of a commit or a diff, each of which has all of them for its Past.
// A diff records no commands, so on these an edit "without command" stays quiet.
func AboutChanges(changes []Change) []*Subject {
	past := &record{onlyEdits: true}
	for _, change := range changes {
		s := AboutChange(change)
		s.Past, past.subjects = past, append(past.subjects, s)
	}
	return past.subjects
}

// A record is a Past that is known in full.
type record struct {
	subjects  []*Subject
	onlyEdits bool
	spared    map[*Trigger]bool
}

func (r *record) spares(t *Trigger, paths glob.Case) bool {
	spared, known := r.spared[t]
	if !known {
		spared = r.onlyEdits && !t.without.kind.IsChange() ||
			slices.ContainsFunc(r.subjects, func(s *Subject) bool { return t.isMetBy(s, paths) })
		if r.spared == nil {
			r.spared = map[*Trigger]bool{}
		}
		r.spared[t] = spared
	}
	return spared
}

// isMetBy reports whether a subject is what the trigger names after "without". To ask for a step is not to take it.
func (t *Trigger) isMetBy(s *Subject, paths glob.Case) bool {
	return (t.without.kind != Step || s.kind != Prompt) && t.without.matchAlone(s, paths).Fires
}

// Progress is the Past of work that is still going on. It holds hashes of triggers, and no text
// of theirs. With it, an edit "without" does not fire on the edit, but later, on [Progress.Due].
type Progress struct {
	Done []string `json:"done,omitempty"` // what has happened, of all that triggers name after "without"
	Ran  []string `json:"ran,omitempty"`  // likewise for commands, which count until the next edit
	Owed []Owed   `json:"owed,omitempty"`
}

// Owed is an edit that matched the first half of a trigger with "without".
type Owed struct {
	Trigger string `json:"trigger"`
	Without string `json:"without"`
	File    string `json:"file"`
}

// maxProgress bounds each list, since every hook reads them.
const maxProgress = 200

func withItem[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list[max(0, len(list)-maxProgress+1):], item)
}

// Clone returns a copy that shares nothing.
func (p *Progress) Clone() *Progress {
	return &Progress{slices.Clone(p.Done), slices.Clone(p.Ran), slices.Clone(p.Owed)}
}

// Note records what a subject means to a trigger that has "without".
func (p *Progress) Note(t *Trigger, s *Subject, paths glob.Case) {
	if t.without == nil || s.owed != "" {
		return
	}
	without := t.without.id()
	if t.kind.IsChange() && s.kind.IsChange() {
		owed := Owed{t.id(), without, s.texts[0].original}
		if s.kind == Edit { // the file is put back as it was
			p.Owed = slices.DeleteFunc(p.Owed, func(o Owed) bool { return o == owed })
		} else if t.matchAlone(s, paths).Fires {
			p.Owed = withItem(p.Owed, owed)
		}
	}
	switch {
	case !t.isMetBy(s, paths):
	case t.without.expires():
		p.Ran = withItem(p.Ran, without)
		p.Owed = slices.DeleteFunc(p.Owed, func(o Owed) bool { return o.Without == without })
	default:
		p.Done = withItem(p.Done, without)
	}
}

// expires reports whether what the trigger names must be done again after an edit.
func (t *Trigger) expires() bool {
	return t.kind == Command || t.kind == Step && stepsWhere(func(s *step) bool {
		return !s.lasts && slices.ContainsFunc(t.include, func(p pattern) bool { return p.source == s.name })
	}) != nil
}

// Due returns a subject for each edit that still lacks what must go with it. They are
// for a commit, whose command line may itself run what is lacking, or for a turn's end, with nil.
func (p *Progress) Due(commandLine *Subject) (due []*Subject) {
	for _, o := range p.Owed {
		if !slices.Contains(p.Done, o.Without) {
			due = append(due, &Subject{kind: Edit, texts: []text{{original: o.File}}, owed: o.Trigger, commit: commandLine})
		}
	}
	return due
}

func (p *Progress) spares(t *Trigger, _ glob.Case) bool {
	without := t.without.id()
	return t.kind.IsChange() || slices.Contains(p.Done, without) || slices.Contains(p.Ran, without)
}

// id is the same for triggers that say the same, wherever they are written.
func (t *Trigger) id() string {
	h := fnv.New64a()
	h.Write([]byte(t.String()))
	return strconv.FormatUint(h.Sum64(), 36)
}

// matchOwed tries the trigger on a subject from [Progress.Due].
func (t *Trigger) matchOwed(s *Subject, paths glob.Case) Verdict {
	if t.without == nil || t.id() != s.owed || s.commit != nil && t.isMetBy(s.commit, paths) {
		return Verdict{}
	}
	return Verdict{Fires: true, Pattern: t.String(), Text: s.texts[0].original}
}

// isSpared reports whether what follows "without" has happened, if only earlier in the same command line.
func (t *Trigger) isSpared(s *Subject, paths glob.Case) bool {
	if s.kind == Command {
		commands := s.preparedCommands()
		_, at := t.matchCommands(commands)
		if t.isMetBy(&Subject{kind: Command, commands: commands[:at+1]}, paths) {
			return true
		}
	}
	return s.Past != nil && s.Past.spares(t, paths)
}
