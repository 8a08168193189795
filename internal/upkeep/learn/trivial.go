package learn

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// This file tells the commits from which nothing follows.

// A commit is tiny if it changes at most so many lines, in at most so many files.
const tinyLines, tinyFiles = 3, 3

// Substantial returns those of some commits that may have taught something. It leaves out chores,
// merges, and commits of a few lines, unless the message gives a cause or undoes earlier work.
func Substantial(ctx context.Context, p *project.Project, hashes []string) ([]git.Commit, error) {
	commits, err := p.Git().Log(ctx, git.LogQuery{
		Revisions: hashes, Options: []string{"--no-walk=unsorted", "--ignore-missing"}, Changes: true,
	})
	if err != nil {
		return nil, err
	}
	var small []string // only their lines are counted, since a patch can be slow
	commits = slices.DeleteFunc(commits, func(c git.Commit) bool {
		if _, explained := Unrecorded(c); explained {
			return false
		}
		m, files := parseSubject(c.Subject()), slices.DeleteFunc(c.Paths(), isBookkeeping)
		if len(files) <= tinyFiles {
			small = append(small, c.Hash)
		}
		return len(files) == 0 || m.isUpkeep()
	})
	patches, err := p.Git().DiffCommits(ctx, small, git.DiffOptions{Patch: true})
	return slices.DeleteFunc(commits, func(c git.Commit) bool {
		return slices.Contains(small, c.Hash) && changedLines(patches[c.Hash]) <= tinyLines
	}), err
}

// changedLines counts a line that was replaced once.
func changedLines(changes []git.Change) (lines int) {
	for _, c := range changes {
		for _, h := range c.Hunks {
			if !isBookkeeping(c.Path) {
				lines += max(len(h.Removed), len(h.Added))
			}
		}
	}
	return lines
}

// isBookkeeping reports whether a file only records other changes.
func isBookkeeping(file string) bool {
	return textutil.ContainsAny("/"+strings.ToLower(file), "-lock.", ".lock", "/go.sum", "/changelog", "/.changeset/")
}

// isUpkeep reports whether a subject names tidying or a release. A feature that is about
// linting or versions is neither, so a chore's word counts only after a verb of repair or at the start.
func (m message) isUpkeep() bool {
	first, _, _ := strings.Cut(strings.ToLower(m.subject), " ")
	switch {
	case slices.Contains([]string{"docs", "doc", "style", "release"}, m.kind):
		return true
	case m.kind == "feat" || m.kind == "feature":
		return false
	}
	isRelease := first == "release" && strings.ContainsAny(m.subject, "0123456789")
	repairs := m.isFix() || slices.Contains([]string{"run", "apply", "update", "appease", "satisfy", "make"}, first)
	return isRelease || first == "bump" || first == "reformat" || message{subject: first}.isTidying() ||
		(repairs || m.kind == "chore") && m.isTidying()
}

// isTidying reports whether a change mends spelling or layout, or satisfies a linter or a type checker.
func (m message) isTidying() bool {
	text := sentences(m.subject + ". " + strings.ReplaceAll(m.scope, ",", " "))
	return hasAny(text, "typo~|spelling|whitespace|formatting|indentation|fmt|gofmt|rustfmt|prettier|isort|"+
		"lint~|eslint|pylint|golangci~|stylelint|markdownlint|shellcheck|staticcheck|go vet|clippy|rubocop|ruff|"+
		"flake8|pep8|biome|phpstan|checkstyle|ktlint|swiftlint|pre-commit|unused import~|unused variable~|"+
		"mypy|pyright|pytype|pyre|tsc|typecheck~|type-check~|type check~|type error~|type hint~|type annotation~|"+
		"type issue~|type fix~|typing error~|typing issue~|typing fix~|typings|fix types .|fix typing .|, types .|"+
		"ts error~|typescript error~|compiler warning~|fix warnings|changelog|readme|"+
		"опечат~|линт~|форматирован~|типизаци~|ошибки типов|аннотации типов")
}
