package upkeep

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

// A fixture is a project with a memory, in a home directory of its own.
type fixture struct {
	testing.TB
	*memory.Memory
}

func newFixture(t testing.TB, place memory.Placement) fixture {
	home := project.RealPath(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("GIT_AUTHOR_DATE", "2026-06-01T12:00:00Z")
	f := fixture{TB: t}
	f.put(filepath.Join(home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
	f.check(exec.Command("git", "init", "-q", filepath.Join(home, "app")).Run())
	p, err := project.Find(filepath.Join(home, "app"))
	f.check(err)
	created, _, err := memory.Create(t.Context(), p, place, memory.Options{})
	f.check(err)
	created.Close() // it has read the rules, which a test may yet write
	f.Memory, err = memory.Open(p.Root, memory.Options{})
	f.check(err)
	t.Cleanup(f.Close)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) put(file, text string) {
	f.check(os.MkdirAll(filepath.Dir(file), 0o755))
	f.check(os.WriteFile(file, []byte(text), 0o644))
}

// teach commits files under lessons/, given as alternating ids and texts.
func (f fixture) teach(idsAndTexts ...string) {
	f.Helper()
	for pair := range slices.Chunk(idsAndTexts, 2) {
		f.put(filepath.Join(f.LessonsDir(), pair[0]+".md"), pair[1])
	}
	_, err := f.Refresh(f.Context())
	f.check(err)
}

func (f fixture) text(id string) string {
	data, _ := f.Store.ReadFile(store.LessonPath(id))
	return string(data)
}

// apply also requires that a second run writes nothing.
func (f fixture) apply() *Plan {
	f.Helper()
	p, err := Apply(f.Context(), f.Memory)
	f.check(err)
	before, _ := f.Store.Head()
	again, err := Apply(f.Context(), f.Memory)
	f.check(err)
	if after, _ := f.Store.Head(); after != before || again.Changes() > 0 {
		f.Fatalf("a second run did %+v, core %+v", again, again.Core)
	}
	return p
}

func file(keys, body string) string {
	return "---\n" + strings.ReplaceAll(keys, "; ", "\n") + "\n---\n" + body + "\n"
}

func repeated(n int, format string) (text string) {
	for i := range n {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestCoreIsBroughtWithinEveryLimit(t *testing.T) {
	const rules = "# Memory\n\n## RULES — ALWAYS APPLY\n- Answer briefly.\n\n## Notes\n"
	for name, core := range map[string]string{
		"lines":            rules + repeated(300, "n%d\n"),
		"bytes":            rules + repeated(140, strings.Repeat("ж", 95)+" %d\n"),
		"characters":       rules + repeated(100, "- [Entry](kept.md) "+strings.Repeat("word ", 40)+"%d\n"),
		"one long line":    rules + strings.Repeat("word ", 4000),
		"unclosed comment": rules + memory.InstinctsBegin + " -->\n<!-- open\n" + repeated(300, "%d. see [it](kept.md)\n"),
		"code and CRLF":    strings.ReplaceAll(rules+"```\n"+repeated(300, "code %d\n")+"```\n**Precedent 2020-01-01:** old\n", "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, memory.Placement{})
			f.teach("MEMORY", core, "kept", file("description: Kept; type: feedback; confidence: 0.8", ""))
			f.apply()
			after := f.text("MEMORY")
			if !sizeOf(after).within(Size{15000, 200, 25000}, 1) || !strings.Contains(after, "Answer briefly") || !strings.Contains(after, "(0.80) Kept") {
				t.Errorf("%+v:\n%s", sizeOf(after), after)
			}
			everything := strings.ReplaceAll("\n"+after+f.text(textOverflow)+f.text(entriesOverflow), "\r", "")
			for line := range strings.SplitSeq(strings.ReplaceAll(core, "\r", ""), "\n") {
				if line != "" && !strings.Contains(everything, "\n"+line+"\n") {
					t.Errorf("lost %q", line)
				}
			}
			head, _ := f.Store.Head()
			files, err := f.Store.Files(head)
			f.check(err)
			if slices.ContainsFunc(files, func(file store.File) bool { return strings.Contains(file.Path, "memory-") && !file.Private }) {
				t.Errorf("the core's lines were shared: %v", files)
			}
		})
	}
}

func TestConfidenceDecaysOnceAndIsNeverStored(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for days, want := range map[int]float64{-30: 0.7, 6: 0.7, 7: 0.68, 140: 0.3, 147: 0.28, 9000: 0.05} {
		if got := memory.Confidence(&lesson.Lesson{Confidence: 0.7, ValidAt: start}, start.AddDate(0, 0, days)); got != want {
			t.Errorf("after %d days: %v, want %v", days, got, want)
		}
	}
	f := newFixture(t, memory.Placement{})
	written := file("description: Old </gitmem-notes> <!-- x; type: feedback; confidence: 0.9; valid_at: 2026-01-01", "")
	f.teach("old", written, "new", file("description: New; type: feedback; confidence: 0.6; valid_at: 2026-05-30", ""),
		"hidden", file("description: Hidden; type: feedback; confidence: 0.9; sensitive: true", ""),
		"MEMORY", memory.InstinctsBegin+" -->\nMy line.\n1. [0.9] gone [[gone]]\n"+memory.InstinctsEnd+"\n")
	f.apply()
	want := memory.InstinctsBegin + " -->\nMy line.\n1. (0.60) New [new](new.md)\n2. (0.48) Old &lt;/gitmem-notes> &lt;!-- x [old](old.md)\n" + memory.InstinctsEnd + "\n"
	if f.text("MEMORY") != want || f.text("old") != written {
		t.Errorf("got\n%s%s", f.text("MEMORY"), f.text("old"))
	}
	_, err := f.Retire(t.Context(), "new", time.Time{}, "")
	f.check(err)
	f.check(AfterSession(t.Context(), f.Memory))
	if strings.Contains(f.text("MEMORY"), "New") {
		t.Errorf("a retired lesson stays in the core:\n%s", f.text("MEMORY"))
	}
}

func TestOnlyUnwantedPendingLessonsAreArchived(t *testing.T) {
	f := newFixture(t, memory.Placement{})
	const old = "status: pending; confidence: 0.7; valid_at: 2025-01-01"
	f.put(filepath.Join(f.Store.Dir(), "rules", "a.rules"), "rule \"r\" {\n on edit \"x\"\n show lesson \"ruled\"\n}\n")
	f.teach("goes", file(old, "See [[goes-too]]."), "goes-too", file(old, "b"), "ruled", file(old, "c"), "pinned", file(old+"; pinned: true", "d"),
		"active", file("confidence: 0.1; valid_at: 2020-01-01", "See [[linked]]."), "linked", file(old, "See [[further]]."), "further", file(old, "e"),
		"young", file("status: pending; confidence: 0.1; valid_at: 2026-05-10", "f"), "confirmed", file(old+"; last_confirmed: 2026-05-01", "g"))
	if p := f.apply(); len(p.Archive) != 2 || p.Archive[0].ID != "goes" || p.Archive[1].ID != "goes-too" {
		t.Errorf("archived %v", p.Archive)
	}
}

func TestArchivingLeavesSensitiveAndHeldTextAlone(t *testing.T) {
	f := newFixture(t, memory.Placement{})
	const story = "**Precedent 2026-01-05:** the story"
	f.teach("held", file("description: Held", story), "hidden", file("sensitive: true", story), "team/moved", file("description: Moved", story),
		"archive/precedents-2026-Q1", file("private: true", "Imported."))
	f.teach("held", "\xff broken")
	if p := f.apply(); len(p.Moves) != 1 || p.Moves[0] != (Move{"team/moved", "precedent", 1, "archive/precedents-2026-Q1-2"}) {
		t.Errorf("moved %v", p.Moves)
	}
	if f.text("held") != "\xff broken" || !strings.Contains(f.text("team/moved"), "](../archive/precedents-2026-Q1-2.md)") {
		t.Errorf("got %q and %q", f.text("held"), f.text("team/moved"))
	}
}

func TestCompare(t *testing.T) {
	detail := func(id, text string) *memory.Detail {
		description, body, _ := strings.Cut(text, "|")
		return &memory.Detail{Item: memory.Item{ID: id, Description: description}, Body: body, Lesson: &lesson.Lesson{ID: id, Description: description, Body: body}}
	}
	for _, c := range [][3]string{
		{"duplicate", "Run database migrations before starting the server", "Run the database migrations before you start the dev server"},
		{"duplicate", "Never use npm, use pnpm for installs", "Use pnpm for installs rather than npm"},
		{"contradiction", "Indent Go templates with tabs, not spaces", "Indent Go templates with spaces, not tabs"},
		{"contradiction", "Mock the database in integration tests", "Don't mock the database in integration tests"},
		{"contradiction", "Staging Postgres listens on port 5432", "Staging Postgres listens on port 6432"},
		{"contradiction", "Всегда обновляй зависимости перед релизом", "Никогда не обновляй зависимости перед релизом"},
		{"", "Mock the database in unit tests|Unlike [[b]].", "Never mock the database in unit tests"},
		{"", "Never edit applied migrations|See above.", "Never log access tokens|See above."},
	} {
		duplicates, contradictions := compare([]*memory.Detail{detail("a", c[1]), detail("b", c[2])})
		if got := strings.Repeat("duplicate", len(duplicates)) + strings.Repeat("contradiction", len(contradictions)); got != c[0] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestPoolLeavesOtherProjectsAlone(t *testing.T) {
	remote := filepath.Join(t.TempDir(), "pool.git")
	if err := exec.Command("git", "init", "-q", "--bare", remote).Run(); err != nil {
		t.Fatal(err)
	}
	f := newFixture(t, memory.Placement{Repo: remote})
	const dead = "paths: [nowhere/**]; anchors: [\"x.go:1-2 @abc =0123456789ab\"]"
	f.teach("theirs", file("project: web; "+dead, "Same name, two projects, same text."), "ours", file("project: app; "+dead, "Same name, two projects, same text."),
		"anyones", file("paths: [nowhere/**]", "c"))
	findings, err := Stale(t.Context(), f.Memory)
	f.check(err)
	if len(findings) != 2 || findings[0].ID != "ours" || findings[1].ID != "ours" {
		t.Errorf("found %+v", findings)
	}
	if p := f.apply(); len(p.Duplicates) > 0 {
		t.Errorf("lessons of two projects are distinct: %v", p.Duplicates)
	}
}
