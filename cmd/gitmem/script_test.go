package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gitmem": main})
}

// TestScripts runs testdata/script/*.txtar against real git, each in a home
// directory of its own. Besides testscript's commands they can use:
//
//	project DIR    make a git repository with one commit in DIR, and enter it
//	setenv NAME    set a variable to the last command's output
//	pick NAME KEY  set a variable to the first value of a key in the last JSON output
//	exits N ARGS   run gitmem and require that exit code
//	hook FILE      send a payload, with $VARIABLES expanded, to gitmem hook
//	reviewed ID    record a decision on a lesson, as gitmem review does at a terminal
//	unpack COMMIT  put what that release left on a machine into $WORK; see testdata/released
//	embedder MODE  start an embeddings server at $EMBEDDER
//	agree ON TEXT ID...  require these lessons for an event from every front end
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join("..", "..", "testdata", "script"),
		Setup: setUpHome,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"project": makeProject,
			"setenv": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
			"pick":     pickJSON,
			"exits":    requireExit,
			"hook":     sendPayload,
			"reviewed": markReviewed,
			"unpack":   unpackRelease,
			"embedder": startEmbedder,
			"agree":    agree,
		},
	})
}

// needsUnix matches the lines of a script that hand a path to sh, or put one into JSON, as it is.
var needsUnix = regexp.MustCompile(`(?m)^(! )?(exec (sh|env|ssh|find)|hook|agree|unpack|chmod) `)

func setUpHome(env *testscript.Env) error {
	script := strings.TrimPrefix(filepath.Base(env.WorkDir), "script-") + ".txtar"
	text, err := os.ReadFile(filepath.Join("..", "..", "testdata", "script", script))
	if err == nil && runtime.GOOS == "windows" && needsUnix.Match(text) {
		env.T().Skip("the script needs paths without backslashes")
	}
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GIT_CEILING_DIRECTORIES", env.WorkDir)
	env.Setenv("TZ", "UTC")
	env.Setenv("GITMEM_FOREGROUND", "1")
	for _, name := range []string{"GIT_DEFAULT_REF_FORMAT", "GIT_DEFAULT_HASH"} { // .ci/run sets them
		if value := os.Getenv(name); value != "" {
			env.Setenv(name, value)
		}
	}
	if err := os.MkdirAll(home, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, ".gitconfig"),
		[]byte("[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"), 0o644)
}

func makeProject(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", append([]string{"init", "-q"}, args...)...))
	ts.Check(ts.Chdir(args[0]))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Start"))
}

func pickJSON(ts *testscript.TestScript, _ bool, args []string) {
	_, rest, found := strings.Cut(ts.ReadFile("stdout"), `"`+args[1]+`": "`)
	if !found {
		ts.Fatalf("no key %q in the output", args[1])
	}
	value, _, _ := strings.Cut(rest, `"`)
	ts.Setenv(args[0], value)
}

func requireExit(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec("gitmem", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

func markReviewed(ts *testscript.TestScript, _ bool, args []string) {
	m, err := memory.Open(ts.MkAbs("."), memory.Options{})
	ts.Check(err)
	defer m.Close()
	ts.Check(upkeep.MarkReviewed(m, upkeep.Entry{Item: memory.Item{ID: args[0]}}))
}

func sendPayload(ts *testscript.TestScript, _ bool, args []string) {
	file := filepath.Join(ts.Getenv("WORK"), ".payload")
	ts.Check(os.WriteFile(file, []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
	ts.Check(ts.Exec("sh", append([]string{"-c", `exec gitmem hook "$@" <"$WORK/.payload"`, "sh"}, args[1:]...)...))
}

// unpackRelease gives files the present time, so that none has expired, and puts $WORK in place of @WORK@.
func unpackRelease(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := filepath.Abs(filepath.Join("..", "..", "testdata", "released", args[0]+".tar.gz"))
	ts.Check(err)
	work := ts.Getenv("WORK")
	ts.Check(ts.Exec("tar", "-xmzf", archive, "--no-same-owner", "-C", work))
	ts.Check(filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(path); err == nil {
			return errors.Join(os.Remove(path), os.Symlink(strings.ReplaceAll(target, "@WORK@", work), path))
		}
		if text := ts.ReadFile(path); strings.Contains(text, "@WORK@") {
			return os.WriteFile(path, []byte(strings.ReplaceAll(text, "@WORK@", work)), 0o600)
		}
		return nil
	}))
}
