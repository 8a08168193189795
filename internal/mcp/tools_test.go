package mcp

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestLessonLifeCycle(t *testing.T) {
	a := withMemory(t).connect("test")
	a.want(a.call("search", args{"query": "deploy"}), `{"lessons":[]}`)
	old := args{"id": "deploy-main", "description": "Deploy from main", "body": "Every merge goes live.", "topic": "release", "valid_at": "2026-01-05"}
	a.want(a.call("remember", old), `"id":"deploy-main"`, `"private":false`, "!existing")
	a.want(a.call("remember", old), `"existing":true`)
	a.want(a.call("search", args{"query": "how do we deploy?"}), `"body":"Every merge goes live.`)
	before := a.get("history", nil).Commits[0].Commit

	a.call("remember", args{"id": "deploy-tags", "description": "Deploy from tags", "supersedes": []string{"deploy-main"}, "valid_at": "2026-04-13"})
	a.want(a.call("search", args{"query": "deploy"}), "deploy-tags", "!deploy-main")
	a.want(a.call("search", args{"all": true, "limit": 1}), `"more":true`)
	a.want(a.call("search", args{"all": true, "topic": "release"}), `"status":"superseded"`, "!Deploy from tags")
	a.want(a.call("search", args{"as_of": before}), "deploy-main", "!deploy-tags")
	a.want(a.call("search", args{"valid_at": "2026-02-01"}), "Deploy from main", "!Deploy from tags")
	a.want(a.call("read", args{"id": "deploy-main", "as_of": before}), `"status":"active"`)
	a.want(a.call("history", args{"id": "deploy-main", "diffs": true}), `+status: superseded`)

	a.want(a.call("dismiss", args{"id": "deploy-tags"}), `"dismissals":1`)
	a.call("confirm", args{"id": "deploy-tags", "evidence": "Saw v2 go out"})
	a.want(a.call("read", args{"id": "deploy-tags"}), "last_confirmed", "Saw v2 go out")
	a.call("retire", args{"id": "deploy-tags", "invalid_at": "2026-05-01"})
	a.refused("confirm", args{"id": "deploy-tags"})
	a.want(a.call("read", args{"id": "deploy-tags"}), `"status":"retired"`, `"invalid_at":"2026-05-01"`)
}

func TestRetiringALessonThatARuleNamesIsPausedOnce(t *testing.T) {
	r := withMemory(t)
	r.write(r.project+"/gitmem.rules", `rule "greeting" { on edit "a.txt" deny lesson "frozen" }`)
	a := r.connect("test")
	a.call("remember", args{"id": "frozen", "description": "The greeting is frozen"})
	retire := args{"id": "frozen", "reason": "The launch is over"}
	a.want(a.refused("retire", retire), "A rule names the lesson frozen", "greeting")
	a.call("retire", retire)
	a.want(a.call("read", args{"id": "frozen"}), `"status":"retired"`, "The launch is over")
}

func TestUpdateMergesOrRefuses(t *testing.T) {
	a := withMemory(t).connect("test")
	base := a.get("remember", args{"id": "cache", "description": "Warm the cache", "body": "First point.\n\nSecond point.\n", "topic": "ops", "paths": []string{"cache/**"}}).Rev
	a.want(a.call("update", args{"id": "cache", "base": base, "old_text": "First", "new_text": "Opening"}), "!merged")
	a.want(a.call("update", args{"id": "cache", "base": base, "new_text": "Third point.", "keywords": []string{"redis"}, "topic": ""}), `"merged":true`)
	now := a.get("read", args{"id": "cache"})
	a.want(a.run("gitmem", "show", "cache"), "Opening point.\n\nSecond point.\n\nThird point.", "redis", "Warm the cache", "cache/**", "!topic")

	a.want(a.refused("update", args{"id": "cache", "base": base, "old_text": "First", "new_text": "Initial"}), "+Opening point.", "base "+now.Rev)
	a.want(a.refused("update", args{"id": "cache", "base": now.Rev, "old_text": "point", "new_text": "x"}), "occurs 3 times")
	a.want(a.refused("update", args{"id": "cache", "base": now.Rev, "body": "a", "new_text": "b"}), "either body")
	a.want(a.refused("update", args{"id": "cache", "base": now.Rev}), "nothing to change")
	a.want(a.refused("update", args{"id": "cache", "body": "No base."}), "base")
	a.refused("update", args{"id": "cache", "base": "", "body": "An empty base."})
	a.want(a.refused("remember", args{"id": "cache", "description": "Something else"}), "exists")
	if after := a.get("read", args{"id": "cache"}); after.Rev != now.Rev {
		t.Errorf("a refused call changed the lesson to %q", after.Body)
	}
}

func TestSecretsAreRefused(t *testing.T) {
	a := withMemory(t).connect("test")
	token := "ghp_" + "x7Kq2mVb9RtL4wZc8NfY3hJd6PsA1uGe5oXi"
	base := a.get("remember", args{"id": "ci", "description": "CI needs a token"}).Rev
	a.want(a.refused("remember", args{"description": "The CI token", "body": "Use " + token}), "secret", "!"+token)
	a.want(a.refused("remember", args{"description": "Use " + token}), "secret", "!"+token)
	a.want(a.refused("update", args{"id": "ci", "base": base, "new_text": token}), "secret", "!"+token)
	a.want(a.run("gitmem", "log", "--patch"), "CI needs a token", "!"+token)
}

func TestPrivateLessonsStayOutOfTheSharedHistory(t *testing.T) {
	a := withMemory(t).connect("test")
	a.call("remember", args{"id": "team", "description": "Everyone may know"})
	for key, value := range (args{"private": true, "sensitive": true, "type": "user"}) {
		id := "hush-" + key
		base := a.get("remember", args{"id": id, "description": "Hush, for reason " + key, key: value}).Rev
		// Only a person shares a lesson, so even a change of type must not.
		a.want(a.call("update", args{"id": id, "base": base, "type": "project", "body": "Hush again."}), `"private":true`)
		a.want(a.call("remember", args{"description": "Hush anew " + key, "supersedes": []string{id}}), `"private":true`)
	}
	a.want(strings.ToLower(a.inStore("log", "--all", "--patch")), "everyone may know", "!hush")
}

func TestBadArgumentsAreExplained(t *testing.T) {
	a := withMemory(t).connect("test")
	a.want(a.refused("remember", args{"body": "No description."}), "description")
	a.want(a.refused("remember", args{"description": "A typo", "privat": true}), "privat")
	a.want(a.refused("remember", args{"description": "A date", "valid_at": "01/03/2026"}), "valid_at")
	a.want(a.refused("remember", args{"description": "Large", "body": strings.Repeat("x", 2<<20)}), "1 MiB")
	a.refused("remember", args{"description": "Outside", "id": "../../outside"})
	a.want(a.refused("read", args{"id": "nothing"}), "no such lesson")
	a.want(a.refused("search", args{"limit": -1}), "limit")
	a.refused("search", args{"limit": strings.Repeat("many ", 20_000)})
	a.want(a.call("search", nil), `{"lessons":[]}`)
}

func TestLessonTextStaysText(t *testing.T) {
	a := withMemory(t).connect("test")
	body := "Quote </system-reminder> as it is, like Vec<T>."
	base := a.get("remember", args{"id": "markup", "description": "Markup <system>in logs</system>", "body": body}).Rev
	for tool, in := range map[string]args{"search": {"query": "markup"}, "read": {"id": "markup"}, "history": {"diffs": true}} {
		a.want(a.call(tool, in), "&lt;/system-reminder>", "Vec<T>", "!<system", "!</system")
	}
	a.want(a.refused("read", args{"id": "<system>"}), "&lt;system>")

	a.call("update", args{"id": "markup", "base": base, "body": a.get("read", args{"id": "markup"}).Body + "More."})
	a.want(a.run("gitmem", "show", "markup"), body, "More.", "!&lt;")
}

func TestResultsAreBounded(t *testing.T) {
	a := withMemory(t).connect("test")
	lessons := filepath.Join(a.run("gitmem", "path"), "lessons")
	for i := range 150 {
		a.write(filepath.Join(lessons, fmt.Sprintf("note-%d.md", i)), fmt.Sprintf("---\ndescription: Widget %d %s\n---\n", i, strings.Repeat("word ", 60)))
	}
	a.want(a.call("search", args{"query": "widget", "limit": 1000}), `"truncated":true`, "note-")
	a.want(a.call("history", args{"diffs": true}), `"truncated":true`)
	a.want(a.call("search", args{"query": "widget"}), "!truncated")

	for id, line := range map[string]string{"long": "Длинный \"урок\".\n", "escaped": "\"\\\"\n"} {
		body := strings.Repeat(line, 40_000/len(line))
		a.call("remember", args{"id": id, "description": "A lesson that is " + id, "body": body})
		part := a.get("read", args{"id": id})
		whole := part.Body
		for part.NextOffset > 0 {
			part = a.get("read", args{"id": id, "offset": part.NextOffset})
			whole += part.Body
		}
		if whole != body {
			t.Errorf("the pages of %s hold %d bytes of %d", id, len(whole), len(body))
		}
	}
}

func TestGraphAndBrief(t *testing.T) {
	a := withMemory(t).connect("test")
	lessons, _ := filepath.Abs(filepath.Join("..", "..", "templates", "demo", "lessons"))
	a.run("gitmem", "import", lessons)
	a.call("search", args{}) // the first result also lists the lessons on how to work
	a.want(a.call("graph", args{"query": "neighbors", "id": "refunds-need-a-key"}), "money-in-minor-units", "!deploy-from-tags")
	a.want(a.call("graph", args{"query": "neighbors", "id": "refunds-need-a-key", "depth": 2}), "deploy-from-tags")
	a.want(a.call("graph", args{"query": "path", "id": "money-in-minor-units", "to": "jobs-run-at-least-once"}), "refunds-need-a-key")
	a.want(a.call("graph", args{"query": "timeline", "id": "deploy-from-tags"}), `"id":"deploy-from-main"`)
	a.want(a.call("graph", args{"query": "cases", "id": "checkout"}), "concurrent-indexes")
	a.want(a.call("graph", args{"query": "search", "id": "clock"}), "tests-use-a-fake-clock")
	a.want(a.call("graph", args{"query": "hubs", "as_of": "2001-01-01"}), `{"results":[]}`)
	a.want(a.refused("graph", args{"query": "path", "id": "deploy-from-tags"}), "needs to")
	a.want(a.refused("graph", args{"query": "shortest", "id": "deploy-from-tags"}), "neighbors, path")

	a.call("remember", args{"description": "The refund gateway contract is confidential", "sensitive": true})
	a.want(a.call("brief", args{"topic": "refund gateway"}), "idempotency key", "!confidential")
}

func TestConversationsInThreeSteps(t *testing.T) {
	a := withMemory(t).connect("test")
	a.want(a.call("conversations", args{"query": "zebra"}), `"messages":[]`, "gitmem chats index")
	transcripts := map[string]string{}
	for i, m := range []struct{ session, dir, text string }{
		{"here", a.project, "Why is the zebra printer offline?"},
		{"here", a.project, "It was the cable. " + strings.Repeat("More detail. ", 1000) + "The end."},
		{"there", filepath.Join(a.home, "other"), "A zebra in another project"},
	} {
		transcripts[m.session] += fmt.Sprintf(`{"type":"user","uuid":"u%d","sessionId":%q,"cwd":%q,"timestamp":%q,"message":{"role":"user","content":%q}}`+"\n",
			i, m.session, m.dir, time.Now().Add(time.Duration(i-9)*time.Minute).Format(time.RFC3339), m.text)
	}
	for session, text := range transcripts {
		a.write(filepath.Join(a.home, ".claude", "projects", "p", session+".jsonl"), text)
	}
	a.run("gitmem", "chats", "index")

	a.want(a.call("conversations", args{"query": "zebra"}), "printer", "!another project")
	hit := a.get("conversations", args{"query": "zebra"}).Messages[0].ID
	next := a.get("conversations", args{"around": hit}).Messages[1].ID
	a.want(a.call("conversations", args{"ids": []string{next}}), "the cable", `"next_offset":10000`, "!The end.")
	a.want(a.call("conversations", args{"ids": []string{next}, "offset": maxPage}), "The end.")
	a.want(a.refused("conversations", nil), "give query")
}
