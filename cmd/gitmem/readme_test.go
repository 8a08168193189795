//go:build unix

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repoRoot = "../.."

func readRepoFile(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(repoRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestREADME runs the README's shell blocks as they stand, in a new home
// directory, and then checks its rules. `go test` is left out, and sync gets its yes.
func TestREADME(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the binary twice")
	}
	home := t.TempDir()
	script := `set -e
git config --global user.name Dev
git config --global user.email dev@example.com
git init -q --bare ~/remote.git
git clone -q ~/remote.git ~/your-project
mkdir -p ~/your-project/db/migrations
touch ~/your-project/db/migrations/0001.sql
`
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(readRepoFile(t, "README.md"), -1) {
		if block[1] == "sh" {
			script += strings.NewReplacer("go test ./...\n", "", "gitmem sync ", "gitmem sync --yes ").Replace(block[2])
		} else {
			script += "cat >gitmem.rules <<'END'\n" + block[2] + "END\ngitmem rules check\ngitmem rules test\ngitmem rules fmt --check\n"
		}
	}
	// The build's caches and settings are found through the real home directory.
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV", "GOFLAGS", "CGO_ENABLED").Output()
	if err != nil {
		t.Fatal(err)
	}
	values, bin := strings.Split(string(goEnv), "\n"), filepath.Join(home, "go", "bin")
	cmd := exec.Command("sh", "-c", script+"gitmem doctor\ngit -C ~/remote.git ls-tree -r gitmem\n")
	cmd.Dir, cmd.Env = repoRoot, []string{
		"HOME=" + home, "PATH=" + bin + ":" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GITMEM_FOREGROUND=1",
		"GOCACHE=" + values[0], "GOMODCACHE=" + values[1], "GOENV=" + values[2], "GOFLAGS=" + values[3], "CGO_ENABLED=" + values[4],
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	stats := regexp.MustCompile(`(?s)you │ gitmem stats\n.*?\n\n`).FindString(string(out))
	if readme := strings.ReplaceAll(readRepoFile(t, "README.md"), "\n  ", "\n"); stats == "" || !strings.Contains(readme, stats) {
		t.Errorf("the README lacks the demo's stats:\n%s", stats)
	}
	for _, want := range []string{"(says nothing)", "> The runner skips a number that it has seen.", "\tlessons/append-only-migrations.md"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the output lacks %q:\n%s", want, out)
		}
	}
}

func TestManualLinksResolve(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(repoRoot, "docs", "*.md"))
	readme := readRepoFile(t, "README.md")
	code := regexp.MustCompile("(?sm)```.*?```|`[^`\n]*`|^    [^\n]*")
	for _, page := range append(pages, filepath.Join(repoRoot, "README.md")) {
		name, _ := filepath.Rel(repoRoot, page)
		if name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)#?([^):]*)\)`).FindAllStringSubmatch(code.ReplaceAllString(readRepoFile(t, name), ""), -1) {
			target := filepath.Join(filepath.Dir(name), cmp.Or(link[1], filepath.Base(name)))
			if _, err := os.Stat(filepath.Join(repoRoot, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link[1])
			} else if link[2] != "" && !slices.Contains(anchorsOf(readRepoFile(t, target)), link[2]) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, link[2], target)
			}
		}
	}
}

func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
