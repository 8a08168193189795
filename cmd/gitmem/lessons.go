package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/session"
	"gitmem/internal/term"
	"gitmem/internal/textutil"
)

type addCmd struct {
	ID          string   `name:"id" help:"The lesson's id; made from the description by default."`
	Description string   `short:"d" help:"One line that says what to do, and when. By default the text, if that is one line in quotes."`
	Type        string   `help:"Such as feedback, project, reference or user."`
	Topic       string   `help:"Its section in the catalog."`
	Path        []string `sep:"none" placeholder:"GLOB" help:"Show it when the agent reads or edits such files."`
	Command     []string `sep:"none" placeholder:"PHRASE" help:"Pause such a command once, to show it."`
	Keyword     []string `sep:"none" placeholder:"WORD" help:"Another word or phrase that should find it."`
	Anchor      []string `sep:"none" placeholder:"FILE[:FROM-TO]" help:"Flag it when this code changes."`
	Supersedes  []string `sep:"none" placeholder:"ID" help:"Close this lesson in the same commit."`
	ValidAt     string   `placeholder:"DATE" help:"When it became true."`
	Project     string   `placeholder:"NAME" help:"Limit it to one project of a pooled memory."`
	Scope       string   `enum:",branch" default:"" placeholder:"branch" help:"Hold it back in checkouts that lack this branch's work."`
	Pinned      bool     `help:"Load it at every session start."`
	Private     bool     `help:"Keep it out of the shared history."`
	Sensitive   bool     `help:"Private, and never shown by a hook."`
	Body        []string `arg:"" optional:"" help:"The text, or - for standard input."`
	jsonFlag
}

func (c *addCmd) Run(e *env) (err error) {
	l := lesson.Lesson{
		ID: c.ID, Description: c.Description, Type: c.Type, Topic: c.Topic, Project: c.Project, Scope: c.Scope, Keywords: c.Keyword,
		Paths: c.Path, Commands: c.Command, Supersedes: c.Supersedes, Private: c.Private, Sensitive: c.Sensitive, Pinned: c.Pinned,
	}
	var opts memory.AddOptions
	opts.Dir, err = os.Getwd()
	if err != nil {
		return err
	}
	l.ValidAt, err = dateFlag("--valid-at", c.ValidAt)
	if err != nil {
		return err
	}
	l.Anchors, err = anchorFlags(c.Anchor)
	if err != nil {
		return err
	}
	l.Body, err = e.words(c.Body, lesson.MaxSize)
	if err != nil {
		return err
	}
	if l.Description == "" {
		l.Description, l.Body = strings.TrimSpace(l.Body), ""
		// Bare words may be file names, typed as for git add.
		if len(c.Body) != 1 || !strings.Contains(l.Description, " ") || strings.Contains(l.Description, "\n") {
			return usagef("give the lesson as one sentence in quotes, or sum it up with --description")
		}
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	opts.Edited = session.JustEdited(m.Local(), cmp.Or(session.CommandCall(os.Args).Take(m.Local()), m.Session()))
	written, err := m.Add(e.ctx, l, opts)
	if err != nil {
		return err
	}
	e.surveyBriefly(m)
	if len(c.Body) == 0 && e.piped {
		e.warn(errors.New("the lesson has no body; standard input is read only if the body is given as -"))
	}
	return e.printWritten(c.jsonFlag, "Added", written)
}

// surveyBriefly lets a small project's new lessons be weighed against its code
// at once. A large project is left to the next session's start.
func (e *env) surveyBriefly(m *memory.Memory) {
	ctx, cancel := context.WithTimeout(e.ctx, 250*time.Millisecond)
	defer cancel()
	_ = m.Survey(ctx) // the background job reports a failure
}

func (e *env) printWritten(f jsonFlag, verb string, w memory.Written) error {
	return e.print(f, w, func() {
		for _, advice := range w.Advice {
			e.warn(errors.New(advice))
		}
		if w.Existing {
			verb = "Already stored as"
		}
		e.printf("%s %s%s%s\n", verb, w.ID, when(w.Private, " (private)"), when(w.Merged, ", merged with the changes made since your base"))
	})
}

type showCmd struct {
	ID  string `arg:"" help:"An id, or a unique stem or name."`
	Raw bool   `help:"Print the file byte for byte, unless the output is a terminal."`
	viewFlags
	jsonFlag
}

func (c *showCmd) Run(e *env) error {
	view, err := c.view()
	if err != nil {
		return err
	}
	m, err := e.memory()
	if err != nil {
		return err
	}
	d, err := m.Get(e.ctx, c.ID, view)
	if err != nil {
		return err
	}
	if err := m.NoteOpened(d.Item); err != nil {
		e.warn(err)
	}
	if c.Raw && !c.JSON && !term.Is(e.stdout.Raw) {
		_, err := e.stdout.Raw.Write(d.Raw)
		return err
	}
	for i := range d.Warnings {
		e.warn(&d.Warnings[i])
	}
	return e.print(c.jsonFlag, d, func() {
		if len(d.SupersededBy) > 0 {
			e.warn(fmt.Errorf("%s is superseded by %s", d.ID, strings.Join(d.SupersededBy, ", ")))
		}
		if d.Unlanded != "" {
			e.warn(fmt.Errorf("%s is unlanded: this checkout lacks the work of the branch %s", d.ID, d.Unlanded))
		}
		if d.CodeChanged != nil {
			e.warn(fmt.Errorf("%s: %s; see `gitmem stale`", d.ID, d.CodeChanged.Note()))
		}
		e.stdout.Block(strings.TrimSuffix(textutil.Readable(d.Raw), "\n") + "\n")
		if !c.Raw {
			e.printCues(d.Cues)
		}
	})
}

// printCues lists the most telling cues of each kind.
func (e *env) printCues(cues []cue.Cue) {
	const maxListed = 8
	if len(cues) > 0 {
		e.stdout.Styled(term.Dim, "\nCues, derived from the lesson:\n")
	}
	for _, kind := range []cue.Kind{cue.File, cue.Origin, cue.Name, cue.Command} {
		var texts []string
		for _, c := range cues {
			if c.Kind == kind {
				texts = append(texts, c.Text+when(c.Warned, " (warned against)"))
			}
		}
		if len(texts) > maxListed {
			texts = append(texts[:maxListed], fmt.Sprintf("and %d more", len(texts)-maxListed))
		}
		if len(texts) > 0 {
			e.printf("  %-8s %s\n", kind, strings.Join(texts, ", "))
		}
	}
}

type editCmd struct {
	ID   string `arg:"" help:"An id, or a unique stem or name."`
	Base string `placeholder:"REV" help:"The rev that your text started from; changes made since are merged in."`
	File string `placeholder:"FILE|-" help:"The whole new file. Without it, $EDITOR opens."`
	jsonFlag
}

func (c *editCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	var written memory.Written
	if c.File == "" {
		written, err = e.editInEditor(m, c.ID, c.Base)
	} else if data, readErr := e.readInput(c.File, lesson.MaxSize); readErr != nil {
		return readErr
	} else {
		written, err = m.Edit(e.ctx, memory.Source{ID: c.ID, Base: c.Base}, data)
	}
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Saved", written)
}

type retireCmd struct {
	ID        string `arg:"" help:"An id, or a unique stem or name."`
	InvalidAt string `placeholder:"DATE" help:"When it stopped being true; today by default."`
	jsonFlag
}

func (c *retireCmd) Run(e *env) error {
	invalidAt, err := dateFlag("--invalid-at", c.InvalidAt)
	if err != nil {
		return err
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Retire(e.ctx, c.ID, invalidAt)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Retired", written)
}

type rmCmd struct {
	IDs []string `arg:"" name:"id" help:"Ids, or unique stems or names."`
	jsonFlag
}

func (c *rmCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Remove(e.ctx, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Removed", written)
}

func (e *env) printIDs(f jsonFlag, verb string, written []memory.Written) error {
	type record struct {
		ID string `json:"id"`
	}
	records := make([]record, len(written))
	for i, w := range written {
		records[i].ID = w.ID
	}
	return e.print(f, records, func() {
		for _, w := range written {
			e.printf("%s %s\n", verb, w.ID)
		}
	})
}
