//go:build unix

package client

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/fsutil"
)

func TestAMissingBinaryIsNamedOnceInEveryShell(t *testing.T) {
	pwsh := cmp.Or(os.Getenv("GITMEM_TEST_CLIENTS"), "none") + "/bin/pwsh" // from .ci/install-clients
	for _, shell := range []string{"sh", "bash", "zsh", pwsh} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		home := t.TempDir()
		t.Setenv("HOME", home)
		run := func() string {
			cmd := exec.Command(shell, "-c", missingBinaryCommand())
			cmd.Env = []string{
				"HOME=" + home, "CLAUDE_PLUGIN_DATA=" + home, "PATH=/usr/bin:/bin",
				"POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
			}
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Errorf("%s: %v\n%s", shell, err, out)
			}
			return string(out)
		}
		launcher := filepath.Join(home, launcherDir, "gitmem")
		if err := fsutil.Replace(launcher, []byte("#!/bin/sh\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		found := run()
		if err := os.Remove(launcher); err != nil {
			t.Fatal(err)
		}
		first, second := Part[struct{ SystemMessage string }]([]byte(run())), run()
		if found != "" || !strings.Contains(first.SystemMessage, "go install") || second != "" {
			t.Errorf("%s says %q with the binary, then %q and %q without", shell, found, first, second)
		}
	}
}
