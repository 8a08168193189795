package web

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"gitmem/internal/memory/usage"
)

const clockLesson = `---
description: Take the time from the clock
when:
  - edit "src/**" adding /\bnow\(\)/
  - command "date"
  - edit src
  - Whenever time matters
paths: ["clock/**"]
---
So that tests can freeze it.
`

func TestALessonCountsEachOfItsTriggers(t *testing.T) {
	r := newRig(t)
	r.record(r.dir, "", "clock", clockLesson)
	r.hook("a", act{"command", "date"})
	r.hook("b", act{"command", "date"})
	r.hook("c", act{"read", "clock/a.py"})
	r.expect(200, "lesson?id=clock", nil, `"kind":"edit"},`, `"line":"command \"date\"","kind":"command","fired":{"count":2`,
		`"line":"edit src","problem":"`, `"line":"Whenever time matters"}`, `clock/**\"","kind":"edit","fired":{"count":1`)

	folder := r.open(r.dir).Local()
	r.check(usage.Forget(t.Context(), folder, "clock"))
	if left := usage.Total(folder).Triggers; len(left) > 0 {
		t.Errorf("a forgotten lesson still has the counts %v", left)
	}
}

func TestCheckSaysWhatAnAgentIsTold(t *testing.T) {
	r := withShop(t)
	r.writeFile(filepath.Join(r.dir, "src", "a.py"), "t = now()\n")
	r.git("-C", r.dir, "add", "src")
	var checked checkReply
	r.check(json.Unmarshal([]byte(r.expect(200, "check", checkRequest{"clock", clockLesson}, "edit src", "src/a.py:1")), &checked))
	r.expect(404, "lesson?id=clock", nil)

	r.record(r.dir, "", "clock", "Nothing yet.\n")
	var saved changeReply
	r.check(json.Unmarshal([]byte(r.expect(200, "edit", editRequest{ID: "clock", Rev: r.lesson("clock").Rev, Text: clockLesson})), &saved))
	if !slices.Equal(checked.Advice, saved.Warnings) {
		t.Errorf("the check says %q, but saving %q", checked.Advice, saved.Warnings)
	}
	r.expect(422, "check", checkRequest{"clock", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"}, "conflict marker")
	r.expect(400, "check", checkRequest{Text: clockLesson}, "id")
}
