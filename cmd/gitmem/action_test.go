package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestGitHubAction(t *testing.T) {
	check, err := os.ReadFile("../../action/check")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{"../../action/check.txtar"},
		Setup: func(env *testscript.Env) error {
			if err := os.WriteFile(env.WorkDir+"/check", check, 0o755); err != nil {
				return err
			}
			return setUpHome(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"project": makeProject},
	})
}
