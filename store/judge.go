package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
)

// The judge decides what becomes of each unpushed version: it goes, is dropped, or is kept
// back. It is a pure function of the evidence, and runs no git. guard.go has its other half.
// A change of what it decides needs a new [outlookVersion].

// evidence is all that the judge knows. A map gives the version of each file.
type evidence struct {
	situation
	commits        []Commit          // the unpushed shared ones, newest first
	published      map[string]string // at the newest commit that the remote has too
	present        map[string]string // at the tip, if they are still shared
	private        map[string]string
	privateCommits []Commit      // all, newest first
	otherTexts     []privateText // of the user's other stores

	read           func(blob string) ([]byte, error)
	unpushedBranch func(fromBranch string) string // see [Options]; may be nil
}

// isEmpty reports whether there is nothing to judge. A held file never goes, but a purge asks what it repeats.
func (e evidence) isEmpty() bool { return len(e.commits)+len(e.Held) == 0 }

// A verdict says what must change before the unpushed commits are published. All else goes.
type verdict struct {
	evidence
	// kept are the files that stay in the shared history, but on this machine.
	kept map[string]KeptBack
	// dropped are the versions that leave the shared history.
	dropped map[step]bool
	// reworded are the commits, by hash, that lose their message.
	reworded map[string]bool
	// strays are the archive files that hold text of lessons which are shared no more.
	strays []string

	versions map[string][]string // of each file in commits, oldest first
	passed   map[string]string   // by the name that each file has now
	doubtful map[string]bool     // the shared files that may be meant as private
	guard    *guard
	failed   error // the first version that could not be read
}

// A step is one commit's change to one file.
type step struct{ commit, path string }

func judge(e evidence) (*verdict, error) {
	v := &verdict{
		evidence: e, kept: map[string]KeptBack{}, dropped: map[step]bool{}, reworded: map[string]bool{},
		versions: versionsIn(e.commits), passed: map[string]string{}, doubtful: map[string]bool{},
	}
	if e.isEmpty() {
		return v, nil
	}
	v.followPasses()
	v.guard = v.newGuard(slices.Concat(v.ownTexts(), e.otherTexts))
	v.keepUncommitted()
	v.keepDoubtful()
	v.guardRemovedCopies()
	v.guard.allow()
	v.judgePresent()
	v.keepDependents()
	v.dropTakenBack()
	v.judgePast()
	v.judgeMessages()
	return v, v.failed
}

// versionsIn lists the versions that some commits gave each file, oldest first.
func versionsIn(commits []Commit) map[string][]string {
	versions := map[string][]string{}
	for _, commit := range slices.Backward(commits) {
		for _, c := range commit.Changes {
			if c.New != "" && c.Path != formatFile {
				versions[c.Path] = append(versions[c.Path], c.New)
			}
		}
	}
	return versions
}

// clear reports whether the commits can be published as they are.
func (v *verdict) clear() bool { return len(v.kept)+len(v.dropped)+len(v.reworded)+len(v.strays) == 0 }

// keptBack lists each file once; the other side of a conflict counts as its lesson.
func (v *verdict) keptBack() (all []KeptBack) {
	bySubject := map[string]KeptBack{}
	for _, path := range sortedKeys(v.kept) {
		bySubject[subjectOf(path)] = KeptBack{subjectOf(path), v.kept[path].Cause, v.kept[path].Passable}
	}
	for _, path := range sortedKeys(bySubject) {
		all = append(all, bySubject[path])
	}
	return all
}

// data returns a version that has to be judged. If it cannot be read, there is no verdict.
func (v *verdict) data(blob string) []byte {
	data, err := v.read(blob)
	v.failed = cmp.Or(v.failed, err)
	return data
}

// allowing returns a version that could only speak for a file, or nil if there is none to read.
func (e evidence) allowing(blob string) []byte {
	data, _ := e.read(blob)
	return data
}

func (e evidence) isOutgoing(path string) bool {
	return e.present[path] != "" && e.present[path] != e.published[path]
}

// outgoing lists the shared files whose present version the remote lacks.
func (v *verdict) outgoing() []string {
	return slices.DeleteFunc(sortedKeys(v.versions), func(path string) bool { return !v.isOutgoing(path) })
}

func (v *verdict) isKept(path string) bool { return v.kept[path].Cause != "" }

// keep keeps a file back for the first cause that is found. An empty cause is none.
func (v *verdict) keep(path, cause string, passable bool) {
	if cause != "" && v.isOutgoing(path) && !v.isKept(path) {
		v.kept[path] = KeptBack{path, cause, passable}
	}
}

// followPasses lets a pass follow a file that is renamed as it is.
func (v *verdict) followPasses() {
	for _, path := range v.outgoing() {
		for old, blob := range v.Passed {
			if v.present[old] == "" && v.present[path] == blob {
				v.passed[path] = blob
			}
		}
	}
	for path, blob := range v.Passed {
		if v.present[path] != "" {
			v.passed[path] = blob
		}
	}
}

func (v *verdict) isPassed(path string) bool { return v.passed[path] == v.present[path] }

// keepUncommitted looks at the files that could not be committed. What was last
// committed must not go out if the file has been marked private since, or is gone.
func (v *verdict) keepUncommitted() {
	for _, path := range v.Missing {
		v.keep(path, "its file is missing; see `gitmem missing`", false)
	}
	for _, path := range sortedKeys(v.Held) {
		switch data := v.Held[path]; {
		case data == nil:
			v.keep(path, "its file cannot be read, and may have been marked private", false)
		case v.wasPrivate(path) || meantAsPrivate(path, data):
			v.keep(path, "its file is marked private, and cannot be committed until it is mended", false)
			v.guard.add(privateText{path: path, data: data, reservesName: true})
		}
	}
}

// wasPrivate reports whether a file that is not shared now is in the private history.
func (v *verdict) wasPrivate(path string) bool {
	return v.guard.ownPaths[path] && v.present[path] == ""
}

// meantAsPrivate reports whether a file is private by its name or its header, or may be meant so.
func meantAsPrivate(path string, data []byte) bool {
	return privateByPath(path) || parseOrEmpty(data).Private || signOfPrivacy(path, data) != ""
}

// signOfPrivacy says why a lesson, or the other side of its conflict, may be meant as private, or returns "".
func signOfPrivacy(path string, data []byte) string {
	return privacy.Doubt(nameOf(subjectOf(path)), textOf(data))
}

// keepDoubtful keeps back the lessons that may be meant as private, and their new
// successors. The text of all that is kept back so far then counts as private.
func (v *verdict) keepDoubtful() {
	successors := map[string][]string{} // by the stem that they supersede
	for _, path := range v.outgoing() {
		data := v.data(v.present[path])
		v.keep(path, v.doubt(path, data), true)
		if v.isNew(path) {
			for _, ref := range parseOrEmpty(data).Supersedes {
				successors[privacy.Stem(ref)] = append(successors[privacy.Stem(ref)], path)
			}
		}
	}
	for queue := sortedKeys(v.kept); len(queue) > 0; queue = queue[1:] {
		subject := subjectOf(queue[0])
		v.doubtful[subject] = true
		for _, blob := range v.versions[queue[0]] {
			v.guard.add(privateText{path: subject, data: v.data(blob)})
		}
		for _, next := range successors[privacy.Stem(subject)] {
			if !v.isKept(next) {
				v.keep(next, "it supersedes "+nameOf(subject)+", which is kept back", true)
				queue = append(queue, next)
			}
		}
	}
}

// isNew reports whether neither the remote nor a person has let any version of a file through.
func (v *verdict) isNew(path string) bool { return v.published[path] == "" && v.passed[path] == "" }

// doubt says why a version may be meant as private, unless a person or the remote has settled that.
func (v *verdict) doubt(path string, data []byte) string {
	if !isLesson(subjectOf(path)) {
		return ""
	}
	settles := func(blob string) bool { return blob != "" && signOfPrivacy(path, v.allowing(blob)) != "" }
	sign := signOfPrivacy(path, data)
	if sign != "" && (settles(v.published[subjectOf(path)]) || settles(v.passed[path])) {
		sign = ""
	}
	return cmp.Or(sign, v.guard.tie(path, data))
}

// guardRemovedCopies makes private the id of a removed lesson that repeated private
// text. It may have been that lesson under another name, which a link still gives away.
func (v *verdict) guardRemovedCopies() {
	for path, versions := range v.versions {
		if !isLesson(path) || isArchive(path) || v.present[path] != "" || v.published[path] != "" {
			continue
		}
		l := parseOrEmpty(v.data(versions[len(versions)-1]))
		if v.guard.index.MostlyPrivate(l.Description + "\n\n" + l.Body) {
			v.guard.add(privateText{path: path})
		}
	}
}

func (v *verdict) judgePresent() {
	for _, path := range v.outgoing() {
		if v.Unread != "" && !v.isPassed(path) {
			v.keep(path, "it cannot be compared with another of your stores: "+messageValue(v.Unread), true)
		}
		if v.isKept(path) {
			continue
		}
		data := v.data(v.present[path])
		if rest, _ := v.withoutStrays(path, data); rest != nil {
			v.strays, data = append(v.strays, path), rest
		}
		cause, passable := v.objection(path, data)
		v.keep(path, cause, passable)
	}
}

// objection says why one version of a file must not be published, or returns "".
func (v *verdict) objection(path string, data []byte) (cause string, passable bool) {
	isPrivate := v.private[path] != "" || v.private[subjectOf(path)] != "" && v.present[path] == ""
	if refusal := unpublishable(path, data, isPrivate); refusal != nil && refusal.Line > 0 {
		return fmt.Sprintf("line %d: %s", refusal.Line, refusal.Cause), false
	} else if refusal != nil {
		return "it " + refusal.Cause, false
	}
	if v.unpushedBranch != nil {
		branchIn := func(file []byte) string { return v.unpushedBranch(parseOrEmpty(file).FromBranch) }
		branch := branchIn(data)
		if branch != "" && branch != branchIn(v.allowing(v.published[subjectOf(path)])) {
			return "its from_branch names the unpushed branch " + branch + ", which a sync takes out", false
		}
	}
	if cause := v.doubt(path, data); cause != "" {
		return cause, true
	}
	return v.guard.repeatedIn(data), true
}

// withoutStrays is [withoutCards] for the unpublished cards of lessons that are
// not shared now, or may be meant as private. The other lessons' cards then go on.
func (v *verdict) withoutStrays(path string, data []byte) (rest []byte, taken []lesson.Card) {
	if !holdsCards(path) {
		return nil, nil
	}
	shared := map[string]bool{} // versions; a lesson that is renamed as it is keeps its cards
	for path, blob := range v.present {
		shared[blob] = shared[blob] || !v.isKept(path)
	}
	leftBehind := v.leftBehind()
	return withoutCards(path, data, v.allowing(v.published[path]), func(id string) bool {
		source := LessonPath(id)
		if v.present[source] != "" {
			return v.doubtful[source]
		}
		versions := slices.Concat([]string{v.published[source]}, leftBehind[source], v.versions[source])
		last := versions[len(versions)-1]
		// An imported archive may cite lessons that this store never had.
		return v.wasPrivate(source) || last != "" && !shared[last]
	})
}

// leftBehind lists the versions that were written as shared, and that an earlier push has dropped.
func (e evidence) leftBehind() map[string][]string {
	return versionsIn(slices.DeleteFunc(slices.Clone(e.privateCommits), func(c Commit) bool { return !c.WasShared }))
}

// keepDependents keeps back what makes no sense without a kept lesson: the other
// side of its conflict, and the closing of the lesson that it supersedes.
func (v *verdict) keepDependents() {
	if len(v.kept) == 0 {
		return
	}
	waiting := map[string]string{} // ids by stem
	for path := range v.kept {
		if isLesson(path) && v.published[path] == "" {
			waiting[privacy.Stem(path)] = nameOf(path)
		}
	}
	for _, path := range v.outgoing() {
		subject := v.kept[subjectOf(path)]
		v.keep(path, subject.Cause, subject.Passable)
		l := parseOrEmpty(v.data(v.present[path]))
		for _, ref := range slices.Concat(l.SupersededBy, l.Supersedes) {
			if id := waiting[privacy.Stem(ref)]; id != "" && !v.isPassed(path) {
				v.keep(path, "it names "+id+", which is kept back", true)
			}
		}
	}
}

// dropTakenBack drops the versions that came to nothing: those before a file's
// deletion, and those that an undo or a later edit took back.
func (v *verdict) dropTakenBack() {
	type change struct {
		step
		from string // the version that it replaced
	}
	standing := map[string][]change{} // by file, the changes that nothing has taken back yet
	replacedAt := map[File]int{}      // a version, to the position there of the change that replaced it
	for _, commit := range slices.Backward(v.commits) {
		for _, c := range commit.Changes {
			changes := standing[c.Path]
			stay := len(changes)
			if at, seen := replacedAt[File{Path: c.Path, Blob: c.New}]; c.New == "" {
				stay = 0
			} else if seen && at < stay && changes[at].from == c.New {
				stay = at
			} else if commit.Action == ActionUndo && stay > 0 {
				stay--
			}
			for _, undone := range changes[stay:] {
				v.dropped[undone.step] = true
			}
			standing[c.Path] = changes[:stay]
			if c.New != "" {
				replacedAt[File{Path: c.Path, Blob: c.Old}] = stay
				standing[c.Path] = append(changes[:stay], change{step{commit.Hash, c.Path}, c.Old})
			}
		}
	}
}

// judgePast drops the versions of files that are not shared now, and the earlier
// versions that could not be published. Those keep nothing back.
func (v *verdict) judgePast() {
	for _, commit := range v.commits {
		for _, c := range commit.Changes {
			at := step{commit.Hash, c.Path}
			switch {
			case c.New == "" || c.Path == formatFile || v.dropped[at] || v.isKept(c.Path):
			case c.New == v.published[c.Path] || c.New == v.present[c.Path]:
			case v.present[c.Path] == "":
				v.dropped[at] = true
			default:
				data := v.data(c.New)
				cause, _ := v.objection(c.Path, data)
				if rest, _ := v.withoutStrays(c.Path, data); rest != nil || cause != "" {
					v.dropped[at] = true
				}
			}
		}
	}
}

// judgeMessages finds the commits whose message names or repeats what stays here.
func (v *verdict) judgeMessages() {
	staying := map[string]bool{} // by stem
	for path := range v.versions {
		if isLesson(path) && v.published[path] == "" && (v.isKept(path) || v.present[path] == "") {
			staying[privacy.Stem(path)] = true
		}
	}
	for _, commit := range v.commits {
		if commit.isFirst() || commit.Write != "" && commit.Subject == describe(commit.Action, commit.Changes) {
			continue // it names nothing but the commit's own files
		}
		namesAnother := commit.mentions(func(stem string) bool {
			_, private := v.guard.index.FindID(stem)
			isOwn := func(c Change) bool { return privacy.Stem(c.Path) == stem }
			return (private || staying[stem]) && !slices.ContainsFunc(commit.Changes, isOwn)
		})
		if namesAnother || v.guard.repeatedIn([]byte(commit.ownWords())) != "" {
			v.reworded[commit.Hash] = true
		}
	}
}

// ownWords returns a commit's message without gitmem's trailers.
func (c Commit) ownWords() string {
	isTrailer := func(line string) bool { return strings.HasPrefix(line, "Gitmem-") }
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(c.message)), isTrailer), "")
}

// mentions reports whether a commit's message names a lesson. It takes every word
// for an id, since a new message costs nothing.
func (c Commit) mentions(named func(stem string) bool) bool {
	return slices.ContainsFunc(strings.Fields(c.ownWords()), func(word string) bool {
		return named(privacy.Stem(strings.Trim(word, ".,;:!?()[]\"'`")))
	})
}
