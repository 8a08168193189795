package recall

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// shopRules turns the derived cues off, so that every note in these tests has a cause that a user wrote.
const shopRules = `
set cues.enabled = false

rule "no force push" {
  on command "git push --force"
  deny "Use --force-with-lease."
}
rule "secrets" {
  on read ".env"
  deny lesson "vault"
}
rule "generated" {
  on edit "gen/**"
  deny "Run the generator."
}
rule "append-only" {
  on modify "db/migrations/**" except "**/README.md"
  on delete "db/migrations/**"
  pause lesson "migrations"
}
rule "no debugging" {
  on edit "web/**" adding /console\.log/
  pause "Use the logger."
}
rule "releases" {
  on prompt "ship it"
  on tool "merge_pull_request"
  show lesson "release-by-hand"
}
rule "full disk" {
  on error "no space left"
  show "Prune the images."
}
rule "infra" {
  on command "terraform apply"
  pause lesson "not-here"
}
`

var shopFiles = []string{
	".env", "billing/refund.go", "db/migrations/001.sql", "db/migrations/README.md", "gen/api/client.go", "web/app.js",
}

// shopLessons holds each lesson's header and body by its id.
var shopLessons = map[string][2]string{
	"language":   {"description: Write comments in British English\npinned: true", "Colour, not color."},
	"migrations": {"description: Never edit a database migration that has been applied", "Add a new one."},
	"refunds": {
		"description: Refunds must be approved by a manager\npaths: [billing/refund.go]", "Ask before paying out.",
	},
	"cents":      {"description: Amounts are whole cents\npaths: [billing/**]", "Floats round wrongly."},
	"thumbnails": {"description: Thumbnails are resized by a background worker", "Restart it after a change."},
	"seeding":    {"description: Seeding wipes local tables\ncommands: [make seed]", "Dump them first."},
	"redis": {
		"description: Start redis before the tests\nsymptoms: [\"Error: connect ECONNREFUSED 127.0.0.1:6379\"]",
		"It is in the compose file.",
	},
	"vault": {
		"description: The vault passphrase is in the office safe\nsensitive: true\npinned: true\n" +
			"paths: [billing/**]\ncommands: [make seed]", "Behind the painting.",
	},
	"fax": {
		"description: Invoices are sent by fax\nstatus: superseded\ninvalid_at: 2020-01-01\npinned: true\n" +
			"paths: [billing/**]\ncommands: [make seed]", "Dial nine first.",
	},
	"release-by-hand": {"description: Upload tarballs by hand", "Use the shared login."},
	"release-by-tag":  {"description: A tag publishes the packages\nsupersedes: [release-by-hand]", "Sign it."},
	"handbook": {
		"description: Handbook for operators\npaths: [ops/**]",
		"## Rotating certificates\n\nRenew the wildcard certificate with certbot.\n\n" + filler +
			"## Draining queues\n\nStop the consumers before draining the dead letter queue.\n\n" + filler,
	},
}

var filler = strings.Repeat("Lorem ipsum dolor sit amet, consectetur adipiscing elit.\n", 50) + "\n"

// crowd is how many more lessons are about the folder legacy.
const crowd = 30

// A shop is a small project with a store, and one context of an agent that works in it.
type shop struct {
	*testing.T
	lib  *memory.Library
	seen Seen
}

// newShop makes the project in a temporary home directory.
func newShop(t *testing.T) *shop {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	s := &shop{T: t}
	s.write(filepath.Join(home, "gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n")
	p := s.newProject(shopRules, shopFiles...)
	m, _, err := memory.Create(t.Context(), p, memory.Placement{}, memory.Options{Warn: func(err error) { t.Error(err) }})
	s.check(err)
	t.Cleanup(m.Close)
	add := func(id, header, body string) {
		s.write(filepath.Join(m.LessonsDir(), id+".md"), "---\n"+header+"\n---\n"+body+"\n")
	}
	for id, text := range shopLessons {
		add(id, text[0], text[1])
	}
	for n := range crowd {
		add(fmt.Sprintf("quirk-%02d", n), fmt.Sprintf("description: Oddity %02d\npaths: [legacy/**]", n), "Beware.")
	}
	_, err = m.Refresh(t.Context())
	s.check(err)
	s.lib = m.Library
	return s
}

func (s *shop) newProject(rulesText string, files ...string) *project.Project {
	s.Helper()
	root := project.RealPath(s.TempDir())
	s.check(exec.CommandContext(s.Context(), "git", "init", "-q", root).Run())
	s.write(filepath.Join(root, memory.RulesFile), rulesText)
	for _, file := range files {
		s.write(filepath.Join(root, file), "old\n")
	}
	p, err := project.Find(root)
	s.check(err)
	return p
}

// run gives a subtest a context that has seen nothing.
func (s *shop) run(name string, test func(*shop)) {
	s.Run(name, func(t *testing.T) {
		seen := Seen{Shown: map[string]bool{}, Offered: map[string]bool{}, Paused: map[string]bool{}}
		test(&shop{t, s.lib, seen})
	})
}

func (s *shop) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *shop) write(file, text string) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(file), 0o700))
	s.check(os.WriteFile(file, []byte(text), 0o600))
}

// answer decides an event, lays out its page and records both, as a hook does.
func (s *shop) answer(e Event) Outcome {
	s.Helper()
	d, err := Decide(s.Context(), s.lib, e, s.seen)
	s.check(err)
	layout := NewLayout(s.lib)
	layout.Shown = s.seen.Shown
	page := layout.Compose([]string{d.Refusal(layout.messages)}, d.Notes)
	page.Record(s.seen.Shown)
	for _, key := range d.Offered {
		s.seen.Offered[key] = true
	}
	for _, key := range d.Paused {
		s.seen.Paused[key] = true
	}
	return Outcome{d, page}
}

func (s *shop) prompt(text string) Event {
	return Event{Moment: AtPrompt, Dir: s.lib.Root(), Prompt: text}
}

// command returns the event before a shell command that starts at the project's top.
func (s *shop) command(line string) Event {
	l := NewLocator(s.Context(), s.lib)
	l.Run(s.lib.Root(), line)
	return Event{Moment: BeforeCall, Call: l.Call("Bash", "")}
}

// expect answers an event, and compares the outcome with a summary such as "pause: cents [a rule]".
// That names what becomes of a refused call, and then the lessons and rules' texts on the page.
func (s *shop) expect(e Event, want string) Outcome {
	s.Helper()
	o := s.answer(e)
	got := names(o.Shown)
	if o.Refusal(NewLayout(s.lib).messages) != "" {
		got = strings.TrimSpace(o.Force.String() + ": " + got)
	}
	if got != want || (want == "") != (o.Text == "") {
		s.Errorf("%s%s%s: got %q, want %q; the page is:\n%s", e.Prompt, e.Command, e.Failure, got, want, o.Text)
	}
	return o
}

func names(notes []Note) string {
	var all []string
	for _, note := range notes {
		if note.Lesson != nil {
			all = append(all, note.Lesson.ID)
		} else {
			all = append(all, "["+note.Rule+"]")
		}
	}
	return strings.Join(all, " ")
}

func (s *shop) says(o Outcome, texts ...string) {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(o.Text, text) {
			s.Errorf("%q is not in:\n%s", text, o.Text)
		}
	}
}

func (s *shop) omits(o Outcome, text string) {
	s.Helper()
	if strings.Contains(o.Text, text) {
		s.Errorf("%q is in:\n%s", text, o.Text)
	}
}

func (s *shop) withholds(o Outcome, id, reason string) {
	s.Helper()
	at := slices.IndexFunc(o.Missed, func(n Note) bool { return n.Lesson != nil && n.Lesson.ID == id })
	if at < 0 {
		s.Errorf("%s is not among those withheld: %s", id, names(o.Missed))
	} else if got := o.Missed[at].Withheld; got != reason {
		s.Errorf("%s is withheld because %s; want: %s", id, got, reason)
	}
}

// setting changes a setting until the subtest ends.
func setting[T any](s *shop, field *T, value T) {
	old := *field
	*field = value
	s.Cleanup(func() { *field = old })
}
