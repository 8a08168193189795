package lesson

import (
	"path"
	"slices"
	"strings"
	"time"
)

// ArchiveKind returns what the archive file with this id or path holds, or false for any other file.
func ArchiveKind(file string) (CardKind, bool) {
	name := path.Base(file)
	for _, kind := range []CardKind{Precedent, Marker} {
		if strings.Contains("/"+file, "/archive/") && strings.HasPrefix(name, string(kind)+"-") &&
			strings.Contains(name, "-Q") && !strings.Contains(name, "INDEX") {
			return kind, true
		}
	}
	return "", false
}

// An archive file is a header and then entries, in order of date:
//
//	## 2026-03-01 (source.md)
//
//	the precedent or marker
//
// Clones that archive the same cards write the same bytes.
type archive struct {
	header  string
	entries []string
}

func cardHeading(line string) (date time.Time, source string, ok bool) {
	rest, isHeading := strings.CutPrefix(strings.TrimSpace(line), "## ")
	day, source, _ := strings.Cut(rest, " (")
	if !isHeading || !strings.HasSuffix(source, ".md)") {
		return date, "", false
	}
	date, err := time.Parse(time.DateOnly, day)
	return date, strings.TrimSuffix(source, ".md)"), err == nil
}

func parseArchive(text string) (a archive) {
	starts, at := []int{}, 0
	for line := range strings.Lines(text) {
		if _, _, ok := cardHeading(line); ok {
			starts = append(starts, at)
		}
		at += len(line)
	}
	starts = append(starts, len(text))
	a.header = strings.TrimRight(text[:starts[0]], "\n")
	for i := range len(starts) - 1 {
		a.entries = append(a.entries, strings.TrimRight(text[starts[i]:starts[i+1]], "\n"))
	}
	return a
}

func (a archive) String() string {
	slices.Sort(a.entries)
	return strings.Join(append([]string{a.header}, slices.Compact(a.entries)...), "\n\n") + "\n"
}

// AddCards returns an archive file with more cards, all of one stem. text is empty
// for a new file. A card that is there already is not repeated.
func AddCards(text string, cards []Card) string {
	if text == "" {
		kind := string(cards[0].Kind)
		quarter := strings.TrimPrefix(cards[0].Stem(), kind+"-")
		title := "Archived " + strings.ReplaceAll(kind, "-", " ") + " of " + quarter
		text = string(New("# "+title, Set("description", title)))
	}
	a := parseArchive(text)
	for _, c := range cards {
		a.entries = append(a.entries, "## "+c.Date.Format(time.DateOnly)+" ("+c.Source+".md)\n\n"+c.Text)
	}
	return a.String()
}

func cardOf(entry string) Card {
	first, text, _ := strings.Cut(entry, "\n")
	date, source, _ := cardHeading(first)
	return Card{Date: date, Source: source, Text: strings.TrimLeft(text, "\n")}
}

// Cards lists the entries of an archive file. Their Kind is not set.
func Cards(text string) (cards []Card) {
	for _, entry := range parseArchive(text).entries {
		cards = append(cards, cardOf(entry))
	}
	return cards
}

// TakeCardsOf returns an archive file without the cards of one lesson, and those.
func TakeCardsOf(text, source string) (rest string, taken []Card) {
	return TakeCards(text, func(c Card) bool { return c.Source == source })
}

// TakeCards is TakeCardsOf for the cards that goes picks.
func TakeCards(text string, goes func(Card) bool) (rest string, taken []Card) {
	a := parseArchive(text)
	a.entries = slices.DeleteFunc(a.entries, func(entry string) bool {
		c := cardOf(entry)
		if !goes(c) {
			return false
		}
		taken = append(taken, c)
		return true
	})
	if len(taken) == 0 {
		return text, nil
	}
	return a.String(), taken
}

// ListedSource returns the lesson that a line of the archive's index names:
//
//   - 2026-03-01 source: [precedents-2026-Q1.md](precedents-2026-Q1.md)
func ListedSource(line string) (id string, ok bool) {
	day, rest, _ := strings.Cut(strings.TrimPrefix(line, "- "), " ")
	id, _, linked := strings.Cut(rest, ": [")
	_, err := time.Parse(time.DateOnly, day)
	return strings.NewReplacer(`\[`, "[", `\]`, "]", "&lt;", "<").Replace(id), linked && err == nil
}

// MergeArchive joins two versions of an archive file entry by entry, since clones
// archive on their own and a conflict would be nobody's doing. base may be nil.
func MergeArchive(base, ours, theirs []byte) ([]byte, bool) {
	var versions [3]archive
	holds := map[string][3]bool{}
	for i, data := range [][]byte{base, ours, theirs} {
		text, err := Decode(data)
		if err != nil {
			return ours, false
		}
		versions[i] = parseArchive(text)
		for _, entry := range versions[i].entries {
			in := holds[entry]
			in[i] = true
			holds[entry] = in
		}
	}
	merged := archive{header: versions[1].header}
	if merged.header == versions[0].header {
		merged.header = versions[2].header
	} else if versions[2].header != merged.header && versions[2].header != versions[0].header {
		return Merge(base, ours, theirs)
	}
	for entry, in := range holds {
		if !in[0] || in[1] && in[2] {
			merged.entries = append(merged.entries, entry)
		}
	}
	return []byte(merged.String()), true
}
