package upkeep

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/store"
	"gitmem/templates"
)

// The order in which parts leave the core.
const (
	closedEntry  = iota // for a lesson that no longer holds
	liveEntry           // oldest, so topmost, first
	plainText           // from the end, where the client would cut
	standingRule        // under a heading that says "rules" or "always"
	stays
)

// A part is a line with its continuation, or a whole block of code.
type part struct {
	text    string
	rank    int
	heading int // the part that heads its section, or -1
	moved   bool
}

func isHeading(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, "#"), " ") && text[0] == '#'
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// splitCore cuts a core into parts. entryRank gives the rank of an entry that links to target.
func splitCore(core string, entryRank func(target string) int) (parts []part) {
	core = strings.TrimSuffix(core, "\n")
	lines := strings.Split(core, "\n")
	prose := make([]bool, len(lines))
	for n := range markdown.Prose(core) {
		prose[n-1] = true
	}
	continues := func(first, next int) bool {
		return !prose[next-1] && !prose[next] ||
			!isBlank(lines[first]) && !isBlank(lines[next]) && strings.HasPrefix(lines[next], " ")
	}
	begin, end, hasBlock := memory.InstinctBlock(lines)
	heading, sectionRank := -1, plainText
	for first, next := 0, 1; first < len(lines); first, next = next, next+1 {
		for next < len(lines) && continues(first, next) {
			next++
		}
		p := part{text: strings.Join(lines[first:next], "\n") + "\n", heading: heading}
		generated := hasBlock && next > begin && first <= end
		if isHeading(p.text) && !generated {
			heading, p.heading, sectionRank = len(parts), -1, plainText
			if textutil.ContainsAny(strings.ToLower(lines[first]), "rules", "always", "правила", "всегда") {
				sectionRank = standingRule
			}
		}
		p.rank = sectionRank
		links := lesson.Links(lines[first])
		isEntry := len(links) > 0 && (strings.HasPrefix(p.text, "- [") || strings.HasPrefix(p.text, "* ["))
		if generated || textutil.ContainsAny(p.text, "]("+textOverflow, "]("+entriesOverflow) {
			p.rank = stays
		} else if p.rank == plainText && isEntry {
			p.rank = entryRank(links[0].Target)
		}
		parts = append(parts, p)
	}
	return parts
}

// shrink moves parts out until the core is below its warning level, so that the
// next line written does not put it over again.
func (e *editSet) shrink(core string, lessons []*memory.Detail, change *CoreChange) (string, error) {
	names, current := lesson.NewResolver(), map[string]bool{}
	for _, l := range lessons {
		names.Add(l.ID, l.Name)
		current[l.ID] = l.Lasting()
	}
	parts := splitCore(core, func(target string) int {
		if slices.ContainsFunc(names.Resolve(target), func(id string) bool { return current[id] }) {
			return liveEntry
		} else if len(names.Resolve(target)) > 0 {
			return closedEntry
		}
		return plainText
	})
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		if parts[a].rank <= liveEntry {
			return cmp.Or(parts[a].rank-parts[b].rank, a-b)
		}
		return cmp.Or(parts[a].rank-parts[b].rank, b-a)
	})
	settings := &e.memory.Rules().Settings
	say := templates.MessagesFor(settings)
	pointer := func(id string) string { return say.Text("core.moved", "link", markdown.Link(id, id+".md")) + "\n" }
	size := sizeOf(strings.TrimSuffix(core, "\n")+"\n").plus(sizeOf(pointer(entriesOverflow+"-00")), 2)
	for _, at := range order {
		// Standing rules go only if the limit itself demands it.
		share := max(settings.Core.WarnRatio, 0.5)
		if parts[at].rank == standingRule || settings.Core.WarnRatio == 0 {
			share = 1
		}
		if parts[at].rank == stays || size.within(change.Limit, share) {
			break
		}
		parts[at].moved, size = true, size.plus(sizeOf(parts[at].text), -1)
	}
	var kept strings.Builder
	for _, p := range parts {
		if !p.moved {
			kept.WriteString(p.text)
		} else if !isBlank(p.text) {
			change.Moved += strings.Count(p.text, "\n")
		}
	}
	for _, home := range []string{entriesOverflow, textOverflow} {
		text := movedText(parts, func(p part) bool { return (p.rank <= liveEntry) == (home == entriesOverflow) })
		if isBlank(text) {
			continue
		}
		id, err := e.overflow(home, text, say)
		if err != nil {
			return "", err
		}
		change.To = append(change.To, id)
		if !strings.Contains(kept.String(), "]("+id+".md)") {
			kept.WriteString(pointer(id))
		}
	}
	return kept.String(), nil
}

// movedText joins moved parts under the headings that they had.
func movedText(parts []part, belongs func(part) bool) string {
	var text strings.Builder
	under := -1
	for i, p := range parts {
		if !p.moved || !belongs(p) {
			continue
		}
		if isHeading(p.text) {
			under = i
		} else if p.heading != under && p.heading >= 0 && !isBlank(p.text) {
			under = p.heading
			text.WriteString("\n" + parts[under].text)
		}
		text.WriteString(p.text)
	}
	return text.String()
}

func (e *editSet) overflow(home, text string, say templates.Messages) (string, error) {
	id, err := e.roomFor(home, true, len(text))
	if err != nil {
		return "", err
	}
	return id, e.editText(store.LessonPath(id), true, func(old string) string {
		if old == "" {
			old = string(lesson.New("", lesson.Set("description", say.Text("core.overflow"))))
		}
		return strings.TrimRight(old, "\n") + "\n\n" + strings.Trim(text, "\n") + "\n"
	})
}
