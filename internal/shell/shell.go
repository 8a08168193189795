// Package shell works out what a shell command would do to files, without
// running it or looking at the disk. Call [Parse]. [PatchPaths] and
// [MentionedPaths] find paths in patches and in prose.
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

// Effects are what a command line would do. No list repeats an entry.
type Effects struct {
	// Edits and Reads are absolute, clean, slash-separated paths of files or
	// folders. Globs are left as written, and a part that depends on an unknown
	// variable becomes "*". A path whose start is unknown is left out.
	Edits, Reads []string
	// IfFolder gives, for an edit that is the target of cp or mv, the names that
	// appear inside it if it turns out to be a folder.
	IfFolder map[string][]string
	// Commands holds each simple command, also those inside sh -c and $(...),
	// with single spaces and without wrappers (sudo, env, xargs, VAR=x), git's
	// own options (-C, -c) and redirections.
	Commands []string
	// Pipelines holds each pipeline, of one command or more, with its wrappers
	// and redirections but without the text of here-documents.
	Pipelines []string
	// CommitDirs are the folders in which it runs git commit, merge, cherry-pick,
	// revert or am. One that is unknown is given as the folder that it starts in.
	CommitDirs []string
}

// Subjects returns what command rules are matched against.
func (e Effects) Subjects() []string { return dedupe.Values(slices.Concat(e.Commands, e.Pipelines)) }

const (
	maxScripts = 8    // sh -c within sh -c
	maxNesting = 2000 // of brackets; deeper ones could overflow the parser's stack
	maxValues  = 256  // of one word, after loops and braces
	// maxExtra is how many words loops and braces may add to a command line in
	// all. Past it they stay globs, which name more files rather than fewer.
	maxExtra = 20_000
)

// Parse reads a command line that is run in cwd. What it cannot parse it splits
// into words as best it can.
func Parse(command, cwd string) Effects {
	var effects Effects
	cwd = cleanPath(strings.ReplaceAll(cwd, `\`, "/"))
	s := scope{effects: &effects, extra: new(int), dir: cwd, startDir: cwd}
	s.script(command)
	for _, list := range []*[]string{&effects.Edits, &effects.Reads, &effects.Commands, &effects.Pipelines, &effects.CommitDirs} {
		*list = dedupe.Values(*list)
	}
	return effects
}

// A scope is the state of one shell process. A subshell works on a copy.
type scope struct {
	effects  *Effects
	extra    *int   // see maxExtra
	source   string // the script being walked
	depth    int    // of scripts within scripts
	startDir string
	dir      string // "" when unknown
	oldDir   string
	pushed   []string
	vars     map[string][]string // the values each may have: a loop's variable has several
	ownsVars bool                // false while vars is still the parent's
}

func (s *scope) subshell() *scope {
	child := *s
	child.pushed, child.ownsVars = slices.Clip(s.pushed), false
	return &child
}

func (s *scope) setVar(name string, values []string) {
	if !s.ownsVars {
		vars := map[string][]string{}
		maps.Copy(vars, s.vars)
		s.vars, s.ownsVars = vars, true
	}
	if _, known := s.vars[name]; known || len(s.vars) < maxValues {
		s.vars[name] = values
	}
}

func (s *scope) script(source string) {
	if s.depth >= maxScripts {
		return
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
			return
		}
	}
	s.guess(source[parsed:])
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

// guess splits text that does not parse as Bash into rough commands. Such text may
// be PowerShell, or a line with a stray quote.
func (s *scope) guess(source string) {
	for line := range strings.Lines(source) {
		line, _, heredoc := strings.Cut(line, "<<")
		line = strings.TrimSpace(line)
		if line != "" {
			s.effects.Pipelines = append(s.effects.Pipelines, line)
		}
		for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|()", r) }) {
			part, targets, _ := strings.Cut(part, ">")
			for target := range strings.SplitSeq(targets, ">") {
				if words := roughWords(target); len(words) > 0 {
					s.edit(words[0])
				}
			}
			s.run(roughWords(part), "")
		}
		if heredoc {
			return
		}
	}
}

func roughWords(s string) []word {
	var words []word
	for field := range strings.FieldsSeq(s) {
		words = append(words, plainWord(strings.Trim(field, `"'`)))
	}
	return words
}

// statement walks one statement and records it as a pipeline.
func (s *scope) statement(stmt *syntax.Stmt) {
	if stmt.Background {
		s = s.subshell()
	}
	if shown, _ := s.stage(stmt, ""); len(shown) > 0 {
		s.effects.Pipelines = append(s.effects.Pipelines, strings.Join(shown, " "))
	}
}

// stage walks a statement that may be part of a pipeline. It returns its words
// for display and, where that is known text, its output.
func (s *scope) stage(stmt *syntax.Stmt, input string) (shown []string, output string) {
	redirections, input := s.redirect(stmt.Redirs, input)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		shown, output = s.call(cmd, input)
	case *syntax.BinaryCmd:
		if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
			s.statement(cmd.X)
			s.statement(cmd.Y)
			break
		}
		left, piped := s.subshell().stage(cmd.X, input)
		right, out := s.subshell().stage(cmd.Y, piped)
		shown, output = append(append(left, "|"), right...), out
	case *syntax.DeclClause:
		shown = append([]string{cmd.Variant.Value}, s.assign(cmd.Args, true)...)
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
	return append(shown, redirections...), output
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
				s.subshell().within(n)
				return false
			}
		}
		return true
	})
}

func (s *scope) call(cmd *syntax.CallExpr, input string) (shown []string, output string) {
	args := s.words(cmd.Args)
	shown = s.assign(cmd.Assigns, len(cmd.Args) == 0)
	for _, arg := range args {
		shown = append(shown, arg.display())
	}
	return shown, s.run(args, input)
}

// assign returns assignments for display, and sets the variables if lasting is true.
// It is false for "A=1 cmd", where A is set for that command only.
func (s *scope) assign(assigns []*syntax.Assign, lasting bool) (shown []string) {
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil {
			s.within(a)
			shown = append(shown, s.written(a))
			continue
		}
		values := s.word(a.Value)
		if lasting && !a.Append {
			s.setVar(a.Name.Value, valuesOf(values))
		}
		shown = append(shown, a.Name.Value+"="+values[0].display())
	}
	return shown
}

// redirect records redirections, and returns them for display and the text that
// the command gets as input.
func (s *scope) redirect(redirects []*syntax.Redirect, input string) (shown []string, stdin string) {
	for _, r := range redirects {
		targets := s.word(r.Word)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = s.heredoc(r)
		case syntax.WordHdoc:
			input = targets[0].text
		case syntax.RdrIn:
			s.read(targets...)
		case syntax.DplIn:
		case syntax.DplOut:
			if strings.Trim(targets[0].text, "0123456789-") != "" {
				s.edit(targets...)
			}
		default:
			s.edit(targets...)
		}
		operator := r.Op.String()
		if r.N != nil {
			operator = r.N.Value + operator
		}
		if r.Op != syntax.DplOut && r.Op != syntax.DplIn {
			operator += " "
		}
		shown = append(shown, operator+targets[0].display())
	}
	return shown, input
}

func (s *scope) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	s.within(r.Hdoc)
	var text strings.Builder
	for _, part := range r.Hdoc.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			text.WriteString(literal.Value)
		} else {
			text.WriteString(s.written(part))
		}
	}
	return text.String()
}
