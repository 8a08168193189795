//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

// The steps of TestNothingLeaksAndNothingIsLost that reach beyond one store and its remote.

func (w *world) fetch() {
	w.must(w.here.name, "git", "fetch", "-q")
	w.gitmem("list")
}

func (w *world) memoryBranch() string { return w.must("origin.git", "git", "rev-parse", "gitmem") }

// syncForReview has the request squashed at once, one time in two. The others stay open.
func (w *world) syncForReview() {
	before := w.memoryBranch()
	_, rest, sent := strings.Cut(w.gitmem("sync", "--for-review"), "to branch ")
	w.inspectRemote()
	if w.memoryBranch() != before {
		w.t.Fatal("a sync for review has moved the memory branch")
	}
	if side, _, _ := strings.Cut(rest, ":"); sent && w.random.IntN(2) == 0 {
		w.t.Logf("  squash %s", side)
		w.must("origin.git", "sh", "-c", `git update-ref refs/heads/gitmem "$(git -c user.name=Reviewer `+
			`-c user.email=reviewer@example.com commit-tree -p gitmem -m Lessons "$0^{tree}")"`, side)
	}
}

// keepInReview records a decision as `gitmem review` does, which needs a terminal.
func (w *world) keepInReview() {
	if n := w.own(meantForAll); n != nil {
		m, err := memory.Open(filepath.Join(w.home, w.here.name), memory.Options{})
		w.check(err)
		defer m.Close()
		w.check(upkeep.MarkReviewed(m, upkeep.Entry{Item: memory.Item{ID: n.id}}))
	}
}

// endSession syncs the project and the personal store, where that is automatic.
func (w *world) endSession() {
	before := w.memoryBranch()
	w.hook(w.here.name, "SessionEnd", "session", "")
	if w.memoryBranch() != before {
		w.t.Fatal("a session's end has pushed to the memory branch without a yes")
	}
	if w.here.reviewed {
		w.inspectPersonal()
	}
}

// A source is a file that has been imported. All of it is one note.
type source struct {
	*note
	path, text string
}

func (w *world) section(n *note) string {
	return "\n## " + strings.ReplaceAll(w.newID(n), "-", " ") + "\n\n" + w.sentence(n) + "\n\n" + w.sentence(n) + "\n"
}

func (w *world) importSource(s *source, flags ...string) {
	w.check(os.MkdirAll(filepath.Dir(s.path), 0o755))
	w.check(os.WriteFile(s.path, []byte(s.text), 0o644))
	w.gitmem(append([]string{"import", s.path}, flags...)...)
}

// importSections splits a file that is shared, or is private by a notice, its header, its name or a flag.
func (w *world) importSections() {
	n := w.newNote(keptPrivate)
	n.fixed = true
	name, opening, flags := n.id, "", []string{"--split"}
	switch w.random.IntN(6) {
	case 0:
		opening = "# Notes\n\nPRIVATE: do not share.\n"
	case 1:
		opening = "---\n" + w.privateMark() + "---\n"
	case 2:
		name = []string{"user_" + n.id, n.id + ".local"}[w.random.IntN(2)]
	case 3:
		flags = append(flags, "--private")
	default:
		n.fate = meantForAll
	}
	// In the project or outside it.
	dir := filepath.Join(w.home, []string{"notes", filepath.Join(w.here.name, "docs")}[w.random.IntN(2)])
	s := &source{n, filepath.Join(dir, name+".md"), opening + w.section(n) + w.section(n)}
	w.sources = append(w.sources, s)
	w.importSource(s, flags...)
}

// importAgain adds a section to a source, and gives no flags.
func (w *world) importAgain() {
	own := slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool { return s.owner != w.here })
	if len(own) > 0 {
		s := own[w.random.IntN(len(own))]
		s.text += w.section(s.note)
		w.importSource(s)
	}
}

func (w *world) importInstructions() {
	path := filepath.Join(w.home, ".claude", "CLAUDE.md")
	if !slices.ContainsFunc(w.sources, func(s *source) bool { return s.path == path }) {
		n := w.newNote(keptPrivate)
		n.fixed = true
		w.sources = append(w.sources, &source{n, path, w.section(n)})
		w.importSource(w.sources[len(w.sources)-1])
	}
}

func (w *world) addPersonal() {
	flag := []string{"--pinned=false", "--private", "--sensitive"}[w.random.IntN(3)]
	n := w.newNote(keptPersonal)
	n.inPersonal = flag == "--pinned=false"
	w.gitmem("add", "--global", "--id", n.id, flag, "--description", w.sentence(n), w.sentence(n))
}

// quotePersonal repeats or names a personal lesson, present or removed, in a shared one.
func (w *world) quotePersonal() {
	if n := w.own(keptPersonal); n != nil {
		quote := []string{"As noted: " + sentenceFrom(n.sentences[1]), "See [[" + n.id + "]]."}[w.random.IntN(2)]
		w.serial++
		w.writeAsAgent(fmt.Sprint("summary-", w.serial), fmt.Sprintf("Summary %d.\n\n%s\n", w.serial, quote))
	}
}

// sentenceFrom returns the sentence that starts with a word.
func sentenceFrom(first string) (sentence string) {
	for _, letter := range "abcdefghijkl" {
		sentence += strings.TrimSuffix(first, "a") + string(letter) + " "
	}
	return sentence
}

func (w *world) dropPersonal() {
	n := w.own(keptPersonal)
	if n == nil {
		return
	}
	// What is written after a purge cannot be compared with its text.
	n.fixed = w.random.IntN(2) == 0
	if !n.fixed {
		_, _ = w.try(w.here.name, "gitmem", "rm", "--global", n.id) // it may be gone already
	} else if _, err := w.try(w.here.name, "gitmem", "purge", "--global", n.id); err != nil &&
		!strings.Contains(err.Error(), "already pushed") {
		w.t.Fatal(err)
	}
	w.t.Logf("  drop %s: purged=%t", n.id, n.fixed)
}

func (w *world) promote() {
	if n := w.own(meantForAll, keptPrivate); n != nil {
		w.gitmem("promote", n.id)
		n.inPersonal = true
	}
}

func (w *world) syncPersonal() {
	w.t.Log(w.gitmem("--global", "sync"))
	w.inspectPersonal()
}

func (w *world) inspectPersonal() {
	w.inspect("personal.git", func(n *note, word string) bool {
		known := w.onPersonal[word] || w.published[word]
		w.onPersonal[word] = true
		return known || n.inPersonal && n.fate != keptPrivate && !n.wasPrivate
	})
}

// copyProject starts another project from a copy of the folder. Nothing may cross in either direction.
func (w *world) copyProject() {
	first, n := w.here, w.newNote(ofAnotherProject)
	name := fmt.Sprint("copy-", w.serial)
	w.must("", "sh", "-c", `cp -R "$0" "$1" && git init -q --bare "$1.git" && git -C "$1" remote set-url origin "$PWD/$1.git"`,
		first.name, name)
	w.here = clone{name: name, lessons: filepath.Join(w.home, name, ".gitmem", "lessons")}
	switch w.random.IntN(4) {
	case 0:
		w.gitmem("init")
	case 1:
		w.gitmem("add", "--description", w.sentence(n))
	case 2:
		w.hook(name, "SessionStart", name, "")
	default:
		// The client has read its memory folder from the copied settings.
		file := filepath.Join(first.lessons, n.id+".md")
		if !strings.Contains(w.hook(name, "PreToolUse", name, file), `"deny"`) {
			w.check(os.WriteFile(file, []byte(w.text(n, "")), 0o644))
		}
	}
	w.writeAsAgent(n.id, w.text(n, ""))
	w.gitmem("sync", "--yes")
	pushed := false
	w.inspect(name+".git", func(found *note, _ string) bool { pushed = true; return found == n })
	if !pushed {
		w.t.Fatalf("%s has not reached the copy's remote", n.id)
	}
	w.check(os.RemoveAll(filepath.Join(w.home, name)))
	w.here = first
}

func (w *world) cloneAgain() {
	w.check(os.RemoveAll(filepath.Join(w.home, w.here.name)))
	if store := w.clone(w.here.name); filepath.Join(store, "lessons") != w.here.lessons {
		w.t.Fatalf("the new clone has the store %s, not its old one", store)
	}
}
