package lesson

import (
	"path"
	"slices"
	"strings"
)

// A Resolver finds the lessons that a reference may mean. People and agents
// refer to a lesson by id, file stem or name, and spell each loosely.
type Resolver struct {
	tiers [tierCount]map[string][]string
}

// The ways to match, best first.
const (
	byID = iota
	byStem
	byName
	byFolded     // ignoring case and separators
	byUnprefixed // also ignoring "feedback_" and its kin
	tierCount
)

// NewResolver returns a Resolver that knows no lessons.
func NewResolver() *Resolver {
	r := new(Resolver)
	for i := range r.tiers {
		r.tiers[i] = map[string][]string{}
	}
	return r
}

// Add makes a lesson known. The name may be empty.
func (r *Resolver) Add(id, name string) {
	if r.tiers[byID][id] != nil {
		return
	}
	stem := path.Base(id)
	r.put(byID, id, id)
	r.put(byStem, stem, id)
	r.put(byName, name, id)
	for _, key := range [...]string{id, stem, name} {
		key = foldRef(key)
		r.put(byFolded, key, id)
		r.put(byUnprefixed, dropType(key), id)
	}
}

func (r *Resolver) put(tier int, key, id string) {
	if ids := r.tiers[tier][key]; key != "" && (ids == nil || ids[len(ids)-1] != id) {
		r.tiers[tier][key] = append(ids, id)
	}
}

// Resolve returns the sorted ids of the best tier that matches: none for a
// dangling reference, several for an ambiguous one. It tolerates [[ ]], ".md",
// "|alias", "#part" and a leading "./" or "../".
func (r *Resolver) Resolve(ref string) []string {
	ref = strings.TrimSpace(ref)
	bare := strings.TrimSuffix(bareTarget(strings.TrimSuffix(strings.TrimPrefix(ref, "[["), "]]")), ".md")
	for strings.HasPrefix(bare, "./") || strings.HasPrefix(bare, "../") {
		_, bare, _ = strings.Cut(bare, "/")
	}
	folded := foldRef(bare)
	for _, try := range [...]struct {
		tier int
		key  string
	}{
		{byID, ref}, {byID, strings.TrimSuffix(ref, ".md")}, {byID, bare}, {byStem, ref}, {byStem, bare},
		{byName, ref}, {byName, bare}, {byFolded, folded}, {byUnprefixed, dropType(folded)},
	} {
		if ids := r.tiers[try.tier][try.key]; ids != nil {
			return slices.Sorted(slices.Values(ids))
		}
	}
	return nil
}

// Follow is [Resolver.Resolve] for a link in the lesson from. It prefers that lesson's folder, and takes
// a path that leads nowhere by its last part, since the lesson may have moved or been imported.
func (r *Resolver) Follow(from, ref string) []string {
	file := strings.TrimSuffix(ref, ".md")
	if beside := path.Join(path.Dir(from), file); beside != from && r.tiers[byID][beside] != nil {
		return []string{beside}
	}
	ids := r.Resolve(ref)
	if len(ids) == 0 {
		ids = r.Resolve(path.Base(file))
	}
	if len(ids) > 1 { // a lesson that names its own stem means its namesake
		ids = slices.DeleteFunc(ids, func(id string) bool { return id == from })
	}
	return ids
}

func foldRef(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == ' ' {
			return '-'
		}
		return r
	}, strings.ToLower(composed(s)))
}

func dropType(folded string) string {
	switch prefix, rest, _ := strings.Cut(folded, "-"); prefix {
	case "feedback", "project", "reference", "user":
		if rest != "" {
			return rest
		}
	}
	return folded
}
