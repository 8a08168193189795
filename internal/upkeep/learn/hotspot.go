package learn

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

const (
	minRepeats = 3
	// A fix that changes more files than this does not say which was at fault.
	focusedFix  = 3
	maxRepeated = 8 // fixes listed
)

// hotspots proposes the files that were fixed again and again. A large file
// collects fixes of all sorts, so those rank high whose fixes share a subject.
func hotspots(fixes []*change) []Candidate {
	byFile, uses := map[string][]*change{}, map[string]int{}
	for _, c := range fixes {
		c.terms = subjectOf(c.subject)
		for _, term := range c.terms {
			uses[term]++
		}
		for _, file := range c.live {
			if len(c.live) <= focusedFix && !isManifest(file) {
				byFile[file] = append(byFile[file], c)
			}
		}
	}
	var all []Candidate
	proposed := map[string]bool{} // files that are fixed together are one place
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		repeats := byFile[file]
		if len(repeats) < minRepeats {
			continue
		}
		score := 0.3 + 0.1*math.Log2(float64(len(repeats)))
		if same, share := sameSubject(file, repeats, uses); same != nil {
			repeats = same
			score += share * math.Log2(float64(1+days(same))) / 2
		}
		if key := repeats[0].Hash + repeats[len(repeats)-1].Hash; !proposed[key] {
			proposed[key] = true
			all = append(all, hotspotCandidate(file, repeats, score*(1-0.3*repeats[0].age)))
		}
	}
	return all
}

// isManifest reports whether a file lists dependencies, whose fixes have nothing in common.
func isManifest(file string) bool {
	manifests := []string{
		"package.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt", "Gemfile", "pom.xml",
	}
	return slices.Contains(manifests, path.Base(file))
}

// sameSubject returns the fixes of a file that share the word most peculiar to
// it, and the share of that word's uses that are here.
func sameSubject(file string, fixes []*change, uses map[string]int) (same []*change, share float64) {
	byTerm, ownName := map[string][]*change{}, words.Terms(file)
	for _, c := range fixes {
		for _, term := range c.terms {
			if words.Commonness(term) < 0.4 && !slices.Contains(ownName, term) {
				byTerm[term] = append(byTerm[term], c)
			}
		}
	}
	for _, term := range slices.Sorted(maps.Keys(byTerm)) {
		with := byTerm[term]
		here := float64(len(with)) / float64(uses[term])
		if len(with) >= minRepeats && here*float64(len(with)) > share*float64(len(same)) {
			same, share = with, here
		}
	}
	return same, share
}

// days counts the days on which the fixes were made. Several in one day are one struggle.
func days(fixes []*change) int {
	seen := map[string]bool{}
	for _, c := range fixes {
		seen[c.CommitTime.UTC().Format(time.DateOnly)] = true
	}
	return len(seen)
}

func hotspotCandidate(file string, fixes []*change, score float64) Candidate {
	c := Candidate{ID: idOf(KindHotspot, file), Kind: KindHotspot, Files: []string{file}, Score: score}
	lines := []string{fmt.Sprintf("Before changing `%s`, check that these fixes still hold:\n", file)}
	for _, fix := range fixes[:min(len(fixes), maxRepeated)] {
		c.Evidence = append(c.Evidence, fix.evidence(fix.subject))
		lines = append(lines, fmt.Sprintf("- %s (%s)", textutil.Shorten(fix.subject, maxDescription), short(fix.Hash)))
	}
	// A subject of one word, such as "fix", tells nothing.
	example := fixes[max(0, slices.IndexFunc(fixes, func(c *change) bool { return strings.Contains(c.subject, " ") }))]
	description := fmt.Sprintf("%s needed %d fixes, such as: %s", file, len(fixes), example.subject)
	c.Proposal.Description = textutil.Shorten(description, maxDescription)
	c.Proposal.Body = strings.Join(lines, "\n")
	return c
}
