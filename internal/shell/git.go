package shell

import (
	"cmp"
	"slices"
)

// gitOptions skips the options before git's subcommand, following -C.
func (s *scope) gitOptions(args []word) (*scope, []word) {
	parsed := optionSpec{short: "Cc", long: "git-dir work-tree namespace config-env", leading: true}.parse(args)
	if len(parsed.operands) == 0 {
		return s, args
	}
	return s.in(parsed.values("-C")), parsed.operands
}

func doesAsGit(s *scope, c *call) {
	takesMessage(s, c)
	words := c.args
	if len(words) == 0 {
		return
	}
	args := optionSpec{short: "smF", long: "source message file"}.parse(words[1:])
	if args.has("--help -h --dry-run") {
		return
	}
	switch words[0].value {
	case "commit", "merge", "cherry-pick", "revert", "am":
		// Flags such as -s take no value here, so look at the words themselves.
		commitsNothing := func(w word) bool { return among(w.value, "--abort --quit --no-commit --dry-run") }
		if !slices.ContainsFunc(words, commitsNothing) && s.via == nil {
			s.effects.CommitDirs = append(s.effects.CommitDirs, cmp.Or(s.dir, s.startDir))
		}
	case "mv":
		s.transfer(args.operands, nil, true)
	case "rm":
		if !args.has("--cached -n") {
			s.change(Change{Op: Remove}, args.operands...)
		}
	case "clean":
		switch {
		case args.has("-n"):
		case args.has("-x -X"):
			s.change(Change{Op: Remove, Reach: UntrackedOrIgnored}, args.operands...)
		default:
			s.change(Change{Op: Remove, Reach: Untracked}, args.operands...)
		}
	case "restore":
		if !args.has("--staged -S") || args.has("--worktree -W") {
			s.restore(Alter, args.values("-s --source"), args.operands)
		}
	case "checkout":
		switch {
		case args.separator >= 0:
			s.restore(Write, args.operands[:args.separator], args.operands[args.separator:])
		case args.has("--ours --theirs"):
			s.change(Change{Op: Alter}, args.operands...)
		case len(args.operands) == 1 && args.operands[0].value == ".":
			s.restore(Alter, nil, args.operands)
		case len(args.options) == 0 && len(args.operands) > 1:
			s.restore(Write, args.operands[:1], args.operands[1:])
		}
	case "apply":
		if !args.has("--check --cached --stat") {
			s.apply(DiffChanges(known(c.input)))
		}
	}
}

// restore records that git gives files their content in a revision, if one is named.
func (s *scope) restore(op Op, revision, files []word) {
	change := Change{Op: op, From: cmp.Or(joinText(revision), "HEAD")}
	if change.From == "HEAD" {
		change.Reach = Uncommitted
	}
	s.change(change, files...)
}
