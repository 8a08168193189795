package memory_test

import (
	"os"
	"path/filepath"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func TestLookUpsAcrossBothStores(t *testing.T) {
	ownDataFolder(t)
	personal := &fixture{t: t, Memory: must(memory.OpenPersonal(t.Context(), memory.Options{}))}
	defer personal.Close()
	personal.put(
		"alpha", file("description: Rotate the signing certificate", "The signing certificate expires."),
		"style", file("description: My style", "Short lines."),
		"vpn", file("description: My tunnel", "At home."),
		"elsewhere", file("description: Another project's; project: other", "Not here."))
	f := newProject(t)
	f.put(
		"style", file("description: The team's style; type: feedback", "Long lines."),
		"vpn", file("description: The office tunnel; status: retired", "Gone."),
		"api/deploy", file("description: Deploy the API; topic: Release", "It needs a certificate."),
		"web/deploy", file("description: Deploy the site; name: site-release", "Upload it."),
		"web/health", file("description: Health; sensitive: true", "Mine."))

	for want, filter := range map[string]memory.Filter{
		"[api/deploy style web/deploy web/health personal:alpha personal:vpn]": {},
		"[api/deploy style web/deploy web/health]":                             {Own: true},
		"[api/deploy style web/deploy]":                                        {Own: true, Unasked: true},
		"[api/deploy style vpn web/deploy web/health]":                         {Own: true, All: true},
		"[style]":      {Type: "Feedback"},
		"[api/deploy]": {Topic: "release"},
	} {
		f.equal("list", f.list(filter), want)
	}
	for ref, want := range map[string]string{
		"style": "style", "personal:style": "personal:style", "alpha": "personal:alpha", "vpn": "vpn",
		"health": "web/health", "site-release": "web/deploy", f.get("api/deploy").File: "api/deploy",
	} {
		f.equal(ref, f.get(ref).Key(), want)
	}
	f.contains(errorOf(f.Find(t.Context(), "deploy", memory.View{})), "could mean any of: api/deploy, web/deploy")
	f.is(errorOf(f.Find(t.Context(), "personal:health", memory.View{})), memory.ErrNotFound)
	for text, want := range map[string]string{
		"signing certificate": "[personal:alpha api/deploy]", // the better match, whichever its store
		"style":               "[style]",
		"tunnel":              "[personal:vpn]",
		"zeppelin":            "[]",
	} {
		f.equal(text, keys(must(f.Search(t.Context(), memory.Query{Text: text}))), want)
	}
	f.equal("count", must(f.Count(t.Context())), 4)

	versions := []string{f.get("style").Version(), f.get("alpha").Version()}
	revision := must(f.Revision(t.Context()))
	f.edit("style", "Long", "Wide")
	f.equal("unchanged", keys(must(f.Versions(t.Context(), memory.Filter{}, versions, 5))), "[personal:alpha]")
	f.lacks(must(f.Revision(t.Context())), revision)
}

func TestThePastCanBeRead(t *testing.T) {
	f := newProject(t)
	t.Setenv("GIT_AUTHOR_DATE", "2025-06-10T12:00:00Z")
	t.Setenv("GIT_COMMITTER_DATE", "2025-06-10T12:00:00Z")
	f.add(lesson.Lesson{ID: "port", Description: "The port is 8080"})
	t.Setenv("GIT_AUTHOR_DATE", "2025-06-20T12:00:00Z")
	t.Setenv("GIT_COMMITTER_DATE", "2025-06-20T12:00:00Z")
	f.edit("port", "8080", "9090")
	log := must(f.Log(t.Context(), memory.LogQuery{Lesson: "port"}))
	f.equal("log", []any{actions(log[0].Changes), actions(log[1].Changes), len(log)}, "[[port:changed] [port:added] 2]")

	for asOf, want := range map[string]string{"2025-06-10": "8080", log[1].Commit: "8080", "2025-06-20": "9090"} {
		f.equal(asOf, must(f.Get(t.Context(), "port", memory.View{AsOf: asOf})).Description, "The port is "+want)
	}
	f.is(errorOf(f.Find(t.Context(), "port", memory.View{AsOf: "2025-06-09"})), memory.ErrNotFound)
	f.contains(errorOf(f.Find(t.Context(), "port", memory.View{AsOf: "someday"})), "no such revision")
	for _, q := range []memory.DiffQuery{{}, {Target: "port"}, {From: "2025-06-15"}} {
		f.contains(must(f.Diff(t.Context(), q)), "-description: The port is 8080\n+description: The port is 9090")
	}
	span := must(f.Spans(t.Context(), date("2025-07-01")))["port"]
	f.equal("days", []int{span.First.UTC().Day(), span.Last.UTC().Day()}, "[10 20]")
}

func TestTheCatalogListsCurrentLessonsAndKeepsOtherText(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.put("CATALOG", "# Ours\n\nRead these first.\n",
		"a", file("description: Loose", "One."), "b", file("description: Vacuum; topic: db", "Two."),
		"c", file("description: Hidden; sensitive: true", "Three."),
		"d", file("description: Hidden; status: retired", "Four."))
	text := string(must(os.ReadFile(filepath.Join(f.LessonsDir(), "CATALOG.md"))))
	f.contains(text, "Read these first.")
	f.contains(text, "### db\n\n- [Vacuum](b.md)\n\n### No topic\n\n- [Loose](a.md)\n")
	f.lacks(text, "Hidden")
}

func TestDismissalsRaiseTheBarUntilTheLessonChanges(t *testing.T) {
	t.Parallel()
	f := newProject(t)
	f.put("noisy", file("description: Noisy", "Text."))
	item := f.get("noisy").Item
	f.check(f.SaveUse(f.UseOf(item).Hinted(1.5).Dismissed().Dismissed()))
	f.equal("bar", f.UseOf(item).Bar(), 4)
	f.equal("complaints", memory.Used{Item: item, Use: f.UseOf(item)}.Complaints(),
		"[it was shown, and dismissed as not useful, 2 times]")
	raised := func(u memory.Use) bool { return u.Bar() > 1 }
	f.equal("raised", len(f.Uses(t.Context(), raised)), 1)
	f.edit("noisy", "Text", "Better")
	f.equal("bar", f.UseOf(f.get("noisy").Item).Bar(), 1)
	f.equal("raised", len(f.Uses(t.Context(), raised)), 0)
}

func TestACopiedProjectWithAnotherRemoteGetsItsOwnStore(t *testing.T) {
	t.Parallel()
	f, _ := newTeam(t)
	f.put("first", file("description: Of the first project", "Text."))
	inStore := must(memory.Open(f.LessonsDir(), memory.Options{}))
	defer inStore.Close()
	f.equal("project, from inside the store", inStore.Root(), f.dir)

	copied := &fixture{t: t, dir: t.TempDir()}
	f.check(os.CopyFS(filepath.Join(copied.dir, ".git"), os.DirFS(filepath.Join(f.dir, ".git"))))
	copied.git("remote", "set-url", "origin", filepath.Join(copied.dir, "other.git"))
	copied.Memory = must(memory.Open(copied.dir, memory.Options{}))
	defer copied.Close()
	f.equal("lessons of the copy", copied.list(memory.Filter{}), "[]")
	f.contains(must(copied.TakeNews(t.Context())), f.Store.Dir())
	f.reopen()
	f.equal("lessons of the original", f.list(memory.Filter{}), "[first]")
}
