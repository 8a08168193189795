package web

import (
	"path/filepath"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func TestLessons(t *testing.T) {
	r := withShop(t)
	for query, want := range map[string]string{
		"":                                     "deploy-tags indexes migrations user/editor",
		"status=all":                           "deploy-main deploy-tags indexes migrations user/editor",
		"status=superseded":                    "deploy-main",
		"topic=DATABASE":                       "indexes migrations",
		"topic=database&type=project":          "indexes",
		"q=checkout+blocked":                   "indexes",
		"q=migr":                               "migrations", // half typed
		"q=%22(*":                              "",
		"limit=2&offset=1":                     "indexes migrations",
		"offset=99":                            "",
		"order=valid&status=all&limit=3":       "deploy-tags migrations deploy-main",
		"as_of=2023-12-31":                     "",
		"topic=release&as_of=2024-05-01":       "deploy-main", // what was believed in May
		"topic=release&valid_at=2024-05-01":    "deploy-tags", // what was so in May
		"topic=release&valid_at=2024-02-01":    "deploy-main",
		"q=deployed&as_of=2024-05-01":          "deploy-main",
		"as_of=2024-05-01&valid_at=2024-01-05": "deploy-main indexes",
	} {
		if got := r.each("lessons?"+query, "lessons", "key"); got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
	r.expect(200, "lessons?topic=release&limit=0", nil, `"total":1,"lessons":[]`,
		`"topics":[{"value":"database","count":2},{"value":"release","count":1}]`, `"types":[{"value":"project","count":1}]`, `{"value":"all","count":2}`)
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	r := withShop(t)
	r.expect(400, "lessons?as_of=--output=x", nil, "as_of")
	r.expect(400, "lessons?valid_at=soon", nil, "valid_at")
	r.expect(400, "lessons?limit=-1", nil, "limit")
	r.expect(400, "lessons?order=size", nil, "order")
	r.expect(400, "lesson", nil, "id is required")
	r.expect(404, "lesson?id=../FORMAT", nil, "no such lesson")
	r.expect(404, "graph?id=nothing", nil, "no such")
	r.expect(404, "history?id=nothing", nil, "no such")
	r.expect(400, "try", "text", "JSON")
	r.expect(400, "try", object{"on": "prompt", "txet": "x"}, "txet")
	r.expect(400, "try", act{"write", "x"}, "prompt, read, edit")
	r.expect(400, "try", act{"read", "../x"}, "inside the project")
}

func TestEmptyMemory(t *testing.T) {
	r := newRig(t)
	for _, route := range []string{"overview", "lessons", "history", "timeline", "graph", "review", "conflicts"} {
		r.expect(200, route, nil, "!null")
	}
}

func TestLessonAndItsHistory(t *testing.T) {
	r := withShop(t)
	r.expect(200, "lesson?id=migrations", nil, "any number", `"writable":true`, `"fired":{"count":0`,
		`{"tag":"lesson","text":"indexes","target":"indexes"}`, `{"tag":"missing","text":"nowhere"`, `{"tag":"entity","text":"tool:flyway"`)
	r.expect(200, "lesson?id=migrations&as_of=2024-02-01", nil, "skips a number", `"writable":false`)
	r.expect(200, "lesson?id=deploy-main", nil, `"holds":false`, `"writable":false`, `"superseded_by":["deploy-tags"]`)
	r.expect(200, "lesson?id=deploy-main&valid_at=2024-02-01", nil, `"holds":true`)
	r.expect(404, "lesson?id=deploy-tags&as_of=2024-05-01", nil)

	r.expect(200, "history?id=migrations", nil, `"total":2`, `-The runner skips a number`, `+The runner skips any number`, "!Every merge")
	r.expect(200, "history?id=migrations&as_of=2024-06-30", nil, `"total":1`, "!any number")
	r.expect(200, "timeline", nil, `"recorded":[{"date":"2024-01-15","count":3},{"date":"2024-06-01","count":2}`, `{"date":"2024-04-01","count":2}`)
	r.expect(200, "timeline?as_of=2024-05-01", nil, "!2024-04-01", "2024-07-01")
}

func TestLinksPreferTheirOwnFolder(t *testing.T) {
	r := newRig(t)
	r.record(r.dir, "", "a/setup", "A.\n", "b/setup", "B, [not a](../a/setup.md).\n", "a/one", "See [[setup]].\n", "top", "See [[setup]] and [[top]].\n")
	r.expect(200, "lesson?id=a/one", nil, `"tag":"lesson","text":"setup","target":"a/setup"`)
	r.expect(200, "lesson?id=b/setup", nil, `"tag":"lesson","target":"a/setup"`)
	r.expect(200, "lesson?id=top", nil, `"tag":"missing","text":"setup"`, `"tag":"lesson","text":"top"`)
}

func TestGraph(t *testing.T) {
	r := withShop(t)
	for query, want := range map[string]string{
		"":                   "migrations indexes tool:flyway deploy-main deploy-tags",
		"as_of=2024-05-01":   "migrations indexes tool:flyway",
		"id=indexes":         "indexes migrations",
		"id=indexes&depth=2": "indexes migrations tool:flyway",
		"id=editor":          "user/editor",
	} {
		if got := r.each("graph?"+query, "nodes", "id"); got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
	r.expect(200, "graph?limit=2", nil, `"total":5,"unlinked":1`, `"edges":[{"from":"migrations","to":"indexes","kind":"links"}]`)
	r.expect(200, "graph?id=migrations", nil, `"dangling":[{"id":"migrations","target":"nowhere"`)
	r.record(r.dir, "", "nowhere", "It has come.\n")
	r.expect(200, "graph?id=migrations", nil, `"dangling":[]`, `"to":"nowhere"`)
}

func TestOverviewCommitsEditsInTheFolder(t *testing.T) {
	r := withShop(t)
	before, folder := r.expect(200, "overview", nil, `"name":"shop"`, `"problems":[]`), r.open(r.dir).LessonsDir()
	r.writeFile(filepath.Join(folder, "typed.md"), "Typed in an editor.\n")
	if r.expect(200, "overview", nil) == before {
		t.Error("the revision did not change")
	}
	r.expect(200, "lesson?id=typed", nil)
	r.writeFile(filepath.Join(folder, "broken.md"), "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
	r.expect(200, "overview", nil, "Not committed", "broken.md")
}

func TestPersonalLessons(t *testing.T) {
	r := withShop(t)
	personal, err := memory.OpenPersonal(t.Context(), memory.Options{})
	r.check(err)
	defer personal.Close()
	added, err := personal.Add(t.Context(), lesson.Lesson{ID: "indexes", Description: "My own note on indexes"}, memory.AddOptions{})
	r.check(err)
	r.expect(200, "lesson?id=personal:indexes", nil, "My own note", `"writable":false`)
	r.expect(400, "review", reviewRequest{Action: "retire", ID: "personal:indexes", Rev: added.Rev}, "--global")

	r.server = r.serve(Options{Personal: true})
	key := r.each("lessons", "lessons", "key")
	r.expect(200, "lesson?id="+key, nil, "My own note", `"writable":true`)
	for _, route := range []string{"overview", "history?id=indexes", "timeline", "graph?id=indexes", "review", "conflicts"} {
		r.expect(200, route, nil)
	}
	r.expect(200, "try", act{"prompt", "note on indexes"}, "My own note")
	r.expect(200, "try", act{"edit", "db/1.sql"})
	r.expect(200, "review", reviewRequest{Action: "retire", ID: key, Rev: added.Rev})
}
