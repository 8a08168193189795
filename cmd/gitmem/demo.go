package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gitmem/internal/memory"
	"gitmem/internal/term"
	"gitmem/templates"
)

// demoCmd plays three agent sessions against the real hooks, in a temporary project. Only the user
// and the agent are scripted: whatever gitmem says in a scene is what the hooks answered.
type demoCmd struct {
	Keep bool `help:"Leave the temporary project in place, to try commands in."`
	jsonFlag
}

func (c *demoCmd) Run(e *env) (err error) {
	folder, err := os.MkdirTemp("", "gitmem-demo-")
	if err != nil {
		return err
	}
	defer func() {
		if !c.Keep || err != nil {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}()
	defer isolate(folder)()
	s, err := newStage(e.ctx, folder)
	if err != nil {
		return err
	}
	s.recordLesson()
	s.stopRelapse()
	s.answerQuestion()
	s.staySilent()
	s.pauseEdit()
	if s.err != nil {
		return s.err
	}
	if c.Keep {
		s.Folder, s.Project = folder, s.root
	}
	return e.print(c.jsonFlag, s.play, func() { e.printPlay(s.play) })
}

const (
	demoLesson           = "webhook-raw-body"
	buggyCode, fixedCode = "JSON.stringify(req.body)", "req.rawBody"
)

func (s *stage) editHandler(from, to string) demoPayload {
	file := filepath.Join(s.root, "api", "webhook.js")
	s.say(byAgent, "Edit "+file+": "+from+" → "+to)
	return demoPayload{Tool: "Edit", Input: toolInput{File: file, Old: from, New: to}}
}

func (s *stage) recordLesson() {
	s.begin("The agent fixes a bug, and writes down why")
	s.startSession("monday")
	edit := s.editHandler(buggyCode, fixedCode)
	code, err := os.ReadFile(edit.Input.File)
	s.check(err)
	s.callTool(edit, strings.Replace(string(code), buggyCode, fixedCode, 1))

	text, err := templates.Demo.ReadFile("demo/new-lesson.md")
	s.check(err)
	file := filepath.Join(s.lessons, demoLesson+".md")
	s.say(byAgent, "Write "+file+"\n"+string(text))
	s.write(file, string(text))

	m, err := memory.Open(s.root, memory.Options{})
	if err != nil {
		s.check(err)
		return
	}
	defer m.Close()
	log, err := m.Log(s.ctx, memory.LogQuery{Lesson: demoLesson})
	s.check(err)
	if s.require(len(log) > 0, "the lesson was not committed") {
		s.remark(fmt.Sprintf("commits it: %.7s %s, session %s", log[0].Commit, log[0].Subject, log[0].Session))
	}
}

func (s *stage) stopRelapse() {
	s.begin("In a new session, an edit that undoes the fix is stopped")
	s.startSession("wednesday")
	refusal := s.hook("PreToolUse", s.editHandler(fixedCode, buggyCode)).Refusal
	s.require(strings.Contains(refusal, demoLesson), "the edit was not paused")
	s.quote(refusal)
}

func (s *stage) answerQuestion() {
	s.begin("The lesson also comes back when a question calls for it")
	s.startSession("friday")
	notes := s.prompt("Why does the new webhook handler get a signature mismatch?")
	s.require(strings.Contains(notes, demoLesson), "the lesson was not recalled")
	s.quote(notes)
}

func (s *stage) staySilent() {
	s.begin("What does not matter is left out")
	s.require(s.prompt("Make the logo in the footer a little smaller.") == "", "an unrelated prompt was answered")
	s.remark("says nothing")
}

func (s *stage) pauseEdit() {
	s.begin("A lesson with paths pauses the first edit there")
	file := filepath.Join(s.root, "db", "migrations", "0007_orders.sql")
	s.say(byAgent, "Edit "+file)
	refusal := s.hook("PreToolUse", demoPayload{Tool: "Edit", Input: toolInput{File: file}}).Refusal
	s.require(refusal != "", "the edit was not paused")
	s.quote(refusal)
	s.hook("PostToolBatch", demoPayload{})

	file = filepath.Join(filepath.Dir(file), "0008_order_notes.sql")
	s.say(byAgent, "Write "+file)
	s.write(file, "ALTER TABLE orders ADD COLUMN note text;\n")
	s.remark("lets it pass")
}

func (e *env) printPlay(p play) {
	e.printf("A temporary web shop with %s in its memory.\n", count(p.Lessons, "lesson"))
	e.printf("The agent is scripted; the hooks and git are real.\n")
	for i, scene := range p.Scenes {
		e.stdout.Styled(term.Bold, "\n%d. %s\n", i+1, scene.Title)
		for _, line := range scene.Lines {
			e.printSceneLine(line)
		}
	}
	if p.Project == "" {
		e.printf("\nNothing was left behind; `gitmem demo --keep` leaves the project to play with.\n")
		e.printf("To start for real, run `gitmem init` in a repository of yours.\n")
		return
	}
	e.printf("\nThe project is kept. Try:\n")
	quoted, err := syntax.Quote(p.Project, syntax.LangPOSIX)
	if err != nil {
		quoted = p.Project
	}
	for _, command := range []string{"list", "log", "recall how do we deploy to production", "ui"} {
		e.printf("  gitmem -C %s %s\n", quoted, command)
	}
	e.printf("Delete %s when you are done.\n", p.Folder)
}

// demoWidth is the width of the demo's text. With the column of speakers it fills a terminal of 80.
const demoWidth = 69

func (e *env) printSceneLine(line sceneLine) {
	colour := map[string]term.Style{byUser: term.Bold, byAgent: term.Yellow, byGitmem: term.Green}[line.Who]
	who := line.Who
	for paragraph := range strings.SplitSeq(line.Text, "\n") {
		for _, row := range wrap(paragraph, demoWidth) {
			e.stdout.Styled(colour, "%8s │ ", who)
			who = ""
			if line.Remark {
				e.stdout.Styled(term.Dim, "(%s)\n", row)
			} else {
				e.printf("%s\n", row)
			}
		}
	}
}

// wrap breaks a line at spaces, and indents the later rows under its text.
func wrap(line string, width int) (rows []string) {
	indent := strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " ->")))
	for len(line) > width {
		at := strings.LastIndexByte(line[:width+1], ' ')
		if at <= len(indent) {
			break
		}
		rows, line = append(rows, line[:at]), indent+line[at+1:]
	}
	return append(rows, line)
}
