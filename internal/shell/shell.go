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

	"gitmem/internal/text/dedupe"
)

// Effects are what a command line would do.
type Effects struct {
	// Reads are absolute, clean, slash-separated paths of files or folders, once
	// each. Globs are left as written, and a part that depends on an unknown
	// variable becomes "*". A path whose start is unknown is left out.
	Reads []string

	// Changes says what is done to files, in order. Its paths have the same form.
	Changes []Change
	// IfFolder gives, for an edit that is the target of cp or mv, the names that
	// appear inside it if it turns out to be a folder.
	IfFolder map[string][]string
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
}

const (
	maxScripts  = 8    // sh -c within sh -c
	maxWrappers = 16   // sudo before env before nice
	maxNesting  = 2000 // of brackets; deeper ones could overflow the parser's stack
	maxValues   = 256  // of one word, after loops and braces
	// maxExtra is how many words loops and braces may add to a command line in
	// all. Past it they stay globs, which name more files rather than fewer.
	maxExtra = 20_000
	// Variables, pipes and nested scripts make the same text count many times. In
	// all it may grow to growthFactor times the command line, plus growthMargin bytes.
	growthFactor, growthMargin = 4, 128 << 10
)

// Parse reads a command line that is run in cwd. What it cannot parse it splits
// into words as best it can.
func Parse(command, cwd string) Effects {
	var effects Effects
	cwd = cleanPath(strings.ReplaceAll(cwd, `\`, "/"))
	s := scope{
		effects:  &effects,
		budget:   &budget{words: maxExtra, bytes: (growthFactor+1)*len(command) + growthMargin},
		contents: map[string]string{},
		dir:      cwd,
		startDir: cwd,
	}
	s.script(command)
	for _, list := range []*[]string{&effects.Reads, &effects.Commands, &effects.CommitDirs} {
		*list = dedupe.Values(*list)
	}
	return effects
}

// A budget is how much more a command line may expand.
type budget struct{ words, bytes int }

// spend reports whether there is room for n more bytes, and takes it if so.
func (b *budget) spend(n int) bool {
	if n > b.bytes {
		return false
	}
	b.bytes -= n
	return true
}

// A scope is the state of one shell process. A subshell works on a copy.
type scope struct {
	effects  *Effects
	budget   *budget
	contents map[string]string // by path, the text that this command line has written to a file

	source        string   // the script being walked
	depth         int      // of scripts within scripts
	via           *Subject // the command, such as ssh, that runs this elsewhere; its files are not ours
	stdin, stdout *stream  // nil for the terminal

	startDir string
	dir      string // "" when unknown
	oldDir   string
	pushed   []string
	vars     map[string][]string // the values each may have: a loop's variable has several
	ownsVars bool                // false while vars is still the parent's
}

func (s *scope) subshell() *scope {
	child := *s
	child.pushed = slices.Clip(s.pushed)
	child.ownsVars = false
	return &child
}

func (s *scope) setVar(name string, values []string) {
	if !s.ownsVars {
		vars := map[string][]string{}
		maps.Copy(vars, s.vars)
		s.vars = vars
		s.ownsVars = true
	}
	if _, known := s.vars[name]; known || len(s.vars) < maxValues {
		s.vars[name] = values
	}
}

// script walks shell code. It reports false, and does nothing, past the limits.
func (s *scope) script(source string) bool {
	const costOfParser = 64
	if s.depth >= maxScripts || !s.budget.spend(len(source)+costOfParser) {
		return false
	}
	source = strings.ReplaceAll(source, "\r\n", "\n")
	outer := s.source
	s.source = source
	s.depth++
	defer func() { s.source = outer; s.depth-- }()

	parsed := 0
	if !nestsTooDeeply(source) {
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
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok {
			s.setVar(loop.Name.Value, valuesOf(s.words(loop.Items)))
		}
		for _, body := range cmd.Do {
			s.statement(body)
		}
	case *syntax.Subshell, *syntax.FuncDecl:
		s.subshell().within(cmd)
	default:
		s.within(cmd)
	}
	finish()
	p.operators(redirections...)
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
		values := s.word(a.Value)
		w := word{text: a.Name.Value + "=" + values[0].display(), verbatim: true}
		if lasting && !a.Append {
			s.setVar(a.Name.Value, valuesOf(values))
			// The text is judged where the variable is used.
			if strings.ContainsAny(values[0].text, " \n") {
				w.role = Data
				w.roleSize = len(w.text) - len(a.Name.Value+"=")
			}
		}
		shown = append(shown, w)
	}
	return shown
}
