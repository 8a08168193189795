package web

import "testing"

func TestDismissPutsALessonUpForReview(t *testing.T) {
	r := withShop(t)
	on := func(action string) reviewRequest {
		return reviewRequest{Action: action, ID: "indexes", Rev: r.lesson("indexes").Rev}
	}
	r.expect(200, "review", on("keep"))
	r.expect(200, "review", on("dismiss"))
	r.expect(200, "review", nil, `"kind":"unhelpful"`, "dismissed as not useful")
	r.expect(200, "review", on("keep"))
	if got := r.each("review", "entries", "id"); got != "migrations deploy-tags user/editor" {
		t.Errorf("the queue is left with %q", got)
	}
}
