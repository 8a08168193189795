package index

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gitmem/internal/glob"
)

// ForPaths returns, by id, the lessons with a pattern that matches any of
// these project-relative, slash-separated paths.
func (ix *Index) ForPaths(paths []string, letters glob.Case) []Entry {
	return read(ix, func() []Entry {
		var found []record
		for _, s := range ix.segments {
			found = append(found, s.forPaths(paths, letters)...)
		}
		return ix.entries(found)
	})
}

// patternKeys returns two things that every path matching pattern has: a
// leading folder, and a later segment or extension. Either may be empty. Only
// lessons that share both with a path are worth the cost of glob.Match. Both
// are in lower case, so that one index serves a disk that ignores case too.
func patternKeys(pattern string) (folder, segment string) {
	pattern = norm.NFC.String(strings.TrimSpace(pattern))
	if strings.Contains(pattern, `\`) || strings.Contains(pattern, "..") {
		return "", ""
	}
	rest := strings.TrimPrefix(path.Clean(pattern), "/")
	folder = glob.Prefix(pattern)
	if rest != folder && !strings.HasPrefix(rest, folder+"/") {
		folder = folder[:max(0, strings.LastIndexByte(folder, '/'))] // it ends inside a name
	}
	rest = strings.TrimPrefix(rest, folder)
	if brace := strings.LastIndexByte(rest, '}'); brace >= 0 {
		rest = rest[brace:] // alternatives may hold slashes
	}
	for part := range strings.SplitSeq(rest, "/") {
		wild := strings.LastIndexAny(part, "*?[]{}")
		if wild < 0 && part != "" && part != "." {
			segment = part
		} else if wild >= 0 && segment == "" {
			segment = path.Ext(part[wild:])
		}
	}
	return string(glob.IgnoreCase.Name(folder)), string(glob.IgnoreCase.Name(segment))
}

// pathKeys returns every value that patternKeys gives for patterns matching name.
func pathKeys(name string) (folders, segments []uint64) {
	name = string(glob.IgnoreCase.Name(name))
	folders, segments = []uint64{keyFolder.of("")}, []uint64{keySegment.of("")}
	end := -1
	for part := range strings.SplitSeq(name, "/") {
		end += 1 + len(part)
		folders = append(folders, keyFolder.of(name[:end]))
		segments = append(segments, keySegment.of(part))
		if ext := path.Ext(part); ext != "" {
			segments = append(segments, keySegment.of(ext))
		}
	}
	return folders, segments
}

func (s *segment) forPaths(paths []string, letters glob.Case) []record {
	const maxPath = 4096
	lists := map[uint64][]int{}
	docsWith := func(key uint64) []int {
		docs, ok := lists[key]
		if !ok {
			docs = s.docsWith(key)
			lists[key] = docs
		}
		return docs
	}
	candidates := map[int][]string{}
	var inFolder []int32 // by document: the last path, counted from one, in a folder it names
	for i, name := range paths {
		if len(name) > maxPath {
			continue
		}
		folders, segments := pathKeys(name)
		mark, marked := int32(i+1), false
		for _, key := range folders {
			for _, doc := range docsWith(key) {
				if inFolder == nil {
					inFolder = make([]int32, s.docs)
				}
				inFolder[doc], marked = mark, true
			}
		}
		if !marked {
			continue
		}
		for _, key := range segments {
			for _, doc := range docsWith(key) {
				if inFolder[doc] == mark {
					inFolder[doc] = 0
					candidates[doc] = append(candidates[doc], name)
				}
			}
		}
	}
	var found []record
	matched := map[[2]string]bool{} // many lessons share a pattern such as *.{ts,tsx}
	for doc, names := range candidates {
		r := s.record(doc)
		if slices.ContainsFunc(r.Paths, func(pattern string) bool {
			return slices.ContainsFunc(names, func(name string) bool {
				match, ok := matched[[2]string{pattern, name}]
				if !ok {
					match = letters.Match(pattern, name)
					matched[[2]string{pattern, name}] = match
				}
				return match && !letters.Excludes(r.Paths, name)
			})
		}) {
			found = append(found, r)
		}
	}
	return found
}
