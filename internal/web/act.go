package web

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/rules"
)

// An act is something that a session does or meets, as a person types it into the Try view.
type act struct {
	On   string `json:"on"` // a trigger of the rule language, or onStart
	Text string `json:"text"`
}

const onStart = "start"

// eventOf returns the event that the hooks would get for an act.
func (c *call) eventOf(a act) (recall.Event, error) {
	if a.On == onStart {
		return recall.Event{Moment: recall.AtStart}, nil
	}
	kind, known := rules.KindNamed(a.On)
	if !known || !kind.HasSubject() {
		return recall.Event{}, badRequest(
			"on: %q is not prompt, read, edit, command, error, step, tool, answer or start", a.On)
	}
	subject, rest, err := a.split(kind)
	if err != nil {
		return recall.Event{}, err
	}
	lib, root := c.memory.Library, c.memory.Root()
	event, err := recall.EventFor(c.ctx, lib, root, kind, subject)
	if err != nil {
		return event, badRequest("%q is not a path inside the project", subject)
	}
	removed, added := sidesOf(rest)
	if kind.IsChange() {
		event.Changes[0].Removed, event.Changes[0].Added = removed, added
	}
	// A tool call takes the way that a real one does, by which the disk tells whether its file is new.
	sample := client.Sample{Dir: root}
	var sent *client.Event
	switch inProject := lib.Project != nil; {
	case kind == rules.Read && inProject:
		sent, err = sample.Read(filepath.Join(root, event.Read[0]))
	case kind == rules.Edit && inProject:
		sent, err = sample.Edit(filepath.Join(root, event.Edited[0]), removed, added)
	case kind == rules.Command:
		sent, err = sample.Run(subject)
	case kind == rules.Tool:
		sent, err = sample.Call(subject, []byte(cmp.Or(strings.TrimSpace(rest), "{}")))
	default:
		return event, nil
	}
	if err != nil {
		return event, requestError{err}
	}
	l := recall.NewLocator(c.ctx, lib)
	if lib.Project != nil || sent.Tool == client.ShellTool {
		l.Take(sent, sent.Cwd)
	}
	return recall.CallEvent(recall.BeforeCall, sent, l.Call(sent.ToolName, sent.MCPTool)), nil
}

// split returns what an act is about, and the rest of its text: an edit's lines, or a tool's arguments.
func (a act) split(kind rules.Kind) (subject, rest string, err error) {
	text := strings.TrimSpace(strings.ReplaceAll(a.Text, "\r\n", "\n"))
	switch {
	case kind.IsChange(), kind == rules.Read:
		subject, rest, _ = strings.Cut(text, "\n")
		if subject == "" || kind != rules.Read && strings.ContainsAny(subject[:1], "+-") {
			err = badRequest("put the file's path on the first line, such as src/main.go")
		} else if kind == rules.Read && rest != "" {
			err = badRequest("give the path of one file")
		}
		return strings.TrimSpace(subject), rest, err
	case kind == rules.Tool:
		end := strings.IndexAny(text+" ", " \n{")
		if end == 0 {
			err = badRequest("put the tool's name first, and then its arguments")
		}
		return text[:end], text[end:], err
	case kind == rules.Step:
		if names := rules.StepNames(); !slices.Contains(names, text) {
			err = badRequest("a step is one of %s", strings.Join(names, ", "))
		}
		return text, "", err
	}
	return a.Text, "", nil
}

// sidesOf returns the text that an edit removes and adds, from lines that are marked as in a diff.
// If none is marked, all are added, since that is how people paste new code.
func sidesOf(lines string) (removed, added string) {
	for line := range strings.Lines(lines + "\n") {
		if text, ok := strings.CutPrefix(line, "-"); ok {
			removed += text
		} else if text, ok := strings.CutPrefix(line, "+"); ok {
			added += text
		}
	}
	if removed+added == "" && lines != "" {
		added = lines + "\n"
	}
	return removed, added
}
