package lesson

import (
	"slices"
	"strings"
)

// A key is all that gitmem knows about one frontmatter key.
type key struct {
	names      []string          // folded; an alias that is read differently has its own row
	kind       kind              // how the value is read
	field      func(*Lesson) any // points to where it goes; the type follows from kind
	search     SearchField       // where the index files the field's text; one row says it for all aliases
	settle     func(merger) int  // merges a scalar that both sides changed; nil is a conflict
	reach      reach
	onePerLine bool // a list that is never written as [a, b]
	ofProject  bool // it speaks of one project's code, branches or other lessons
}

// keys is the table of frontmatter keys. To add one, add its row and a field to
// Lesson. Lists always merge as sets. Rows hold only constants and plain
// functions, so the table costs nothing at start-up.
var keys = [...]key{
	{names: []string{"name"}, kind: textKey, field: func(l *Lesson) any { return &l.Name }},
	{names: []string{"title"}, kind: textKey, field: func(l *Lesson) any { return &l.Title }},
	{names: []string{"description"}, kind: textKey, field: func(l *Lesson) any { return &l.Description },
		search: InDescription},
	{names: []string{"keywords"}, kind: keywordList, field: func(l *Lesson) any { return &l.Keywords },
		search: InKeywords, reach: anyDepth},
	{names: []string{"tags"}, kind: keywordList, field: func(l *Lesson) any { return &l.Keywords }},
	{names: []string{"discoverytokens"}, kind: phraseList, field: func(l *Lesson) any { return &l.Keywords }},
	{names: []string{"symptoms", "applieswhen"}, kind: textList, field: func(l *Lesson) any { return &l.Symptoms },
		search: InSymptoms},
	{names: []string{"trigger"}, kind: textKey, field: func(l *Lesson) any { return &l.Trigger }, search: InSymptoms},
	{names: []string{"action"}, kind: textKey, field: func(l *Lesson) any { return &l.Action }, search: InOther},
	{names: []string{"type"}, kind: lowerKey, field: func(l *Lesson) any { return &l.Type }, reach: readAtAnyDepth},
	{names: []string{"topic"}, kind: wordKey, field: func(l *Lesson) any { return &l.Topic },
		search: InOther, reach: readAtAnyDepth},
	{names: []string{"subtopic"}, kind: wordKey, field: func(l *Lesson) any { return &l.Subtopic },
		search: InOther, reach: readAtAnyDepth},
	{names: []string{"project"}, kind: wordKey, field: func(l *Lesson) any { return &l.Project }, ofProject: true},
	{names: []string{"scope"}, kind: lowerKey, field: func(l *Lesson) any { return &l.Scope }, search: InOther},
	{names: []string{"frombranch"}, kind: textKey, field: func(l *Lesson) any { return &l.FromBranch },
		settle: eitherWork, ofProject: true},
	{names: []string{"status"}, kind: lowerKey, field: func(l *Lesson) any { return &l.Status },
		settle: mostTellingStatus},
	{names: []string{"when"}, kind: lineList, field: func(l *Lesson) any { return &l.When }, onePerLine: true},
	{names: []string{"paths", "globs"}, kind: wordList, field: func(l *Lesson) any { return &l.Paths },
		search: InOther},
	{names: []string{"appliesto"}, kind: fnmatchList, field: func(l *Lesson) any { return &l.Paths }, reach: anyDepth},
	{names: []string{"importedfrom"}, kind: wordList, field: func(l *Lesson) any { return &l.ImportedFrom },
		ofProject: true},
	{names: []string{"commands"}, kind: textList, field: func(l *Lesson) any { return &l.Commands }, search: InOther},
	{names: []string{"originfiles"}, kind: textList, field: func(l *Lesson) any { return &l.OriginFiles },
		ofProject: true},
	{names: []string{"nocues"}, kind: flagKey, field: func(l *Lesson) any { return &l.NoCues }},
	{names: []string{"supersedes"}, kind: referenceList, field: func(l *Lesson) any { return &l.Supersedes },
		reach: anyDepth, ofProject: true},
	{names: []string{"supersededby"}, kind: referenceList, field: func(l *Lesson) any { return &l.SupersededBy },
		reach: anyDepth, ofProject: true},
	{names: []string{"validat"}, kind: dateKey, field: func(l *Lesson) any { return &l.ValidAt }},
	{names: []string{"invalidat"}, kind: dateKey, field: func(l *Lesson) any { return &l.InvalidAt },
		settle: earlierEnd},
	{names: []string{"reverifyafter"}, kind: dateKey, field: func(l *Lesson) any { return &l.ReverifyAfter },
		settle: laterCheck, reach: anyDepth},
	{names: []string{"archivedon"}, kind: dateKey, field: func(l *Lesson) any { return &l.ArchivedOn },
		settle: earlierArchiving, reach: anyDepth},
	{names: []string{"lastconfirmed"}, kind: dateKey, field: func(l *Lesson) any { return &l.LastConfirmed },
		settle: laterConfirmation},
	{names: []string{"confidence"}, kind: shareKey, field: func(l *Lesson) any { return &l.Confidence },
		settle: higherConfidence},
	{names: []string{"evidence"}, kind: textList, field: func(l *Lesson) any { return &l.Evidence }, onePerLine: true},
	{names: []string{"anchors"}, kind: anchorList, onePerLine: true, ofProject: true},
	{names: []string{"knowngone"}, kind: textList, field: func(l *Lesson) any { return &l.KnownGone }, ofProject: true},
	{names: []string{"retiredreason"}, kind: textKey, field: func(l *Lesson) any { return &l.RetiredReason },
		settle: eitherReason},
	{names: []string{"pinned", "alwaysapply"}, kind: flagKey, field: func(l *Lesson) any { return &l.Pinned }},
	{names: []string{"private", "sensitive"}, kind: privacyKey, reach: anyDepth},
	{names: []string{"visibility"}, kind: wordKey},
	{names: []string{"importsource", "importversion"}, kind: stampKey, ofProject: true},
	{names: []string{"modified", "originsessionid", "nodetype"}, kind: stampKey},
}

// KeyCount is part of the index's version, so that a new row rebuilds every index.
const KeyCount = len(keys)

// ProjectTies returns the changes that take out of a lesson what ties it to its project.
func ProjectTies(l *Lesson) []Change {
	var changes []Change
	for i := range keys {
		if keys[i].ofProject {
			for _, name := range keys[i].names {
				changes = append(changes, Delete(name))
			}
		}
	}
	// Any other scope is a label.
	if l.Scope == "branch" {
		changes = append(changes, Delete("scope"))
	}
	return changes
}

// A kind is the type of a key's value.
type kind int

const (
	unknownKey    kind = iota
	stampKey           // written by a client on every save, or by an import; it says nothing of the lesson
	textKey            // string: prose, in which "#" is not a comment
	wordKey            // string
	lowerKey           // string, in lower case
	dateKey            // time.Time
	shareKey           // float64 from 0 to 1
	flagKey            // bool
	privacyKey         // read by entry.privacy
	textList           // []string, as are the rest: prose, not cut at commas
	lineList           // code, in which each line of a block is an item
	wordList           // cut at commas
	phraseList         // likewise, and "issue #42" is no comment
	keywordList        // likewise, and a bare "a b c" is three
	fnmatchList        // patterns in which "*" crosses folders
	referenceList      // ids and links
	anchorList         // read into Lesson.Anchors
)

func (k kind) isWord() bool { return k >= wordKey && k < textList }
func (k kind) isList() bool { return k >= textList }

// A reach says where in a header a key speaks of the lesson itself. The name
// under "author:" is not the lesson's, but other tools accept some keys anywhere.
type reach int

const (
	topLevel       reach = iota // or under "metadata:"
	readAtAnyDepth              // but only changed at the top level
	anyDepth
)

// A SearchField is a part of the index that has its own weight.
type SearchField int

// The fields in which a key's text can be searched.
const (
	InDescription SearchField = iota + 1
	InKeywords
	InSymptoms
	InOther
)

// Texts returns what the lesson's known keys give to a search field.
func (l *Lesson) Texts(in SearchField) []string {
	var texts []string
	for i := range keys {
		if keys[i].search != in {
			continue
		}
		switch value := keys[i].field(l).(type) {
		case *string:
			texts = append(texts, *value)
		case *[]string:
			texts = append(texts, *value...)
		}
	}
	return texts
}

var unknown key

// rowOf returns the row of a folded name, or one of kind unknownKey.
func rowOf(name string) *key {
	for i := range keys {
		if slices.Contains(keys[i].names, name) {
			return &keys[i]
		}
	}
	return &unknown
}

// foldKey makes valid_at, Valid-At and validAt one key.
func foldKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// counts reports whether the entry speaks of the lesson itself.
func (e *entry) counts() bool { return e.path == "" || e.row.reach != topLevel }

// describes reports whether the entry says something of the lesson's content.
func (e *entry) describes() bool { return e.row.kind > stampKey && !e.empty() }

func parseBool(s string) (value, ok bool) {
	switch strings.ToLower(s) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// Closed reports whether a status means that the lesson no longer holds.
func Closed(status string) bool {
	switch foldStatus(status) {
	case Superseded, Retired, Archived, "superceded", "replaced", "archive", "deprecated", "obsolete",
		"outdated", "expired", "invalid", "invalidated", "inactive", "withdrawn", "retracted", "revoked", "deleted":
		return true
	}
	return false
}

// foldStatus drops a remark, as in "Superseded (see the new note)".
func foldStatus(status string) string {
	status = strings.ToLower(strings.TrimSpace(status))
	if i := strings.IndexAny(status, " ,.:;("); i > 0 {
		return status[:i]
	}
	return status
}
