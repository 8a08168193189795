package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/project"
)

// A State is what one client will find in a checkout.
type State struct {
	Outdated []string // files that doctor --fix would change

	client *client.Client
	err    error // a file cannot be read; nothing else is filled in

	unhooked  []string // events without a hook
	exact     bool     // the others run the command that this gitmem registers
	userLevel bool     // the user's own settings have entries too
	server    string   // the command of the MCP server, if it is registered
	client.Checkup
}

// Inspect reads the settings of each client that Init registered. It changes
// nothing, and returns no states before Init or after Uninstall.
func Inspect(ctx context.Context, p *project.Project) ([]State, error) {
	rec, err := readRecord(p.CommonDir)
	if err != nil {
		return nil, err
	}
	at, err := readCheckout(ctx, p)
	if err != nil {
		return nil, err
	}
	var states []State
	for _, c := range clientsNamed(rec.Clients) {
		plan, setup := rec.plan(at), &c.Host().Setup
		s := State{client: c, err: plan.register(registered(p, c.Name))}
		if s.err == nil {
			s.Outdated, s.Checkup, s.server = plan.changes(), c.Check(p), serverCommand(p.Root, setup.Server.File)
			s.unhooked, s.exact = findEntries(c.Entries(), p.Root, setup.HooksFile)
			var current bool
			if s.userLevel, current = userHooks(c); s.userLevel && !current {
				s.Outdated = append(s.Outdated, filepath.Join(c.Home(), c.Setup.UserFile))
			}
		}
		states = append(states, s)
	}
	if launcher := outdatedLauncher(); launcher != "" && len(states) > 0 {
		states[0].Outdated = append(states[0].Outdated, launcher)
	}
	return states, nil
}

// HasTeamHooks reports whether a checkout has the hooks that `init --shared` writes for all its users.
func HasTeamHooks(p *project.Project) bool {
	return slices.ContainsFunc(client.All(), func(c *client.Client) bool {
		return c.Setup.SharedFile != "" && client.HasHooks(p.Root, c.Setup.SharedFile)
	})
}

func (e *exam) checkClients() {
	if e.m.Project.Bare {
		e.add(Warning, "hooks", "run doctor in a worktree", "a bare repository has no client settings")
		return
	}
	states, err := Inspect(e.ctx, e.m.Project)
	switch {
	case err != nil:
		e.add(Failed, "hooks", "mend that, then run `gitmem init`", "%v", err)
	case len(states) == 0 && HasTeamHooks(e.m.Project):
		e.add(Warning, "hooks", "`gitmem init` completes the set-up",
			"only the hooks that the team has committed run here")
	case len(states) == 0:
		e.add(Failed, "hooks", "run `gitmem init`", "gitmem is not registered with any client")
	default:
		e.checkBinary()
	}
	for _, s := range states {
		if s.err != nil {
			e.add(Failed, s.client.Name, "correct the file by hand, then "+runFix, "%v", s.err)
			continue
		}
		e.checkHooks(s)
		if s.client.OwnsMemory {
			e.checkAutoMemory(s)
		}
	}
}

// checkBinary looks where the hook command does: on the PATH, then at the launcher.
func (e *exam) checkBinary() {
	onPath, pathErr := exec.LookPath("gitmem")
	launcher, err := client.Launcher()
	if err == nil {
		_, err = exec.LookPath(launcher)
	}
	switch {
	case err != nil && pathErr != nil:
		e.add(Failed, "binary", runFix, "gitmem is neither on the PATH nor at %s", launcher)
	case err != nil:
		e.add(Warning, "binary", runFix, "%s is missing, so a client with another PATH will not find gitmem", launcher)
	case pathErr != nil:
		e.add(Warning, "binary", "install gitmem in a folder on the PATH",
			"hooks use %s, but the agent's shell cannot run gitmem, which is not on the PATH",
			project.RealPath(launcher))
	default:
		e.ok("binary", "%s", onPath)
	}
	self, _ := os.Executable()
	if pathErr == nil && project.RealPath(onPath) != project.RealPath(self) {
		e.add(Warning, "binary", "remove or upgrade the one that you do not want",
			"hooks run %s, not this program, %s", onPath, self)
	}
}

func (e *exam) checkHooks(s State) {
	c := s.client
	check, file := c.Name, c.Host().Setup.HooksFile
	switch {
	case len(s.unhooked) > 0:
		e.add(Failed, check, runFix, "%s has no gitmem hook for %s", file, strings.Join(s.unhooked, ", "))
	case !s.exact:
		e.add(Failed, check, runFix, "the hook command in %s is not the one that gitmem registers now", file)
	default:
		switch err := e.probe(c); {
		case err != nil:
			e.add(Failed, check, "see the binary and failures findings, or run the command by hand",
				"the hook in %s %v", file, err)
		case s.DisabledBy != "" || s.Untrusted != "": // the client would not run them; see below
		case s.TrustUnknown:
			e.ok(check, "hooks are registered in %s and answer a test payload; "+
				"%s's trust in this folder was not checked", file, c.Title)
		default:
			e.ok(check, "hooks are registered in %s and answer a test payload", file)
		}
		if len(s.Outdated) > 0 {
			e.add(Warning, check, runFix, "missing or out of date: %s", strings.Join(s.Outdated, ", "))
		}
	}
	if s.DisabledBy != "" {
		e.add(Failed, check, "remove "+s.DisabledBy+" from its settings", "a setting turns all hooks off")
	}
	if s.Untrusted != "" {
		e.add(Warning, check, c.Setup.TrustStep, "%s %s", c.Title, s.Untrusted)
	}
	if s.OnlyFromTop && !s.userLevel {
		e.add(Warning, check, "start it in the top folder, or run `gitmem init --user`",
			"started in a subfolder, %s loads no hooks here, so no rule holds", c.Title)
	}
	if _, err := exec.LookPath(s.server); s.server != "" && err != nil {
		e.add(Warning, check, "put gitmem on the PATH, or "+runFix,
			"the MCP server's command, %s, cannot be run", s.server)
	}
}

func (e *exam) checkAutoMemory(s State) {
	dir, _ := s.client.Setup.MemoryDir(e.m.Project)
	offBy := s.client.Setup.MemoryOffBy(e.m.Project, e.m.Project.Root)
	switch {
	case project.RealPath(dir) != project.RealPath(e.m.LessonsDir()):
		e.add(Failed, "memory", runFix,
			"%s's memory directory is %s, not the store's %s", s.client.Title, dir, e.m.LessonsDir())
	case offBy != "":
		e.add(Warning, "memory", "remove "+offBy+" if you want it on",
			"%s's auto-memory is off (%s), so gitmem's hook gives it MEMORY.md", s.client.Title, offBy)
	default:
		e.ok("memory", "%s writes to %s", s.client.Title, dir)
	}
	if hasEngineHooks(s.client, e.m.Project) {
		e.add(Warning, s.client.Name, "run `gitmem init --replace-engine`",
			"claude-memory-engine's hooks are registered too")
	}
}

// probeTimeout is as long as a client waits for a hook.
const probeTimeout = 20 * time.Second

// probe calls a client's hook in each way that it, or a client that borrows its
// entries, does. The hook answers this event with the store that it opened, and
// changes nothing.
func (e *exam) probe(c *client.Client) error {
	hooks, payload := c.Entries(), client.ProbePayload(e.m.Project.Root)
	argv := inShell(c, hooks.Command())
	if hooks.Plugin() != "" { // it starts the binary itself
		argv = append([]string{hookBinary()}, strings.Fields(hooks.Args)...)
	}
	if err := e.call(argv, payload); err != nil {
		return err
	}
	for _, caller := range client.All() {
		if caller.Setup.Wrap == nil || caller != c && !c.Host().Setup.Borrowed {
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
	return []string{cmp.Or(os.ExpandEnv(c.Setup.Shell), "sh"), "-c", line}
}

// hookBinary looks where the hook command does: on the PATH, then at the launcher.
func hookBinary() string {
	if onPath, err := exec.LookPath("gitmem"); err == nil {
		return onPath
	}
	launcher, _ := client.Launcher() // checkBinary reports what is missing
	return launcher
}

func (e *exam) call(argv []string, stdin string) error {
	ctx, cancel := context.WithTimeout(e.ctx, probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin = e.m.Project.Root, strings.NewReader(stdin)
	local.Isolate(cmd)
	out, err := cmd.Output()
	var reply struct{ SystemMessage string }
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
