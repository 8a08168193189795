//go:build unix

package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

var clonesAtOnce = flag.Int("clones", 4, "how many clones TestClonesSyncAtOnce has")

func TestClonesSyncAtOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	rounds := *clonesAtOnce * 2 / 5
	for i := range *clonesAtOnce {
		u.clone(fmt.Sprint("clone-", i))
	}
	var all sync.WaitGroup
	for i := range *clonesAtOnce {
		all.Go(func() {
			for round := range rounds {
				for _, args := range [][]string{{"gitmem", "add", "--description", fmt.Sprintf("Finding %d of clone %d", round, i)}, {"gitmem", "sync", "--yes"}} {
					if _, err := u.try(fmt.Sprint("clone-", i), args...); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	all.Wait()
	if files := u.must("origin.git", "git", "ls-tree", "gitmem:lessons"); strings.Count(files, "\n") != *clonesAtOnce*rounds {
		t.Errorf("the remote has:\n%s", files)
	}
}

func TestWriteKeepsItsSessionWhoeverCommitsIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	lessons := filepath.Join(u.clone("app"), "lessons")
	for _, name := range []string{"one", "two", "typed"} {
		file := filepath.Join(lessons, name+".md")
		if name != "typed" {
			u.hook("app", "PreToolUse", "session-"+name, file)
		}
		if err := os.WriteFile(file, []byte("Lesson "+name+".\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	u.must("app", "gitmem", "list") // commits all three, before any hook after a write
	u.must("app", "gitmem", "undo", "--session", "session-one")
	if left := u.lessons("app"); fmt.Sprint(left) != "map[two:false typed:false]" {
		t.Errorf("the undo left %v", left)
	}
}

func TestReaderDoesNotWaitForAWriter(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	store := u.clone("app")
	u.must("app", "gitmem", "add", "--description", "Zebra crossings are logged")
	lock := flock.New(filepath.Join(store, ".git", "local", "write.lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if err := os.WriteFile(filepath.Join(store, "lessons", "new.md"), []byte("Typed by hand.\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	// One that waited would give up in the end, and say so.
	if out, err := u.command("app", "gitmem", "search", "zebra").CombinedOutput(); err != nil || !strings.HasPrefix(string(out), "zebra-") {
		t.Errorf("%v: %s", err, out)
	}
}
