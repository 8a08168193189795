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
	"gitmem/internal/upkeep"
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
	s.meetMistake()
	s.pauseStep()
	s.answerQuestion()
	s.staySilent()
	s.showStats()
	if s.err != nil {
		return s.err
	}
	if c.Keep {
		s.Folder, s.Project = folder, s.root
	}
	return e.print(c.jsonFlag, s.play, func() { e.printPlay(s.play) })
}

const demoLesson = "requests-need-a-timeout"

// useRequest mends the demo's mistake in one file.
func (s *stage) useRequest(name string) {
	const mistake, mended = "fetch(", "request("
	file := filepath.Join(s.root, filepath.FromSlash(name))
	s.say(byAgent, "Edit "+file+": "+mistake+"…) → "+mended+"…)")
	code, err := os.ReadFile(file)
	s.check(err)
	edit := demoPayload{Tool: "Edit", Input: toolInput{File: file, Old: mistake, New: mended}}
	s.callTool(edit, strings.Replace(string(code), mistake, mended, 1))
}

func (s *stage) recordLesson() {
	s.begin("You correct the agent once, and it writes down when that matters")
	s.startSession("monday")
	s.prompt("Don't call fetch directly, it has no timeout. Use our request().")
	s.useRequest("api/orders.js")

	text, err := templates.Demo.ReadFile("demo/new-lesson.md")
	s.check(err)
	file := filepath.Join(s.lessons, demoLesson+".md")
	s.say(byAgent, "Write "+file+"\n"+string(text))
	answer := s.write(file, string(text))
	s.showCommit()
	s.require(strings.Contains(answer, "api/rates.js"), "the check did not find the same mistake elsewhere")
	s.quote(answer)
	s.useRequest("api/rates.js")
}

func (s *stage) showCommit() {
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

func (s *stage) meetMistake() {
	s.begin("In a new session, the same mistake in another file gets a note")
	s.startSession("wednesday")
	const code = "export const track = (parcel) => fetch(carrierUrl(parcel));\n"
	file := filepath.Join(s.root, "api", "tracking.js")
	s.say(byAgent, "Write "+file+"\n"+code)
	note := s.write(file, code)
	s.require(strings.Contains(note, demoLesson), "the edit got no note")
	s.quote(note)
	s.useRequest("api/tracking.js")
}

func (s *stage) pauseStep() {
	s.begin("A step that cannot be taken back is paused once")
	refusal := s.run("git push")
	s.require(strings.Contains(refusal, "test-before-push"), "the push was not paused")
	s.quote(refusal)
	s.require(s.run("npm test")+s.run("git push") == "", "the second push was paused")
	s.remark("lets it pass")
	s.hook("Stop", demoPayload{})
}

func (s *stage) answerQuestion() {
	s.begin("A lesson also comes back when a question calls for it")
	s.startSession("friday")
	notes := s.prompt("Why did a customer get a double refund after a gateway timeout?")
	s.require(strings.Contains(notes, "refunds-need-a-key"), "the lesson was not recalled")
	s.quote(notes)
}

func (s *stage) staySilent() {
	s.begin("What does not matter is left out")
	s.require(s.prompt("Make the logo in the footer a little smaller.") == "", "an unrelated prompt was answered")
	s.remark("says nothing")
}

// showStats quotes the first part of `gitmem stats`, which the scenes before have given its counts.
func (s *stage) showStats() {
	s.begin("It counts what came of each note and pause")
	s.say(byUser, "gitmem stats")
	m, err := memory.Open(s.root, memory.Options{})
	if err != nil {
		s.check(err)
		return
	}
	defer m.Close()
	results, err := upkeep.OwnResults(s.ctx, m)
	s.check(err)
	var out strings.Builder
	(&env{stdout: term.NewWriter(&out)}).printResults(results, onThisMachine, 0)
	s.say(byGitmem, out.String())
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
	commands := []string{"list", "log", "stats", "triggers", "recall how do we deploy to production", "ui"}
	for _, command := range commands {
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
