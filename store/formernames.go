package store

import "slices"

// formerNames returns path together with the removed files that became it. Purge
// erases them too, so a file counts only if no lesson that lives on is more like it.
// commits are the unpushed ones of both histories, newest first.
func (s *Store) formerNames(head Revision, commits []Commit, path string) (map[string]bool, error) {
	files, err := s.Files(head)
	if err != nil {
		return nil, err
	}
	present := map[string]string{}
	for _, f := range files {
		present[f.Path] = f.Blob
	}
	versions := map[string][]string{} // newest first
	for _, commit := range commits {
		for _, c := range commit.Changes {
			if _, isLesson := LessonID(c.Path); isLesson && c.New != "" && !isArchive(c.Path) {
				versions[c.Path] = append(versions[c.Path], c.New)
			}
		}
	}
	names := map[string]bool{path: true}
	likeness := s.likenessOfVersions()
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		for _, name := range sortedKeys(versions) {
			if names[name] || present[name] != "" {
				continue
			}
			last, best := versions[name][0], 0.0
			for _, version := range versions[queue[0]] {
				best = max(best, likeness(last, version))
			}
			if best < probablyEdited {
				continue
			}
			// The very same text must go whoever else has it.
			if best < 1 && slices.ContainsFunc(files, func(f File) bool { return !names[f.Path] && likeness(last, f.Blob) >= best }) {
				continue
			}
			names[name], queue = true, append(queue, name)
		}
	}
	return names, nil
}

// likenessOfVersions returns [likeness] for blobs, each of which is read once.
func (s *Store) likenessOfVersions() func(old, next string) float64 {
	known := map[string]map[string]bool{}
	phrases := func(blob string) map[string]bool {
		if _, read := known[blob]; !read {
			data, _ := s.Blob(blob) // a version that cannot be read is like no other
			known[blob] = phrasesOf(data)
		}
		return known[blob]
	}
	return func(old, next string) float64 {
		if old == next {
			return 1
		}
		// Templates make different lessons alike, so a few phrases prove nothing.
		if len(phrases(old)) < tellingPhrases {
			return 0
		}
		return min(shareOf(phrases(old), phrases(next)), 0.99)
	}
}
