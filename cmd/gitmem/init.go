package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/importer"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/term"
)

type initCmd struct {
	Repo          string   `placeholder:"URL|PATH|NAME" help:"Sync with a dedicated repository, or another of the project's remotes; none keeps the memory on this machine."`
	Branch        string   `help:"The remote branch that holds the memory (gitmem)."`
	Dir           string   `placeholder:"DIR" help:"Keep the store in this folder."`
	Client        []string `placeholder:"NAME" complete:"client" help:"Connect ${clients}; by default Claude Code and the others found here."`
	Shared        bool     `help:"Also put the hooks in the tracked .claude/settings.json, for the team."`
	User          bool     `help:"Also put the hooks in your own settings, where git clean cannot remove them."`
	ReplaceEngine bool     `help:"Take out claude-memory-engine's hooks without asking."`
	Import        bool     `help:"Import the notes and rules that the project already has, without asking."`
	jsonFlag
}

func (c *initCmd) Run(e *env) error {
	clients, err := setup.ParseClients(c.Client)
	if err != nil {
		return usageError{err}
	}
	p, err := e.setupProject()
	if err != nil {
		return err
	}
	opts := e.options()
	opts.Waiting = func(remote string, since time.Duration) {
		e.stderr.Printf("Waiting for %s (%.0f s)\n", remote, since.Seconds())
	}
	m, report, err := setup.Init(e.ctx, p, setup.Options{
		Placement: memory.Placement{Dir: c.Dir, Repo: c.Repo, Branch: c.Branch},
		Clients:   clients, Shared: c.Shared, User: c.User, ReplaceEngine: c.ReplaceEngine,
		Confirm: e.confirm, Memory: opts,
	})
	if err != nil {
		return err
	}
	e.opened = m
	remote, err := m.Store.Remote(false)
	if err != nil {
		return err
	}
	result := newSetupResult(m.Store.Dir(), report)
	if remote.URL != "" {
		result.Remote = remote.String()
	}
	defer e.warnOfSkipped(report)
	result.projectImport, err = e.importFromProject(m, c.Import, c.jsonFlag)
	return errors.Join(err, e.print(c.jsonFlag, result, func() {
		e.printInit(result, report)
		e.printProjectImport(result.projectImport)
		e.printFirstSteps(report)
		e.printNotes(report.Notes)
	}))
}

// A setupResult is the JSON of init and uninstall.
type setupResult struct {
	Store    string           `json:"store"`
	Created  bool             `json:"created,omitempty"`
	Remote   string           `json:"remote,omitempty"`
	Joined   int              `json:"joined,omitempty"`
	Imported *importer.Report `json:"imported,omitempty"`
	Clients  []string         `json:"clients,omitempty"`
	Changed  []string         `json:"changed"`
	Notes    []string         `json:"notes,omitempty"`
	projectImport
}

func newSetupResult(storeDir string, r *setup.Report) setupResult {
	return setupResult{
		Store: storeDir, Created: r.Created, Joined: r.Joined, Imported: r.Imported,
		Clients: r.Clients, Changed: append([]string{}, r.Changed...), Notes: r.Notes,
	}
}

func (e *env) setupProject() (*project.Project, error) {
	if e.global {
		return nil, usagef("%s works on a project; the personal store needs no setting up", e.command)
	}
	return project.Find(".")
}

func (e *env) printInit(result setupResult, r *setup.Report) {
	e.printf("Store     %s%s\n", result.Store, when(r.Created, " (new)"))
	if result.Remote == "" {
		e.printf("Remote    none\n")
	} else {
		e.printf("Remote    %s; nothing is pushed until you run `%s`\n",
			result.Remote, e.opened.Store.SyncCommand(e.ctx))
		e.printf("          That shares every new lesson, the agent's too, unless it is marked private\n")
	}
	if r.Joined > 0 {
		e.printf("Joined    %s from the remote\n", count(r.Joined, "lesson"))
	}
	e.printAutoMemory(r)
	if len(r.Changed) == 0 {
		e.printf("Settings  already in place\n")
	} else {
		e.printf("Wrote     %s\n", listFiles(r.Changed))
	}
}

func (e *env) printFirstSteps(r *setup.Report) {
	if len(r.Changed) == 0 {
		return
	}
	e.printf("\nNext:\n")
	for _, c := range client.All() {
		if slices.Contains(r.Clients, c.Name) {
			e.printf("  %s: %s\n", c.Title, c.Setup.TrustStep)
		}
	}
	if slices.Contains(r.Changed, memory.RulesFile) {
		e.printf("  Commit %s: it has examples of rules for the team to turn on\n", memory.RulesFile)
	}
	if r.Created {
		e.printf("Optional:\n")
		e.printf("  `gitmem learn` proposes lessons from the project's reverts and fixes\n")
		e.printf("  `gitmem embed --local` adds search by meaning, and downloads a 91 MB model\n")
	}
}

func (e *env) printAutoMemory(r *setup.Report) {
	in := r.Imported
	if in == nil {
		return
	}
	if lessons := in.Imported + in.Updated; lessons+in.CoreLines > 0 {
		e.printf("Imported  %s and %s of MEMORY.md from %s, kept private until `gitmem share`\n",
			count(lessons, "lesson"), count(in.CoreLines, "line"), r.From)
	}
}

func (e *env) warnOfSkipped(r *setup.Report) {
	if r.Imported == nil {
		return
	}
	for _, skip := range r.Imported.Skipped {
		if !skip.Reason.Routine() {
			e.warn(fmt.Errorf("not imported from %s: %s", r.From, skip))
		}
	}
}

func (e *env) printNotes(notes []string) {
	for _, note := range notes {
		e.stdout.Styled(term.Yellow, "Note: %s\n", note)
	}
}

// listFiles joins the names of files that setup changed. It names a folder of skills once, not each skill in
// it.
func listFiles(names []string) string {
	var short []string
	for _, name := range names {
		if path.Base(name) == "SKILL.md" {
			name = path.Dir(path.Dir(name)) + "/gitmem-*"
		}
		if !slices.Contains(short, name) {
			short = append(short, name)
		}
	}
	return strings.Join(short, ", ")
}
