package recall

import (
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/rules"
	"gitmem/templates"
)

// This file has the steps around [Decide] that the hooks and a [Trial] both take, so that the two agree.

// Instruction returns the notice at a start that says how to record a lesson.
func Instruction(lib *memory.Library, c *client.Client) string {
	messages := templates.MessagesFor(&lib.Rules().Settings)
	switch {
	case lib.Link().Guest:
		return messages.Text("start.instructions_guest")
	case c.OwnsMemory:
		return messages.Text("start.instructions", "dir", lib.LessonsDir())
	}
	return messages.Text("start.instructions_mcp")
}

// TeamNotes returns the notice at a start that the team has written, or "".
func TeamNotes(lib *memory.Library) string {
	return strings.Join(lib.Rules().Settings.Start.Notes, "\n")
}

// SubjectOfBranch returns the words of a branch's name, for [Event.Subject]. A trunk has none.
func SubjectOfBranch(branch string) string {
	if slices.Contains([]string{"main", "master", "trunk", "develop"}, branch) {
		return ""
	}
	return strings.NewReplacer("/", " ", "-", " ", "_", " ").Replace(branch)
}

// LoadedBy returns the [Event.Loads] of a client that works in lib's project.
func LoadedBy(c *client.Client, lib *memory.Library) func(memory.Item) bool {
	return func(item memory.Item) bool { return c.Instructions.Loads(lib.Root(), item.ImportedFrom) }
}

// Take takes what a client's tool call does. A shell command starts in dir.
func (l *Locator) Take(sent *client.Event, dir string) {
	switch sent.Tool {
	case client.ReadTool:
		l.Read(sent.Files...)
		l.Search(sent.Searched...)
	case client.EditTool:
		l.Edit(sent.Edits...)
	case client.ShellTool:
		l.Run(dir, sent.Command)
	default:
	}
}

// CallEvent returns the event for a client's tool call, which a [Locator] has worked out.
func CallEvent(moment Moment, sent *client.Event, call Call) Event {
	return Event{
		Moment: moment, Call: call, Arguments: string(sent.Arguments), Failed: sent.Failed,
		Delegates: sent.Tool == client.AgentTool, ByReadTool: sent.Tool == client.ReadTool,
	}
}

// withholdLoaded takes out the lessons that were imported from files which the
// client loads by itself. A client loads one that has paths only when its read
// tool opens such a file, so until then gitmem still gives it, as for a shell edit.
// A line of when always fires: it was written because such a file is not heeded at that moment.
func (d *decider) withholdLoaded() {
	var loaded []Note
	d.Notes = slices.DeleteFunc(slices.Clone(d.Notes), func(n Note) bool {
		l := n.Lesson
		byWhen := n.Trigger != nil && n.Trigger.Key() == rules.WhenKey
		if l == nil || n.Rule != "" || byWhen || len(l.Paths) > 0 && !d.event.ByReadTool || !d.event.Loads(*l) {
			return false
		}
		loaded = append(loaded, n)
		return true
	})
	for _, note := range loaded {
		// One with paths has been loaded just now, which is as good as shown.
		if !note.Lesson.HasWhen() || len(note.Lesson.Paths) > 0 {
			d.Loaded = append(d.Loaded, note.Key())
		}
		d.Paused = slices.DeleteFunc(d.Paused, func(key string) bool { return key == note.PauseKey() })
		d.withhold(note, loadedByClient)
	}
	if len(loaded) > 0 && d.Force == rules.Pause && len(d.Paused) == 0 {
		d.Force = rules.Show
	}
}

// Refusal returns the notice that leads the reply to a refused call, or "".
func (d Decision) Refusal(messages templates.Messages) string {
	switch {
	case d.Unjudged:
		return messages.Text("deny.unjudged")
	case d.Force == rules.Deny:
		return messages.Text("deny.intro")
	case d.Force == rules.Pause:
		return messages.Text("pause.intro")
	}
	return ""
}

// HoldUp returns the notice that leads the notes at a turn's end, or "". hidden are
// the files that changed in the turn although no call showed it.
func (d Decision) HoldUp(messages templates.Messages, hidden []string) string {
	var unseen []string
	for _, note := range d.Notes {
		unseen = append(unseen, note.Files...)
	}
	unseen = slices.DeleteFunc(unseen, func(file string) bool {
		return slices.ContainsFunc(d.Progress.Owed, func(o rules.Owed) bool { return o.File == file }) &&
			!slices.Contains(hidden, file)
	})
	slices.Sort(unseen)
	switch {
	case len(unseen) > 0:
		return messages.Text("edits.after", "files", messages.List(slices.Compact(unseen)))
	case len(d.Notes) > 0:
		return messages.Text("stop.notes")
	}
	return ""
}
