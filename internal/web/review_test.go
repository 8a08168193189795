package web

import (
	"os"
	"strings"
	"testing"

	"gitmem/internal/lesson"
)

func TestReviewDecisions(t *testing.T) {
	r := withShop(t)
	queue := func() string { return r.each("review", "entries", "id") }
	on := func(action, id string) reviewRequest {
		return reviewRequest{Action: action, ID: id, Rev: r.lesson(id).Rev}
	}
	if got := queue(); got != "migrations deploy-tags indexes user/editor" {
		t.Fatalf("the queue is %q", got)
	}

	confirm := on("confirm", "indexes")
	confirm.Evidence = "seen on staging"
	r.expect(200, "review", confirm)
	if d := r.lesson("indexes"); d.LastConfirmed.IsZero() || !strings.Contains(string(d.Raw), confirm.Evidence) {
		t.Errorf("not confirmed:\n%s", d.Raw)
	}
	r.expect(200, "history?id=indexes&limit=1", nil, `"client":"ui"`)

	keep := on("keep", "user/editor")
	r.expect(200, "review", keep, keep.Rev, `"private":true`)

	retire := on("retire", "deploy-tags")
	retire.InvalidAt = "2024-09-01"
	r.expect(200, "review", retire)
	if d := r.lesson("deploy-tags"); d.Status != lesson.Retired || d.InvalidAt.String() != retire.InvalidAt {
		t.Errorf("not retired:\n%s", d.Raw)
	}
	if got := queue(); got != "migrations" {
		t.Errorf("the queue is left with %q", got)
	}
	r.expect(400, "review", on("confirm", "deploy-tags"), "cannot be confirmed")
	r.expect(200, "review", on("undo", "deploy-tags"), retire.Rev)

	r.expect(400, "review", on("undo", "migrations"), "not made here")
	r.expect(400, "review", on("delete", "migrations"), "action")
	r.expect(400, "review", reviewRequest{Action: "retire", ID: "migrations"}, "rev")
	retire.InvalidAt = "01/03/2024"
	r.expect(400, "review", retire, "invalid_at")
}

func TestDecisionOnAnOlderVersionIsRefused(t *testing.T) {
	r := withShop(t)
	seen := r.lesson("indexes")
	edited := string(seen.Raw) + "Not yet committed.\n"
	r.writeFile(seen.File, edited)
	for _, action := range []string{"confirm", "keep", "retire", "undo"} {
		r.expect(409, "review", reviewRequest{Action: action, ID: seen.ID, Rev: seen.Rev}, "changed since")
	}
	if now, _ := os.ReadFile(seen.File); string(now) != edited {
		t.Errorf("the file is now\n%s", now)
	}
}

func TestResolve(t *testing.T) {
	r := newRig(t)
	r.conflict("a", "b", "c")
	r.expect(200, "overview", nil, `"conflicts":3`)
	r.expect(200, "conflicts", nil, "is ours", "is theirs")
	unresolved, err := r.open(r.dir).Conflicts()
	r.check(err)
	seen := func(i int) []string { return []string{unresolved[i].Rev, unresolved[i].Others[0].Rev} }
	text := func(s string) *string { return &s }

	r.expect(409, "resolve", resolveRequest{ID: "a", Seen: seen(0)[:1], Keep: seen(0)[0]}, "changed since")
	r.expect(400, "resolve", resolveRequest{ID: "a", Seen: seen(0)}, "keep")
	r.expect(400, "resolve", resolveRequest{ID: "a", Seen: seen(0), Text: text(" \n")}, "empty")
	r.expect(422, "resolve", resolveRequest{ID: "a", Seen: seen(0), Text: text("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")}, "conflict marker")
	r.expect(404, "resolve", resolveRequest{ID: "d"})

	r.expect(200, "resolve", resolveRequest{ID: "a", Seen: seen(0), Keep: seen(0)[0]}, seen(0)[0])
	r.expect(409, "resolve", resolveRequest{ID: "a", Seen: seen(0), Keep: seen(0)[0]}, "resolved already")
	r.expect(200, "resolve", resolveRequest{ID: "b", Seen: seen(1), Keep: seen(1)[1]}, seen(1)[1])
	r.expect(200, "resolve", resolveRequest{ID: "c", Seen: seen(2), Text: text("Both at once.\n")})
	r.expect(200, "lesson?id=c", nil, "Both at once.")
	r.expect(200, "overview", nil, `"conflicts":0`)
}

func TestKeepVetsATeammatesLesson(t *testing.T) {
	r := newRig(t)
	r.Setenv("GIT_AUTHOR_NAME", "Ann")
	r.Setenv("GIT_AUTHOR_EMAIL", "ann@example.com")
	r.record(r.dir, "", "drain", "Workers drain before exit.\n")
	r.Setenv("GIT_AUTHOR_NAME", "Dev")
	r.Setenv("GIT_AUTHOR_EMAIL", "dev@example.com")
	r.expect(200, "review", nil, `"author":"Ann"`, `"by_teammate":true`, `"added":"`)

	answer := r.expect(200, "review", reviewRequest{Action: "keep", ID: "drain", Rev: r.lesson("drain").Rev})
	r.expect(200, "author?id=drain", nil, `"author":"Ann"`, `"vetted_by":"Dev"`)
	r.takeBack(200, answer)
	r.expect(200, "author?id=drain", nil, "!vetted_by")
	r.expect(200, "review", nil, `"id":"drain"`)
}
