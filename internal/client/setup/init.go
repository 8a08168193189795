// Package setup connects a project and its agent clients to gitmem, checks that,
// and disconnects them again. Call [Init], [Doctor], [Uninstall], or [Restore] at
// the start of any other command. All four read each client's [client.Setup].
//
// The files it edits are the user's. All changes are worked out in a plan before
// the first is written, only gitmem's own entries come and go, and what one
// displaced is recorded in the git directory so that it can be put back.
package setup

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/importer"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

// Options are the choices of one init.
type Options struct {
	memory.Placement
	// Clients join those of earlier inits. None means those on this machine.
	Clients       []string
	Shared        bool // also put hooks in the clients' tracked settings
	User          bool // also put hooks in the user's own settings
	ReplaceEngine bool // take out claude-memory-engine's hooks without asking
	// Confirm asks the user, and says no if there is nobody to ask.
	Confirm func(question string) bool
	Memory  memory.Options
}

// A Report says what Init or Uninstall did.
type Report struct {
	Created  bool // the store is new
	Joined   int  // how many lessons the remote's memory brought
	Clients  []string
	Changed  []string // files of this checkout
	Imported *importer.Report
	From     string   // the auto-memory folder that was imported
	Notes    []string // what the user should know or do
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Init gives p a memory, joins the remote's if there is one, and registers
// gitmem with the clients in every worktree. It can be repeated, and never
// pushes. The caller closes the memory.
func Init(ctx context.Context, p *project.Project, opts Options) (*memory.Memory, *Report, error) {
	if err := git.CheckVersion(ctx); err != nil {
		return nil, nil, err
	}
	rec, err := readRecord(p.CommonDir)
	if err != nil {
		return nil, nil, err
	}
	if len(opts.Clients) == 0 {
		opts.Clients = detectClients()
	}
	want := registration{
		clients: union(rec.Clients, opts.Clients),
		shared:  opts.Shared, replaceEngine: opts.ReplaceEngine, starterRules: true,
	}
	canShare := func(c *client.Client) bool { return c.Setup.SharedFile != "" }
	if opts.Shared && !slices.ContainsFunc(clientsNamed(want.clients), canShare) {
		c := client.All()[0]
		return nil, nil, fmt.Errorf("--shared writes %s's %s; add %s to --client", c.Title, c.Setup.SharedFile, c.Name)
	}
	if err := rehearse(ctx, p, rec, want); err != nil {
		return nil, nil, fmt.Errorf("%w; nothing was changed", err)
	}

	before, report := p.StoreDir(), &Report{}
	opts.Offer = func() string { return offerRemote(ctx, p, opts, report) }
	m, created, err := memory.Create(ctx, p, opts.Placement, opts.Memory)
	if err != nil {
		return nil, nil, err
	}
	report.Created = created
	if others := p.AbsentStores(); created && len(others) > 0 {
		report.note("this checkout also has a memory in %s, which is not on this machine. "+
			"Each machine keeps its own store; `gitmem sync` joins them", others[0])
	}
	if before != m.Store.Dir() && opts.Dir == "" {
		report.noteLeftStores(p)
	}
	want.replaceEngine = offerToReplaceEngine(p, want, opts.Confirm, report)
	join(ctx, m, report)
	err = connect(ctx, m, want, report)
	if err == nil && opts.User {
		var changed []string
		changed, err = installForUser(ctx, clientsNamed(report.Clients))
		report.Changed = append(report.Changed, changed...)
	}
	if err != nil {
		m.Close()
		return nil, nil, err
	}
	return m, report, nil
}

// noteLeftStores follows the first init of a clone.
func (r *Report) noteLeftStores(p *project.Project) {
	if !r.Created {
		r.note("this is the store of an earlier clone of this project, with its private and unpushed lessons")
	}
	for _, left := range memory.LeftStores(p) {
		if left.SameRemote {
			r.note("another earlier clone has left a store in %s; "+
				"`gitmem import` can bring its lessons over", left.Dir)
		} else if r.Created {
			r.note("a project that was in this folder has left a store in %s. If it was this project, "+
				"run `gitmem init --dir` with that folder", left.Dir)
		}
	}
}

// rehearse plans the changes to p's own checkout and throws the plan away, to
// meet a malformed file before a store exists.
func rehearse(ctx context.Context, p *project.Project, rec *record, want registration) error {
	if p.Bare {
		return nil
	}
	c, err := readCheckout(ctx, p)
	if err != nil {
		return err
	}
	return rec.plan(c).register(want)
}

// connect registers gitmem in every checkout. Tracked files are changed only in
// the one that the user is in.
func connect(ctx context.Context, m *memory.Memory, want registration, report *Report) error {
	p := m.Project
	rec, unlock, err := lockRecord(ctx, p.CommonDir)
	if err != nil {
		return err
	}
	defer unlock()
	rec.Clients = union(rec.Clients, want.clients)
	want.clients, want.lessons, report.Clients = rec.Clients, m.LessonsDir(), rec.Clients
	want.plugins = withPlugin(p)
	want.launcher, err = linkRunningBinary()
	if err != nil {
		report.note("the clients will find gitmem only on their PATH: %v", err)
	}
	// First, so that a failure leaves each client with the memory that it had.
	if err := importAutoMemory(ctx, m, clientsNamed(rec.Clients), report); err != nil {
		return err
	}
	checkouts, err := readCheckouts(ctx, p)
	if err != nil {
		return err
	}
	// A worktree without rules of its own uses the main checkout's.
	want.starterRules = want.starterRules && !fsutil.Exists(filepath.Join(p.MainRoot(), memory.RulesFile))
	var plans []*plan
	for _, c := range checkouts {
		plan := rec.plan(c)
		if c.root == p.Root {
			if err := plan.register(want); err != nil {
				return err
			}
			report.Changed, report.Notes = plan.changes(), append(report.Notes, plan.notes...)
		} else if err := plan.register(want.untrackedPart()); err != nil {
			report.note("the worktree %s was not set up: %v", c.root, err)
			continue
		}
		plans = append(plans, plan)
	}
	if err := rec.carryOut(plans...); err != nil {
		return err
	}
	for _, plan := range plans {
		if err := plan.link(m.Store.Dir()); err != nil {
			report.note("%v", err)
		}
	}
	renewed, err := renewUserHooks(ctx, rec.Clients)
	report.Changed = append(report.Changed, renewed...)
	return err
}

// importAutoMemory takes in the lessons that clients have kept by themselves.
func importAutoMemory(ctx context.Context, m *memory.Memory, clients []*client.Client, report *Report) error {
	for _, c := range clients {
		if !c.OwnsMemory {
			continue
		}
		dir, _ := c.Setup.MemoryDir(m.Project)
		if isStoreFolder(dir) {
			continue
		}
		imported, err := importer.AutoMemory(ctx, m, dir)
		if err != nil {
			return fmt.Errorf("import %s's auto-memory from %s: %w", c.Title, dir, err)
		}
		report.Imported, report.From = imported, dir
	}
	return nil
}

// isStoreFolder reports whether dir is the lessons folder of some store.
func isStoreFolder(dir string) bool {
	s, err := store.Open(filepath.Dir(dir), store.Options{})
	if err == nil {
		s.Close()
	}
	return err == nil
}

// ParseClients checks the names given to --client.
func ParseClients(names []string) ([]string, error) {
	var clients []string
	for _, name := range names {
		known := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(client.Names(), known) {
			return nil, fmt.Errorf("unknown client %q: choose from %s", name, strings.Join(client.Names(), ", "))
		}
		clients = append(clients, known)
	}
	return clients, nil
}

// detectClients names the default client, and each other that is on the PATH or
// has left its folder in the user's home.
func detectClients() []string {
	var names []string
	for i, c := range client.All() {
		if _, err := exec.LookPath(c.Name); i == 0 || err == nil || fsutil.Exists(c.Home()) {
			names = append(names, c.Name)
		}
	}
	return names
}

// clientsNamed returns the clients in their usual order. It passes over a
// name that only a newer gitmem knows.
func clientsNamed(names []string) []*client.Client {
	return slices.DeleteFunc(client.All(), func(c *client.Client) bool { return !slices.Contains(names, c.Name) })
}

// union returns the clients named in either list, in their usual order.
func union(a, b []string) []string {
	both := slices.Concat(a, b)
	return slices.DeleteFunc(client.Names(), func(name string) bool { return !slices.Contains(both, name) })
}
