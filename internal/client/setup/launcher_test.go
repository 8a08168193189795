//go:build unix

package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
)

func TestHookCommandInEveryShell(t *testing.T) {
	home := filepath.Join(t.TempDir(), "my home")
	t.Setenv("HOME", home)
	run := func(want string) {
		t.Helper()
		pwsh := cmp.Or(os.Getenv("GITMEM_TEST_CLIENTS"), "none") + "/bin/pwsh" // from .ci/install-clients
		for _, shell := range []string{"sh", "bash", "zsh", "fish", pwsh} {
			if _, err := exec.LookPath(shell); err != nil || shell == "fish" && want == "" { // fish reports what is missing
				continue
			}
			command, payload := client.Entries{Args: "hook --client gemini"}.Command(), `{"it's": "é $HOME"}`
			lines := []string{command}
			if shell != "fish" { // it has no here-documents
				lines = append(lines, clientsNamed([]string{"cursor"})[0].Setup.Wrap(command, payload, shell == pwsh)...)
			}
			for _, line := range lines {
				cmd := exec.Command(shell, "-c", line)
				cmd.Env = []string{
					"HOME=" + home, "PATH=/usr/bin:/bin", "POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
				}
				if line == command {
					cmd.Stdin = strings.NewReader(payload)
				}
				out, err := cmd.CombinedOutput()
				// PowerShell may put a byte order mark before what it pipes.
				if got := strings.ReplaceAll(string(out), "\ufeff", ""); err != nil || got != strings.Replace(want, "payload", payload, 1) {
					t.Errorf("%s -c %s\ngot %q, %v; want %q", shell, line, out, err, want)
				}
			}
		}
	}
	install := func(dir, script string) string {
		t.Helper()
		binary := filepath.Join(home, dir, "gitmem-v1")
		if err := fsutil.Replace(binary, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := installLauncher(binary); err != nil {
			t.Fatal(err)
		}
		return binary
	}

	run("") // no binary at all
	install("Dev Tools", `echo "$@" "$(cat)"`)
	run("hook --client gemini payload\n")
	install("crashing", "echo fatal error >&2; exit 2")
	run("")
	if err := os.Remove(install("go-build123/b001/exe", "echo copied")); err != nil {
		t.Fatal(err)
	}
	run("copied\n")
}
