package hooks

import (
	"strings"
	"testing"

	"gitmem/internal/upkeep"
)

func TestAutomaticArchivingIsNoConflict(t *testing.T) {
	w := newWorld(t)
	text := lessonText("Hold releases", "", "**Precedent 2020-02-03:** the outage.")
	a := w.session("a")
	a.doWrite(w.lessonFile("own"), text).shows("archive/precedents-2020-Q1.md")
	a.doWrite(w.lessonFile("own"), text+"\nMore.\n")
	if archived := w.sh("cat " + w.lessonFile("archive/precedents-2020-Q1")); strings.Count(archived, "the outage") != 1 {
		t.Errorf("want the precedent once:\n%s", archived)
	}

	// The same holds when another session's end does the archiving.
	w.teach("other", text)
	a.read(w.lessonFile("other"))
	w.check(upkeep.AfterSession(t.Context(), w.memory("")))
	w.sh("grep 'moved to' " + w.lessonFile("other"))
	a.tryEdit(w.lessonFile("other")).passes()
}

func TestArchivedTextFollowsALessonMadePrivate(t *testing.T) {
	w := newWorld(t)
	a := w.session("a")
	a.doWrite(w.lessonFile("own"), lessonText("Hold releases", "", "**Precedent 2020-02-03:** the outage."))
	a.doWrite(w.lessonFile("own"), strings.Replace(w.sh("cat "+w.lessonFile("own")), "---\n", "---\nprivate: true\n", 1))
	if log := w.sh("git -C " + w.lessons + " log -p gitmem"); strings.Contains(log, "outage") {
		t.Errorf("the shared history still has the precedent:\n%s", log)
	}
	w.sh("grep outage " + w.lessonFile("archive/private/precedents-2020-Q1"))
}

func TestDreamIsMentionedOnceAWeek(t *testing.T) {
	w := newWorld(t)
	w.session("empty").start("startup").lacks("clean-up")
	w.teach("a", webhooks, "b", webhooks)
	for i, day := range []string{"01 yes", "07 no", "08 yes"} {
		t.Setenv("GIT_AUTHOR_DATE", "2040-01-"+day[:2]+"T12:00:00Z")
		w.check(upkeep.AfterSession(t.Context(), w.memory("")))
		if r := w.session(day[:2]).start("startup"); strings.Contains(r.user, "clean-up") != (day[3:] == "yes") {
			t.Errorf("start %d, on day %s: %s", i, day, r.user)
		}
	}
}
