package privacy

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
)

// AddID makes the id of a lesson private. An id is made from a description, so
// it tells what the lesson is about.
func (x *Index) AddID(source, id string) { x.ids[Stem(id)] = source }

// AllowID is [Index.Allow] for an id.
func (x *Index) AllowID(id string) { delete(x.ids, Stem(id)) }

// FindID returns the source of a private id.
func (x *Index) FindID(id string) (source string, found bool) {
	source, found = x.ids[Stem(id)]
	return source, found
}

// Stem returns what all the ways to refer to a lesson have in common: the last
// part of its id, in lower case, with "-" for "_".
func Stem(ref string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(path.Base(ref)), ".md"), "_", "-")
}

// Mentions returns the stems of the lessons that a text may name.
func Mentions(text string) []string { return slices.Collect(mentions(text)) }

// mentions yields the stems of the lessons that a text may name. A plain word
// such as "salary" names one only as [[salary]] or salary.md.
func mentions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for token := range strings.FieldsFuncSeq(text, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) &&
				!strings.ContainsRune("-_.", r)
		}) {
			token = strings.Trim(token, "-_.")
			isName := strings.HasSuffix(token, ".md") ||
				strings.ContainsAny(token, "-_0123456789") && strings.ContainsFunc(token, unicode.IsLetter)
			if isName && !yield(Stem(token)) {
				return
			}
		}
		for _, after, found := strings.Cut(text, "[["); found; _, after, found = strings.Cut(after, "[[") {
			if end := strings.IndexAny(after, "[]|#\n"); end > 0 && !yield(Stem(strings.TrimSpace(after[:end]))) {
				return
			}
		}
	}
}
