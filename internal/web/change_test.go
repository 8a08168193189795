package web

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

// takeBack undoes the change that gave this answer.
func (r *rig) takeBack(status int, answer string) {
	r.Helper()
	var reply changeReply
	r.check(json.Unmarshal([]byte(answer), &reply))
	if reply.Undo == nil {
		r.Fatalf("no undo in %s", answer)
	}
	r.expect(status, "undo", struct {
		ID string `json:"id"`
		*receipt
	}{reply.ID, reply.Undo}, "!undo\"")
}

// withGoneAnchor adds the lesson "orders", and deletes the file that it is anchored to.
func (r *rig) withGoneAnchor() *memory.Detail {
	_, err := r.open(r.dir).Add(r.Context(), lesson.Lesson{ID: "orders", Description: "Orders come first", Anchors: []lesson.Anchor{{File: "db/1.sql", From: 1, To: 1}}}, memory.AddOptions{})
	r.check(err)
	r.writeFile(filepath.Join(r.dir, "db", "2.sql"), "drop table users;\n")
	r.check(os.Remove(filepath.Join(r.dir, "db", "1.sql")))
	return r.lesson("orders")
}

func TestKeepChangesNothing(t *testing.T) {
	r := withShop(t)
	orders := r.withGoneAnchor()
	keep := reviewRequest{Action: "keep", ID: "orders", Rev: orders.Rev}
	answer := r.expect(200, "review", keep, orders.Rev, "!writes")
	r.expect(200, "review", nil, `!"orders"`)
	r.takeBack(200, answer)
	r.expect(200, "review", nil, "is gone")

	// The terminal's k confirms changed code, but must not drop an anchor either.
	m := r.open(r.dir)
	queue, err := upkeep.Queue(t.Context(), m)
	r.check(err)
	for _, entry := range queue {
		r.check(upkeep.Keep(t.Context(), m, entry))
	}
	r.expect(200, "review", nil, `"total":0`)

	keep.Action = "confirm"
	r.expect(200, "review", keep, `"warnings":["orders: dropped the anchor db/1.sql:1`)
}

func TestWarningsOfAReadAreInAHeader(t *testing.T) {
	r := withShop(t)
	r.writeFile(filepath.Join(r.open(r.dir).LessonsDir(), "salary.md"), "PRIVATE: the bands are reviewed each spring.\n")
	if _, header, _ := r.send("/api/overview", nil, nil); !strings.Contains(header.Get("Gitmem-Warnings"), "is+private") {
		t.Errorf("the headers are %v", header)
	}
}

func TestEdit(t *testing.T) {
	r := withShop(t)
	seen := r.lesson("migrations")
	with := func(old, text string) editRequest {
		return editRequest{ID: "migrations", Rev: seen.Rev, Text: strings.Replace(string(seen.Raw), old, text, 1)}
	}
	r.expect(422, "edit", with("The runner", "AKIA"+"Q3EGRZ5TVX7MJ2LW"), "secret")
	r.expect(422, "edit", with("The runner", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"), "conflict marker")
	r.expect(400, "edit", editRequest{ID: "migrations", Rev: seen.Rev, Text: "\n"}, "empty")
	r.expect(400, "edit", editRequest{ID: "migrations", Rev: "--output=x", Text: "x"}, "rev")
	r.expect(404, "edit", editRequest{ID: "nothing", Rev: seen.Rev, Text: "x"})

	r.expect(200, "edit", with("The runner", "Flyway"), "!merged", "!warnings")
	r.expect(409, "edit", with("The runner", "Liquibase"), "changed in the same place")
	r.expect(200, "lesson?id=migrations&since="+seen.Rev, nil, "+Flyway skips")
	answer := r.expect(200, "edit", with("topic:", "supersedes: [nobody]\ntopic:"), `"merged":true`, `"warnings"`, "nobody")
	r.takeBack(200, answer)
	r.expect(200, "lesson?id=migrations", nil, "Flyway skips", "!nobody")

	r.record(r.dir, "", "windows", "First line.\r\nSecond line.\r\n")
	r.expect(200, "edit", editRequest{ID: "windows", Rev: r.lesson("windows").Rev, Text: "First line.\nLast line.\n"})
	if got := string(r.lesson("windows").Raw); got != "First line.\r\nLast line.\r\n" {
		t.Errorf("the file is %q", got)
	}
}

func TestRestore(t *testing.T) {
	r := withShop(t)
	of := func(id string) object { return object{"id": id, "rev": r.lesson(id).Rev} }
	r.expect(400, "restore", of("indexes"), "nothing to restore")

	answer := r.expect(200, "restore", of("deploy-main"))
	r.expect(200, "lessons", nil, "Every merge", "Only tags")
	r.takeBack(200, answer)
	r.expect(200, "lessons", nil, "!Every merge", "Only tags")

	r.expect(200, "review", reviewRequest{Action: "retire", ID: "indexes", Rev: r.lesson("indexes").Rev, InvalidAt: "2999-01-01", Reason: "Built in"})
	r.expect(200, "lesson?id=indexes", nil, `"retired_reason":"Built in"`)
	r.expect(200, "restore", of("indexes"))
	r.expect(200, "lesson?id=indexes", nil, `"status":"active"`, "!2999")

	// Nothing in this one's text says that it is private.
	r.check(r.open(r.dir).Store.Update(t.Context(), "Add", func(tx *store.Tx) error {
		return tx.WritePrivate(store.LessonPath("quiet"), []byte("Between us.\n"))
	}))
	shared, private := of("migrations"), of("quiet")
	_, err := r.open(r.dir).Remove(t.Context(), "migrations", "quiet", "indexes")
	r.check(err)
	r.expect(200, "lessons?status=removed&q=runner+skips", nil, `"total":1`, "Never edit")
	r.expect(200, "lessons?status=all", nil, "!Never edit")
	r.expect(200, "removed?id=migrations", nil, "skips any number", `"removed_by":"Dev"`)
	r.expect(404, "removed?id=deploy-tags", nil)
	r.expect(409, "restore", object{"id": "migrations", "rev": private["rev"]})
	r.expect(200, "restore", shared, `"private":false`)
	r.expect(200, "restore", private, `"private":true`)
	if got := r.each("lessons?status=removed", "lessons", "id"); got != "indexes" {
		t.Errorf("still removed: %q", got)
	}
}

func TestUndoOfAResolution(t *testing.T) {
	r := newRig(t)
	r.conflict("a")
	before := r.expect(200, "conflicts", nil, `"author":"Ann"`, `"author":"Dev"`, `"date":"2024-03-01T`)
	unresolved, err := r.open(r.dir).Conflicts()
	r.check(err)
	seen := []string{unresolved[0].Rev, unresolved[0].Others[0].Rev}
	for _, keep := range seen {
		r.takeBack(200, r.expect(200, "resolve", resolveRequest{ID: "a", Seen: seen, Keep: keep}))
		if after := r.expect(200, "conflicts", nil); after != before {
			t.Errorf("the conflict was\n%s\nand is\n%s", before, after)
		}
	}
	answer := r.expect(200, "resolve", resolveRequest{ID: "a", Seen: seen, Keep: seen[1]})
	r.record(r.dir, "", "a", "---\ndescription: The timeout of a\n---\nThe value is another here.\n")
	r.takeBack(409, answer)
}

func TestLessonTitle(t *testing.T) {
	for want, item := range map[string]memory.Item{
		"no force push":        {ID: "feedback_no_force_push"},
		"deploy order":         {ID: "notes/2025-03-01-project-deploy-order", Type: "project"},
		"user sessions expire": {ID: "user-sessions-expire", Type: "project"},
		"Run the linter first": {ID: "x", Name: "Feedback: Run the linter first"},
		"Orders come first":    {ID: "0042", Description: "`Orders` come first"},
		"project":              {ID: "project", Type: "project"},
		"не трогать конфигурацию": {ID: "reference_не-трогать-конфигурацию"},
	} {
		if got := lessonTitle(item); got != want {
			t.Errorf("%s has the title %q, want %q", item.ID, got, want)
		}
	}
}
