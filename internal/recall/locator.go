package recall

import (
	"context"
	"io/fs"
	"path/filepath"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// A Call is what a tool call reads, changes and runs.
type Call struct {
	Tool    string // its name, as the client gives it
	MCPTool string // an MCP tool's name without its server's
	Command string
	Effects shell.Effects  // of that command
	Changes []rules.Change // what is done to the files of Edited, where that is known

	// These are the project's files, relative to its top. Of very many, they are the
	// first few hundred, and one more for each rule and lesson that any of the rest sets off.
	Read, Edited []string
	Searched     []string // read by a search of many files, which only a denial is about

	StoreRead, StoreEdited []string // the store's files, as the store names them

	Elsewhere []Elsewhere
	// Incomplete is set if the call may do more than could be worked out.
	Incomplete bool
}

// An Elsewhere is the part of a call that another checkout's rules and lessons are about.
type Elsewhere struct {
	Library   *memory.Library
	RulesOnly bool // its lessons count only where a rule names them
	Call
}

// A Locator works out which projects a call reaches, and what it does in each.
// Tell it of the call's absolute paths or its command, then take the [Locator.Call].
// The disk tells which files are new, so do that before the call is made.
type Locator struct {
	ctx      context.Context
	home     *place
	places   []*place // home first
	visiting bool

	created    map[string]bool // the files that the call makes
	searchEnds time.Time       // see nestedTimeout

	// These keep what the disk and git have told.
	locations map[string]location
	around    map[string][]checkout
	packages  map[string]bool
	listedDir string
	entries   []fs.DirEntry
}

// NewLocator returns a locator for one call of a session that works in lib's project.
func NewLocator(ctx context.Context, lib *memory.Library) *Locator {
	l := &Locator{
		ctx: ctx, created: map[string]bool{},
		locations: map[string]location{}, around: map[string][]checkout{}, packages: map[string]bool{},
	}
	l.home = l.addPlace(lib)
	l.home.ofSession = true
	return l
}

// StartedIn says that the session began in another checkout of its clone, whose rules go with it.
func (l *Locator) StartedIn(p *project.Project) {
	if lib := l.home.Library.Neighbour(p); lib != nil {
		start := l.addPlace(lib)
		start.ofSession, start.RulesOnly = true, true
	}
}

// Visiting says that the session belongs to no project, and only this call reaches into the locator's project.
func (l *Locator) Visiting() { l.visiting = true }

// Enter says that the agent works in a folder.
func (l *Locator) Enter(dir string) { l.locate(dir) }

// Read takes files that are read.
func (l *Locator) Read(files ...string) {
	for _, file := range files {
		l.add(l.locateFile(file), file, access{kind: rules.Read})
	}
}

// Search takes files that a wide search reads.
func (l *Locator) Search(files ...string) {
	for _, file := range files {
		for _, in := range l.locateFile(file).paths {
			in.place.Searched = append(in.place.Searched, in.path)
		}
	}
}

// Edit takes what an edit tool does. Its paths are never globs, and it
// changes a folder's files only by moving or removing them.
func (l *Locator) Edit(changes ...shell.Change) {
	for _, change := range changes {
		file := filepath.FromSlash(change.Path)
		if change.Op == shell.Remove || change.Source != "" {
			l.changeAll(file, change)
		} else {
			l.add(l.locateFile(file), file, access{Change: change, kind: rules.Edit})
		}
	}
}

// Found takes a change that has been made already, and whose kind is known.
func (l *Locator) Found(file string, kind rules.Kind) {
	l.add(l.locateFile(file), file, access{kind: kind, made: true})
}

// Run takes a shell command that starts in dir.
func (l *Locator) Run(dir, command string) {
	effects := shell.Parse(command, filepath.ToSlash(dir))
	l.home.Command, l.home.Effects, l.home.Incomplete = command, effects, effects.Incomplete
	if l.home.Library.Project == nil {
		return
	}
	for _, path := range effects.Reads {
		l.Read(filepath.FromSlash(path))
		for file := range l.matches(filepath.FromSlash(path)) {
			l.Read(file)
		}
	}
	for _, change := range effects.Changes {
		l.change(change)
	}
	l.assignCommands(effects.Statements)
}

// assignCommands gives each project that is not the session's the commands that run in it.
func (l *Locator) assignCommands(commands []*shell.Statement) {
	if l.visiting {
		l.home.Effects.Statements = nil
	}
	for _, command := range commands {
		dir := filepath.FromSlash(command.Dir)
		if dir == "" || dir == l.home.Library.Root() && !l.visiting {
			continue
		}
		for _, in := range l.locate(dir).paths {
			if p := in.place; !p.ofSession || l.visiting {
				p.Command, p.Effects.Statements = l.home.Command, append(p.Effects.Statements, command)
			}
		}
	}
}

// Call returns what has been found, for a tool of this name.
func (l *Locator) Call(tool, mcpTool string) Call {
	l.home.Tool, l.home.MCPTool = tool, mcpTool
	c := l.home.Call
	c.StoreRead, c.StoreEdited = textutil.Unique(c.StoreRead), textutil.Unique(c.StoreEdited)
	for _, p := range l.places[1:] {
		p.Tool, p.MCPTool = tool, mcpTool
		if p.ofSession {
			p.Command, p.Effects = c.Command, c.Effects
		}
		c.Elsewhere = append(c.Elsewhere, p.Elsewhere)
	}
	return c
}
