package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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

	if nestsTooDeeply(source) {
		s.effects.Incomplete = true
		s.runLoosely(source)
		return true
	}
	parsed, complete := 0, true
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		// The parser's iterator must be drained, even after an error.
		if complete = complete && err == nil; complete {
			s.statement(stmt)
			parsed = min(int(stmt.End().Offset()), len(source))
		}
	}
	if !complete {
		s.runLoosely(source[parsed:])
	}
	return true
}

func nestsTooDeeply(source string) bool {
	depth := 0
	for i := 0; i < len(source) && depth <= maxNesting; i++ {
		switch source[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxNesting
}

// statement walks one statement, and records each of its pipelines.
func (s *scope) statement(stmt *syntax.Stmt) {
	if stmt.Background {
		s = s.subshell()
	}
	for _, each := range operandsOf(stmt, syntax.AndStmt, syntax.OrStmt) {
		var p pipeline
		s.pipe(operandsOf(each, syntax.Pipe, syntax.PipeAll), &p)
		s.addPipeline(&p)
	}
}

// operandsOf returns the statements that one of these operators joins, or else the statement itself.
func operandsOf(stmt *syntax.Stmt, operators ...syntax.BinCmdOperator) (operands []*syntax.Stmt) {
	for {
		cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
		if !ok || !slices.Contains(operators, cmd.Op) {
			operands = append(operands, stmt)
			slices.Reverse(operands)
			return operands
		}
		operands, stmt = append(operands, cmd.Y), cmd.X
	}
}

// pipe walks the stages of a pipeline. Where there are several, each is a subshell.
func (s *scope) pipe(stages []*syntax.Stmt, p *pipeline) {
	if len(stages) == 1 {
		s.stage(stages[0], p)
		return
	}
	input := s.stdin
	for i, stage := range stages {
		earlier := len(p.shown)
		if i > 0 {
			p.operators("|")
		}
		child := s.subshell()
		child.stdin = input
		if i < len(stages)-1 {
			child.stdout = new(stream)
		}
		child.stage(stage, p)
		if i > 0 && input.isRun {
			p.markAsRun(earlier)
		}
		input = child.stdout
	}
}

// stage walks a command with its redirections, and adds it to the pipeline that it is part of.
func (s *scope) stage(stmt *syntax.Stmt, p *pipeline) {
	if !s.admit() {
		return
	}
	redirections, finish := s.redirect(stmt.Redirs)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		args := s.words(cmd.Args)
		p.shown = append(p.shown, s.assign(cmd.Assigns, len(cmd.Args) == 0)...)
		p.add(s.run(args))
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
// many, it is walked once with its variable unknown.
func (s *scope) loop(cmd *syntax.ForClause) {
	name, items := "", []word(nil)
	if iter, ok := cmd.Loop.(*syntax.WordIter); ok {
		name, items = iter.Name.Value, s.words(iter.Items)
	}
	size := int(cmd.DonePos.Offset()-cmd.DoPos.Offset()) + costOfStatement*len(cmd.Do)
	if len(items) == 0 || len(items) > 1 && !s.spend(len(items)*size) {
		items = []word{{value: unknown}}
	}
	for _, item := range items {
		s.setVar(name, item.value)
		for _, stmt := range cmd.Do {
			s.statement(stmt)
		}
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
	child.stdin, child.stdout = nil, new(stream)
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
				w.role, w.roleSize = Data, len(w.text)-len(a.Name.Value+"=")
			}
		}
		shown = append(shown, w)
	}
	return shown
}

// redirect applies a statement's redirections and returns them for display.
// Call finish after the statement, to undo them and record what was written.
func (s *scope) redirect(redirects []*syntax.Redirect) (shown []string, finish func()) {
	if len(redirects) == 0 {
		return nil, func() {}
	}
	stdin, stdout := s.stdin, s.stdout
	var filled []int // the changes that take the output
	appends := false
	for _, r := range redirects {
		target, operator := s.word(r.Word), r.Op.String()
		if r.N != nil {
			operator = r.N.Value + operator
		}
		display := operator + " " + target.display()
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.stdin = streamOf(s.heredoc(r.Hdoc))
		case syntax.WordHdoc:
			s.stdin, display = streamOf(target.text+"\n"), operator // its text is judged with the command that reads it
		case syntax.RdrIn:
			s.read(target)
			s.stdin = streamOf(s.content(target))
		case syntax.DplIn, syntax.DplOut:
			display = operator + target.display()
			if r.Op == syntax.DplOut && strings.Trim(target.text, "0123456789-") != "" {
				s.change(Change{Op: Write}, target)
			}
		default:
			changes := s.change(Change{Op: Write}, target)
			if r.N == nil || r.N.Value == "1" {
				s.stdout, filled, appends = new(stream), changes, r.Op == syntax.AppOut || r.Op == syntax.AppAll
			}
		}
		shown = append(shown, display)
	}
	return shown, func() {
		if s.stdout != stdout {
			s.fill(filled, s.stdout.read(), appends)
		}
		s.stdin, s.stdout = stdin, stdout
	}
}

// heredoc returns a here-document's text, with its expansions as they were written.
func (s *scope) heredoc(body *syntax.Word) string {
	if body == nil {
		return ""
	}
	s.within(body)
	var text strings.Builder
	for _, part := range body.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			text.WriteString(literal.Value)
		} else {
			text.WriteString(s.written(part))
		}
	}
	return text.String()
}
