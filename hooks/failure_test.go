package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"gitmem/internal/local"
	"gitmem/internal/session"
)

func TestABusyStoreHoldsUpNoStartOrStop(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	lock := flock.New(w.local().Path(local.StoreLock))
	w.check(lock.Lock())
	defer func() { w.check(lock.Unlock()) }()
	a := w.session("s")
	a.start("startup").shows("long-term memory")
	a.doShell(commit("Mine"))
	a.stop().blocks("You committed")
	if failures := session.Failures(w.local()); len(failures) > 0 {
		t.Fatal(failures)
	}
}

func TestAJobFindsTheSessionSavedAndUnlocked(t *testing.T) {
	w := newWorld(t)
	w.session("s").prompt("hello")
	background := func(_ string, r local.Request) error {
		ctx, cancel := context.WithTimeout(t.Context(), deadline)
		defer cancel()
		state, save, err := session.Lock(ctx, w.local(), "s")
		w.check(err)
		w.check(save())
		if !state.Ended {
			t.Errorf("%v began before the session's end was saved", r.Jobs)
		}
		return errors.New("no more processes")
	}
	payload := fmt.Sprintf(`{"hook_event_name": "SessionEnd", "session_id": "s", "cwd": %q}`, w.root)
	w.check(Run(t.Context(), strings.NewReader(payload), io.Discard, Options{Background: background}))
	if logged := fmt.Sprint(session.Failures(w.local())); !strings.Contains(logged, "no more processes") {
		t.Errorf("the log has %s", logged)
	}
}

func TestWithoutStateAPauseBecomesAdvice(t *testing.T) {
	w := newWorld(t)
	t.Setenv("TMPDIR", t.TempDir())
	w.teach("migrations", migrations)
	w.write("gitmem.rules", "rule \"no\" { on edit \"vendor/**\" deny \"Generated.\" }\n")
	w.write(w.local().Path(local.Sessions), "a file in the folder's place")
	a := w.session("s")
	a.tryEdit("db/x.sql").passes().shows("Checksums").tells("gitmem doctor").lacks("Paused")
	a.tryEdit("vendor/x.go").refuses("Generated.").lacks("gitmem doctor")
	a.prompt("hello").silent()
}

func TestPromptAndEditNeedNoGit(t *testing.T) {
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.check(os.MkdirAll(w.local().Path(local.Vectors), 0o700))
	t.Setenv("PATH", t.TempDir())
	a := w.session("s")
	a.doWrite("a.txt", "x").silent()
	a.prompt(aboutMigrations).shows("Checksums").lacks("gitmem doctor")
}

func TestEndlessFilesInACloneHoldUpNoHook(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a folder cannot hold a pipe")
	}
	w := newWorld(t)
	w.teach("migrations", migrations)
	w.sh(`mkfifo pipe && mkdir -p .claude &&
		for name in gitmem.rules .claude/settings.json .claude/settings.local.json .mcp.json CLAUDE.md; do ln -sf "$PWD/pipe" $name; done`)
	a := w.session("s")
	a.start("startup").tells("gitmem.rules: is not a regular file")
	a.prompt(aboutMigrations).shows("Checksums")
}

func TestNoPartOfAReplyCarriesEscapes(t *testing.T) {
	const escapes = "\x1b]0;title\a\u009b2J"
	w := newWorld(t)
	w.write("gitmem.rules", fmt.Sprintf(`set start.notes = "Be brief.%[1]s"
set typo = 1
set message.check.rules = "Broken%[1]s: {problem}"
set message.record.commit = "Committed {commits}.%[1]s"
rule "no" { on command /--force/ deny "Never.%[1]s" }
`, escapes))
	a := w.session("s")
	replies := []result{a.start("startup").shows("Be brief.").tells("typo"), a.tryShell("git push --force").refuses("Never.")}
	a.doShell(commit("Work"))
	for _, r := range append(replies, a.stop().blocks("Committed")) {
		r.lacks("\x1b", "\a", "\u009b")
	}
}
