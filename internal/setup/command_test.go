//go:build unix

package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/client/settings"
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
			cmd := exec.Command(shell, "-c", settings.Command("hook --client gemini"))
			cmd.Env, cmd.Stdin = []string{"HOME=" + home, "PATH=/usr/bin:/bin", "POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}, strings.NewReader("payload")
			if out, err := cmd.CombinedOutput(); err != nil || string(out) != want {
				t.Errorf("%s: got %q, %v; want %q", shell, out, err, want)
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
