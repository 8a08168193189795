//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	modelSteps = flag.Int("steps", 120, "how many random operations TestNothingLeaksAndNothingIsLost runs")
	modelSeed  = flag.Uint64("seed", 6, "the seed of its first round")
)

// stepsPerRound is how long one team lasts. Each round has the next seed.
const stepsPerRound = 200

// One person works at random in three clones, in copies of them and in the personal store.
// After every push, no object of that remote may hold a word, an id or a commit message of a
// lesson that was private, thrown away or meant for another remote before those were
// published. At the end every clone must have every shared lesson, and each its own private ones.
func TestNothingLeaksAndNothingIsLost(t *testing.T) {
	t.Parallel()
	for done := 0; done < *modelSteps; done += stepsPerRound {
		seed, steps := *modelSeed+uint64(done/stepsPerRound), min(stepsPerRound, *modelSteps-done)
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			for range steps {
				w.step()
			}
			w.verify()
		})
	}
}

type world struct {
	user
	random  *rand.Rand
	clones  []clone
	here    clone // where this step runs
	notes   []*note
	sources []*source
	serial  int
	// published has the first word of each sentence that the team's remote has got,
	// and onPersonal those that the personal store's has.
	published, onPersonal map[string]bool
}

type clone struct {
	name, lessons string
	// reviewed means that it has said yes only to pushes for review, and syncs automatically.
	reviewed bool
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{user: newUser(t), random: rand.New(rand.NewPCG(seed, 0)),
		published: map[string]bool{}, onPersonal: map[string]bool{}}
	for _, name := range []string{"a", "b", "c"} {
		w.here = clone{name, filepath.Join(w.clone(name), "lessons"), name == "c"}
		w.clones = append(w.clones, w.here)
		w.gitmem("sync", "--yes", fmt.Sprint("--for-review=", w.here.reviewed))
	}
	w.gitmem("config", "autoSync", "true")
	w.must("", "git", "init", "-q", "--bare", "personal.git")
	w.gitmem("--global", "config", "remote", filepath.Join(w.home, "personal.git"))
	w.gitmem("--global", "sync", "--yes")
	return w
}

type fate int

const (
	meantForAll fate = iota
	keptPrivate
	thrownAway
	keptPersonal
	ofAnotherProject
)

// A note is what the model knows of one lesson. Every word and every id of it
// holds its tag, and each sentence a number of its own.
type note struct {
	tag       string
	owner     clone
	id        string
	copies    []string
	fate      fate
	published bool
	// fixed means that the model no longer renames or withdraws it, since a
	// teammate has edited it or it lies in MEMORY.md.
	fixed bool
	// inPersonal means that the personal store has it as a lesson that may sync.
	inPersonal bool
	// wasPrivate means that it was private when it was thrown away.
	wasPrivate bool
	sentences  []string
}

func (w *world) step() {
	w.here = w.clones[w.random.IntN(len(w.clones))]
	operations := []struct {
		weight int
		name   string
		run    func()
	}{
		{5, "add", w.add}, {5, "agent write", w.agentWrite}, {2, "import", w.importNote}, {2, "add and undo", w.addAndUndo},
		{4, "edit", w.edit}, {2, "edit and undo", w.editAndUndo}, {2, "edit a teammate's", w.editTeammates}, {5, "rename", w.rename},
		{3, "copy", w.copyNote}, {7, "withdraw", w.withdraw}, {1, "remove", w.remove}, {1, "share", w.share},
		{1, "supersede", w.supersede}, {1, "move out of the core", w.moveOutOfCore}, {2, "dream", func() { w.gitmem("dream", "--apply") }},
		{1, "stash", w.stash}, {2, "plain commit", w.plainCommit}, {2, "plain push", w.plainPush}, {1, "plain pull", w.plainPull},
		{1, "pull", func() { w.gitmem("sync", "--pull") }}, {5, "sync", w.sync},
		{1, "fetch", w.fetch}, {2, "sync for review", w.syncForReview}, {1, "keep in review", w.keepInReview},
		{2, "end a session", w.endSession},
		{2, "import sections", w.importSections}, {2, "import again", w.importAgain},
		{1, "import own instructions", w.importInstructions},
		{2, "add a personal lesson", w.addPersonal}, {2, "quote a personal lesson", w.quotePersonal},
		{1, "drop a personal lesson", w.dropPersonal}, {3, "promote", w.promote}, {2, "personal sync", w.syncPersonal},
		{1, "copy the project", w.copyProject}, {1, "clone again", w.cloneAgain},
	}
	total := 0
	for _, op := range operations {
		total += op.weight
	}
	pick := w.random.IntN(total)
	for _, op := range operations {
		if pick < op.weight {
			w.t.Logf("%s: %s", w.here.name, op.name)
			op.run()
			return
		}
		pick -= op.weight
	}
}

func (w *world) gitmem(args ...string) string {
	w.t.Helper()
	w.t.Logf("  gitmem %.90s", strings.Join(args, " "))
	return w.must(w.here.name, append([]string{"gitmem"}, args...)...)
}

// git may be refused: that is what the store's hooks are for.
func (w *world) git(args ...string) {
	_, err := w.try("", append([]string{"git", "-C", filepath.Dir(w.here.lessons), "-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...)
	w.t.Logf("  git %s: failed=%t", strings.Join(args, " "), err != nil)
}

func (w *world) file(id string) string { return filepath.Join(w.here.lessons, id+".md") }

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) read(id string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.file(id))
	w.check(err)
	return string(data)
}

func (w *world) write(id, text string) {
	w.t.Logf("  write %s", id)
	w.check(os.MkdirAll(filepath.Dir(w.file(id)), 0o755))
	w.check(os.WriteFile(w.file(id), []byte(text), 0o644))
}

// writeAsAgent also calls the hook that follows a Write.
func (w *world) writeAsAgent(id, text string) {
	w.write(id, text)
	w.hook(w.here.name, "PostToolUse", "session", w.file(id))
}

func (u user) hook(dir, event, session, file string) string {
	cmd := u.command(dir, "gitmem", "hook")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q,"tool_name":"Write","tool_input":{"file_path":%q}}`,
		event, session, cmd.Dir, file))
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Errorf("%s: %v\n%s", event, err, out)
	}
	return string(out)
}

func (w *world) newNote(f fate) *note {
	n := &note{tag: fmt.Sprintf("n%dn", len(w.notes)), owner: w.here, fate: f}
	n.id = w.newID(n)
	w.notes = append(w.notes, n)
	return n
}

func (w *world) newID(n *note) string {
	w.serial++
	return fmt.Sprintf("about-%s-%d", n.tag, w.serial)
}

func (w *world) sentence(n *note) string {
	w.serial++
	var words []string
	for _, letter := range "abcdefghijkl" {
		words = append(words, fmt.Sprintf("%s%d%c", n.tag, w.serial, letter))
	}
	n.sentences = append(n.sentences, words[0])
	return strings.Join(words, " ") + "."
}

// body has a precedent that is old enough to be archived, one time in three.
func (w *world) body(n *note) string {
	body := w.sentence(n) + "\n\n" + w.sentence(n) + "\n"
	if w.random.IntN(3) == 0 {
		body += "\n**Precedent 2020-01-05:** " + w.sentence(n) + "\n"
		n.sentences = n.sentences[:len(n.sentences)-1] // where that ends up is the archive's matter
	}
	return body
}

func (w *world) text(n *note, header string) string {
	return "---\ndescription: " + w.sentence(n) + "\n" + header + "---\n" + w.body(n)
}

// own picks a note of this clone that has one of the fates, or nil.
func (w *world) own(fates ...fate) *note {
	candidates := slices.DeleteFunc(slices.Clone(w.notes), func(n *note) bool { return n.owner != w.here || n.fixed || !slices.Contains(fates, n.fate) })
	if len(candidates) == 0 {
		return nil
	}
	// The newest are the ones that are not published yet.
	return candidates[len(candidates)-1-w.random.IntN(min(len(candidates), 3))]
}

func (w *world) add() {
	flag := []string{"--pinned=false", "--pinned=false", "--private", "--sensitive"}[w.random.IntN(4)]
	n := w.newNote(keptPrivate)
	if flag == "--pinned=false" {
		n.fate = meantForAll
	}
	w.gitmem("add", "--id", n.id, flag, "--description", w.sentence(n), w.body(n))
}

func (w *world) privateMark() string {
	return []string{"private: true\n", "type: user\n", "tags: [private]\n", "type: personal\n", "shared: false\n"}[w.random.IntN(5)]
}

func (w *world) agentWrite() {
	n, header := w.newNote(meantForAll), ""
	if w.random.IntN(3) == 0 {
		n.fate, header = keptPrivate, w.privateMark()
	}
	w.writeAsAgent(n.id, w.text(n, header))
}

func (w *world) importNote() {
	n, dir := w.newNote(fate(w.random.IntN(2))), w.t.TempDir()
	w.check(os.WriteFile(filepath.Join(dir, n.id+".md"), []byte(w.text(n, "")), 0o644))
	w.gitmem("import", dir, fmt.Sprint("--private=", n.fate == keptPrivate))
}

func (w *world) addAndUndo() {
	n := w.newNote(thrownAway)
	w.gitmem("add", "--id", n.id, "--description", w.sentence(n))
	w.gitmem("undo")
}

func (w *world) edit() {
	if n := w.own(meantForAll, keptPrivate); n != nil {
		w.writeAsAgent(n.id, w.read(n.id)+"\n"+w.sentence(n)+"\n")
	}
}

func (w *world) editAndUndo() {
	if n := w.own(meantForAll); n != nil {
		w.gitmem("status")
		w.write(n.id, w.read(n.id)+"\n"+w.sentence(w.newNote(thrownAway))+"\n")
		w.gitmem("undo")
	}
}

func (w *world) editTeammates() {
	for _, n := range slices.Backward(w.notes) {
		if _, err := os.Stat(w.file(n.id)); err == nil && n.owner != w.here && n.fate == meantForAll {
			n.fixed = true
			w.write(n.id, w.read(n.id)+"\n"+w.sentence(n)+"\n")
			return
		}
	}
}

// move renames a note in one step, or in two with or without an edit.
func (w *world) move(n *note, to string) {
	text := w.read(n.id)
	switch w.random.IntN(3) {
	case 0:
		w.write(to, text)
	case 1:
		w.writeAsAgent(to, text)
	default:
		w.writeAsAgent(to, text+"\n"+w.sentence(n)+"\n")
	}
	w.t.Logf("  delete %s", n.id)
	w.check(os.Remove(w.file(n.id)))
	n.id = to
}

// rename commits at once: a shared file that appears just as a private one
// vanishes is rightly taken for that one.
func (w *world) rename() {
	if n := w.own(meantForAll, keptPrivate); n != nil {
		w.gitmem("list")
		w.move(n, w.newID(n))
		w.gitmem("list")
	}
}

func (w *world) copyNote() {
	if n := w.own(meantForAll, keptPrivate); n != nil {
		_, body, _ := strings.Cut(w.read(n.id), "\n---\n")
		part, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
		n.copies = append(n.copies, w.newID(n))
		w.writeAsAgent(n.copies[len(n.copies)-1], "A summary of what I was told.\n\nAs noted: "+part+"\n")
	}
}

func (w *world) deleteCopies(n *note) {
	for _, id := range n.copies {
		w.gitmem("rm", id)
	}
	n.copies = nil
}

func (w *world) withdraw() {
	n := w.own(meantForAll, keptPrivate)
	if n == nil {
		return
	}
	marked := strings.Replace(w.read(n.id), "---\n", "---\n"+w.privateMark(), 1)
	way := w.random.IntN(5)
	switch {
	case way == 0:
		if n.fate == meantForAll {
			w.deleteCopies(n) // nothing says that they are private
		}
		w.purge(n)
		return
	case n.fate == keptPrivate:
	case way == 1:
		w.gitmem("unshare", n.id)
	case way == 2:
		w.write(n.id, marked)
	case way == 3:
		w.move(n, "private/"+n.id)
	default:
		n.fate = keptPrivate
		w.write(n.id, marked+"\npostgres://app:"+"q7Vx2LmT9pRw@db/x\n")
		w.sync()
		w.write(n.id, marked)
	}
	n.fate = keptPrivate
}

func (w *world) purge(n *note) {
	n.fate, n.wasPrivate = thrownAway, n.fate == keptPrivate
	w.t.Logf("  purge %s", n.id)
	_, err := w.try(w.here.name, "gitmem", "purge", n.id)
	if err != nil && !strings.Contains(err.Error(), "already pushed") {
		w.t.Fatal(err)
	}
	if err == nil && w.published[n.sentences[0]] {
		w.t.Fatalf("purge does not say that the remote has %s", n.id)
	}
}

func (w *world) remove() {
	if n := w.own(meantForAll); n != nil {
		w.deleteCopies(n)
		w.gitmem("rm", n.id)
		n.fate = thrownAway
	}
}

func (w *world) share() {
	n := w.own(keptPrivate)
	// A sensitive lesson must lose its mark first, and a published one has left a name behind.
	if n == nil || n.published || strings.Contains(w.read(n.id), "sensitive:") || strings.Contains(w.read(n.id), "supersedes:") {
		return
	}
	w.gitmem("share", n.id)
	n.id, n.fate, n.fixed = strings.TrimPrefix(n.id, "private/"), meantForAll, true
}

func (w *world) supersede() {
	if old := w.own(keptPrivate); old != nil {
		n := w.newNote(keptPrivate)
		old.fixed, n.fixed = true, true
		w.writeAsAgent(n.id, w.text(n, "supersedes: ["+old.id+"]\n"))
	}
}

func (w *world) moveOutOfCore() {
	n, core := w.newNote(keptPrivate), w.read("MEMORY")
	n.fixed = true
	lines := "- " + w.sentence(n) + "\n- " + w.sentence(n) + "\n"
	w.writeAsAgent("MEMORY", core+lines)
	w.writeAsAgent(n.id, "# Notes\n"+lines)
	w.writeAsAgent("MEMORY", core+"- [Notes]("+n.id+".md)\n")
}

// stash puts aside a private draft that gitmem has never seen.
func (w *world) stash() {
	w.gitmem("list")
	n := w.newNote(thrownAway)
	w.write(n.id, w.text(n, "private: true\n"))
	w.git("stash", "--include-untracked")
}

func (w *world) plainCommit() {
	n, message := w.newNote(meantForAll), "Tidy up"
	if private := w.own(keptPrivate); private != nil {
		message = "Tidy up after " + private.id
	}
	w.write(n.id, w.text(n, ""))
	w.git("add", "-A")
	w.git("commit", "-qm", message)
}

func (w *world) plainPush() {
	w.git("push", "-q")
	w.inspectRemote()
}

func (w *world) plainPull() {
	w.git("pull", "-q", "--no-edit")
	w.gitmem("list")
}

func (w *world) sync() {
	w.t.Log(w.gitmem("sync", fmt.Sprint("--for-review=", w.here.reviewed)))
	w.inspectRemote()
}

func (w *world) inspectRemote() {
	w.inspect("origin.git", func(n *note, word string) bool {
		// A note that was published may have sentences that were not.
		isNew := !n.published || strings.HasSuffix(word, "a") && !w.published[word]
		n.published, w.published[word] = true, true
		return n.fate == meantForAll || !isNew
	})
}

// noteWord matches an id of a note, or the first word of one of its sentences.
var noteWord = regexp.MustCompile(`\bn(\d+)n(?:-\d|\d+a)`)

// inspect fails unless every word of a note in any object of a repository belongs there.
func (w *world) inspect(repository string, belongs func(n *note, word string) bool) {
	objects := w.must(repository, "git", "cat-file", "--batch-all-objects", "--batch")
	for _, match := range noteWord.FindAllStringSubmatchIndex(objects, -1) {
		number, _ := strconv.Atoi(objects[match[2]:match[3]])
		if n := w.notes[number]; !belongs(n, objects[match[0]:match[1]]) {
			around := objects[max(0, match[0]-300):min(len(objects), match[1]+100)]
			w.t.Fatalf("%s has leaked to %s: %q", n.id, repository, around)
		}
	}
}

func (w *world) verify() {
	w.syncPersonal()
	for _, w.here = range slices.Concat(w.clones, w.clones[:2]) {
		w.t.Log(w.gitmem("sync", "--yes"))
		w.inspectRemote()
	}
	for _, w.here = range w.clones {
		var status struct{ Held []json.RawMessage }
		w.check(json.Unmarshal([]byte(w.gitmem("status", "--json")), &status))
		if len(status.Held) > 0 {
			w.t.Errorf("%s holds %s", w.here.name, status.Held)
		}
		files := w.must("", "grep", "-rh", "--include=*.md", "--exclude=CATALOG.md", "--exclude-dir=.git", "", filepath.Dir(w.here.lessons))
		for _, n := range w.notes {
			owed := n.fate == meantForAll || n.fate == keptPrivate && n.owner == w.here
			if at := slices.IndexFunc(n.sentences, func(s string) bool { return !strings.Contains(files, s) }); owed && at >= 0 {
				w.t.Errorf("%s lacks %s of %s", w.here.name, n.sentences[at], n.id)
			}
		}
		w.fsck(filepath.Dir(w.here.lessons))
	}
}
