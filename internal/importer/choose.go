package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// choose leaves out the files that would make no lesson, or a second one of the same text.
// A file that the user named, or that has become a lesson before, always stays.
func (im *importer) choose() {
	var notes []*candidate
	dropped := map[*file]bool{}
	for _, c := range im.candidates() {
		f, l := c.file, c.note
		switch {
		case !c.known && f.ownNotes && im.coreHas(l.Body):
			f.ownNotes = false
			dropped[f] = !f.hasCoreName()
		case !c.known && c.rule.onDemand && f.folder.found:
			dropped[f] = true
			im.report.skip(f.name, NotNotes, "a prompt that runs on demand")
		case !c.known && c.unfilled:
			dropped[f] = true
			im.report.skip(f.name, NotNotes, "a template that has not been filled in")
		case (f.folder.found || c.rule.format != nil) && !c.rule.off && !c.rule.onDemand && !lesson.Closed(l.Status):
			c.readLines(l)
			notes = append(notes, c)
		}
	}
	im.dropCopies(notes, dropped)
	im.files = slices.DeleteFunc(im.files, func(f *file) bool { return dropped[f] })
}

// A candidate is a file that may say the same as another.
type candidate struct {
	*file
	note     *lesson.Lesson // without its comments
	rule     toolRule       // as its header has it
	known    bool           // it has been imported before
	unfilled bool
	text     string // equal for copies
	lines    map[string]bool
}

// candidates reads, on every core, the notes that may be left out.
func (im *importer) candidates() []*candidate {
	comments := regexp.MustCompile(`(?s)<!--.*?-->`)
	all := make([]*candidate, len(im.files))
	local.InParts(len(all), func(from, to int) {
		for i, f := range im.files[from:to] {
			if f.format.convert != nil || f.hasCoreName() || f.alone {
				continue
			}
			l, err := lesson.Parse(f.id, f.text())
			if err != nil {
				continue
			}
			c := &candidate{file: f, note: l, rule: f.tool, known: len(im.history.recordsOf(f)) > 0}
			header := lesson.ReadHeader(f.text())
			c.rule.read(header, l)
			l.Body = comments.ReplaceAllString(l.Body, "")
			c.unfilled = c.rule.format != &instructionFiles && !header.Has("description") && isUnfilled(f.rel, l)
			all[from+i] = c
		}
	})
	return slices.DeleteFunc(all, func(c *candidate) bool { return c == nil })
}

// readLines notes what a file says, apart from its spacing and from which tool it addresses.
func (c *candidate) readLines(l *lesson.Lesson) {
	const minOwnBody = 40 // a shorter one does not tell a note from others without its description
	body := l.Body
	if len(body) < minOwnBody {
		body += "\n" + l.Description
	}
	var lines []string
	c.lines = map[string]bool{}
	for line := range strings.Lines(body) {
		if line = strings.Join(slices.DeleteFunc(strings.Fields(line), namesAClient), " "); line != "" {
			lines, c.lines[line] = append(lines, line), true
		}
	}
	c.text = strings.Join(lines, "\n")
}

// isWithin reports whether another file has every line of this one.
func (c *candidate) isWithin(other *candidate) bool {
	const telling = 5 // lines; fewer may be there by chance
	for line := range c.lines {
		if !other.lines[line] {
			return false
		}
	}
	return len(c.lines) >= telling
}

// repeats reports whether a file adds nothing to a better one, and whether it then says all of that one.
// Within one folder, the same text may be meant for other files.
func (c *candidate) repeats(original *candidate) (repeats, wholly bool) {
	if c.folder == original.folder || c.rule.pkg != original.rule.pkg {
		return false, false
	}
	// rulesync puts its own preamble before the rules that it writes into an instruction file.
	generated := original.rule.format == &rulesyncRules && c.rule.format == &instructionFiles && original.isWithin(c)
	wholly = c.text == original.text || generated
	return wholly || len(c.rule.globs) == 0 && !c.rule.alwaysOn && c.isWithin(original), wholly
}

// rank is lower for the better one of two copies. The team's file is kept rather than a private
// one, and a rule that names its files rather than its copy for a tool that has no way to.
func (c *candidate) rank() (rank int) {
	isFor := c.rule.format
	for _, holds := range []bool{
		c.private == "", c.known,
		isFor == &rulesyncRules, len(c.rule.globs) > 0, isFor == &instructionFiles, isFor != nil,
	} {
		rank *= 2
		if !holds {
			rank++
		}
	}
	return rank
}

// dropCopies keeps one of the files that say the same to different tools, as CLAUDE.md and AGENTS.md often do.
func (im *importer) dropCopies(notes []*candidate, dropped map[*file]bool) {
	slices.SortStableFunc(notes, func(a, b *candidate) int {
		return cmp.Or(a.rank()-b.rank(), len(b.lines)-len(a.lines))
	})
	var kept []*candidate
	for _, c := range notes {
		wholly := false
		at := slices.IndexFunc(kept, func(other *candidate) (repeats bool) {
			repeats, wholly = c.repeats(other)
			return repeats
		})
		if at < 0 || c.known {
			kept = append(kept, c)
			continue
		}
		original := kept[at]
		dropped[c.file] = true
		// The team's lesson says nothing of a private file.
		if rel, inside := im.inProject(c.path); inside && wholly && (c.private == "" || original.private != "") {
			original.copies = append(original.copies, rel)
			if len(original.rule.globs) > 0 && !slices.ContainsFunc(c.rule.globs, isExclusion) {
				original.tool.alsoFor = append(original.tool.alsoFor, c.rule.globs...)
			}
		}
		if c.rule.format == &instructionFiles {
			im.report.skip(c.name, Pointer, "")
		} else {
			im.report.skip(c.name, Duplicate, "says nothing beyond "+original.name)
		}
	}
}

// hasOwnNotes reports whether a MEMORY.md is more than a list of the notes beside it.
func hasOwnNotes(data []byte) bool {
	own, links := 0, 0
	for line := range strings.Lines(textutil.Readable(data)) {
		switch line = strings.TrimSpace(line); {
		case len(lesson.Links(line)) > 0:
			links++
		case line != "" && line[0] != '#' && line[0] != '>' && !strings.HasPrefix(line, "<!--"):
			own++
		}
	}
	const introduction = 4 // lines
	return own > introduction || own > 0 && links == 0
}

// coreHas reports whether an earlier import has put a MEMORY.md's text in the core.
func (im *importer) coreHas(text string) bool {
	data, _ := im.memory.Store.ReadFile(store.CorePath) // one that cannot be read holds nothing
	longest := slices.MaxFunc(strings.Split(text, "\n"), func(a, b string) int { return len(a) - len(b) })
	return strings.TrimSpace(longest) != "" && strings.Contains(textutil.Readable(data), longest)
}
