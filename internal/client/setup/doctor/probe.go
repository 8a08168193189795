package doctor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/client/registry"
	"gitmem/internal/client/settings"
	"gitmem/internal/local"
)

const probeTimeout = 20 * time.Second

// probe calls a client's hook in each way that it, or a client that borrows its
// entries, does. The hook answers this event with the store that it opened, and
// changes nothing.
func (e *exam) probe(c *client.Client) error {
	data, err := json.Marshal(client.Payload{Event: "GitmemDoctor", Session: "doctor", Cwd: e.m.Project.Root})
	if err != nil {
		return err
	}
	hooks, payload := c.Setup.Hooks, string(data)
	argv := inShell(c, hooks.Command())
	if hooks.Plugin != "" { // it starts the binary itself
		argv = append([]string{hookBinary()}, strings.Fields(hooks.Args)...)
	}
	if err := e.call(argv, payload); err != nil {
		return err
	}
	for _, caller := range registry.All() {
		if caller.Setup.Wrap == nil || caller.Name != c.Name && !c.Setup.Borrowed {
			continue
		}
		for _, line := range caller.Setup.Wrap(hooks.Command(), payload, runtime.GOOS == "windows") {
			if err := e.call(inShell(caller, line), ""); err != nil {
				return fmt.Errorf("%w, when called as %s does", err, caller.Title)
			}
		}
	}
	return nil
}

func inShell(c *client.Client, line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", line}
	}
	return []string{cmp.Or(c.Setup.Shell, "sh"), "-c", line}
}

// hookBinary looks where the hook command does: on the PATH, then at the launcher.
func hookBinary() string {
	if onPath, err := exec.LookPath("gitmem"); err == nil {
		return onPath
	}
	launcher, _ := settings.Launcher() // checkBinary reports what is missing
	return launcher
}

func (e *exam) call(argv []string, stdin string) error {
	ctx, cancel := context.WithTimeout(e.ctx, probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin = e.m.Project.Root, strings.NewReader(stdin)
	local.Isolate(cmd)
	out, err := cmd.Output()
	var reply client.Output
	switch {
	case err != nil:
		return fmt.Errorf("failed on a test payload: %w", errors.Join(ctx.Err(), err))
	case len(out) == 0:
		return errors.New("did not answer a test payload")
	case json.Unmarshal(out, &reply) != nil || reply.SystemMessage != e.m.Store.Dir():
		return fmt.Errorf("answered a test payload with %.300q", bytes.TrimSpace(out))
	}
	return nil
}
