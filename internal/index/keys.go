package index

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"gitmem/internal/lesson"
)

// A keyKind is a name space in the dictionary.
type keyKind byte

const (
	keyText         keyKind = iota // a term from package words
	keyID                          // a file, readable or not
	keyName                        // the slug of a lesson's stem or name
	keySupersedes                  // the slug of a reference in supersedes
	keyFingerprint                 // lesson.Fingerprint
	keyTrigger                     // a key of a rules.Filing without literals
	keyTextTrigger                 // a key of one with literals
	keyLiteral                     // see literalLengths
	keyLiteralStart                // see literalLengths
	keyPinned                      // has no value
	keyProblem                     // has no value
	keyUnread                      // has no value: the source failed to give the file
	keyCue                         // see cueKey
	keyLanguage                    // the code of a words.Language
	keySectionStart                // has no value; see addBody
	keyHeadingEnd                  // has no value; see addBody
	keyFromBranch                  // has no value
	keyStart                       // has no value; see startKeys
	keyVersion                     // not in the dictionary: see File.version
)

// of hashes a value with FNV-1a, then mixes the bits so that hashes are spread
// evenly. The dictionary keeps nothing else: among a million terms, the odds
// that any two collide are one in thirty million.
func (k keyKind) of(value string) uint64 {
	const prime = 1099511628211
	h := (14695981039346656037 ^ uint64(k)) * prime
	for i := range len(value) {
		h = (h ^ uint64(value[i])) * prime
	}
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	return h ^ h>>33
}

func (f File) version() uint64 {
	if f.Private {
		return ^keyVersion.of(f.Rev)
	}
	return keyVersion.of(f.Rev)
}

func lessonKeys(r *record, l *lesson.Lesson) []uint64 {
	keys := append(nameKeys(keyName, r.Entry), keyFingerprint.of(l.Fingerprint()))
	for _, ref := range r.supersedes {
		keys = append(keys, keySupersedes.of(slug(ref)))
	}
	if r.FromBranch != "" {
		keys = append(keys, keyFromBranch.of(""))
	}
	if r.Pinned {
		keys = append(keys, keyPinned.of(""))
	}
	return keys
}

// nameKeys returns the keys of every reference that could mean e.
func nameKeys(kind keyKind, e Entry) []uint64 {
	keys := []uint64{kind.of(slug(e.ID))}
	for _, name := range [...]string{path.Base(e.ID), e.Name} {
		if name == "" || name == e.ID {
			continue
		}
		if key := kind.of(slug(name)); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// slug is coarser than any rule of lesson.Resolver: a reference and what it
// names always have the same slug, so a slug finds the few lessons to ask about.
func slug(ref string) string {
	if i := strings.IndexAny(ref, "|#"); i > 0 {
		ref = ref[:i]
	}
	ref = path.Base(strings.ReplaceAll(strings.ToLower(norm.NFC.String(ref)), `\`, "/"))
	ref = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, ref)
	for before := ""; ref != before; {
		before = ref
		for _, kind := range [...]string{"feedback", "project", "reference", "user"} {
			ref = strings.TrimPrefix(ref, kind)
		}
		ref = strings.TrimSuffix(ref, "md")
	}
	return ref
}
