package recall

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"gitmem/internal/memory"
	"gitmem/internal/text/shorten"
	"gitmem/templates"
)

// ClientCap is just under the 10,000 characters past which clients cut a hook's output.
const ClientCap = 9500

// gitmem's own words go in one frame, and text that others wrote in another.
const (
	noticeOpen, noticeClose = "<gitmem-notice>\n", "</gitmem-notice>\n"
	notesOpen, notesClose   = "<gitmem-notes>\n", "</gitmem-notes>\n"
)

// maxDescription keeps one wordy lesson from crowding out the rest.
const maxDescription = 400

// A Layout fits notices and notes into one budget.
type Layout struct {
	Budget int
	// Size measures text as the client does. The default counts UTF-16 units.
	Size func(string) int

	library  *memory.Library
	messages templates.Messages
}

// NewLayout returns the layout that a memory's settings ask for.
func NewLayout(lib *memory.Library) Layout {
	settings := &lib.Rules().Settings
	l := Layout{Budget: settings.Recall.Budget, Size: utf16Size, library: lib, messages: templates.MessagesFor(settings)}
	if l.Budget <= 0 || l.Budget > ClientCap {
		l.Budget = ClientCap
	}
	return l
}

func utf16Size(s string) (size int) {
	for _, r := range s {
		size += utf16.RuneLen(r)
	}
	return size
}

// A Page is what goes to the agent.
type Page struct {
	Text    string // empty if there is nothing to say
	Shown   []Note
	Omitted int // notes that were only counted
}

// Lessons lists the lessons on the page, best first. Never nil.
func (p Page) Lessons() []memory.Item {
	items := []memory.Item{}
	for _, note := range p.Shown {
		if note.Lesson != nil {
			items = append(items, *note.Lesson)
		}
	}
	return items
}

// Compose lays out notices, then notes, each in the order given. What does not
// fit is counted.
func (l Layout) Compose(notices []string, notes []Note) Page {
	notes = Merge(notes)
	room := l.Budget
	if len(notes) > 0 {
		// Many notices must leave room to say that there are notes.
		room -= min(l.Size(l.notesFrame(len(notes)))+maxDescription, l.Budget/2)
	}
	text := l.noticeBlock(notices, room)
	page := l.notesBlock(notes, l.Budget-l.Size(text))
	page.Text = strings.TrimSuffix(text+page.Text, "\n")
	return page
}

func (l Layout) noticeBlock(notices []string, room int) string {
	notices = slices.DeleteFunc(slices.Clone(notices), func(notice string) bool { return notice == "" })
	if len(notices) == 0 {
		return ""
	}
	more := func(n int) string { return l.messages.Text("notices.more", "count", n) + "\n" }
	room -= l.Size(noticeOpen + noticeClose)
	if len(notices) > 1 {
		room -= l.Size(more(len(notices)))
	}
	if room <= 0 {
		return ""
	}
	text, omitted := "", 0
	for i, notice := range notices {
		line := Inert(notice) + "\n"
		if i == 0 {
			line = l.cut(line, room)
		}
		if size := l.Size(line); size <= room {
			text, room = text+line, room-size
		} else {
			omitted++
		}
	}
	if omitted > 0 {
		text += more(omitted)
	}
	return noticeOpen + text + noticeClose
}

func (l Layout) notesFrame(omitted int) string {
	return notesOpen + l.messages.Text("notes.intro") + "\n" + l.messages.Text("notes.more", "count", omitted) + "\n" + notesClose
}

func (l Layout) notesBlock(notes []Note, room int) (page Page) {
	if len(notes) == 0 {
		return page
	}
	room -= l.Size(l.notesFrame(len(notes)))
	var entries []string
	for _, note := range notes {
		if note.Surplus || room < 0 {
			page.Omitted++
			continue
		}
		entry := l.headline(note)
		if len(entries) == 0 || note.Lesson == nil && l.Size(entry) > l.Budget/4 {
			entry = l.cut(entry, room*3/4)
		}
		if size := l.Size(entry); size > room || entry == "" {
			page.Omitted++
			continue
		}
		entries, page.Shown, room = append(entries, entry), append(page.Shown, note), room-l.Size(entry)
		// The best lesson's body matters more than the tenth's description.
		if len(page.Shown) == 1 {
			entries[0] += l.body(note, room*2/3)
			room -= l.Size(entries[0]) - l.Size(entry)
		}
	}
	hasBody := len(entries) > 0 && page.Shown[0].Lesson != nil && entries[0] != l.headline(page.Shown[0])
	for i, note := range page.Shown {
		if note.Lesson != nil && entries[i] == l.headline(note) && (note.Whole || !hasBody) {
			body := l.body(note, room)
			entries[i], room, hasBody = entries[i]+body, room-l.Size(body), hasBody || body != ""
		}
	}
	if page.Omitted > 0 {
		entries = append(entries, l.messages.Text("notes.more", "count", page.Omitted)+"\n")
	}
	if len(page.Shown) > 0 || room >= 0 && slices.ContainsFunc(notes, func(n Note) bool { return !n.Surplus }) {
		page.Text = notesOpen + l.messages.Text("notes.intro") + "\n" + strings.Join(entries, "") + notesClose
	}
	return page
}

func (l Layout) headline(n Note) string {
	if n.Lesson == nil {
		return "- " + oneLine(n.Heading) + "\n" + quoted(n.Text)
	}
	return "- " + oneLine(n.Lesson.ID+" ("+n.Lesson.File+"): "+shorten.Line(n.Lesson.Description, maxDescription)+because(n)+l.unlanded(n.Lesson.Unlanded)+l.doubt(n.Lesson.CodeChanged)) + "\n"
}

// doubt marks a lesson whose anchored code has changed.
func (l Layout) unlanded(branch string) string {
	if branch == "" {
		return ""
	}
	return " " + l.messages.Text("notes.unlanded", "branch", shorten.Line(branch, 100))
}

func (l Layout) doubt(c *memory.CodeChange) string {
	if c == nil {
		return ""
	}
	id := "notes.changed"
	if c.Commit == "" {
		id = "notes.changed_here"
	}
	return " " + l.messages.Text(id, "file", shorten.Line(c.File, 200), "since", cmp.Or(shorten.Line(c.Since, 41), "?"), "commit", c.Commit)
}

// body returns a lesson's text if it fits. One that was asked for whole is cut to fit.
func (l Layout) body(n Note, room int) string {
	if n.Lesson == nil || n.Brief || room <= 0 {
		return ""
	}
	text := n.Lesson.ShortBody
	if text == "" && n.Whole {
		if d, err := l.library.Load(*n.Lesson); err == nil {
			text = d.Body
		}
	}
	if strings.TrimSpace(text) == n.Lesson.Description {
		return ""
	}
	text = quoted(text)
	if n.Whole {
		return l.cut(text, room)
	} else if l.Size(text) > room {
		return ""
	}
	return text
}

// cut shortens text to fit, and says that it did.
func (l Layout) cut(text string, room int) string {
	if l.Size(text) <= room {
		return text
	}
	mark := "\n  " + l.messages.Text("notes.cut") + "\n"
	room -= l.Size(mark)
	for at, r := range text {
		room -= l.Size(string(r))
		if room < 0 {
			if at == 0 {
				return ""
			}
			return text[:at] + mark
		}
	}
	return text
}
