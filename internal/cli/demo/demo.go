// Package demo plays three agent sessions against the real hooks, in a temporary
// project. Call [Run]. Only the user and the agent are scripted: whatever gitmem
// says in a scene is what the hooks answered.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitmem/internal/memory"
	files "gitmem/templates/demo"
)

// A Play is what happened.
type Play struct {
	Lessons int     `json:"lessons"` // in the memory at the start
	Scenes  []Scene `json:"scenes"`
	Project string  `json:"project,omitempty"` // if it was kept
	Folder  string  `json:"folder,omitempty"`  // holds the project and all else
}

// A Scene shows one thing that gitmem does.
type Scene struct {
	Title string `json:"title"`
	Lines []Line `json:"lines"`
}

// A Line is something said or done.
type Line struct {
	Who  string `json:"who"`
	Text string `json:"text"`
	// Remark marks an observation, as against words that the agent received.
	Remark bool `json:"remark,omitempty"`
}

// The values of [Line.Who].
const (
	User   = "you"
	Agent  = "agent"
	Gitmem = "gitmem"
)

// Run plays the demo and, unless asked to keep it, leaves nothing behind. It
// replaces the process's environment while it runs.
func Run(ctx context.Context, keep bool) (play Play, err error) {
	folder, err := os.MkdirTemp("", "gitmem-demo-")
	if err != nil {
		return play, err
	}
	defer func() {
		if !keep || err != nil {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}()
	defer isolate(folder)()
	s, err := newStage(ctx, folder)
	if err != nil {
		return play, err
	}
	play.Lessons = s.seeded
	for _, scene := range []struct {
		title string
		act   func(*stage) error
	}{
		{"The agent fixes a bug, and writes down why", write},
		{"In a new session, an edit that undoes the fix is stopped", relapse},
		{"The lesson also comes back when a question calls for it", recall},
		{"What does not matter is left out", leaveOut},
		{"A lesson with paths pauses the first edit there", pause},
	} {
		s.lines = nil
		if err := errors.Join(scene.act(s), s.err); err != nil {
			return play, fmt.Errorf("in the scene %q: %w", scene.title, err)
		}
		play.Scenes = append(play.Scenes, Scene{scene.title, s.lines})
	}
	if keep {
		play.Folder, play.Project = folder, s.project
	}
	return play, nil
}

const (
	newID        = "webhook-raw-body"
	buggy, fixed = "JSON.stringify(req.body)", "req.rawBody"
)

func (s *stage) editHandler(from, to string) payload {
	file := filepath.Join(s.project, "api", "webhook.js")
	s.say(Agent, "Edit "+file+": "+from+" → "+to)
	return payload{Tool: "Edit", Input: toolInput{File: file, Old: from, New: to}}
}

func fix(s *stage) error {
	edit := s.editHandler(buggy, fixed)
	s.hook("PreToolUse", edit)
	code, err := os.ReadFile(edit.Input.File)
	if err != nil {
		return err
	}
	if err := os.WriteFile(edit.Input.File, []byte(strings.Replace(string(code), buggy, fixed, 1)), 0o644); err != nil {
		return err
	}
	s.hook("PostToolUse", edit)
	return nil
}

func write(s *stage) error {
	s.start("monday")
	if err := fix(s); err != nil {
		return err
	}
	file := filepath.Join(s.lessons, newID+".md")
	call := payload{Tool: "Write", Input: toolInput{File: file, Content: files.NewLesson}}
	s.say(Agent, "Write "+file+"\n"+files.NewLesson)
	s.hook("PreToolUse", call)
	if err := os.WriteFile(file, []byte(files.NewLesson), 0o644); err != nil {
		return err
	}
	s.hook("PostToolUse", call)

	m, err := memory.Open(s.project, memory.Options{})
	if err != nil {
		return err
	}
	defer m.Close()
	log, err := m.Log(s.ctx, memory.LogQuery{Lesson: newID})
	if err != nil || len(log) == 0 {
		return errors.Join(errors.New("the lesson was not committed"), err)
	}
	s.remark(fmt.Sprintf("commits it: %.7s %s, session %s", log[0].Commit, log[0].Subject, log[0].Session))
	return nil
}

func relapse(s *stage) error {
	s.start("wednesday")
	refusal := s.hook("PreToolUse", s.editHandler(fixed, buggy)).Refusal
	if !strings.Contains(refusal, newID) {
		return errors.New("the edit was not paused")
	}
	s.quote(refusal)
	return nil
}

func recall(s *stage) error {
	s.start("friday")
	if !strings.Contains(s.prompt("Why does the new webhook handler get a signature mismatch?"), newID) {
		return errors.New("the lesson was not recalled")
	}
	return nil
}

func leaveOut(s *stage) error {
	if s.prompt("Make the logo in the footer a little smaller.") != "" {
		return errors.New("an unrelated prompt was answered")
	}
	s.remark("says nothing")
	return nil
}

func pause(s *stage) error {
	file := filepath.Join(s.project, "db", "migrations", "0007_orders.sql")
	s.say(Agent, "Edit "+file)
	refusal := s.hook("PreToolUse", payload{Tool: "Edit", Input: toolInput{File: file}}).Refusal
	if refusal == "" {
		return errors.New("the edit was not paused")
	}
	s.quote(refusal)
	s.hook("PostToolBatch", payload{})

	file = filepath.Join(filepath.Dir(file), "0008_order_notes.sql")
	const migration = "ALTER TABLE orders ADD COLUMN note text;\n"
	s.say(Agent, "Write "+file)
	if s.hook("PreToolUse", payload{Tool: "Write", Input: toolInput{File: file, Content: migration}}).Refusal != "" {
		return errors.New("the next edit was paused too")
	}
	s.remark("lets it pass")
	return os.WriteFile(file, []byte(migration), 0o644)
}
