//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Each driver takes a typed line as its argument and completes it in the real
// shell. bash and zsh complete only on a terminal, which zsh's zpty provides:
// the driver presses Tab and has the shell print the words that result. It then
// reads until the shell has gone, since a shell that is merely hung up on may
// write its history while the home folder is being removed.
const (
	terminalDriver = `zmodload zsh/zpty
zpty shell "$SHELL_COMMAND"
zpty -w shell "$SHELL_SETUP; echo REA''DY"
zpty -r shell out '*READY*'
for line; do
	zpty -w shell "$line"$'\t\C-a''printf "<%s>" >>$HOME/lines '$'\C-e''; echo >>$HOME/lines; echo DO""NE'
	zpty -r shell out '*DONE*'
done
zpty -w shell exit
zpty -r shell >/dev/null
cat $HOME/lines`
	fishDriver = `gitmem completion fish | source
for line in $argv
	printf '<%s>' (complete -C $line | string replace -r '\t.*' '')
	echo
end`
)

func TestCompletionInRealShells(t *testing.T) {
	home := t.TempDir()
	project := filepath.Join(home, "shop")
	env := []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GITMEM_FOREGROUND=1", "TERM=vt100", "LC_ALL=C.UTF-8"}
	run := func(t *testing.T, extra []string, name string, args ...string) string {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = home, append(extra, env...), time.Second
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		return string(out)
	}
	run(t, nil, "git", "init", "-q", project)
	run(t, nil, "gitmem", "-C", project, "init", "--client", "claude")
	for _, id := range []string{"db/append-only", "урок", "odd name $(id)"} {
		run(t, nil, "gitmem", "-C", project, "add", "--id", id, "-d", "About: "+id)
	}

	typed, want := []string{}, []string{}
	for _, c := range [][2]string{
		{"gitmem conflic", "conflicts"},
		{"gitmem rules exp", "explain"},
		{"gitmem search --as", "--as-of"},
		{"gitmem completion z", "zsh"},
		{"gitmem -C shop show db", "db/append-only"},
		{"gitmem --directory=shop rm db/append-only ур", "урок"},
		{"gitmem -C ~/shop show od", "odd name $(id)"},
		{`gitmem -C shop show odd\ n`, "odd name $(id)"},
		{"gitmem -C shop add --supersedes=db", "--supersedes=db/append-only"},
		{"gitmem import shop/gitmem.r", "shop/gitmem.rules"},
		{"gitmem edit x --file=shop/gitmem.r", "--file=shop/gitmem.rules"},
		{"gitmem -C sh", "shop"},
	} {
		typed, want = append(typed, c[0]), append(want, c[1])
	}
	for shell, driver := range map[string]struct{ needs, script, command, setup string }{
		"bash": {"zsh", terminalDriver, "bash --norc -i", "source <(gitmem completion bash)"},
		"zsh": {"zsh", terminalDriver, "zsh -f -i",
			"bindkey -e; gitmem completion zsh >_gitmem; fpath+=$PWD; autoload compinit; compinit -u -D"},
		"fish": {needs: "fish", script: fishDriver},
	} {
		t.Run(shell, func(t *testing.T) {
			for _, program := range []string{shell, driver.needs} {
				if _, err := exec.LookPath(program); err != nil {
					t.Skipf("%s is not installed", program)
				}
			}
			_ = os.Remove(filepath.Join(home, "lines"))
			args := []string{"-c", driver.script}
			if driver.needs == "zsh" {
				args = append(args, "driver")
			}
			out := run(t, []string{"SHELL_COMMAND=" + driver.command, "SHELL_SETUP=" + driver.setup}, driver.needs, append(args, typed...)...)
			got := strings.Split(strings.TrimSpace(out), "\n")
			if len(got) != len(want) {
				t.Fatalf("%d lines for %d:\n%s", len(got), len(want), out)
			}
			for i, line := range got {
				if !strings.HasSuffix(strings.Replace(line, "/>", ">", 1), "<"+want[i]+">") {
					t.Errorf("%q became %s, want %q last", typed[i], line, want[i])
				}
			}
		})
	}
}
