package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/importer/section"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// The limits on a section, in bytes. The default is a quarter of what Codex reads of AGENTS.md.
const (
	defaultSectionSize = 8000
	minSectionSize     = 1000
)

// IntoOptions say how to keep a section.
type IntoOptions struct {
	Size  int  // zero keeps the limit that the section states
	Check bool // only tell whether the file would change
}

// An IntoReport says what a section holds.
type IntoReport struct {
	File     string `json:"file"`
	Changed  bool   `json:"changed"`
	Size     int    `json:"size"`     // the limit
	Exported int    `json:"exported"` // lessons with at least a line
	NoRoom   int    `json:"no_room"`
	Unsynced int    `json:"unsynced"` // changes to shared lessons that the remote lacks
}

// ExportInto brings the marked section of an instruction file up to date with
// the lessons that the whole team has. It changes no other byte of the file.
func ExportInto(ctx context.Context, m *memory.Memory, name string, opts IntoOptions) (*IntoReport, error) {
	path, err := intoPath(m, name)
	if err != nil {
		return nil, err
	}
	old, err := fsutil.ReadTracked(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	at, err := section.Find(old)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	report := &IntoReport{File: name, Size: cmp.Or(opts.Size, at.Size, defaultSectionSize)}
	if report.Size < minSectionSize {
		return nil, fmt.Errorf("%s: a section needs a size of at least %d bytes", name, minSectionSize)
	}
	lessons, unsynced, err := m.TeamLessons(ctx)
	if err != nil {
		return nil, err
	}
	isThisFile := func(source string) bool { return fsutil.SameFile(filepath.Join(m.Root(), source), path) }
	lessons = slices.DeleteFunc(lessons, func(l *memory.Detail) bool {
		return l.Never() || slices.ContainsFunc(l.ImportedFrom, isThisFile)
	})
	var text string
	text, report.Exported = layOut(lessons, report.Size)
	report.NoRoom, report.Unsynced = len(lessons)-report.Exported, unsynced
	data, err := at.Put(old, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	report.Changed = !bytes.Equal(data, old)
	if !report.Changed || opts.Check {
		return report, nil
	}
	return report, fsutil.Rewrite(path, data)
}

// intoPath returns the file that a name leads to. A link may have come with a
// clone, and must not choose a file outside the project's own.
func intoPath(m *memory.Memory, name string) (string, error) {
	if m.Project == nil {
		return "", errors.New("--into takes a project's shared lessons, and never personal ones")
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	named, path := filepath.Join(project.RealPath(filepath.Dir(abs)), filepath.Base(abs)), project.RealPath(abs)
	_, namedInside := project.Within(m.Root(), named)
	rel, inside := project.Within(m.Root(), path)
	_, inStore := m.StorePath(path)
	switch _, err := os.Stat(path); {
	case inStore:
		return "", fmt.Errorf("%s is inside the store; name an instruction file such as AGENTS.md", name)
	case namedInside && named != path && (!inside || strings.HasPrefix(rel, ".git/")):
		return "", fmt.Errorf("%s is a link out of the project; name %s itself if you mean that file", name, path)
	case err != nil && fsutil.Exists(path):
		return "", fmt.Errorf("%s is a link to a file that is missing", name)
	}
	return path, nil
}

const (
	sectionOpening = "## Lessons from this project's memory\n\n" +
		"Notes that the team's agents have recorded. To read one in full, run `gitmem show ID`, or open " +
		"`lessons/ID.md` in the memory's git branch (by default, `git show origin/gitmem:lessons/ID.md`).\n"
	everywhereHeading = "\n### For all work\n\n"
	elsewhereHeading  = "\n### For certain files and tasks\n\n"
	noRoomLine        = "\n%d more did not fit here.\n"
)

// A listing is a lesson in a section.
type listing struct {
	line, body       string
	everywhere       bool
	hasLine, hasBody bool
}

// layOut returns the section for some lessons, and how many of them it names. Room goes first to
// the lines of those that matter everywhere, then to their bodies, and a third of it to other lines.
func layOut(lessons []*memory.Detail, size int) (string, int) {
	// A line end counts twice, so that a checkout with CRLF holds the same lessons.
	cost := func(text string) int { return len(text) + strings.Count(text, "\n") }
	fixed := sectionOpening + everywhereHeading + elsewhereHeading + fmt.Sprintf(noRoomLine, len(lessons)) + "\n"
	used := cost(section.Frame(fixed, size))
	fits := func(text string, limit int) bool {
		if used+cost(text) > limit {
			return false
		}
		used += cost(text)
		return true
	}
	// Lessons that say when they matter come before those that only a search would find.
	slices.SortStableFunc(lessons, func(a, b *memory.Detail) int {
		return cmp.Or(min(len(b.Triggers()), 1)-min(len(a.Triggers()), 1), strings.Compare(a.ID, b.ID))
	})
	var everywhere, elsewhere []*listing
	for _, l := range lessons {
		if e := listingOf(l); e.everywhere {
			e.hasLine, everywhere = fits(e.line, size), append(everywhere, e)
		} else {
			elsewhere = append(elsewhere, e)
		}
	}
	addBodies := func(limit int) {
		for _, e := range everywhere {
			e.hasBody = e.hasBody || e.hasLine && fits(e.body, limit)
		}
	}
	addBodies(size * 2 / 3)
	for _, e := range elsewhere {
		e.hasLine = fits(e.line, size)
	}
	addBodies(size)

	first, second := listText(everywhereHeading, everywhere), listText(elsewhereHeading, elsewhere)
	left := len(slices.DeleteFunc(slices.Concat(everywhere, elsewhere), func(e *listing) bool { return e.hasLine }))
	text := sectionOpening + first + second
	if left > 0 {
		text += fmt.Sprintf(noRoomLine, left)
	}
	return section.Frame(text+"\n", size), len(lessons) - left
}

func listText(heading string, list []*listing) string {
	var text strings.Builder
	for _, e := range list {
		if e.hasLine {
			text.WriteString(e.line)
		}
		if e.hasBody {
			text.WriteString(e.body)
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return heading + text.String()
}

func listingOf(l *memory.Detail) *listing {
	var remarks []string
	if len(l.Paths) > 0 {
		remarks = append(remarks, "files: "+codeList(l.Paths))
	}
	when := slices.DeleteFunc(slices.Concat(l.When, l.Commands), func(line string) bool { return line == "always" })
	if len(when) > 0 {
		remarks = append(remarks, "when: "+codeList(when))
	}
	if !l.InvalidAt.IsZero() {
		remarks = append(remarks, "until "+l.InvalidAt.String())
	}
	line := "- " + codeList([]string{l.ID}) + ": " + inert(textutil.Shorten(l.Description, 200))
	if remarks != nil {
		line += " (" + strings.Join(remarks, "; ") + ")"
	}
	e := &listing{line: line + "\n", everywhere: l.Pinned || l.Always()}
	body := strings.TrimSpace(textutil.Clean(l.Body))
	if first, rest, _ := strings.Cut(body, "\n"); textutil.Squeeze(strings.TrimLeft(first, "# ")) == l.Description {
		body = strings.TrimSpace(rest)
	}
	if e.everywhere && body != "" {
		e.body = quote(body)
	}
	return e
}

// quote returns a body as a quotation within a list item, which ends whatever the body leaves open.
func quote(body string) string {
	var text strings.Builder
	for line := range markdown.Lines(body, markdown.SureFences(body)) {
		quoted := inert(line.Text)
		if line.Code != nil {
			quoted = withoutComments(line.Text)
		}
		text.WriteString(strings.TrimRight("  > "+quoted, " ") + "\n")
	}
	return text.String()
}

func codeList(texts []string) string {
	var spans []string
	for _, text := range texts {
		text = textutil.Shorten(textutil.Squeeze(textutil.Clean(text)), 200)
		spans = append(spans, "`"+withoutComments(strings.ReplaceAll(text, "`", "'"))+"`")
	}
	return strings.Join(spans, ", ")
}

// withoutComments keeps code from being taken for a marker, by gitmem or by another tool that keeps a section.
func withoutComments(code string) string { return strings.ReplaceAll(code, "<!--", `<\!--`) }

// inert returns a line of prose in which nothing is a tag, a comment, or an @path that a client would load.
func inert(line string) string {
	line = strings.ReplaceAll(textutil.Clean(line), "\n", " ")
	parts := strings.Split(line, "`") // the odd ones are code
	if len(parts)%2 == 0 || textutil.ContainsAny(line, "``", "\\`") {
		parts = []string{strings.ReplaceAll(line, "`", "&#96;")}
	}
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = withoutComments(part)
			continue
		}
		var text strings.Builder
		last := ' '
		for _, r := range part {
			switch {
			case r == '<':
				text.WriteString("&lt;")
			case r == '@' && !unicode.IsLetter(last) && !unicode.IsDigit(last):
				text.WriteString("&#64;")
			default:
				text.WriteRune(r)
			}
			last = r
		}
		parts[i] = text.String()
	}
	return strings.Join(parts, "`")
}
