package index

import (
	"encoding/binary"
	"time"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/rules"
)

// maxStoredBody is the longest body that an Entry carries, in characters.
const maxStoredBody = 2000

// An Entry is what the index knows of a lesson, enough to list or show it
// without opening the store. Status, SupersededBy and InvalidAt include what
// other lessons say of this one.
type Entry struct {
	ID, Rev, Name, Description, Type, Topic, Subtopic, Status, Project string
	FromBranch, Scope                                                  string

	Paths, SupersededBy        []string
	ImportedFrom               []string
	Commands                   []string
	When                       []string  // as written, with the lines that do not work
	Quoted                     []cue.Cue // the commands among its cues
	ValidAt, InvalidAt         time.Time
	Private, Sensitive, Pinned bool
	// HasWhen is set if a line of When works, and Always and Never if one says so.
	HasWhen, Always, Never bool
	// NoCues is set if nothing may be guessed from its text: it has a when, or says so.
	NoCues bool
	// HoldsOnTrunk is set if only work that has not landed yet closes the lesson.
	HoldsOnTrunk bool

	Size int    // of the whole file, in bytes
	Body string // empty when longer than 2,000 characters

	triggers string // see [Entry.Triggers]
}

// CurrentAt reports whether the lesson should be offered at now: it is not
// closed, expired or yet to start. A lesson closed with a future InvalidAt
// holds until then, unless it is archived.
func (e Entry) CurrentAt(now time.Time) bool {
	return e.Status != lesson.Archived && e.TrueAt(now)
}

// TrueAt reports whether t lies in the lesson's valid time, whatever its status
// is today. A closed lesson that does not say when it ended is never true.
func (e Entry) TrueAt(t time.Time) bool {
	if !e.ValidAt.IsZero() && t.Before(e.ValidAt) {
		return false
	}
	if e.InvalidAt.IsZero() {
		return !lesson.Closed(e.Status)
	}
	return t.Before(e.InvalidAt)
}

// A record is what one file says by itself. It is stored as the fields in the
// order of encode: varints, strings and lists with a varint count in front,
// and times as seconds and nanoseconds.
type record struct {
	Entry       // with SupersededBy as written
	supersedes  []string
	problems    []lesson.Problem
	filePrivate bool // File.Private
}

func newRecord(f File, size int, l *lesson.Lesson, when rules.LessonTriggers) record {
	r := record{
		Entry: Entry{
			ID: f.ID, Rev: f.Rev, Name: l.Name, Description: l.Description, Type: l.Type,
			Topic: l.Topic, Subtopic: l.Subtopic, Status: l.Status, Project: l.Project,
			FromBranch: l.FromBranch, Scope: l.Scope,
			Paths: l.Paths, SupersededBy: l.SupersededBy, ValidAt: l.ValidAt, InvalidAt: l.InvalidAt,
			Private: f.Private || l.Private, Sensitive: l.Sensitive, Pinned: l.Pinned, Size: size,
			ImportedFrom: l.ImportedFrom, When: l.When, triggers: rules.EncodeTriggers(when.Triggers),
			HasWhen: when.HasWhen(), Always: when.Has(rules.Always), Never: when.Has(rules.Never),
			NoCues: l.NoCues || when.HasWhen(),
		},
		supersedes: l.Supersedes, problems: l.Warnings, filePrivate: f.Private,
	}
	if !isLong(l.Body) {
		r.Body = l.Body
	}
	return r
}

func (r *record) texts() [13]*string {
	return [...]*string{&r.ID, &r.Rev, &r.Name, &r.Description, &r.Type, &r.Topic, &r.Subtopic, &r.Status, &r.Project,
		&r.FromBranch, &r.Scope, &r.Body, &r.triggers}
}

func (r *record) flags() [8]*bool {
	return [...]*bool{&r.Private, &r.Sensitive, &r.Pinned, &r.filePrivate, &r.HasWhen, &r.Always, &r.Never, &r.NoCues}
}

func (r *record) encode() []byte {
	b := make([]byte, 0, len(r.Body)+len(r.Description)+200)
	for _, s := range r.texts() {
		b = appendString(b, *s)
	}
	flags := 0
	for i, set := range r.flags() {
		if *set {
			flags |= 1 << i
		}
	}
	b = appendInt(appendInt(b, flags), r.Size)
	b = appendStrings(appendStrings(appendStrings(b, r.Paths), r.SupersededBy), r.supersedes)
	b = appendCues(appendStrings(b, r.Commands), r.Quoted)
	b = appendTime(appendTime(b, r.ValidAt), r.InvalidAt)
	b = appendStrings(appendStrings(b, r.ImportedFrom), r.When)
	b = appendInt(b, len(r.problems))
	for _, p := range r.problems {
		b = appendString(appendInt(appendString(b, p.File), p.Line), p.Cause)
	}
	return b
}

func decodeRecord(d decoder) record {
	var r record
	for _, s := range r.texts() {
		*s = d.string()
	}
	flags := d.uint64()
	for i, set := range r.flags() {
		*set = flags&(1<<i) != 0
	}
	r.Size = int(d.uint64())
	r.Paths, r.SupersededBy, r.supersedes = d.strings(), d.strings(), d.strings()
	r.Commands, r.Quoted = d.strings(), d.commandCues()
	r.ValidAt, r.InvalidAt = d.time(), d.time()
	r.ImportedFrom, r.When = d.strings(), d.strings()
	for range d.count() {
		r.problems = append(r.problems, lesson.Problem{File: d.string(), Line: int(d.uint64()), Cause: d.string()})
	}
	return r
}

// zeroUnix is the zero Time in Unix seconds. Counting from it stores that
// commonest value in one byte.
const zeroUnix = -62135596800

func appendTime(b []byte, t time.Time) []byte {
	return appendInt(binary.AppendUvarint(b, uint64(t.Unix()-zeroUnix)), t.Nanosecond())
}

func (d *decoder) time() time.Time {
	return time.Unix(int64(d.uint64())+zeroUnix, int64(d.uint64())).UTC()
}
