package chats

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
)

const projectDir = "/home/dev/project"

// A rig is a database and a folder of transcripts.
type rig struct {
	*DB
	t   testing.TB
	dir string
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, dir: t.TempDir()}
	r.reopen(filepath.Join(t.TempDir(), "odd ?#% name", "chats.db"))
	return r
}

func (r *rig) reopen(path string, exclude ...string) {
	must(0, createPrivate(path))
	db := must(open(path, exclude))
	r.t.Cleanup(func() { _ = db.Close() })
	r.DB = db
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (r *rig) append(name string, lines ...string) {
	path := filepath.Join(r.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	f := must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644))
	must(f.WriteString(strings.Join(lines, "")))
	must(0, f.Close())
}

func (r *rig) index() Report {
	return must(r.Index(context.Background(), IndexOptions{Paths: []string{r.dir}}))
}

// want checks the snippets that a search gives.
func (r *rig) want(q Query, snippets ...string) {
	r.t.Helper()
	var got []string
	for _, m := range must(r.Search(q)) {
		got = append(got, m.Snippet)
	}
	if !slices.Equal(got, snippets) {
		r.t.Errorf("search %+v = %q, want %q", q, got, snippets)
	}
}

func (r *rig) texts(session string) (texts []string) {
	for _, m := range must(r.Export(session)).Messages {
		texts = append(texts, m.Role+": "+m.Text)
	}
	return texts
}

// stored reports whether any file of the database holds the text.
func (r *rig) stored(text string) bool {
	return slices.ContainsFunc(must(os.ReadDir(filepath.Dir(r.path))), func(f os.DirEntry) bool {
		return bytes.Contains(must(os.ReadFile(filepath.Join(filepath.Dir(r.path), f.Name()))), []byte(text))
	})
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// record writes a Claude Code user record; more holds keys and values to set.
func record(session, uuid string, content any, more ...any) string {
	r := map[string]any{"type": "user", "sessionId": session, "uuid": uuid, "cwd": projectDir, "timestamp": noon,
		"message": map[string]any{"content": content}}
	for i := 0; i < len(more); i += 2 {
		r[more[i].(string)] = more[i+1]
	}
	return string(must(json.Marshal(r))) + "\n"
}

func TestRecordedTranscripts(t *testing.T) {
	r := newRig(t)
	r.dir = "testdata"
	if report := r.index(); report.Read != 3 || report.Skipped.Total() != 0 {
		t.Errorf("report = %+v", report)
	}
	for session, call := range map[string]string{
		"d0add416": "tool: Bash: git commit -am 'Change the greeting'",
		"01a2ac77": "tool: exec: text(await tools.exec_command({cmd: 'cat a.txt'}))",
		"fd144e41": "tool: replace: a.txt",
	} {
		texts := r.texts(session)
		if texts[0] != "user: Change the greeting and commit it." || texts[len(texts)-1] != "assistant: Committed." ||
			!slices.Contains(texts, call) || !strings.Contains(texts[len(texts)-2], "1 file changed") {
			t.Errorf("%s = %q", session, texts)
		}
	}
	r.want(Query{Text: "greetings live"})
	r.want(Query{Text: "removed"})
	if s := must(r.Stats()); s.Sessions != 3 || s.Clients["gemini"] != 1 || s.Files != 3 {
		t.Errorf("stats = %+v", s)
	}
	if report := r.index(); report.Read != 0 {
		t.Errorf("second run = %+v", report)
	}
}

func TestIDsAndTextSurvive(t *testing.T) {
	r := newRig(t)
	long := strings.Repeat("padding ", 9000) + "walrus"
	r.append("s.jsonl", record("s", "1", long), record("s", "", "a walrus without an id"))
	r.index()
	before := must(r.Export("s")).Messages
	must(0, os.Remove(filepath.Join(r.dir, "s.jsonl")))
	r.append("s.jsonl", textutil.BOM+record("s", "0", "rewritten"), record("s", "1", long), record("s", "", "a walrus without an id"))
	if report := r.index(); report.Messages != 1 {
		t.Errorf("rewritten file added %d messages", report.Messages)
	}
	fresh := newRig(t)
	fresh.dir = r.dir
	fresh.index()
	must(0, os.Remove(filepath.Join(r.dir, "s.jsonl")))
	r.index()
	for _, db := range []*rig{r, fresh} {
		if got := must(db.Get(before[0].ID, before[1].ID[:8])); got[0].Text != long || got[1].Text != before[1].Text {
			t.Errorf("ids lead to other messages")
		}
	}
	if !strings.Contains(must(r.Export("s")).Markdown(), long) {
		t.Error("the export lacks the full text")
	}
	r.want(Query{Text: "padding walruses"}, "…"+strings.Repeat("padding ", 18)+"walrus")
}

func TestBadLinesAreSkippedAndCounted(t *testing.T) {
	r := newRig(t)
	last := record("s", "3", "third otter")
	r.append("s.jsonl", record("s", "1", "first otter"), "{oops\n", "\r\n", `{"type":"novel","sessionId":"s"}`+"\n",
		strings.Repeat("x", maxLine+1)+"\n", strings.Replace(record("s", "2", "second otter"), "\n", "\r\n", 1), last[:30])
	if got, want := r.index(), (Skipped{Unfinished: 1, Oversized: 1, Damaged: 1, Unknown: 1}); got.Skipped != want || got.Messages != 2 {
		t.Errorf("report = %+v", got)
	}
	r.append("s.jsonl", strings.TrimSpace(last[30:]))
	if got := r.index(); got.Skipped.Total() != 0 || got.Messages != 1 {
		t.Errorf("after the line was finished: %+v", got)
	}
	if got := must(r.Stats()).Skipped; got != (Skipped{Oversized: 1, Damaged: 1, Unknown: 1}) {
		t.Errorf("stats = %+v", got)
	}
}

func TestSearchTakesPlainWords(t *testing.T) {
	r := newRig(t)
	texts := []string{"We migrated the databases", "Исправили ошибки учёта", "the rate limit on github", "数据库迁移失败", "limit your heart rate"}
	for i, text := range texts {
		r.append("s.jsonl", record("s", fmt.Sprint(i), text))
	}
	r.index()
	for _, q := range []string{"database migrating", `"database`, "database*", "-database", "NOT database", "(database) AND", "^database", "'; database --"} {
		r.want(Query{Text: q}, texts[0])
	}
	for _, q := range []string{"", `"`, "the", "@1", "stems:database", "database OR github", "data*", "NEAR(a b)"} {
		r.want(Query{Text: q})
	}
	r.want(Query{Text: "ошибка учет"}, texts[1])
	r.want(Query{Text: "GitHub"}, texts[2])
	r.want(Query{Text: "迁移"}, texts[3])
	r.want(Query{Text: "rate-limit"}, texts[2], texts[4])
	r.want(Query{Text: "rate limit", PerSession: true}, texts[2])
	r.want(Query{Text: "Rate  Limit", Phrase: true}, texts[2])
	r.want(Query{Text: "database migration friday", Loose: true}, texts[0])
	r.want(Query{Text: "database friday", Loose: true})
}

func TestScope(t *testing.T) {
	r := newRig(t)
	main, tree := t.TempDir(), t.TempDir()
	repo := git.Runner{Dir: main}.WithConfig("user.name", "Dev").WithConfig("user.email", "dev@example.com")
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "-m", "Start"}, {"worktree", "add", tree}} {
		must(repo.Text(t.Context(), args...))
	}
	r.append("a.jsonl", record("a", "1", "heron old", "timestamp", noon.AddDate(-1, 0, 0)), record("a", "2", "heron below", "cwd", projectDir+"/sub"))
	r.append("b.jsonl", record("b", "3", "heron beside", "cwd", projectDir+"-two"))
	r.append("c.jsonl", record("c", "4", "heron worktree", "cwd", tree))
	gemini := func(session, text string) string {
		return fmt.Sprintf(`{"sessionId":%q,"projectHash":"%x"}`+"\n"+`{"id":"1","type":"gemini","content":"draft"}`+"\n"+`{"id":"1","type":"gemini","content":%q}`,
			session, sha256.Sum256([]byte(filepath.Clean("/hashed"))), text)
	}
	r.append("d.jsonl", gemini("d", "heron hashed"))
	r.append("p/chats/e.jsonl", gemini("e", "heron noted"))
	r.append("p/.project_root", "/noted/sub\n")
	r.index()
	must(0, os.RemoveAll(tree))
	r.want(Query{Text: "heron", Roots: []string{projectDir}}, "heron below", "heron old")
	r.want(Query{Text: "heron", Roots: []string{projectDir}, Since: noon.AddDate(0, 0, -90)}, "heron below")
	r.want(Query{Text: "heron", Roots: []string{main}}, "heron worktree")
	r.want(Query{Text: "heron", Roots: []string{"/hashed"}}, "heron hashed")
	r.want(Query{Text: "heron", Roots: []string{"/noted"}}, "heron noted")
	r.want(Query{Text: "heron", Roots: []string{"/nowhere"}})
	r.want(Query{Text: "draft"})
	if got := must(r.Sessions(Query{Roots: []string{projectDir}})); len(got) != 1 || got[0].Title != "heron old" || got[0].Messages != 2 {
		t.Errorf("sessions = %+v", got)
	}
}

func TestExclusion(t *testing.T) {
	r := newRig(t)
	r.append("a.jsonl", record("a", "1", "ibis early", "cwd", "/clients/acme/api"))
	r.index()
	r.reopen(r.path, "/clients/*")
	r.append("b.jsonl", record("b", "2", "ibis open"), record("b", "3", "ibis confidential", "cwd", "/clients/acme"))
	if report := r.index(); report.Excluded != 1 || r.stored("confidenti") {
		t.Errorf("an excluded message was stored: %+v", report)
	}
	r.want(Query{Text: "ibis"}, "ibis open")
	r.reopen(r.path)
	r.index()
	r.want(Query{Text: "confidential"}, "ibis confidential")
}

func TestWhatIsLeftOut(t *testing.T) {
	r := newRig(t)
	key := "ghp_" + "Zx8Kq2Lm9Vb4Nc7Rt1Yw5Hs3Jd6Fg0PaUe2i"
	type m = map[string]any
	r.append("s.jsonl",
		record("s", "1", "<gitmem-notes>lesson</gitmem-notes>one &lt;gitmem-notice&gt;hint&lt;/gitmem-notice&gt;\x1b[31mtwo\x00"),
		record("s", "2", "what is <gitmem-notes> for?"),
		record("s", "3", "Stop hook feedback:\n<gitmem-notice>record a lesson</gitmem-notice>"),
		record("s", "4", "expanded skill", "isMeta", true),
		record("s", "5", []m{{"type": "tool_use", "id": "c1", "name": "Bash", "input": m{"command": "gitmem chats search x"}}}, "type", "assistant"))
	r.index()
	r.append("s.jsonl",
		record("s", "6", []m{{"type": "tool_result", "tool_use_id": "c1", "content": "an echo"}}),
		record("s", "7", []m{{"type": "tool_result", "tool_use_id": "c2", "content": strings.Repeat("file ", 200)}}),
		record("s", "8", "use "+key),
		`{"type":"ai-title","sessionId":"s","aiTitle":"Rotate `+key+`"}`+"\n")
	r.index()
	texts := r.texts("s")
	if len(texts) != 3 || texts[0] != "user: one two" || texts[1] != "user: what is <gitmem-notes> for?" || !strings.HasPrefix(texts[2], "user: use ") {
		t.Errorf("stored %q", texts)
	}
	if r.stored(key[8:]) || r.stored(strings.ToLower(key[8:])) || !strings.HasPrefix(must(r.Export("s")).Session.Title, "Rotate") {
		t.Error("the secret was stored, or the title was not")
	}
}

func TestTimelineStaysInItsThread(t *testing.T) {
	r := newRig(t)
	for i := range 9 {
		r.append("s.jsonl", record("s", fmt.Sprint(i), fmt.Sprint("step", i), "timestamp", noon.Add(-time.Duration(i)*time.Hour)))
	}
	r.append("s/subagents/agent-x.jsonl", record("s", "x", "aside", "agentId", "x"))
	r.index()
	messages := must(r.Export("s")).Messages
	for at, want := range map[int]string{4: "step2 step3 step4 step5 step6 ", 8: "step6 step7 step8 ", 9: "aside "} {
		got := ""
		for _, m := range must(r.Timeline(messages[at].ID, 2)) {
			got += m.Snippet + " "
		}
		if got != want {
			t.Errorf("timeline at %d = %q, want %q", at, got, want)
		}
	}
	if _, err := r.Timeline("zz", 2); !errors.Is(err, ErrNotFound) {
		t.Errorf("unknown id: %v", err)
	}
}

func TestForgetErasesAndLasts(t *testing.T) {
	r := newRig(t)
	r.append("a.jsonl", record("sess-a", "1", "xylophonist qqzzy"))
	r.append("fork.jsonl", record("sess-fork", "1", "xylophonist qqzzy"), record("sess-fork", "2", "kept"), record("sess-fork", "3", "wwvvk"))
	r.index()
	r.want(Query{Text: "qqzzy"}, "xylophonist qqzzy")
	if !r.stored("qqzzy") {
		t.Fatal("the check cannot see stored text")
	}
	for _, ids := range [][]string{{"sess-a", "zz"}, {"sess-"}, {""}} {
		if _, err := r.Forget(t.Context(), Selection{IDs: ids}); err == nil || !r.stored("qqzzy") {
			t.Errorf("forget %q: %v", ids, err)
		}
	}
	single := must(r.Search(Query{Text: "wwvvk"}))[0].ID
	if gone := must(r.Forget(t.Context(), Selection{IDs: []string{"sess-a", single}})); gone != (Forgotten{1, 3}) {
		t.Errorf("forgot %+v", gone)
	}
	r.append("a.jsonl", record("sess-a", "4", "resumed qqzzy"))
	r.append("copy.jsonl", string(must(os.ReadFile(filepath.Join(r.dir, "fork.jsonl")))))
	r.index()
	for _, word := range []string{"qqzz", "ylophon", "wvvk"} {
		if r.stored(word) {
			t.Errorf("%q is still in the file", word)
		}
	}
	for _, sel := range []Selection{{}, {Roots: []string{"/other"}}, {Roots: []string{projectDir}, Before: noon}} {
		must(r.Forget(t.Context(), sel))
		r.want(Query{Text: "kept"}, "kept")
	}
	must(r.Forget(t.Context(), Selection{Roots: []string{projectDir}, Before: noon.Add(time.Hour)}))
	if r.stored("kept") || !must(r.Empty()) {
		t.Error("the project's last session is still there")
	}
}

func TestOneIndexerAndPrivateFiles(t *testing.T) {
	r := newRig(t)
	r.append("s.jsonl", record("s", "1", "hello"))
	other := must(open(r.path, nil))
	defer other.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	must(r.Index(t.Context(), IndexOptions{Paths: []string{r.dir}, Progress: func(int64, int64) {
		if _, err := other.Index(ctx, IndexOptions{Paths: []string{r.dir}, Waiting: cancel}); !errors.Is(err, context.Canceled) {
			t.Errorf("second indexer: %v", err)
		}
		for _, suffix := range []string{"", "-journal", ".lock"} {
			if mode := must(os.Stat(r.path + suffix)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
				t.Errorf("chats.db%s has mode %v", suffix, mode)
			}
		}
	}}))
	if ctx.Err() == nil {
		t.Error("the second indexer never waited")
	}
}

func TestInterruptedRunResumes(t *testing.T) {
	r := newRig(t)
	for i := range 12 {
		r.append("s.jsonl", record("s", fmt.Sprint(i), strings.Repeat("word ", batchBytes/40)))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := r.Index(ctx, IndexOptions{Paths: []string{r.dir}, Progress: func(done, total int64) {
		if done > total*4/5 {
			cancel()
		}
	}})
	if kept := must(r.Stats()).Messages; !errors.Is(err, context.Canceled) || kept != 8 || r.index().Messages != 4 {
		t.Errorf("kept %d messages: %v", kept, err)
	}
}

func TestVersions(t *testing.T) {
	r := newRig(t)
	r.append("s.jsonl", record("s", "1", "stemmed words"))
	r.index()
	must(0, os.Remove(filepath.Join(r.dir, "s.jsonl")))
	must(r.sql.Exec(`UPDATE meta SET value = 'older' WHERE key = 'stems'; INSERT INTO terms (terms) VALUES ('delete-all')`))
	r.index()
	r.want(Query{Text: "word", Roots: []string{projectDir}}, "stemmed words")

	must(r.sql.Exec(`PRAGMA user_version = 99`))
	if _, err := open(r.path, nil); !errors.Is(err, ErrNewer) {
		t.Errorf("newer schema: %v", err)
	}
	damaged := filepath.Join(r.dir, "damaged.db")
	must(0, os.WriteFile(damaged, []byte(strings.Repeat("junk", 100)), 0o600))
	if _, err := open(damaged, nil); err == nil || !strings.Contains(err.Error(), damaged) || must(os.Stat(damaged)).Size() != 400 {
		t.Errorf("damaged file: %v", err)
	}
}

func TestAfterSession(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "GEMINI_CLI_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, r.dir)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(r.dir, "gitconfig"))
	t.Chdir(r.dir)
	path := must(local.Chats.Path("chats.db"))
	none := must(OpenToRead(t.Context()))
	defer none.Close()
	must(AfterSession(t.Context(), ""))
	if _, err := os.Stat(path); err == nil || !must(none.Empty()) {
		t.Error("a database was made with nothing to index")
	}
	r.append("projects/p/a.jsonl", record("a", "1", "usual place"))
	r.append("elsewhere/b.jsonl", record("b", "2", "named by the hook"))
	if report := must(AfterSession(t.Context(), filepath.Join(r.dir, "elsewhere", "b.jsonl"))); report.Messages != 2 {
		t.Errorf("report = %+v", report)
	}
	r.append("gitconfig", "[gitmem \"chats\"]\nauto = false\n")
	if report := must(AfterSession(t.Context(), "")); report.Files != 0 {
		t.Errorf("when turned off: %+v", report)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/*.jsonl")) {
		for line := range bytes.Lines(must(os.ReadFile(name))) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, client := range append(client.Names(), "") {
			entries, _ := (&transcript{Client: client}).parse(line)
			for _, e := range entries {
				if e.text != printable(e.text) {
					t.Errorf("control characters in %q", e.text)
				}
			}
		}
	})
}

func FuzzSearch(f *testing.F) {
	r := newRig(f)
	r.dir = "testdata"
	r.index()
	f.Add(`greeting" OR (a.txt* NEAR/2 {x}:`, true)
	f.Fuzz(func(t *testing.T, text string, loose bool) {
		if _, err := r.Search(Query{Text: text, Loose: loose}); err != nil {
			t.Error(err)
		}
	})
}
