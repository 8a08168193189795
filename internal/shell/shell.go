// Package shell works out what a shell command would run, and do to files,
// without running it or looking at the disk. Call [Parse], and [ParsePhrase] to
// ask whether it runs a given command. [PatchChanges] reads patches, and
// [MentionedPaths] finds paths in prose.
//
// It is a help against mistakes, not a sandbox: what a script or an
// interpreter does inside is out of sight.
package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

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
	// Subjects are what phrases and patterns are matched against: each simple
	// command, wherever it runs, and each pipeline.
	Subjects []*Subject
	// CommitDirs are the folders in which it runs git commit, merge, cherry-pick,
	// revert or am. One that is unknown is given as the folder that it starts in.
	CommitDirs []string
	// Incomplete is set if the command line is too large or too deeply nested to
	// follow to its end. It may then do more than the other fields say.
	Incomplete bool
}

// The limits keep a short line from taking long. Each sets Effects.Incomplete
// when it is reached, and is far above what real work needs.
const (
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
	var effects Effects
	cwd = cleanPath(strings.ReplaceAll(cwd, `\`, "/"))
	s := scope{
		effects:  &effects,
		budget:   new((growthFactor+1)*len(command) + growthMargin),
		contents: map[string]string{},
		dir:      cwd,
		startDir: cwd,
	}
	s.script(command)
	for _, list := range []*[]string{&effects.Reads, &effects.Commands, &effects.CommitDirs} {
		*list = textutil.Unique(*list)
	}
	return effects
}

// spend reports whether the command line may grow by n more bytes, and takes them if so.
func (s *scope) spend(n int) bool {
	if n > *s.budget {
		s.effects.Incomplete = true
		return false
	}
	*s.budget -= n
	return true
}

// descend reports whether a script or a command of n bytes within this one can be followed.
func (s *scope) descend(n int) bool {
	if s.depth >= maxScripts {
		s.effects.Incomplete = true
		return false
	}
	return s.spend(n + costOfStatement)
}

// A scope is the state of one shell process. A subshell works on a copy.
type scope struct {
	effects  *Effects
	budget   *int              // the bytes by which the command line may still grow
	contents map[string]string // by path, the text that this command line has written to a file

	source        string   // the script being walked
	depth         int      // of scripts within scripts
	via           *Subject // the command, such as ssh, that runs this elsewhere; its files are not ours
	stdin, stdout *stream  // nil for the terminal

	startDir string
	dir      string // "" when unknown
	oldDir   string
	pushed   []string
	vars     map[string]string
	ownsVars bool // false while vars is still the parent's
}

func (s *scope) subshell() *scope {
	child := *s
	child.pushed = slices.Clip(s.pushed)
	child.ownsVars = false
	return &child
}

func (s *scope) setVar(name, value string) {
	if !s.ownsVars {
		vars := map[string]string{}
		if s.spend(len(s.vars)) {
			maps.Copy(vars, s.vars)
		}
		s.vars = vars
		s.ownsVars = true
	}
	s.vars[name] = value
}

// script walks shell code. It reports false, and does nothing, past the limits.
func (s *scope) script(source string) bool {
	if !s.descend(len(source)) {
		return false
	}
	source = strings.ReplaceAll(source, "\r\n", "\n")
	outer := s.source
	s.source = source
	s.depth++
	defer func() { s.source = outer; s.depth-- }()

	parsed := 0
	if nestsTooDeeply(source) {
		s.effects.Incomplete = true
	} else {
		complete := true
		for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
			// The parser's iterator must be drained, even after an error.
			complete = complete && err == nil
			if complete {
				s.statement(stmt)
				parsed = min(int(stmt.End().Offset()), len(source))
			}
		}
		if complete {
			return true
		}
	}
	s.guess(source[parsed:])
	return true
}

func nestsTooDeeply(source string) bool {
	depth := 0
	for i := range len(source) {
		switch source[i] {
		case '(', '{':
			depth++
			if depth > maxNesting {
				return true
			}
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

// statement walks one statement and records it as a pipeline.
func (s *scope) statement(stmt *syntax.Stmt) {
	if stmt.Background {
		s = s.subshell()
	}
	var p pipeline
	s.stage(stmt, &p)
	s.addPipeline(&p)
}

// stage walks a statement and adds it to the pipeline that it is part of.
func (s *scope) stage(stmt *syntax.Stmt, p *pipeline) {
	redirections, finish := s.redirect(stmt.Redirs)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		args := s.words(cmd.Args)
		p.show(s.assign(cmd.Assigns, len(cmd.Args) == 0)...)
		p.add(s.run(args))
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			s.pipe(cmd, p)
		} else {
			s.statement(cmd.X)
			s.statement(cmd.Y)
		}
	case *syntax.DeclClause:
		p.add(append([]word{plainWord(cmd.Variant.Value)}, s.assign(cmd.Args, true)...))
	case *syntax.ForClause:
		s.loop(cmd)
	case *syntax.Subshell, *syntax.FuncDecl:
		s.subshell().within(cmd)
	default:
		s.within(cmd)
	}
	finish()
	p.operators(redirections...)
}

// loop walks a for loop's body once for each value. If those are unknown, or too
// many, its variable is unknown in one last walk.
func (s *scope) loop(cmd *syntax.ForClause) {
	body := func() {
		for _, stmt := range cmd.Do {
			s.statement(stmt)
		}
	}
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		body()
		return
	}
	items := s.words(iter.Items)
	size := int(cmd.DonePos.Offset()-cmd.DoPos.Offset()) + costOfStatement*len(cmd.Do)
	if len(items) == 0 || len(items) > 1 && !s.spend(len(items)*size) {
		items = []word{{value: unknown}}
	}
	for _, item := range items {
		s.setVar(iter.Name.Value, item.value)
		body()
	}
}

func (s *scope) pipe(cmd *syntax.BinaryCmd, p *pipeline) {
	piped := new(stream)
	left := s.subshell()
	left.stdout = piped
	left.stage(cmd.X, p)
	written := len(p.shown)
	p.operators("|")

	right := s.subshell()
	right.stdin = piped
	right.stage(cmd.Y, p)
	if piped.isRun {
		p.markAsRun(written)
	}
}

// within walks the statements and command substitutions inside a node.
func (s *scope) within(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			s.statement(n)
			return false
		case *syntax.CmdSubst, *syntax.ProcSubst:
			if n != node {
				s.capture(n)
				return false
			}
		}
		return true
	})
}

// capture walks a substitution and returns what it prints.
func (s *scope) capture(node syntax.Node) string {
	child := s.subshell()
	child.stdin = nil
	child.stdout = new(stream)
	child.within(node)
	return child.stdout.read()
}

// assign returns assignments as words, and sets the variables if lasting is true.
// It is false for "A=1 cmd", where A is set for that command only.
func (s *scope) assign(assigns []*syntax.Assign, lasting bool) (shown []word) {
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil {
			s.within(a)
			shown = append(shown, word{text: s.written(a), verbatim: true})
			continue
		}
		value := s.word(a.Value)
		w := word{text: a.Name.Value + "=" + value.display(), verbatim: true}
		if lasting && !a.Append {
			s.setVar(a.Name.Value, value.value)
			// The text is judged where the variable is used.
			if strings.ContainsAny(value.text, " \n") {
				w.role = Data
				w.roleSize = len(w.text) - len(a.Name.Value+"=")
			}
		}
		shown = append(shown, w)
	}
	return shown
}
