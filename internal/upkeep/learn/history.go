package learn

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/git"
	"gitmem/internal/index/words"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

const (
	maxDescription = 200
	maxParagraph   = 900
	maxFiles       = 6
	// maxFixes bounds the commits whose files are asked for, which is the slow part.
	maxFixes = 4000
)

// A change is a commit that mends or undoes something.
type change struct {
	git.Commit
	message
	age float64 // from 0 for the newest commit to 1 for the oldest
	// live are its files that still exist, apart from tests and documents.
	live  []string
	terms words.Set // of its subject; set by hotspots
}

func fromHistory(ctx context.Context, p *project.Project, opts Options) ([]Candidate, error) {
	if opts.Revisions == "" && p.Head() == "" {
		return nil, nil
	}
	commits, err := p.Git().Log(ctx, git.LogQuery{
		Revisions: []string{cmp.Or(opts.Revisions, "HEAD")}, Options: []string{"--no-merges"},
	})
	if err != nil {
		return nil, err
	}
	reverts, fixes := sortOut(commits)
	if err := addFiles(ctx, p, slices.Concat(reverts, fixes), opts.Progress); err != nil {
		return nil, err
	}
	var all []Candidate
	if len(reverts) > 0 {
		reverts = withoutReapplied(ctx, p, cmp.Or(p.Head(), commits[0].Hash), reverts)
	}
	for _, c := range reverts {
		all = append(all, revertCandidate(c))
	}
	for _, c := range fixes {
		if candidate, ok := fixCandidate(c); ok {
			all = append(all, candidate)
		}
	}
	return vary(append(all, hotspots(fixes)...)), nil
}

// sortOut picks the reverts that still stand, and the fixes that were not undone.
// The commits are newest first.
func sortOut(commits []git.Commit) (reverts, fixes []*change) {
	undone := map[string]bool{} // by hash and by subject
	later := map[string]bool{}  // the subjects so far
	for i, commit := range commits {
		line, body, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n")
		c := &change{Commit: commit, message: parseSubject(line), age: float64(i) / float64(len(commits))}
		if undone[commit.Hash] || undone[c.subject] {
			continue
		}
		target, isRevert := c.reverted()
		if subject, ok := c.reapplied(); ok {
			later[subject] = true
		}
		if isRevert || strings.HasPrefix(line, `Reapply "`) {
			if _, rest, ok := strings.Cut(body, "This reverts commit "); ok {
				hash, _, _ := strings.Cut(rest, "\n")
				undone[strings.TrimRight(hash, ". \r")] = true
			}
			undone[target.subject] = target.subject != ""
		}
		namesCause := c.kind == "" && textutil.ContainsAny(body, "Root cause", "root cause")
		_, undoesRevert := target.reverted()
		switch {
		case isRevert && !undoesRevert && !later[target.subject] && !target.isChore() && target.subject != "":
			// A subject that someone wrote says what was put back, not what was tried.
			if strings.Contains(body, "This reverts commit ") || strings.HasSuffix(c.subject, `"`) {
				c.subject = "Tried and reverted: " + target.subject
			} else if c.kind == "revert" {
				c.subject = "Revert: " + c.subject
			}
			c.readBody(withoutRevertLine(body))
			reverts = append(reverts, c)
			continue
		case !isRevert && (c.isFix() || namesCause) && !c.isChore() && len(fixes) < maxFixes:
			c.readBody(body)
			fixes = append(fixes, c)
		}
		later[c.subject] = true
	}
	return reverts, fixes
}

// reverted returns the subject of what a message undoes.
func (m message) reverted() (message, bool) {
	return m.object(m.kind == "revert",
		"Revert ", "revert ", "Reverted ", "Reverts ", "Roll back ", "Rollback ", "Back out ", "Откат ")
}

// reapplied returns the subject of what a message brings back.
func (m message) reapplied() (string, bool) {
	target, ok := m.object(false, "Reapply ", "Re-apply ", "Reland ", "Re-land ", "Reland: ", "[reland] ", "Restore ")
	return target.subject, ok
}

// object returns the subject that follows one of some verbs. With ok, the verb may be missing.
func (m message) object(ok bool, verbs ...string) (message, bool) {
	rest := m.subject
	for _, verb := range verbs {
		if after, found := strings.CutPrefix(m.subject, verb); found {
			rest, ok = after, true
		}
	}
	if !ok {
		return message{}, false
	}
	if end := strings.LastIndexByte(rest, '"'); end > 0 && rest[0] == '"' {
		rest = rest[1:end]
	}
	return parseSubject(rest), true
}

// withoutRevertLine drops git's own sentence, and keeps a reason that follows it on the line.
func withoutRevertLine(body string) string {
	before, rest, found := strings.Cut(body, "This reverts commit ")
	if !found {
		return body
	}
	rest = strings.TrimLeft(rest, "0123456789abcdef")
	if after, merge := strings.CutPrefix(rest, ", reversing\nchanges made to "); merge {
		rest = strings.TrimLeft(after, "0123456789abcdef")
	}
	return before + withoutRevertLine(strings.TrimLeft(rest, ".,:; "))
}

func addFiles(ctx context.Context, p *project.Project, changes []*change, progress func(done, total int64)) error {
	tracked, err := p.Tracked(ctx)
	if err != nil && !p.Bare {
		return err
	}
	exists := map[string]bool{}
	for _, file := range tracked {
		exists[file] = true
	}
	done := 0
	for batch := range slices.Chunk(changes, 500) {
		hashes := make([]string, len(batch))
		for i, c := range batch {
			hashes[i] = c.Hash
		}
		diffs, err := p.Git().DiffCommits(ctx, hashes, git.DiffOptions{})
		if err != nil {
			return err
		}
		for _, c := range batch {
			c.Changes = diffs[c.Hash]
			c.live = slices.DeleteFunc(c.Paths(), func(file string) bool { return !exists[file] || isIncidental(file) })
		}
		done += len(batch)
		if progress != nil {
			progress(int64(done), int64(len(changes)))
		}
	}
	return nil
}

// isIncidental reports whether a file changes along with a fix without being its place.
func isIncidental(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.HasPrefix(name, "test_") || path.Ext(name) == ".md" ||
		textutil.ContainsAny("/"+file, "/test/", "/tests/", "/__tests__/", "/testdata/", "/.changeset/", "/e2e/",
			"/dist/") ||
		textutil.ContainsAny(name, "_test.", ".test.", ".spec.", ".snap", "-lock.", ".lock", "go.sum", "changelog")
}

func (c *change) evidence(quote string) Evidence {
	return Evidence{Commit: c.Hash, Time: c.CommitTime.UTC(), Quote: textutil.Shorten(quote, 300)}
}

func (c *change) files() []string {
	files := c.live
	if len(files) == 0 {
		files = c.Paths()
	}
	return files[:min(len(files), maxFiles)]
}

// weight favours a recent change that is about one thing, in code that is still there.
func (c *change) weight() float64 {
	weight := (1 - 0.3*c.age) / (1 + 0.25*math.Log2(max(1, float64(len(c.Changes))/4))) / (1 + 0.25*float64(c.parts))
	if len(c.live) == 0 {
		weight *= 0.6
	}
	return weight
}

func revertCandidate(c *change) Candidate {
	quote, score := c.Subject(), 0.5
	reason := "The commit gives no reason."
	if len(c.paragraphs) > 0 {
		quote = c.paragraphs[0]
		reason = joinParagraphs(c.paragraphs[:min(len(c.paragraphs), 3)])
		// A few words are a note, such as "for now", and not yet a reason.
		score = min(3, 0.5*float64(len(strings.Fields(reason)))) + explains(reason)/2
	}
	return c.candidate(KindRevert, idOf(KindRevert, c.subject), reason+"\n\n"+c.footer("Reverted"), quote, score)
}

func fixCandidate(c *change) (Candidate, bool) {
	at, best := -1, explains(c.subject)
	for i, paragraph := range c.paragraphs {
		// A long paragraph has more of the telling words by chance, and a late one is an aside.
		score := explains(paragraph) / (1 + 0.15*float64(i)) / max(1, math.Sqrt(float64(len(paragraph))/450))
		if score > best {
			at, best = i, score
		}
	}
	if best == 0 {
		return Candidate{}, false
	}
	quote, told := c.subject, c.paragraphs[:min(len(c.paragraphs), 1)]
	if at >= 0 {
		quote, told = c.paragraphs[at], c.paragraphs[max(0, at-1):min(len(c.paragraphs), at+2)]
	}
	body := strings.TrimSpace(joinParagraphs(told) + "\n\n" + c.footer("Fixed"))
	// The id comes from the text, so that it outlives a rebase.
	return c.candidate(KindFix, idOf(KindFix, c.subject, quote), body, quote, best), true
}

func (c *change) candidate(kind, id, body, quote string, score float64) Candidate {
	return Candidate{
		ID: id, Kind: kind, Files: c.files(), Score: score * c.weight(), Evidence: []Evidence{c.evidence(quote)},
		Proposal: Proposal{textutil.Shorten(capital(c.subject), maxDescription), body},
	}
}

// footer names the files, which is how the lesson comes up when they are edited.
func (c *change) footer(verb string) string {
	text := verb + " in " + short(c.Hash)
	if files := c.files(); len(files) > 0 {
		text += ": `" + strings.Join(files, "`, `") + "`"
	}
	return text + "."
}

func joinParagraphs(paragraphs []string) string {
	lines := make([]string, len(paragraphs))
	for i, paragraph := range paragraphs {
		lines[i] = textutil.Shorten(paragraph, maxParagraph)
	}
	return strings.Join(lines, "\n\n")
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	word, _, _ := strings.Cut(text, " ")
	if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		return text // an identifier
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// vary lowers each further candidate about one file, so that the first page covers more ground.
func vary(all []Candidate) []Candidate {
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	seen := map[string]int{}
	for i, c := range all {
		if len(c.Files) > 0 {
			all[i].Score /= 1 + 0.15*float64(seen[c.Files[0]])
			seen[c.Files[0]]++
		}
	}
	return all
}

// Unrecorded is the candidate for work that ended without a lesson, where nobody could be asked for one.
func Unrecorded(c git.Commit) (Candidate, bool) {
	reverts, fixes := sortOut([]git.Commit{c})
	for _, c := range slices.Concat(reverts, fixes) {
		c.live = slices.DeleteFunc(c.Paths(), isIncidental)
	}
	switch {
	case reverts != nil:
		return revertCandidate(reverts[0]), true
	case fixes != nil:
		return fixCandidate(fixes[0])
	}
	return Candidate{}, false
}
