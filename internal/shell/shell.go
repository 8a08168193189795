// Package shell works out what a shell command would run, and do to files,
// without running it or looking at the disk. Call [Parse], and [ParsePhrase] to
// ask whether it runs a given command. [PatchChanges] reads patches, and
// [MentionedPaths] finds paths in prose.
//
// Bash is parsed by mvdan.cc/sh and walked in walk.go. What each program does
// with its arguments is a row in programs.go, and how its options are spelled
// is in spellings.go.
//
// It is a help against mistakes, not a sandbox: what a script or an
// interpreter does inside is out of sight.
package shell

import (
	"slices"
	"strings"

	"gitmem/internal/textutil"
)

// Effects are what a command line would do.
type Effects struct {
	// Reads are absolute, clean, slash-separated paths of files or folders, once
	// each. Globs are left as written, and a part that depends on an unknown
	// variable becomes "*". A path whose start is unknown is left out.
	Reads []string
	// Changes says what is done to files, in order. Its paths have the same form.
	Changes []Change
	// Commands holds each simple command that runs on this machine, once, also
	// those inside sh -c and $(...), with single spaces and without wrappers
	// (sudo, env, xargs, VAR=x), git's own options (-C, -c) and redirections.
	Commands []string
	// Statements are what phrases and patterns are matched against: each simple
	// command, wherever it runs, and each pipeline.
	Statements []*Statement
	// CommitDirs are the folders in which it runs git commit, merge, cherry-pick,
	// revert or am. One that is unknown is given as the folder that it starts in.
	CommitDirs []string
	// Incomplete is set if the command line is too large or too deeply nested to
	// follow to its end. It may then do more than the other fields say.
	Incomplete bool
}

// The limits bound the time and memory that one line takes. Each sets Effects.Incomplete
// when it is reached, and is far above what real work needs.
const (
	// MaxLength is how many bytes of a command line are read. It is more than a model writes in one reply.
	MaxLength   = 2 << 20
	maxCommands = 100_000 // each turn of a loop counts

	maxScripts = 64   // sh -c within sh -c
	maxNesting = 2000 // of brackets; deeper ones could overflow the parser's stack
	// Loops, braces, variables, pipes and nested scripts make the same text count many
	// times. In all it may grow to growthFactor times the command line, plus growthMargin bytes.
	growthFactor, growthMargin = 8, 4 << 20
	// The work on a word or a statement counts as this many bytes beside its text.
	costOfWord, costOfStatement = 16, 64
)

// Parse reads a command line that is run in cwd. What it cannot parse it splits
// into words as best it can.
func Parse(command, cwd string) Effects {
	cwd = cleanPath(strings.ReplaceAll(cwd, `\`, "/"))
	tooLong := len(command) > MaxLength
	command = command[:min(len(command), MaxLength)]
	all := &commandLine{
		effects:  Effects{Incomplete: tooLong},
		startDir: cwd,
		budget:   (growthFactor+1)*len(command) + growthMargin,
		contents: map[string][]byte{},
	}
	(&scope{commandLine: all, dir: cwd}).script(command)
	effects := all.effects
	for _, list := range []*[]string{&effects.Reads, &effects.Commands, &effects.CommitDirs} {
		*list = textutil.Unique(*list)
	}
	return effects
}

// A commandLine is what all the processes of one command line share.
type commandLine struct {
	effects  Effects
	startDir string
	budget   int               // the bytes by which it may still grow
	commands int               // walked so far
	contents map[string][]byte // by path, the text that it has written to a file
}

// spend reports whether the command line may grow by n more bytes, and takes them if so.
func (l *commandLine) spend(n int) bool {
	if n > l.budget {
		l.effects.Incomplete = true
		return false
	}
	l.budget -= n
	return true
}

// admit reports whether one more command may be walked, and counts it.
func (l *commandLine) admit() bool {
	if l.commands++; l.commands > maxCommands {
		l.effects.Incomplete = true
		return false
	}
	return true
}

// A scope is the state of one shell process. A subshell works on a copy.
type scope struct {
	*commandLine

	source        string     // the script being walked
	depth         int        // of scripts within scripts
	via           *Statement // the command, such as ssh, that runs this elsewhere; its files are not ours
	stdin, stdout *stream    // nil for the terminal

	dir    string // "" when unknown
	oldDir string
	pushed []string
	vars   *variables
}

func (s *scope) subshell() *scope {
	child := *s
	child.pushed = slices.Clip(s.pushed)
	return &child
}

// descend reports whether a script or a command of n bytes within this one can be followed.
func (s *scope) descend(n int) bool {
	if s.depth >= maxScripts {
		s.effects.Incomplete = true
		return false
	}
	return s.spend(n + costOfStatement)
}

// variables are those that one process has set, over those that it inherited.
type variables struct {
	owner     *scope
	values    map[string]string
	inherited *variables
}

func (s *scope) setVar(name, value string) {
	if s.vars == nil || s.vars.owner != s {
		s.vars = &variables{s, map[string]string{}, s.vars}
	}
	s.vars.values[name] = value
}

func (s *scope) lookUpVar(name string) (value string, set bool) {
	for vars := s.vars; vars != nil && !set; vars = vars.inherited {
		value, set = vars.values[name]
	}
	return value, set
}

// among reports whether a list of words, separated by single spaces, has this one.
func among(name, list string) bool {
	for name != "" && len(name) <= len(list) {
		var first string
		if first, list, _ = strings.Cut(list, " "); first == name {
			return true
		}
	}
	return false
}

func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlphanumeric(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' }
