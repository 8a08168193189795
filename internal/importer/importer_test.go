package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

type files = map[string]string

// A fixture is an empty store and a source folder, in a temporary home.
type fixture struct {
	testing.TB
	m   *memory.Memory
	st  *store.Store
	src string
}

func newFixture(t testing.TB, source files) *fixture {
	home := project.RealPath(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("XDG_DATA_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m, err := memory.OpenPersonal(t.Context(), memory.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	f := &fixture{t, m, m.Store, filepath.Join(home, "source")}
	f.write(source)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(source files) {
	for name, text := range source {
		path := filepath.Join(f.src, name)
		f.must(os.MkdirAll(filepath.Dir(path), 0o755))
		f.must(os.WriteFile(path, []byte(text), 0o644))
	}
}

func (f *fixture) run(path string, opts Options) *Report {
	f.Helper()
	report, err := Import(f.Context(), f.m, filepath.Join(f.src, path), opts)
	f.must(err)
	return report
}

// change writes a lesson in the store, or removes it if text is empty.
func (f *fixture) change(id, text string) {
	f.must(f.st.Update(f.Context(), "Edit", func(tx *store.Tx) error {
		if text == "" {
			return tx.Remove(store.LessonPath(id))
		}
		return tx.Write(store.LessonPath(id), []byte(text))
	}))
}

var addedKeys = regexp.MustCompile(`(?m)^(import_source: .*|import_version: .*|private: true)\n`)

// stored returns the store's files by id, with " (private)" after a private one's,
// and without the keys that an import adds.
func (f *fixture) stored() files {
	head, err := f.st.Head()
	f.must(err)
	list, err := f.st.Files(head)
	f.must(err)
	stored := files{}
	for _, file := range list {
		if id, _ := store.LessonID(file.Path); strings.HasPrefix(file.Path, "lessons/") {
			data, err := f.st.Blob(file.Blob)
			f.must(err)
			if file.Private {
				id += " (private)"
			}
			if l, err := lesson.Parse("", data); file.Private && id != "MEMORY (private)" && (err != nil || !l.Private) {
				f.Errorf("%s has no mark", id)
			}
			stored[id] = strings.TrimPrefix(addedKeys.ReplaceAllString(string(data), ""), "---\n---\n")
		}
	}
	return stored
}

func (f *fixture) want(want files) {
	f.Helper()
	if got := f.stored(); !maps.Equal(got, want) {
		f.Errorf("the store holds\n%q\nwant\n%q", got, want)
	}
}

func (f *fixture) wantIDs(want ...string) {
	f.Helper()
	if got := slices.Sorted(maps.Keys(f.stored())); !slices.Equal(got, want) {
		f.Errorf("the store holds %q, want %q", got, want)
	}
}

func (f *fixture) wantSkips(report *Report, want map[string]Reason) {
	f.Helper()
	got := map[string]Reason{}
	for _, s := range report.Skipped {
		got[s.File] = s.Reason
	}
	if !maps.Equal(got, want) {
		f.Errorf("skipped %v, want %v", report.Skipped, want)
	}
}

func TestMarkdownFolder(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3d", 9)
	odd := "\uFEFF---\r\ndescription: Cache: clear it\r\n---\r\nBody"
	f := newFixture(t, files{
		"a.md": odd, "sub/Б.MD": "b", "_draft.md": "d", "what?.md": "w", "me.md": "---\ntype: user\n---\nm",
		"README.md": "r", "logo.png": "\x89", ".obsidian/x.md": "x", "empty.md": "", "cp1251.md": "\xd3\xf0",
		"key.md": "one\n" + token, "big.md": strings.Repeat("x", lesson.MaxSize+1),
	})
	f.must(os.Symlink(filepath.Join(f.src, "a.md"), filepath.Join(f.src, "link.md")))
	f.must(os.Symlink(f.src, filepath.Join(f.src, "loop")))
	dry := f.run("", Options{DryRun: true})
	f.want(files{})
	report := f.run("", Options{})
	f.want(files{"a": odd, "sub/Б": "b", "_draft": "d", "what": "w", "me (private)": "---\ntype: user\n---\nm"})
	f.wantSkips(report, map[string]Reason{"README.md": IndexFile, "logo.png": NotMarkdown, ".obsidian": Hidden, "empty.md": Unreadable,
		"cp1251.md": Unreadable, "big.md": Unreadable, "key.md": Secret, "link.md": Symlink, "loop": Symlink})
	dry.DryRun = false
	if fmt.Sprint(dry) != fmt.Sprint(report) || report.Imported != 5 || report.Private != 1 {
		t.Errorf("dry run %+v\nreal run %+v", dry, report)
	}
	if text := fmt.Sprint(report); strings.Contains(text, token) || !strings.Contains(text, "key.md:2") {
		t.Errorf("the report must name the line and not the secret: %s", text)
	}
}

func TestRepeatKeepsWhatHappenedSince(t *testing.T) {
	for _, withState := range []bool{true, false} {
		note := func(name, last string) string { return "# " + name + "\n\nOne.\nTwo.\nThree.\n" + last + "\n" }
		source := files{}
		for _, name := range []string{"same", "edited", "deleted", "newer", "merged", "clash"} {
			source[name+".md"] = note(name, "Four.")
		}
		f := newFixture(t, source)
		f.run("", Options{})
		f.change("edited", note("edited", "Ours."))
		f.change("deleted", "")
		f.change("merged", "Top.\n"+note("merged", "Four."))
		f.change("clash", note("clash", "Ours."))
		f.write(files{"newer.md": note("newer", "Theirs."), "merged.md": note("merged", "Theirs."), "clash.md": note("clash", "Theirs.")})
		if !withState { // as on another clone
			f.must(os.Remove(f.st.Local().Path(local.Imports)))
		}
		for run := range 2 {
			report := f.run("", Options{})
			f.want(files{"same": note("same", "Four."), "edited": note("edited", "Ours."), "newer": note("newer", "Theirs."),
				"merged": "Top.\n" + note("merged", "Theirs."), "clash": note("clash", "Ours.")})
			if run == 0 {
				f.wantSkips(report, map[string]Reason{"edited.md": EditedSince, "deleted.md": DeletedSince, "clash.md": Diverged})
			}
			if report.Imported != 0 || report.Updated != 2*(1-run) {
				t.Errorf("run %d: %+v", run, report)
			}
		}
		f.run("", Options{Again: true})
		if f.stored()["deleted"] == "" {
			t.Error("Again did not bring the lesson back")
		}
	}
}

func TestAnEditedLessonFollowsEveryChange(t *testing.T) {
	const text = "# Deploys\n\nBuild once.\n"
	for _, ours := range [][2]string{{"Ours.\n\n", ""}, {"", "\nOurs.\n"}, {"", "Ours.\n"}} {
		f := newFixture(t, files{"a.md": text})
		f.run("", Options{})
		f.change("a", ours[0]+text+ours[1])
		for _, step := range []string{"Step one.\n", "Step two.\n", "Step three.\n", ""} {
			f.write(files{"a.md": text + step})
			report := f.run("", Options{})
			got := f.stored()["a"]
			if report.Updated != 1 || !strings.Contains(got, "Ours.") || !strings.Contains(got, step) || strings.Count(got, "Step") != min(len(step), 1) {
				t.Errorf("%q, then %q: the lesson is %q; skipped %v", ours, step, got, report.Skipped)
			}
		}
	}
}

func TestTakenID(t *testing.T) {
	f := newFixture(t, files{"Old.md": "# Notes\ntheirs", "Old-2.md": "second", "new.md": "---\nsupersedes: [[Old]]\n---\nnew",
		"tips.md": "their tips", "MEMORY.md": "- [Tips](tips.md)\n"})
	f.change("old", "# Notes\nours")
	f.change("tips", "our tips")
	for range 2 {
		f.run("", Options{})
		f.want(files{"old": "# Notes\nours", "Old-3": "# Notes\ntheirs", "Old-2": "second",
			"new": "---\nsupersedes: [Old-3]\n---\nnew", "tips": "our tips", "tips-2": "their tips", "MEMORY (private)": "- [Tips](tips-2.md)\n"})
	}
}

func TestOneFileThenItsFolder(t *testing.T) {
	f := newFixture(t, files{"db/a.md": "a", "user/me.md": "me"})
	f.run("db/a.md", Options{})
	f.run("user/me.md", Options{})
	f.run("", Options{})
	f.want(files{"a": "a", "me (private)": "me"})
}

func TestIgnoredFilesArePrivate(t *testing.T) {
	f := newFixture(t, files{".gitignore": "*.local.md\nmine/\n", "notes/a.md": "a", "notes/b.local.md": "b", "notes/mine/c.md": "c",
		"notes/inner/.gitignore": "d.md", "notes/inner/d.md": "d", "notes/inner/e.md": "e", "mine/deep/f.md": "f"})
	for _, dir := range []string{f.src, filepath.Join(f.src, "notes/inner")} {
		f.must(exec.Command("git", "init", "-q", dir).Run())
	}
	f.run("notes", Options{})
	f.run("mine/deep/f.md", Options{})
	f.wantIDs("a", "b.local (private)", "f (private)", "inner/d (private)", "inner/e", "mine/c (private)")
}

func TestPrivateTextNeverUpdatesASharedLesson(t *testing.T) {
	f := newFixture(t, files{"a.md": "a\n"})
	f.run("", Options{})
	f.write(files{"a.md": "a\nfor my eyes\n"})
	f.wantSkips(f.run("", Options{Private: true}), map[string]Reason{"a.md": Diverged})
	f.want(files{"a": "a\n"})
}

func TestPrivateLookalikeOfASharedLessonIsKept(t *testing.T) {
	f := newFixture(t, files{"team/a.md": "a\n", "mine/a.md": "a\nfor my eyes\n"})
	f.run("team", Options{})
	f.run("mine", Options{Private: true})
	f.want(files{"a": "a\n", "a-2 (private)": "a\nfor my eyes\n"})
}

func TestAutoMemory(t *testing.T) {
	f := newFixture(t, files{"MEMORY.md": "- [A](a.md)\n- gone soon\n", "a.md": "a"})
	f.change("MEMORY", "- ours\n")
	_, err := AutoMemory(t.Context(), f.m, f.src)
	f.must(err)
	f.want(files{"a (private)": "a", "MEMORY (private)": "- ours\n- [A](a.md)\n- gone soon\n"})
	f.change("MEMORY", "- ours\n- [A](a.md)\n")
	f.write(files{"MEMORY.md": "- [A](a.md)\n- gone soon\n- later\n"})
	for _, dir := range []string{f.src, filepath.Join(f.src, "missing"), filepath.Join(f.st.Dir(), "lessons")} {
		_, err = AutoMemory(t.Context(), f.m, dir)
		f.must(err)
	}
	f.want(files{"a (private)": "a", "MEMORY (private)": "- ours\n- [A](a.md)\n- later\n"})
}

func TestGraph(t *testing.T) {
	f := newFixture(t, files{"memory.jsonl": `// a comment
{"type":"entity","name":"Billing API","entityType":"service","observations":["Retries: 3","two\nlines"]}
{"type":"entity","name":"billing-api","entityType":"Person","observations":[]},
{"type":"relation","from":"Billing API","to":"billing-api","relationType":"owned_by"}
{"type":"entity","name":"cut`})
	report := f.run("", Options{})
	f.wantIDs("billing-api", "billing-api-2 (private)")
	want := "---\nname: Billing API\ndescription: \"Billing API: Retries: 3\"\ntype: reference\ntopic: service\n---\n" +
		"# Billing API\n\n- Retries: 3\n- two\n  lines\n- owned by [[billing-api-2]]\n"
	if got := f.stored()["billing-api"]; got != want || len(report.Skipped) != 1 || report.Skipped[0].Line != 5 {
		t.Errorf("got %q, skipped %v", got, report.Skipped)
	}
}

func TestEngineLessonsOutsideTheProjectArePrivate(t *testing.T) {
	f := newFixture(t, files{"elsewhere/a.md": "a", "elsewhere/CORE.md": "- core\n", "elsewhere/old/b.md": "b",
		"app/.claude/" + engineConfigName: `{"memory_dir": "../elsewhere", "core_file": "CORE.md", "archive_dir_name": "old",}`})
	f.run("app", Options{})
	f.wantIDs("MEMORY (private)", "a (private)", "archive/b (private)")
}

func TestGoPattern(t *testing.T) {
	for python, want := range map[string]string{
		`Туши свет|\bDone\b`:             `/Туши свет|\bDone\b/`,
		`(?i)(?<![\w-])fix\s+#(\d+)`:     `/(?i)(?:^|[^\w-])fix\s+#(\d+)/`,
		`(?u)a/b\/c(?!\w)\u00e9\\Z\Z`:    `/a\/b\/c(?:$|[^\w])\x{00e9}\\Z\z/`,
		`(?<!don't )close the session`:   "", // refused
		`(?<![A-Za-z-])fix #(\d+)(?!\S)`: `/(?:^|[^A-Za-z-])fix #(\d+)(?:$|[^\S])/`,
	} {
		if got, _ := goPattern(python); got != want {
			t.Errorf("%s became %s", python, got)
		}
	}
}

func TestEveryCounterpartExists(t *testing.T) {
	for _, pair := range counterparts {
		text := "Text"
		for i := 2; i < len(pair); i += 2 {
			text += " " + pair[i]
		}
		var report Report
		config := engineConfig{file: &file{}, values: map[string]json.RawMessage{"messages": fmt.Appendf(nil, "{%q: %q}", pair[0], text)}}
		if len(config.messages(&report)) != 1 {
			t.Errorf("%s: %v", pair[0], report.Skipped)
		}
	}
}

func TestExportIndexStaysWithinWhatClaudeLoads(t *testing.T) {
	source := files{"z.md": "---\npinned: true\n---\nPinned."}
	for i := range 300 {
		source[fmt.Sprintf("n%03d.md", i)] = fmt.Sprint("Lesson ", i)
	}
	f := newFixture(t, source)
	f.run("", Options{})
	out := t.TempDir()
	_, err := Export(t.Context(), f.m, out, ExportOptions{})
	f.must(err)
	index, _ := os.ReadFile(filepath.Join(out, "MEMORY.md"))
	rest, _ := os.ReadFile(filepath.Join(out, "CATALOG.md"))
	links := lesson.Links(string(index) + string(rest))
	if lines := strings.Count(string(index), "\n"); lines != maxIndexLines || len(links) != 302 || links[0].Target != "z.md" {
		t.Errorf("%d lines, %d links, the first to %s", lines, len(links), links[0].Target)
	}
}

func FuzzGraph(f *testing.F) {
	f.Add(`{"type":"entity","name":"a","entityType":"b","observations":["c"]}` + "\n" + `{"from":"a","to":"d"}`)
	f.Add(`{"entities":[{"name":"../a"},{"name":"a"},{"name":"a-2"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		out := conversion{file: &file{}}
		out.addGraph([]byte(text))
		for _, it := range out.items {
			if err := lesson.Portable(it.id); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkImport(b *testing.B) {
	source := files{}
	for i := range 5000 {
		source[fmt.Sprintf("d%d/n%d.md", i%50, i)] = fmt.Sprintf("---\ndescription: Lesson %d\n---\n%s", i, strings.Repeat("An ordinary line of text.\n", 60))
	}
	for b.Loop() {
		b.StopTimer()
		f := newFixture(b, source)
		b.StartTimer()
		f.run("", Options{})
	}
}

func TestClosePatternOutlivesItsLookAround(t *testing.T) {
	value, _ := json.Marshal(`(?<!не )\bТуши свет\b|(?<!\w)/bye(?! (?:now|yet))`)
	config, report := &engineConfig{file: &file{}, values: map[string]json.RawMessage{"session_close_pattern": value}}, &Report{}
	statement, err := config.closePattern(report)
	if err != nil || len(report.Notes) != 2 {
		t.Fatalf("error %v, notes %q", err, report.Notes)
	}
	for prompt, want := range map[string]bool{"всё, туши свет": true, "не туши свет": false, "/bye": true, "a/bye": false} {
		if got := compileOne(statement).Closes(prompt); got != want {
			t.Errorf("%s on %q: %v", statement, prompt, got)
		}
	}
}

func TestHandWrittenIndexTextIsNotDroppedInSilence(t *testing.T) {
	const block = "<!-- TOP-INSTINCTS:BEGIN -->\n## Top\n1. (0.90) do [a](a.md)\nMind the gap.\n<!-- TOP-INSTINCTS:END -->\n"
	f := newFixture(t, files{
		"engine/CATALOG.md":           "# Catalog\nRead billing first.\n<!-- AUTO-INDEX:START -->\n- [a](a.md)\n<!-- AUTO-INDEX:END -->\n",
		"plain/CATALOG.md":            "# Catalog\n\n<!-- AUTO-INDEX:START -->\n- [a](a.md)\n<!-- AUTO-INDEX:END -->\n",
		"agent/_ops-archive-older.md": "- an old line\n",
		"agent/MEMORY.md":             block,
	})
	const ours = "<!-- TOP-INSTINCTS:BEGIN -->\n<!-- TOP-INSTINCTS:END -->\n"
	f.change("MEMORY", ours)
	for source, named := range map[string]bool{"engine": true, "plain": false, "agent": true} {
		if skipped := f.run(source, Options{}).Skipped; len(skipped) != 1 || skipped[0].Reason.Routine() == named {
			t.Errorf("%s: skipped %v", source, skipped)
		}
	}
	f.want(files{"MEMORY (private)": ours + "Mind the gap.\n"})
}

func TestExportLeavesOutAPrivateLessonsPrecedents(t *testing.T) {
	const shared = "# Precedents\n\n## 2026-01-02 (team.md)\n\nours\n"
	f := newFixture(t, files{
		"team.md": "a", "me.md": "---\ntype: user\n---\nb",
		"archive/precedents-2026-Q1.md": shared + "\n## 2026-01-03 (me.md)\n\nmine\n",
	})
	f.run(".", Options{})
	out := t.TempDir()
	_, err := Export(t.Context(), f.m, out, ExportOptions{All: true})
	f.must(err)
	if got, _ := os.ReadFile(filepath.Join(out, "archive", "precedents-2026-Q1.md")); !strings.HasSuffix(string(got), "---\n"+shared) {
		t.Errorf("exported %q", got)
	}
}

func TestANoteIsLearnedInTheCodeThatCameWithIt(t *testing.T) {
	f := newFixture(t, files{"notes/first.md": "First.", "src/a.go": "1", "src/b.go": "1"}).inProject()
	f.commit(files{"notes/old.md": "Fixed.", "src/a.go": "2"})
	f.commit(files{"notes/1.md": "1.", "notes/2.md": "2.", "notes/3.md": "3.", "notes/4.md": "4.", "src/b.go": "2"})
	f.git("mv", "notes/old.md", "notes/fix.md")
	f.commit(files{"src/b.go": "3"})
	f.run("notes", Options{})
	f.want(files{"first": "First.", "fix": "---\norigin_files: [src/a.go]\n---\nFixed.", "1": "1.", "2": "2.", "3": "3.", "4": "4."})
}

func TestAHeadingThatIsUsedAgainIsANewLesson(t *testing.T) {
	const ports, clocks = "\n\nListen on port zero.\n\n", "## Clocks\n\nAsk the database.\n\n"
	f := newFixture(t, files{"log.md": "## Tests" + ports + clocks})
	f.run("log.md", Options{Split: true})
	f.write(files{"log.md": "## Ports" + ports + clocks})
	f.run("log.md", Options{})
	f.write(files{"log.md": "## Ports" + ports + clocks + "## Tests\n\nRun them in parallel.\n"})
	for range 2 {
		f.run("log.md", Options{})
		f.want(files{
			"log/tests": note("Ports", "Listen on port zero."), "log/clocks": note("Clocks", "Ask the database."),
			"log/tests-2": note("Tests", "Run them in parallel."),
		})
	}
}

func TestAnotherLessonAtADeletedOnesIDIsLeftAlone(t *testing.T) {
	f := newFixture(t, files{"a.md": "Theirs.\n"})
	f.run("", Options{})
	f.change("a", "")
	f.change("a", "Ours.\n")
	f.write(files{"a.md": "Theirs, changed.\n"})
	f.wantSkips(f.run("", Options{}), map[string]Reason{"a.md": DeletedSince})
	f.want(files{"a": "Ours.\n"})
}

func TestPurgedSectionsDoNotReturnAsTheWholeFile(t *testing.T) {
	f := newFixture(t, files{"log.md": "## One\n\na\n\n## Two\n\nb\n"})
	f.run("log.md", Options{Split: true})
	for _, id := range []string{"log/one", "log/two"} {
		_, err := f.m.Purge(t.Context(), id, nil)
		f.must(err)
	}
	f.run("log.md", Options{})
	f.wantIDs()
}
