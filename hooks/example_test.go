package hooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gitmem/hooks"
)

// A project's rules hold even before it has a memory.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	defer os.Setenv("XDG_DATA_HOME", os.Getenv("XDG_DATA_HOME"))
	os.Setenv("XDG_DATA_HOME", filepath.Join(dir, "data")) // where the session's state goes
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		log.Fatal(err)
	}
	rule := "rule \"no reset\" {\n  on command \"git reset --hard\"\n  deny \"Stash instead.\"\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "gitmem.rules"), []byte(rule), 0o644); err != nil {
		log.Fatal(err)
	}

	payload := fmt.Sprintf(`{"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": %q,
		"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}`, dir)
	var out strings.Builder
	if err := hooks.Run(context.Background(), strings.NewReader(payload), &out, hooks.Options{Client: "claude"}); err != nil {
		log.Fatal(err)
	}

	var reply struct {
		HookSpecificOutput struct{ PermissionDecision string }
	}
	if err := json.Unmarshal([]byte(out.String()), &reply); err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.HookSpecificOutput.PermissionDecision)
	// Output: deny
}
