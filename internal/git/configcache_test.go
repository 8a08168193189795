package git

import (
	"os"
	"path/filepath"
	"testing"

	"gitmem/internal/local"
)

func TestCachedSettingsFollowEveryChange(t *testing.T) {
	home, path := t.TempDir(), os.Getenv("PATH")
	for variable, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": "", "GIT_CONFIG_SYSTEM": os.DevNull, "GIT_CONFIG_GLOBAL": filepath.Join(home, ".gitconfig")} {
		t.Setenv(variable, value)
	}
	git := Runner{Dir: t.TempDir()}
	run := func(args ...string) {
		t.Helper()
		if _, err := git.Run(t.Context(), nil, args...); err != nil {
			t.Fatal(err)
		}
	}
	run("init", "-b", "main")
	q := ConfigQuery{Section: "gitmem.", GitDirs: []string{filepath.Join(git.Dir, ".git")}, Override: filepath.Join(home, "store"), Local: local.Dir(t.TempDir())}
	run("config", "--file", q.Override, "other.key", "1")
	want := func(value string) {
		t.Helper()
		// The second answer must come from the cache, since git cannot be found.
		for _, programs := range []string{path, ""} {
			t.Setenv("PATH", programs)
			settings, err := git.CachedSettings(t.Context(), q)
			got := ""
			for _, s := range settings {
				got = s.Value
			}
			if err != nil || got != value {
				t.Fatalf("got %q, %v; want %q", got, err, value)
			}
		}
		t.Setenv("PATH", path)
	}
	want("")
	run("config", "--global", "gitmem.key", "user")
	want("user")
	run("config", "--global", "include.path", "~/not yet")
	want("user")
	run("config", "--file", filepath.Join(home, "not yet"), "gitmem.key", "included")
	want("included")
	run("config", "--file", filepath.Join(git.Dir, ".git", "side"), "gitmem.key", "branch")
	run("config", "includeIf.onbranch:side.path", "side")
	want("included")
	run("symbolic-ref", "HEAD", "refs/heads/side")
	want("branch")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'gitmem.key'")
	want("true")
	run("config", "--file", q.Override, "gitmem.key", "store")
	want("store")
}
