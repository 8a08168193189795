package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/hooks"
	"gitmem/internal/git"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/templates"
)

// A play is what happened in the demo.
type play struct {
	Lessons int     `json:"lessons"` // in the memory at the start
	Scenes  []scene `json:"scenes"`
	Project string  `json:"project,omitempty"` // if it was kept
	Folder  string  `json:"folder,omitempty"`  // holds the project and all else
}

// A scene shows one thing that gitmem does.
type scene struct {
	Title string      `json:"title"`
	Lines []sceneLine `json:"lines"`
}

// A sceneLine is something said or done.
type sceneLine struct {
	Who    string `json:"who"`
	Text   string `json:"text"`
	Remark bool   `json:"remark,omitempty"` // an observation, as against words that the agent received
}

const byUser, byAgent, byGitmem = "you", "agent", "gitmem"

const demoProject = "shop"

// isolate makes folder the home directory and hides the user's settings for
// git and the clients, so that nothing of theirs is read, run or changed.
func isolate(folder string) (restore func()) {
	before := os.Environ()
	set := func(entries []string) {
		os.Clearenv()
		for _, entry := range entries {
			name, value, _ := strings.Cut(entry, "=")
			_ = os.Setenv(name, value) // fails only for Windows' nameless entries
		}
	}
	hidden := []string{"GIT", "GITMEM", "XDG", "CLAUDE", "CODEX", "GEMINI"}
	kept := slices.DeleteFunc(slices.Clone(before), func(entry string) bool {
		group, _, _ := strings.Cut(entry, "_")
		return slices.Contains(hidden, group) && !strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	set(append(kept, "HOME="+folder, "USERPROFILE="+folder, "XDG_DATA_HOME="+filepath.Join(folder, "data"),
		"GIT_CONFIG_NOSYSTEM=1", "CLAUDE_PROJECT_DIR="+filepath.Join(folder, demoProject),
		"GIT_AUTHOR_NAME=Demo", "GIT_AUTHOR_EMAIL=demo@example.com",
		"GIT_COMMITTER_NAME=Demo", "GIT_COMMITTER_EMAIL=demo@example.com"))
	return func() { set(before) }
}

// A stage is the demo's temporary project, and Claude Code's side of the hooks. It keeps the first error.
type stage struct {
	play
	ctx           context.Context
	root, lessons string // the folders of the project and of its lessons
	session       string
	err           error
}

func newStage(ctx context.Context, folder string) (*stage, error) {
	folder = project.RealPath(folder)
	s := &stage{ctx: ctx, root: filepath.Join(folder, demoProject)}
	if err := unpackDemo("project", s.root); err != nil {
		return nil, err
	}
	commands := [][]string{{"init", "--initial-branch=main"}, {"add", "."}, {"commit", "-m", "Open the shop"}}
	for _, args := range commands {
		if _, err := (git.Runner{Dir: s.root}).Text(ctx, args...); err != nil {
			return nil, err
		}
	}
	place := memory.Placement{Dir: filepath.Join(folder, "memory")}
	m, _, err := memory.Create(ctx, project.At(s.root), place, memory.Options{})
	if err != nil {
		return nil, err
	}
	defer m.Close()
	s.lessons = m.LessonsDir()
	if err := unpackDemo("lessons", s.lessons); err != nil {
		return nil, err
	}
	if _, err := m.Refresh(ctx); err != nil {
		return nil, err
	}
	all, err := m.List(ctx, memory.Filter{All: true})
	s.Lessons = len(all)
	return s, err
}

func unpackDemo(name, dir string) error {
	tree, err := fs.Sub(templates.Demo, "demo/"+name)
	if err != nil {
		return err
	}
	return os.CopyFS(dir, tree)
}

func (s *stage) begin(title string) { s.Scenes = append(s.Scenes, scene{Title: title}) }

func (s *stage) scene() *scene { return &s.Scenes[len(s.Scenes)-1] }

func (s *stage) check(err error) {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("in the scene %q: %w", s.scene().Title, err)
	}
}

func (s *stage) require(happened bool, otherwise string) bool {
	if !happened {
		s.check(errors.New(otherwise))
	}
	return happened
}

type demoPayload struct {
	Event   string    `json:"hook_event_name"`
	Session string    `json:"session_id"`
	Cwd     string    `json:"cwd"`
	Source  string    `json:"source,omitempty"`
	Prompt  string    `json:"prompt,omitempty"`
	Tool    string    `json:"tool_name,omitempty"`
	Input   toolInput `json:"tool_input,omitzero"`
}

type toolInput struct {
	File    string `json:"file_path,omitempty"`
	Command string `json:"command,omitempty"`
	Content string `json:"content,omitempty"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
}

type demoReply struct {
	Context string `json:"additionalContext"`
	Refusal string `json:"permissionDecisionReason"`
}

func (s *stage) hook(event string, p demoPayload) demoReply {
	p.Event, p.Session, p.Cwd = event, s.session, s.root
	var in, out bytes.Buffer
	var answer struct {
		Reply   demoReply `json:"hookSpecificOutput"`
		Failure string    `json:"systemMessage"`
	}
	s.check(json.NewEncoder(&in).Encode(p))
	s.check(hooks.Run(s.ctx, &in, &out, hooks.Options{}))
	if out.Len() > 0 {
		s.check(json.Unmarshal(out.Bytes(), &answer))
	}
	s.require(answer.Failure == "", answer.Failure)
	return answer.Reply
}

func (s *stage) startSession(name string) {
	s.session = name
	s.hook("SessionStart", demoPayload{Source: "startup"})
}

// prompt returns what the agent is given along with the user's text.
func (s *stage) prompt(text string) string {
	s.say(byUser, text)
	return s.hook("UserPromptSubmit", demoPayload{Prompt: text}).Context
}

// callTool makes a call that must go ahead, and that leaves its file with this content.
// It returns what the agent is given with the call's result.
func (s *stage) callTool(call demoPayload, content string) string {
	before := s.hook("PreToolUse", call)
	s.require(before.Refusal == "", "the call was refused: "+before.Refusal)
	s.check(os.WriteFile(call.Input.File, []byte(content), 0o644))
	return strings.TrimSpace(before.Context + "\n" + s.hook("PostToolUse", call).Context)
}

func (s *stage) write(file, content string) string {
	return s.callTool(demoPayload{Tool: "Write", Input: toolInput{File: file, Content: content}}, content)
}

// run tells the hooks of a command, without running it. It returns the reason if the command is refused.
func (s *stage) run(command string) (refusal string) {
	s.say(byAgent, "Bash "+command)
	call := demoPayload{Tool: "Bash", Input: toolInput{Command: command}}
	if refusal = s.hook("PreToolUse", call).Refusal; refusal == "" {
		s.hook("PostToolUse", call)
	}
	s.hook("PostToolBatch", demoPayload{})
	return refusal
}

// say adds a line to the scene, with paths as a person in a real project would write them.
func (s *stage) say(who, text string) {
	separator := string(filepath.Separator)
	text = strings.NewReplacer(s.lessons+separator, ".gitmem/lessons/", s.root+separator, "").Replace(text)
	s.scene().Lines = append(s.scene().Lines, sceneLine{Who: who, Text: strings.TrimSpace(text)})
}

func (s *stage) remark(text string) {
	s.scene().Lines = append(s.scene().Lines, sceneLine{byGitmem, text, true})
}

// quote shows a hook's answer without the frame that is the same every time.
func (s *stage) quote(text string) {
	say := templates.MessagesFor(&rules.Settings{})
	isFrame := func(line string) bool {
		return line == say.Text("notes.intro") || line == say.Text("notes.reminder") || strings.HasPrefix(line, "<")
	}
	s.say(byGitmem, strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), isFrame), "\n"))
}
