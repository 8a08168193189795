package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/git"
)

// A scene builds evidence without git. Files are given by id, as "ID=TEXT", and "ID=" deletes.
type scene struct {
	evidence
	blobs map[string][]byte
}

func newScene() *scene {
	s := &scene{blobs: map[string][]byte{}}
	s.published, s.present, s.private = map[string]string{}, map[string]string{}, map[string]string{}
	s.Passed, s.Held = map[string]string{}, map[string][]byte{}
	s.read = func(blob string) ([]byte, error) {
		if data, found := s.blobs[blob]; found {
			return data, nil
		}
		return nil, git.ErrNoObject
	}
	return s
}

func (s *scene) change(files map[string]string, specs []string) (changes []Change) {
	for _, spec := range specs {
		id, text, _ := strings.Cut(spec, "=")
		c := Change{Path: LessonPath(id)}
		if side, isConflict := strings.CutPrefix(id, "conflict of "); isConflict {
			c.Path = conflictPath(LessonPath(side), "other")
		}
		c.Old = files[c.Path]
		delete(files, c.Path)
		if text != "" {
			c.New = git.BlobHash([]byte(text), "")
			files[c.Path], s.blobs[c.New] = c.New, []byte(text)
		}
		changes = append(changes, c)
	}
	return changes
}

func (s *scene) publish(files ...string) {
	s.change(s.published, files)
	maps.Copy(s.present, s.published)
}

// commit adds an unpushed commit. They are numbered from 1.
func (s *scene) commit(files ...string) *Commit {
	c := Commit{Hash: fmt.Sprint(len(s.commits) + 1), Parents: []string{"0"}, Write: "1", Changes: s.change(s.present, files)}
	c.Subject = describe(ActionWrite, c.Changes)
	s.commits = slices.Insert(s.commits, 0, c)
	return &s.commits[0]
}

func (s *scene) commitByHand(message string, files ...string) {
	c := s.commit(files...)
	c.Write, c.Subject, c.message = "", message, message
}

func (s *scene) hide(files ...string) *Commit {
	s.privateCommits = slices.Insert(s.privateCommits, 0, Commit{Private: true, Changes: s.change(s.private, files)})
	return &s.privateCommits[0]
}

func (s *scene) pass(id string) { s.Passed[LessonPath(id)] = s.present[LessonPath(id)] }

// summary lists all that does not simply go.
func (v *verdict) summary() string {
	var lines []string
	for _, k := range v.keptBack() {
		verb := map[bool]string{true: "keep", false: "mend"}[k.Passable]
		lines = append(lines, fmt.Sprintf("%s %s: %s", verb, nameOf(k.Path), k.Cause))
	}
	for at := range v.dropped {
		lines = append(lines, fmt.Sprintf("drop %s in %s", nameOf(at.path), at.commit))
	}
	for hash := range v.reworded {
		lines = append(lines, "reword "+hash)
	}
	for _, path := range v.strays {
		lines = append(lines, "stray cards in "+nameOf(path))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestJudge(t *testing.T) {
	t.Parallel()
	const (
		deal     = "The contract with the supplier ends in May, so approve nothing more for them."
		quote    = "As I was told, the contract with the supplier ends in May."
		repeats  = "it repeats text of the private deal"
		tagged   = "---\ntags: [private]\n---\n" + deal
		sign     = "line 2 seems to say that it is private"
		password = "postgres://app:" + "q7Vx2LmT9pRw@db/x"
		archive  = "archive/precedents-2020-Q1"
		cards    = archive + "=# Old\n\n## 2020-01-05 (a.md)\n\nIt happened once.\n"
	)
	supersedes := func(id string) string { return "---\nsupersedes: [" + id + "]\n---\nNewer." }
	for _, c := range []struct {
		name string
		set  func(*scene)
		want string
	}{
		{"ordinary edits go", func(s *scene) { s.hide("deal=" + deal); s.commit("a=One."); s.commit("a=Two.") }, ""},
		{"a removal of what is published goes", func(s *scene) { s.publish("a=One."); s.commit("a=") }, ""},

		{"added and removed", func(s *scene) { s.commit("a=One.", "b=Two."); s.commit("a=") }, "drop a in 1"},
		{"renamed", func(s *scene) { s.commit("a=One."); s.commit("a=", "b=One.") }, "drop a in 1"},
		{"an edit taken back", func(s *scene) { s.publish("a=One."); s.commit("a=Two."); s.commit("a=One.") }, "drop a in 1"},
		{"an undo after another edit", func(s *scene) {
			s.commit("a=One.")
			s.commit("a=Two.")
			s.commit("a=Three.").Action = ActionUndo
		}, "drop a in 2"},

		{"a quote", func(s *scene) { s.hide("deal=" + deal); s.commit("a="+quote, "b=Two.") }, "keep a: " + repeats},
		{"a quote of a deleted lesson", func(s *scene) {
			s.hide("deal=" + deal)
			s.hide("deal=")
			s.commit("a=" + quote)
		}, "keep a: " + repeats},
		{"a quote that was edited out", func(s *scene) {
			s.hide("deal=" + deal)
			s.commit("a=" + quote)
			s.commit("a=Mended.")
		}, "drop a in 1"},
		{"a quote that the remote has", func(s *scene) {
			s.hide("deal=" + deal)
			s.publish("b=" + quote)
			s.commit("a=" + quote)
		}, ""},
		{"a quote of what was written as shared", func(s *scene) {
			s.hide("deal=" + deal).WasShared = true
			clear(s.private)
			s.commit("a=" + quote)
		}, ""},
		{"a passed quote, renamed and edited", func(s *scene) {
			s.hide("deal=" + deal)
			s.commit("a=" + quote)
			s.pass("a")
			s.commit("a=", "b="+quote)
		}, "drop a in 1"},
		{"a pass covers no later quote", func(s *scene) {
			s.hide("deal=" + deal)
			s.commit("a=One.")
			s.pass("a")
			s.commit("a=" + quote)
		}, "keep a: " + repeats},

		{"a link", func(s *scene) { s.hide("deal=Short."); s.commit("a=See [[deal]].") }, "keep a: it names the private deal"},
		{"a plain word is no link", func(s *scene) { s.hide("deal=Short."); s.commit("a=A good deal.") }, ""},
		{"a link to a removed copy", func(s *scene) {
			s.commit("first="+deal, "a=See [[first]].")
			s.commit("first=")
			s.hide("deal=" + deal)
		}, "drop first in 1; keep a: it names the private first"},
		{"a line of the core", func(s *scene) {
			s.hide("MEMORY=- The dentist is on Friday\n")
			s.commit("a=The dentist is on Friday")
		}, "keep a: it repeats text of the private MEMORY.md"},
		{"the core may quote what it links to", func(s *scene) {
			s.hide("MEMORY=- [A](a.md): " + deal)
			s.commit("a=" + deal)
		}, ""},

		{"a sign, with its copy and its successor", func(s *scene) {
			s.commit("deal="+tagged, "a="+quote, "b="+supersedes("deal"))
		}, "keep a: " + repeats + "; keep b: it supersedes deal, which is kept back; keep deal: " + sign},
		{"a passed sign", func(s *scene) { s.commit("deal=" + tagged); s.pass("deal") }, ""},
		{"a published sign", func(s *scene) { s.publish("deal=" + tagged); s.commit("deal=" + tagged + " More.") }, ""},
		{"a sign in the other side of a conflict", func(s *scene) {
			s.publish("deal=Theirs.")
			s.commit("conflict of deal=" + tagged)
		}, "keep deal: " + sign},
		{"the successor of a shared namesake", func(s *scene) {
			s.publish("deal=Theirs.")
			s.hide("private/deal=Mine.")
			s.commit("a=" + supersedes("deal"))
		}, "keep a: it may supersede the private private/deal"},
		{"a successor that only the private lesson names", func(s *scene) {
			s.hide("deal=---\nsuperseded_by: [a]\n---\nOld.")
			s.commit("a=New.")
		}, "keep a: it supersedes the private deal"},
		{"a closing waits for its successor", func(s *scene) {
			s.hide("deal=" + deal)
			s.publish("old=Old.")
			s.commit("a="+quote, "old=---\nsuperseded_by: [a]\n---\nOld.")
		}, "keep a: " + repeats + "; keep old: it names a, which is kept back"},

		{"the core, committed with plain git", func(s *scene) { s.commit("MEMORY=One.") }, "mend MEMORY.md: it is private"},
		{"an earlier secret", func(s *scene) { s.commit("a=" + password); s.commit("a=Mended.") }, "drop a in 1"},
		{"marked while held", func(s *scene) {
			s.commit("a=One.")
			s.Held[LessonPath("a")] = []byte("---\nprivate: true\n---\n" + password)
		}, "mend a: its file is marked private, and cannot be committed until it is mended"},
		{"held without a mark", func(s *scene) { s.commit("a=One."); s.Held[LessonPath("a")] = []byte(password) }, ""},
		{"held and unreadable", func(s *scene) { s.commit("a=One."); s.Held[LessonPath("a")] = nil },
			"mend a: its file cannot be read, and may have been marked private"},
		{"missing", func(s *scene) { s.commit("a=One."); s.Missing = []string{LessonPath("a")} },
			"mend a: its file is missing; see `gitmem missing`"},
		{"an unpushed branch, unless it is published", func(s *scene) {
			s.unpushedBranch = func(fromBranch string) string { return fromBranch }
			s.publish("b=---\nfrom_branch: wip\n---\nOne.")
			s.commit("a=---\nfrom_branch: wip\n---\nOne.", "b=---\nfrom_branch: wip\n---\nTwo.")
		}, "mend a: its from_branch names the unpushed branch wip, which a sync takes out"},

		{"cards of a shared lesson", func(s *scene) { s.commit("a=One.", cards) }, ""},
		{"cards of a renamed lesson", func(s *scene) { s.commit("a=One.", cards); s.commit("a=", "b=One.") }, "drop a in 1"},
		{"cards of a private lesson", func(s *scene) { s.hide("a=One."); s.commit(cards) }, "stray cards in " + archive},

		{"a message that names", func(s *scene) { s.hide("deal=Short."); s.commitByHand("After the deal", "a=One.") }, "reword 1"},
		{"a message that repeats", func(s *scene) { s.hide("x=" + deal); s.commitByHand(quote, "a=One.") }, "reword 1"},
		{"an ordinary message", func(s *scene) { s.hide("deal=" + deal); s.commitByHand("Tidy a", "a=One.") }, ""},

		{"another store's text and name", func(s *scene) {
			s.otherTexts = []privateText{{path: LessonPath("deal"), data: []byte(deal), store: "x", label: " (x)", reservesName: true}}
			s.commit("a="+quote, "deal=Other words.")
		}, "keep a: it repeats text of the private deal (x); keep deal: it has the name of the private deal (x)"},
		{"another store's public version", func(s *scene) {
			s.otherTexts = []privateText{{path: LessonPath("deal"), data: []byte(deal), store: "x", public: [][]byte{[]byte(deal)}}}
			s.commit("deal=" + deal)
		}, ""},
		{"a store that cannot be read", func(s *scene) { s.Unread = "damaged"; s.commit("a=One.", "b=Two."); s.pass("b") },
			"keep a: it cannot be compared with another of your stores: damaged"},
	} {
		s := newScene()
		c.set(s)
		v, err := judge(s.evidence)
		if got := v.summary(); err != nil || got != c.want {
			t.Errorf("%s: the verdict is %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestJudgeGivesNoVerdictWithoutTheText(t *testing.T) {
	t.Parallel()
	for _, lost := range []string{"Private.", "Earlier.", "Present."} {
		s := newScene()
		s.hide("own=Private.")
		s.commit("a=Earlier.")
		s.commit("a=Present.")
		delete(s.blobs, git.BlobHash([]byte(lost), ""))
		if _, err := judge(s.evidence); !errors.Is(err, git.ErrNoObject) {
			t.Errorf("without %q the judge gives %v", lost, err)
		}
	}
}
