package recall

import (
	"hash/adler32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/index/cue"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// A Note is one thing to show: a lesson, or a text under a heading.
type Note struct {
	Lesson  *memory.Item
	Part    *Part // the section that matched, if the lesson is long
	Heading string
	Text    string
	// From is the other project whose rule or lesson it is, or nil.
	From *memory.Library

	Action   rules.Action
	Rule     string   // the rule that asked for it, if one did
	Why      string   // for people: what made it fire
	Files    []string // the project's files that made it fire, if any did
	ByEdit   bool     // those files are being changed
	Withheld string   // for people: why it is not shown, if it is not

	// Whole asks for the lesson's body. Otherwise a page quotes only its best short lesson.
	Whole bool
	// Brief asks for the lesson's line and never its body.
	Brief bool
	// Listed marks a line of the list at a start. That does not count as showing the lesson.
	Listed bool
	roomy  bool // the list has room for a longer description
	// Strength says how good a guessed match is, where 1 is just enough. It is 0 if nothing was guessed.
	Strength float64
	// Cue is what the lesson and the call have in common. Because says that to
	// the agent, and is set only for a derived cue.
	Cue     cue.Match
	Because string
	// Trigger is the lesson's own trigger that fired, if one did, and Match the text, file or command
	// that it matched. Evidence says that to the agent, for a line of when.
	Trigger         *rules.Trigger
	Match, Evidence string
	// Caught is set if that trigger describes the mistake itself, and not just an occasion for it.
	Caught bool
	// Surplus marks a match beyond the limit, which is counted and not shown.
	Surplus bool
}

// A Part is the section of a long lesson that matched.
type Part struct {
	markdown.Section
	// Alone is set if the note is about this section and not the lesson, as with
	// one entry of a file of many. Each such section is shown once.
	Alone bool
}

// name returns the section's heading, or "" if there is no Part.
func (p *Part) name() string {
	if p == nil {
		return ""
	}
	return p.Heading
}

// The reasons for which a note that matches is withheld.
const (
	alreadyShown   = "the session has been shown it already"
	givenAtStart   = "it was given at the session's start"
	ownLesson      = "the session wrote it"
	underBar       = "it did not help when shown on this machine, so it needs a stronger match"
	farInMeaning   = "its words match, but not its meaning"
	loadedByClient = "the agent's client loads the file that it was imported from"
	callDenied     = "the call is denied"
	overLimit      = "better lessons fill recall.limit"
	overBudget     = "better lessons fill recall.budget"
)

// Key names the note in a context's record of what it has been shown.
func (n Note) Key() string { return n.owner() + n.ownKey() }

func (n Note) ownKey() string {
	if n.Listed {
		return "listed:" + n.Lesson.Key()
	}
	if n.Part != nil && n.Part.Alone {
		return sectionKey(n.Lesson, n.Part.Section)
	}
	if n.Lesson != nil {
		return n.Lesson.Key()
	}
	return "text:" + n.Heading + checksum(n.Text)
}

// sectionKey names a section by its text, since an entry that is added at the
// top of the file would change its number.
func sectionKey(item *memory.Item, s markdown.Section) string {
	return item.Key() + "#" + checksum(s.Text)
}

// wholeKey records that a context has been given all of a lesson's text.
func wholeKey(item *memory.Item) string { return item.Key() + "#" }

// PauseKey names what pauses a call once: a rule with all its notes, or a lesson.
func (n Note) PauseKey() string {
	if n.Rule != "" {
		return n.owner() + "rule:" + n.Rule
	}
	return n.Key()
}

// caughtKeys returns the key which records that a context has been told of a mistake by the note's
// trigger, and that of this very place. The same text in other files is another mistake.
func (n Note) caughtKeys() (byTrigger, here string) {
	byTrigger = n.Key() + "@" + checksum(n.Trigger.Line())
	if !n.Trigger.Adds() && !n.Trigger.Removes() {
		return byTrigger, byTrigger
	}
	return byTrigger, byTrigger + "@" + checksum(strings.Join(n.Files, "\n"))
}

func checksum(text string) string {
	return strconv.FormatUint(uint64(adler32.Checksum([]byte(text))), 36)
}

// owner returns the prefix that keeps another project's keys apart from the session's own.
func (n Note) owner() string {
	if n.From == nil {
		return ""
	}
	return string(n.From.Local()) + ":"
}

// inProject marks a note as another project's, and makes the paths of its files absolute.
func (n Note) inProject(lib *memory.Library) Note {
	n.From, n.Files = lib, slices.Clone(n.Files)
	for i, file := range n.Files {
		n.Files[i] = filepath.Join(lib.Root(), file)
	}
	if n.Lesson == nil {
		n.Heading = strings.TrimSuffix(n.Heading, ":") + " (" + lib.Root() + "):"
	}
	return n
}

func (n Note) sameAs(other Note) bool { return n.Key() == other.Key() }

// merge joins lists of notes, keeping the first of each.
func merge(lists ...[]Note) []Note {
	return textutil.UniqueBy(slices.Concat(lists...), Note.Key)
}
