package registry

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
)

func forEach(t *testing.T, test func(*testing.T, *client.Client)) {
	for _, c := range All() {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

// samples returns the events of a client's sample payloads.
func samples(t *testing.T, c *client.Client) []*client.Event {
	files, _ := filepath.Glob(filepath.Join("..", c.Name, "testdata", "*.json"))
	var events []*client.Event
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if first := All()[0]; (c.Sent != nil || c.Name == first.Name) && Sender(first, data).Name != c.Name {
			t.Errorf("%s is taken for a payload of %s", file, Sender(first, data).Title)
		}
		e, err := c.Event(data)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		events = append(events, e)
	}
	return events
}

func TestPayloadsDecodeToTheEverydayEvents(t *testing.T) {
	forEach(t, func(t *testing.T, c *client.Client) {
		events := samples(t, c)
		for what, is := range map[string]func(*client.Event) bool{
			"start":  func(e *client.Event) bool { return e.Kind == client.SessionStart },
			"prompt": func(e *client.Event) bool { return e.Kind == client.UserPrompt && e.Prompt != "" },
			"edit": func(e *client.Event) bool {
				return e.Kind == client.BeforeTool && e.Tool == client.EditTool && len(e.Files) > 0
			},
			"command": func(e *client.Event) bool {
				return e.Kind == client.BeforeTool && e.Tool == client.ShellTool && e.Command != ""
			},
			"result": func(e *client.Event) bool { return e.Kind == client.AfterTool },
			"stop":   func(e *client.Event) bool { return e.Kind == client.Stop },
		} {
			if !slices.ContainsFunc(events, func(e *client.Event) bool { return is(e) && e.Session != "" && filepath.IsAbs(e.Cwd) }) {
				t.Errorf("no sample payload gives a %s with its session and folder", what)
			}
		}
	})
}

func TestARefusalCarriesItsReasonAndNoReplyAllows(t *testing.T) {
	forEach(t, func(t *testing.T, c *client.Client) {
		for _, e := range samples(t, c) {
			encode := func(r client.Reply) string {
				var out strings.Builder
				if err := c.WriteReply(&out, e, r); err != nil {
					t.Fatal(err)
				}
				return out.String()
			}
			if got := encode(client.Reply{}); got != "" {
				t.Errorf("%s: silence is %s", e.Name, got)
			}
			if got := encode(client.Reply{Context: "A note.", User: "A message."}); strings.Contains(got, "allow") {
				t.Errorf("%s: context is %s", e.Name, got)
			}
			if got := encode(client.Reply{Refusal: "A reason."}); e.Kind == client.BeforeTool && !strings.Contains(got, "A reason.") {
				t.Errorf("%s: a refusal is %s", e.Name, got)
			}
		}
	})
}

func TestRegistrationCanBeRepeatedAndUndone(t *testing.T) {
	forEach(t, func(t *testing.T, c *client.Client) {
		plan := &settings.Plan{Root: t.TempDir()}
		register := func() (content string) {
			if err := c.Setup.Register(plan, client.Registration{Lessons: "/store/lessons", Launcher: "/bin/gitmem"}); err != nil {
				t.Fatal(err)
			}
			for _, f := range plan.Files {
				if !slices.Contains(c.Setup.Files(), f.Name) {
					t.Errorf("%s is not among the client's files", f.Name)
				}
				content += string(f.Wanted)
			}
			return content
		}
		if first, second := register(), register(); first != second || !strings.Contains(first, "hook") {
			t.Errorf("registered\n%s\nand then\n%s", first, second)
		}
		for _, name := range c.Setup.Files() {
			if err := c.Setup.Remove(plan, name, "/store/lessons"); err != nil {
				t.Fatal(err)
			}
		}
		if left := plan.Changes(); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

// The table of features in the manual has a column for each client.
func TestManualAgreesWithTheRegistry(t *testing.T) {
	page, err := os.ReadFile("../../../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string][]string{}
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(strings.Trim(line, "| \r\n"), " | "); len(cells) == len(All())+1 {
			rows[cells[0]] = cells[1:]
		}
	}
	yesIf := func(can bool) string {
		if can {
			return "yes"
		}
		return "no"
	}
	for i, c := range All() {
		events := samples(t, c)
		for feature, want := range map[string]string{
			"Feature":                                c.Title,
			"`--client`":                             "`" + c.Name + "`",
			"Lessons arrive with the prompt":         yesIf(slices.ContainsFunc(events, func(e *client.Event) bool { return e.Kind == client.UserPrompt && !e.Deaf })),
			"Writes lessons as its own memory files": yesIf(c.OwnsMemory),
			"Conversations are searchable":           yesIf(c.Transcripts.Parse != nil),
			"Also runs other clients' entries":       yesIf(c.Sent != nil),
			"`init --user`":                          yesIf(c.Setup.UserFile != ""),
		} {
			if cells := rows[feature]; cells == nil || !strings.HasPrefix(cells[i], want) {
				t.Errorf("%s: the row %q is %q, want %q", c.Name, feature, cells, want)
			}
		}
		for _, file := range c.Setup.Files() {
			if !bytes.Contains(page, []byte("`"+file+"`")) {
				t.Errorf("the manual does not name %s", file)
			}
		}
	}
}
