package doctor

import (
	"os"
	"os/exec"
	"strings"

	"gitmem/internal/client/settings"
	"gitmem/internal/client/setup"
	"gitmem/internal/project"
)

func (e *exam) checkClients() {
	if e.m.Project.Bare {
		e.add(Warning, "hooks", "run doctor in a worktree", "a bare repository has no client settings")
		return
	}
	states, err := setup.Inspect(e.ctx, e.m.Project)
	switch {
	case err != nil:
		e.add(Failed, "hooks", "mend that, then run `gitmem init`", "%v", err)
	case len(states) == 0:
		e.add(Failed, "hooks", "run `gitmem init`", "gitmem is not registered with any client")
	default:
		e.checkBinary()
	}
	for _, s := range states {
		if s.Err != nil {
			e.add(Failed, s.Client.Name, "correct the file by hand, then "+runFix, "%v", s.Err)
			continue
		}
		e.checkHooks(s)
		if s.Client.OwnsMemory {
			e.checkAutoMemory(s)
		}
	}
}

// checkBinary looks where the hook command does: on the PATH, then at the launcher.
func (e *exam) checkBinary() {
	onPath, pathErr := exec.LookPath("gitmem")
	launcher, err := settings.Launcher()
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
			"hooks use %s, but the agent's shell cannot run gitmem, which is not on the PATH", project.RealPath(launcher))
	default:
		e.ok("binary", "%s", onPath)
	}
	self, _ := os.Executable()
	if pathErr == nil && project.RealPath(onPath) != project.RealPath(self) {
		e.add(Warning, "binary", "remove or upgrade the one that you do not want", "hooks run %s, not this program, %s", onPath, self)
	}
}

func (e *exam) checkHooks(s setup.State) {
	c := s.Client
	check, file := c.Name, c.Setup.HooksFile
	switch {
	case len(s.Unhooked) > 0:
		e.add(Failed, check, runFix, "%s has no gitmem hook for %s", file, strings.Join(s.Unhooked, ", "))
	case !s.Exact:
		e.add(Failed, check, runFix, "the hook command in %s is not the one that gitmem registers now", file)
	default:
		switch err := e.probe(c); {
		case err != nil:
			e.add(Failed, check, "see the binary and failures findings, or run the command by hand", "the hook in %s %v", file, err)
		case s.DisabledBy != "" || s.Untrusted != "": // the client would not run them; see below
		case s.TrustUnknown:
			e.ok(check, "hooks are registered in %s and answer a test payload; %s's trust in this folder was not checked", file, c.Title)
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
	if s.OnlyFromTop && !s.UserLevel {
		e.add(Warning, check, "start it in the top folder, or run `gitmem init --user`", "started in a subfolder, %s loads no hooks here, so no rule holds", c.Title)
	}
	if _, err := exec.LookPath(s.Server); s.Server != "" && err != nil {
		e.add(Warning, check, "put gitmem on the PATH, or "+runFix, "the MCP server's command, %s, cannot be run", s.Server)
	}
}

func (e *exam) checkAutoMemory(s setup.State) {
	dir, _ := s.Client.Setup.MemoryDir(e.m.Project)
	offBy := s.Client.Setup.MemoryOffBy(e.m.Project, e.m.Project.Root)
	switch {
	case project.RealPath(dir) != project.RealPath(e.m.LessonsDir()):
		e.add(Failed, "memory", runFix, "%s's memory directory is %s, not the store's %s", s.Client.Title, dir, e.m.LessonsDir())
	case offBy != "":
		e.add(Warning, "memory", "remove "+offBy+" if you want it on", "%s's auto-memory is off (%s), so gitmem's hook gives it MEMORY.md", s.Client.Title, offBy)
	default:
		e.ok("memory", "%s writes to %s", s.Client.Title, dir)
	}
	if _, hooked := s.Client.Setup.EngineConfig(e.m.Project); hooked {
		e.add(Warning, s.Client.Name, "run `gitmem init --replace-engine`", "claude-memory-engine's hooks are registered too")
	}
}
