package recall

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/templates"
)

// ClientCap is just under the 10,000 characters past which clients cut a hook's output.
const ClientCap = 9500

// gitmem's own words go in one frame, and text that others wrote in another.
const (
	noticeOpen, noticeClose = "<gitmem-notice>\n", "</gitmem-notice>\n"
	notesOpen, notesClose   = "<gitmem-notes>\n", "</gitmem-notes>\n"
)

const (
	// maxDescription keeps one wordy lesson from crowding out the rest.
	maxDescription = 400
	maxBrief       = 160 // of a brief note's description, or a section's heading
	maxQuoted      = 800 // of a section
	maxWhenBodies  = 700 // of all the bodies that when brings to one page
	minQuoted      = 200 // less of a body than this is not worth quoting
)

// These keys record that a context has been told what the notes' frame means, and where lessons are.
const (
	explainedKey = "frame:notes"
	directedKey  = "frame:folder"
)

// A Layout fits notices and notes into one budget.
type Layout struct {
	Budget int
	// Size measures text as the client does. [NewLayout] counts UTF-16 units.
	Size func(string) int
	// Shown is what the context has been shown before; see [Page.Record]. It may be nil.
	Shown map[string]bool

	library  *memory.Library
	folder   string // of the lessons; empty before init
	messages templates.Messages
}

// NewLayout returns the layout that a memory's settings ask for.
func NewLayout(lib *memory.Library) Layout {
	settings := &lib.Rules().Settings
	l := Layout{Budget: settings.Recall.Budget, Size: utf16Size, library: lib}
	l.messages = templates.MessagesFor(settings)
	if lib.Initialized() {
		l.folder = lib.LessonsDir()
	}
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

	given []string // the keys of what it holds beyond its notes' lines
}

// Record adds all that the page gives to what a context has been shown.
func (p Page) Record(shown map[string]bool) {
	for _, note := range p.Shown {
		shown[note.Key()] = true
	}
	for _, key := range p.given {
		shown[key] = true
	}
}

// CountHints tells the memory which lessons were guessed, so that it can learn from their use.
func (p Page) CountHints(lib *memory.Library) (err error) {
	for _, note := range slices.Backward(p.Shown) { // the best is then the latest
		if note.Lesson != nil && note.Strength > 0 {
			owner := cmp.Or(note.From, lib)
			err = errors.Join(err, owner.SaveUse(owner.UseOf(*note.Lesson).Hinted(note.Strength)))
		}
	}
	return err
}

// Lessons lists the lessons on the page, best first, but for those that are only listed or are
// another project's. Never nil.
func (p Page) Lessons() []memory.Item {
	items := []memory.Item{}
	for _, note := range p.Shown {
		if note.Lesson != nil && note.From == nil && !note.Listed {
			items = append(items, *note.Lesson)
		}
	}
	return textutil.UniqueBy(items, memory.Item.Key)
}

// Compose lays out notices, then notes, then the list of a start, each in the order
// given. What does not fit is counted.
func (l Layout) Compose(notices []string, notes []Note) Page {
	notes = merge(slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.Listed }), notes)
	room := l.Budget
	if len(notes) > 0 {
		// Many notices must leave room to say that there are notes.
		room -= min(l.Size(l.notesFrame(notes))+maxDescription, l.Budget/2)
	}
	text := l.noticeBlock(notices, room)
	namesFolder := l.folder != "" && strings.Contains(text, l.folder+"/NAME.md") // as the instruction at a start does
	if namesFolder {
		l.folder = ""
	}
	page := l.notesBlock(notes, l.Budget-l.Size(text))
	if namesFolder {
		page.given = append(page.given, directedKey)
	}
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

// notesFrame returns the frame around the notes at its longest, to reserve room for it.
func (l Layout) notesFrame(notes []Note) string {
	more := l.messages.Text("notes.more", "count", len(notes)) + "\n"
	return notesOpen + l.intro(true) + l.directions(notes) + more + notesClose
}

// directions tells a context, with its first lesson, how to open one.
func (l Layout) directions(notes []Note) string {
	if l.Shown[directedKey] || !slices.ContainsFunc(notes, func(n Note) bool { return n.Lesson != nil }) {
		return ""
	}
	if l.folder == "" {
		return l.messages.Text("notes.show") + "\n"
	}
	return l.messages.Text("notes.folder", "dir", l.folder) + "\n"
}

// intro says that notes are not orders. A context is told so in full once, and later
// reminded only beside quoted text, which could read like an order.
func (l Layout) intro(quotes bool) string {
	switch {
	case !l.Shown[explainedKey]:
		return l.messages.Text("notes.intro") + "\n"
	case quotes:
		return l.messages.Text("notes.reminder") + "\n"
	}
	return ""
}

// An entry is a note as the page has it.
type entry struct {
	headline, body string
}

// notesBlock lays out as many notes' lines as fit, and gives what room is left to their bodies.
func (l Layout) notesBlock(notes []Note, room int) (page Page) {
	if len(notes) == 0 {
		return page
	}
	room -= l.Size(l.notesFrame(notes))
	// A step may have many lessons, and comes in every session. Their lines say what to do,
	// so their bodies share a small room.
	whenRoom := maxWhenBodies
	bodyOf := func(n Note, room int) string {
		if !n.Whole || n.Trigger == nil || n.Trigger.Key() != rules.WhenKey {
			return l.body(n, room)
		}
		n.Whole = whenRoom >= minQuoted
		body := l.body(n, min(room, whenRoom))
		whenRoom -= l.Size(body)
		return body
	}
	var entries []entry
	for _, note := range notes {
		if note.Surplus || room < 0 {
			page.Omitted++
			continue
		}
		e := entry{headline: l.headline(note)}
		if len(entries) == 0 || note.Lesson == nil && l.Size(e.headline) > l.Budget/4 {
			e.headline = l.cut(e.headline, room*3/4)
		}
		if e.headline == "" || l.Size(e.headline) > room {
			page.Omitted++
			continue
		}
		room -= l.Size(e.headline)
		// The best lesson's body matters more than the tenth's description.
		if len(entries) == 0 {
			e.body = bodyOf(note, room*2/3)
			room -= l.Size(e.body)
		}
		entries = append(entries, e)
		page.Shown = append(page.Shown, note)
	}
	if len(entries) == 0 && (room < 0 || !slices.ContainsFunc(notes, func(n Note) bool { return !n.Surplus })) {
		return page
	}
	var text strings.Builder
	hasBody := false
	for i, note := range page.Shown {
		e := entries[i]
		if e.body == "" && (note.Whole || !hasBody) && e.headline == l.headline(note) {
			e.body = bodyOf(note, room)
			room -= l.Size(e.body)
		}
		if e.body != "" {
			hasBody = true
			page.given = append(page.given, l.bodyKeys(note, e.body)...)
		}
		text.WriteString(e.headline + e.body)
	}
	if page.Omitted > 0 {
		text.WriteString(l.messages.Text("notes.more", "count", page.Omitted) + "\n")
	}
	intro, directions := "", l.directions(page.Shown)
	// The words of a rule that denies are the team's, reviewed with its code, and they are orders.
	if slices.ContainsFunc(page.Shown, func(n Note) bool { return n.Action != rules.Deny || n.Lesson != nil }) {
		intro = l.intro(strings.Contains(text.String(), "\n  >"))
		page.given = append(page.given, explainedKey)
	}
	if directions != "" {
		page.given = append(page.given, directedKey)
	}
	page.Text = notesOpen + intro + directions + text.String() + notesClose
	return page
}

// bodyKeys names what a context need not be given again once it has a note's body.
func (l Layout) bodyKeys(n Note, body string) []string {
	switch {
	case n.From != nil:
		return nil
	case n.Part != nil && !n.Whole:
		return []string{sectionKey(n.Lesson, n.Part.Section)}
	case strings.HasSuffix(body, l.cutMark()):
		return nil
	}
	return []string{wholeKey(n.Lesson)}
}

func (l Layout) headline(n Note) string {
	if n.Lesson == nil {
		return "- " + oneLine(n.Heading) + "\n" + quoted(n.Text)
	}
	about := textutil.Shorten(n.Lesson.Description, maxDescription)
	if n.Listed {
		about = gist(n)
	} else if n.Brief || n.Part != nil {
		about = textutil.Shorten(about, maxBrief)
	}
	if heading := n.Part.name(); heading != "" && heading != n.Lesson.Description {
		about += " " + l.messages.Text("notes.section", "heading", textutil.Shorten(heading, maxBrief))
	}
	if n.Evidence != "" {
		about += " [" + n.Evidence + "]"
	}
	about += because(n) + l.unlanded(n.Lesson.Unlanded) + l.codeChanged(n.Lesson.CodeChanged)
	return "- " + oneLine(l.nameOf(n)+": "+about) + "\n"
}

// nameOf returns what the agent can open a note's lesson by.
func (l Layout) nameOf(n Note) string {
	switch {
	case n.From != nil:
		return n.Lesson.ID + " (" + n.Lesson.File + ")"
	case l.library.Owns(*n.Lesson):
		return n.Lesson.ID
	}
	return n.Lesson.Key()
}

// unlanded marks a lesson whose work this checkout lacks.
func (l Layout) unlanded(branch string) string {
	if branch == "" {
		return ""
	}
	return " " + l.messages.Text("notes.unlanded", "branch", textutil.Shorten(branch, 100))
}

// codeChanged marks a lesson whose code has changed, or has lost something that the lesson names.
func (l Layout) codeChanged(c *memory.CodeChange) string {
	if c == nil {
		return ""
	}
	if c.Name != "" {
		id := "notes.gone"
		if c.Successor != "" {
			id = "notes.renamed"
		}
		return " " + l.messages.Text(id, "name", c.Name, "commit", cmp.Or(c.Commit, "HEAD"),
			"other", textutil.Shorten(c.Successor, 200))
	}
	id := "notes.changed"
	if c.Commit == "" {
		id = "notes.changed_here"
	}
	since := cmp.Or(textutil.Shorten(c.Since, 41), "?")
	return " " + l.messages.Text(id, "file", textutil.Shorten(c.File, 200), "since", since, "commit", c.Commit)
}

// body returns a lesson's text if it fits. One that was asked for whole is cut to
// fit, and so is a section.
func (l Layout) body(n Note, room int) string {
	if n.Lesson == nil || n.Brief || room <= 0 {
		return ""
	}
	if n.Part != nil && !n.Whole {
		return l.cut(quoted(n.Part.Body()), min(room, maxQuoted))
	}
	text := n.Lesson.ShortBody
	if text == "" && n.Whole {
		if d, err := cmp.Or(n.From, l.library).Load(*n.Lesson); err == nil {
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

func (l Layout) cutMark() string { return "\n  " + l.messages.Text("notes.cut") + "\n" }

// cut shortens text to fit, and says that it did.
func (l Layout) cut(text string, room int) string {
	if l.Size(text) <= room {
		return text
	}
	mark := l.cutMark()
	room -= l.Size(mark)
	for at, r := range text {
		room -= l.Size(string(r))
		if room < 0 {
			if at == 0 {
				return ""
			}
			const longestWord = 30 // bytes
			if space := strings.LastIndexAny(text[:at+1], " \n"); space > max(0, at-longestWord) {
				at = space
			}
			return text[:at] + mark
		}
	}
	return text
}

func oneLine(text string) string { return Inert(textutil.Squeeze(text)) }

// quoted marks every line as someone's text, so that none can pass for the
// start of a message.
func quoted(text string) string {
	var out strings.Builder
	for line := range strings.Lines(Inert(strings.TrimSpace(text))) {
		out.WriteString(strings.TrimRight("  > "+line, " \n") + "\n")
	}
	return out.String()
}

// Inert disarms what could close gitmem's frame or pose as the client's own
// markup. Ordinary code such as <div> or Vec<T> stays as it is.
func Inert(s string) string {
	s = textutil.Clean(s)
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "<")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		s = after
		if looksLikeMarkup(after) {
			out.WriteString("&lt;")
		} else {
			out.WriteByte('<')
		}
	}
}

func looksLikeMarkup(afterBracket string) bool {
	name := strings.ToLower(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, afterBracket[:min(len(afterBracket), 96)]))
	name = strings.TrimLeft(name, "/ \t\n")
	return slices.ContainsFunc([]string{
		"gitmem", "system", "assistant", "human", "user>", "user-", "user_", "developer", "instructions", "important",
		"task-notification", "function_", "tool_", "invoke", "antml", "command-", "local-command", "hook_", "session_",
		"environment_", "untrusted_", "|",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
