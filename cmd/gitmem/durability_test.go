//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 16, "how many writes and syncs TestKilledAtRandom kills")

// A user has a home directory of their own, and runs real processes in it.
type user struct {
	t    *testing.T
	home string
}

func newUser(t *testing.T) user {
	u := user{t, t.TempDir()}
	u.must("", "git", "init", "-q", "--bare", "origin.git")
	return u
}

// clone makes a project with a memory, and returns the store's folder.
func (u user) clone(name string) string {
	u.must("", "git", "clone", "-q", "origin.git", name)
	u.must(name, "gitmem", "init")
	return strings.TrimSpace(u.must(name, "gitmem", "path"))
}

func (u user) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = filepath.Join(u.home, dir)
	cmd.Env = []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0", "GITMEM_FOREGROUND=1"}
	return cmd
}

func (u user) try(dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := u.command(dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w\n%s", args, err, &stderr)
	}
	return string(out), err
}

func (u user) must(dir string, args ...string) string {
	u.t.Helper()
	out, err := u.try(dir, args...)
	if err != nil {
		u.t.Fatal(err, out)
	}
	return out
}

// lessons maps each current lesson to whether it is private.
func (u user) lessons(dir string) map[string]bool {
	u.t.Helper()
	var items []struct {
		ID      string
		Private bool
	}
	if err := json.Unmarshal([]byte(u.must(dir, "gitmem", "list", "--json")), &items); err != nil {
		u.t.Fatal(err)
	}
	private := map[string]bool{}
	for _, item := range items {
		private[item.ID] = item.Private
	}
	return private
}

func (u user) fsck(store string) {
	u.t.Helper()
	for _, gitDir := range []string{".git", ".git/private"} {
		u.must("", "git", "--git-dir", filepath.Join(store, gitDir), "fsck", "--strict", "--no-dangling")
	}
	if status := u.must("", "git", "-C", store, "status", "--porcelain"); status != "" {
		u.t.Errorf("the store is not clean:\n%s", status)
	}
}

func TestTwentyProcessesAddAtOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	store := u.clone("app")
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			// One description for all, so that they also race for one id.
			body := fmt.Sprintf("Worker %d found it in module m%[1]d.", i)
			if _, err := u.try("app", "gitmem", "add", fmt.Sprint("--private=", i%4 == 0), "--description", "A finding", body); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if lessons := u.lessons("app"); len(lessons) != 20 {
		t.Errorf("%d lessons are left: %v", len(lessons), lessons)
	}
	u.fsck(store)
}

// runAndKill reports whether the command succeeded before its end came. Either
// gitmem alone is killed, and its git runs on, or their whole process group.
func (u user) runAndKill(after time.Duration, group bool, args ...string) (acknowledged, killed bool) {
	var stderr bytes.Buffer
	cmd := u.command("app", args...)
	cmd.Stderr, cmd.SysProcAttr = &stderr, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	timer := time.AfterFunc(after, func() {
		if group {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		} else {
			_ = cmd.Process.Kill()
		}
	})
	defer timer.Stop()
	err := cmd.Wait()
	killed = cmd.ProcessState.ExitCode() < 0
	if err != nil && !killed {
		u.t.Fatalf("%q did not recover: %v\n%s", args, err, &stderr)
	}
	return err == nil, killed
}

// The long run: go test ./cmd/gitmem -run KilledAtRandom -kills 200 -timeout 30m
func TestKilledAtRandom(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	store, _ := u.clone("app"), u.clone("peer")
	random := rand.New(rand.NewPCG(1, uint64(*kills)))
	owed := map[string]bool{}
	// Each kind of command is killed within the time that it last took to finish.
	lasts := map[int]time.Duration{}
	for n, killedSoFar := 0, 0; killedSoFar < *kills; n++ {
		id, kind := fmt.Sprint("lesson-", n), n%6
		add := []string{"gitmem", "add", "--id", id, "--description", fmt.Sprint("Finding number ", n)}
		args := add
		switch kind {
		case 1:
			args = append(add, "--private", "hush")
		case 2: // a file written by hand is owed as soon as it is saved
			if err := os.WriteFile(filepath.Join(store, "lessons", id+".md"), []byte(id+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			owed[id], args = true, []string{"gitmem", "list"}
		case 3:
			u.must("peer", add...)
			u.must("peer", "gitmem", "sync", "--yes")
			owed[id], args = true, []string{"gitmem", "sync", "--yes"}
		case 4:
			u.must("app", append(add, "--private")...)
			owed[id], args = true, []string{"gitmem", "share", id}
		case 5:
			u.must("app", add...)
			owed[id], args = true, []string{"gitmem", "unshare", id}
		}
		after, start := time.Hour, time.Now()
		if lasts[kind] > 0 {
			after = time.Duration(random.Float64() * 1.1 * float64(lasts[kind]))
		}
		acknowledged, killed := u.runAndKill(after, random.IntN(3) > 0, args...)
		if acknowledged {
			owed[id], lasts[kind] = true, time.Since(start)
		} else if killed {
			killedSoFar++
		}
	}
	u.must("app", "gitmem", "sync", "--yes")
	u.must("peer", "gitmem", "sync", "--yes")
	own, peers := u.lessons("app"), u.lessons("peer")
	for id := range owed {
		private, kept := own[id]
		if _, arrived := peers[id]; !kept || arrived == private {
			t.Errorf("%s: kept %v, private %v, on the other clone %v", id, kept, private, arrived)
		}
	}
	if conflicts := u.must("app", "gitmem", "conflicts", "--json"); conflicts != "[]\n" {
		t.Errorf("recovery made conflicts: %s", conflicts)
	}
	if strings.Contains(u.must("origin.git", "git", "log", "-p", "gitmem"), "hush") {
		t.Error("a private lesson was pushed")
	}
	u.fsck(store)
	u.must("origin.git", "git", "fsck", "--strict", "--no-dangling")
	t.Logf("%d kills; %d lessons owed and found", *kills, len(owed))
}

func TestWritesReachTheDisk(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if _, err := u.try("", "strace", "-o", os.DevNull, "true"); err != nil {
		t.Skip("needs strace:", err)
	}
	u.clone("app")
	for gitDir, flag := range map[string]string{`\.git`: "--private=false", `\.git/private`: "--private"} {
		trace := u.must("app", "strace", "-f", "-y", "-e", "trace=fsync,fdatasync", "-o", "/dev/stdout", "gitmem", "add", flag, "--description", "With "+flag)
		order := `(?s)` + gitDir + `/objects/.*/local/\.gitmem-tmp-.*` + gitDir + `/refs/heads/gitmem\.lock.*/lessons/with-[a-z-]*\.md`
		if !regexp.MustCompile(order).MatchString(trace) {
			t.Errorf("want syncs of the objects, the intent, the branch and the file, in that order:\n%s", trace)
		}
	}
}

// fullDiskScript fills a small file system of its own, then frees a page at a
// time, so that a write fails at each of its steps in turn.
const fullDiskScript = `
set -e
mkdir disk
mount -t tmpfs -o size=2m tmpfs disk
cd app
gitmem init --dir ../disk/store >/dev/null
gitmem add --id before --description 'Written before'
echo 'Typed by hand.' >../disk/store/lessons/typed.md
for free in 0 1 2 3 4 5 6 7 8 9 10 11 12 14 40; do
	cat /dev/zero >>../disk/filler 2>/dev/null || true
	truncate -s -$((free * 4096)) ../disk/filler
	if gitmem add --id n$free --description "With $free pages" >/dev/null 2>../error; then
		echo "owed n$free"
	else
		echo "failed: $(tr '\n' ' ' <../error)"
	fi
	gitmem search written 2>/dev/null | grep -q before
done
rm ../disk/filler
gitmem add --id after --description 'Written after'
gitmem list
git -C ../disk/store fsck --strict --no-dangling
test -z "$(git -C ../disk/store status --porcelain)"
`

func TestFullDisk(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	inNamespace := []string{"unshare", "--user", "--map-root-user", "--mount", "sh", "-c"}
	if _, err := u.try("", append(inNamespace, "mkdir probe && mount -t tmpfs tmpfs probe")...); err != nil {
		t.Skip("needs a mount namespace:", errors.Unwrap(err))
	}
	u.must("", "git", "init", "-q", "app")
	out := u.must("", append(inNamespace, fullDiskScript)...)
	owed, failures := []string{"before", "typed", "after", "n40"}, 0
	for line := range strings.Lines(out) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "owed "); ok {
			owed = append(owed, id)
		} else if strings.HasPrefix(line, "failed: ") {
			failures++
			if !regexp.MustCompile(`(?i)no space left on device|disk is full|out of diskspace`).MatchString(line) {
				t.Errorf("the error does not name the cause: %s", line)
			}
		}
	}
	for _, id := range owed {
		if !strings.Contains(out, "\n"+id+"  ") {
			t.Errorf("%s is lost:\n%s", id, out)
		}
	}
	if failures == 0 {
		t.Errorf("the disk was never full:\n%s", out)
	}
}
