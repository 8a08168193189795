package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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
	files "gitmem/templates/demo"
)

const projectName = "shop"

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
	kept := slices.DeleteFunc(slices.Clone(before), func(entry string) bool {
		group, _, _ := strings.Cut(entry, "_")
		return slices.Contains([]string{"GIT", "GITMEM", "XDG", "CLAUDE", "CODEX", "GEMINI"}, group) && !strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	set(append(kept, "HOME="+folder, "USERPROFILE="+folder, "XDG_DATA_HOME="+filepath.Join(folder, "data"), "GIT_CONFIG_NOSYSTEM=1",
		"CLAUDE_PROJECT_DIR="+filepath.Join(folder, projectName),
		"GIT_AUTHOR_NAME=Demo", "GIT_AUTHOR_EMAIL=demo@example.com", "GIT_COMMITTER_NAME=Demo", "GIT_COMMITTER_EMAIL=demo@example.com"))
	return func() { set(before) }
}

// A stage is the temporary project, and Claude Code's side of the hooks.
type stage struct {
	ctx              context.Context
	project, lessons string
	seeded           int // lessons before the first session
	session          string

	lines []Line
	err   error // of any hook call
}

func newStage(ctx context.Context, folder string) (*stage, error) {
	folder = project.RealPath(folder)
	s := &stage{ctx: ctx, project: filepath.Join(folder, projectName)}
	if err := unpack("project", s.project); err != nil {
		return nil, err
	}
	for _, args := range [][]string{{"init", "--initial-branch=main"}, {"add", "."}, {"commit", "--message=Open the shop"}} {
		if _, err := (git.Runner{Dir: s.project}).Text(ctx, args...); err != nil {
			return nil, err
		}
	}
	p, err := project.Find(s.project)
	if err != nil {
		return nil, err
	}
	m, _, err := memory.Create(ctx, p, memory.Placement{Dir: filepath.Join(folder, "memory")}, memory.Options{})
	if err != nil {
		return nil, err
	}
	defer m.Close()
	s.lessons = m.LessonsDir()
	if err := unpack("lessons", s.lessons); err != nil {
		return nil, err
	}
	if _, err := m.Refresh(ctx); err != nil {
		return nil, err
	}
	s.seeded, err = m.Count(ctx)
	return s, err
}

func unpack(name, dir string) error {
	tree, err := fs.Sub(files.Files, name)
	if err != nil {
		return err
	}
	return os.CopyFS(dir, tree)
}

type payload struct {
	Event   string    `json:"hook_event_name"`
	Session string    `json:"session_id"`
	Cwd     string    `json:"cwd"`
	Source  string    `json:"source,omitempty"`
	Prompt  string    `json:"prompt,omitempty"`
	Tool    string    `json:"tool_name,omitempty"`
	Input   toolInput `json:"tool_input,omitzero"`
}

type toolInput struct {
	File    string `json:"file_path"`
	Content string `json:"content,omitempty"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
}

type reply struct {
	Context string `json:"additionalContext"`
	Refusal string `json:"permissionDecisionReason"`
}

func (s *stage) hook(event string, p payload) reply {
	p.Event, p.Session, p.Cwd = event, s.session, s.project
	var in, out bytes.Buffer
	var answer struct {
		Reply   reply  `json:"hookSpecificOutput"`
		Failure string `json:"systemMessage"`
	}
	err := errors.Join(json.NewEncoder(&in).Encode(p), hooks.Run(s.ctx, &in, &out, hooks.Options{}))
	if err == nil && out.Len() > 0 {
		err = json.Unmarshal(out.Bytes(), &answer)
	}
	if answer.Failure != "" {
		err = errors.New(answer.Failure)
	}
	s.err = errors.Join(s.err, err)
	return answer.Reply
}

func (s *stage) start(session string) {
	s.session = session
	s.hook("SessionStart", payload{Source: "startup"})
}

// prompt returns what the agent is given along with the user's text.
func (s *stage) prompt(text string) string {
	s.say(User, text)
	notes := s.hook("UserPromptSubmit", payload{Prompt: text}).Context
	if notes != "" {
		s.quote(notes)
	}
	return notes
}

// say shortens paths to those that a person in a real project would use.
func (s *stage) say(who, text string) {
	separator := string(filepath.Separator)
	text = strings.NewReplacer(s.lessons+separator, ".gitmem/lessons/", s.project+separator, "").Replace(text)
	s.lines = append(s.lines, Line{Who: who, Text: strings.TrimSpace(text)})
}

func (s *stage) remark(text string) { s.lines = append(s.lines, Line{Gitmem, text, true}) }

// quote shows a hook's answer without the frame that is the same every time.
func (s *stage) quote(text string) {
	intro := templates.MessagesFor(&rules.Settings{}).Text("notes.intro")
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == intro || strings.HasPrefix(line, "<") })
	s.say(Gitmem, strings.Join(lines, "\n"))
}
