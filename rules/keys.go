package rules

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gitmem/internal/glob"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// This file lets an index find the few triggers that a subject can set off, among any number.

// A Filing says what a subject must have to matter to a trigger.
type Filing struct {
	// Keys are alternatives: one of them is among the subject's [Subject.Keys].
	Keys []string
	// Literals are alternatives too: if there are any, [Subject.Searchable] holds one. Any may be empty.
	Literals []string
}

// Filings returns the ways in which a subject can set the trigger off, or be what it names after "without".
func (t *Trigger) Filings() (filings []Filing) {
	for i := range t.include {
		p := &t.include[i]
		switch {
		case p.kind == globPattern:
			f := Filing{Keys: globKeys(t.kind, p.source), Literals: literalsOf(t.adding)}
			if f.Literals == nil {
				f.Literals = literalsOf(t.removing)
			}
			if t.atRead {
				f.Keys = append(f.Keys, globKeys(Read, p.source)...)
			}
			filings = append(filings, f)
		case t.kind == Step:
			filings = append(filings, Filing{Keys: []string{keyOf(Step, p.source)}})
		case t.kind == Tool:
			filings = append(filings, Filing{[]string{toolKey(p)}, literalsOf(t.with)})
		case t.kind == Command && p.kind == phrasePattern:
			filings = append(filings, commandFiling(p))
		default:
			filings = append(filings, Filing{[]string{keyOf(t.kind, "")}, literalsOf(t.include[i : i+1])})
		}
	}
	if t.without != nil {
		filings = append(append(filings, t.without.Filings()...), Filing{Keys: []string{t.id()}})
	}
	return filings
}

// Keys returns what the triggers that may match the subject are filed under.
func (s *Subject) Keys() []string {
	keys := []string{keyOf(s.kind, "")}
	switch {
	case s.owed != "":
		return []string{s.owed}
	case s.kind == Read || s.kind.IsChange():
		return pathKeys(s.kind, s.texts[0].original)
	case s.kind == Command:
		var effects shell.Effects
		for _, c := range s.preparedCommands() {
			effects.Statements = append(effects.Statements, c.statement)
		}
		for _, program := range effects.Keys() {
			keys = append(keys, keyOf(Command, program))
		}
	case s.kind == Tool:
		for i := range s.texts {
			keys = append(keys, keyOf(Tool, lastWordOfTool(s.texts[i].original)))
		}
	}
	for _, name := range s.Steps() {
		keys = append(keys, keyOf(Step, name))
	}
	return keys
}

// Searchable returns the text in which to look for the literals of a [Filing].
func (s *Subject) Searchable() string {
	var parts []string
	switch {
	case s.kind.IsChange():
		parts = []string{s.added.folded(), s.removed.folded()}
	case s.kind == Command:
		for _, c := range s.preparedCommands() {
			for i := range c.texts {
				parts = append(parts, c.texts[i].folded())
			}
		}
	case s.kind == Tool:
		for i := range s.argumentTexts() {
			parts = append(parts, s.arguments[i].folded())
		}
	case s.kind == Prompt:
		parts = []string{s.texts[0].folded(), s.texts[0].stems()}
	default:
		return s.texts[0].folded()
	}
	return strings.Join(parts, "\n")
}

func keyOf(kind Kind, detail string) string {
	if kind.IsChange() {
		kind = Edit
	}
	return kind.String() + ":" + detail
}

// literalsOf returns folded strings, one of which is in any text that one of the patterns matches.
func literalsOf(patterns []pattern) (literals []string) {
	for _, p := range patterns {
		switch {
		case len(p.needles) > 0:
			literals = append(literals, p.needles...)
		case p.kind == phrasePattern:
			longest := slices.MaxFunc(strings.Split(p.source, " "), func(a, b string) int { return len(a) - len(b) })
			literals = append(literals, fold(longest))
		default:
			literals = append(literals, "")
		}
	}
	return literals
}

func commandFiling(p *pattern) Filing {
	phrase := shell.ParsePhrase(p.source)
	if phrase.NamesProgram() {
		return Filing{Keys: []string{keyOf(Command, phrase.Key())}}
	}
	// Such a phrase also matches as plain words, anywhere.
	return Filing{[]string{keyOf(Command, "")}, []string{fold(phrase.Key())}}
}

func toolKey(p *pattern) string {
	if last := lastWordOfTool(p.source); p.kind == toolPattern && !strings.Contains(last, "*") {
		return keyOf(Tool, last)
	}
	return keyOf(Tool, "")
}

// lastWordOfTool returns the part of a tool's name that no server's name before it can change.
func lastWordOfTool(name string) string {
	return strings.ToLower(name[strings.LastIndexByte(name, '_')+1:])
}

// globKeys returns keys, one of which [pathKeys] gives for every path that a glob matches.
func globKeys(kind Kind, pattern string) (keys []string) {
	const mostAlternatives = 16
	alternatives, _ := glob.Expand(pattern)
	if len(alternatives) > mostAlternatives || strings.Contains(pattern, `\`) {
		alternatives = []string{pattern}
	}
	for _, alternative := range alternatives {
		// In lower case, so that one index serves a disk that ignores case too.
		keys = append(keys, keyOf(kind, string(glob.IgnoreCase.Name(globKey(alternative)))))
	}
	return textutil.Unique(keys)
}

// globKey returns a name that every path which matches a glob has among its parts, if one
// follows a wildcard. Otherwise it returns their leading folder, "*" and their extension; either may be empty.
func globKey(pattern string) string {
	pattern = norm.NFC.String(strings.TrimSpace(pattern))
	if strings.Contains(pattern, `\`) || strings.Contains(pattern, "..") {
		return "*"
	}
	rest := strings.TrimPrefix(path.Clean(pattern), "/")
	folder := glob.Prefix(pattern)
	if rest != folder && !strings.HasPrefix(rest, folder+"/") {
		folder = folder[:max(0, strings.LastIndexByte(folder, '/'))] // it ends inside a name
	}
	rest = strings.TrimPrefix(rest, folder)
	if brace := strings.LastIndexByte(rest, '}'); brace >= 0 {
		rest = rest[brace:] // alternatives may hold slashes
	}
	extension := ""
	for _, part := range slices.Backward(strings.Split(rest, "/")) {
		wild := strings.LastIndexAny(part, "*?[]{}")
		if wild < 0 && part != "" && part != "." {
			return part
		} else if wild >= 0 && extension == "" {
			extension = path.Ext(part[wild:])
		}
	}
	return folder + "*" + extension
}

// pathKeys returns every key that [globKeys] gives for globs that match a path.
func pathKeys(kind Kind, name string) (keys []string) {
	const maxPath = 4096
	if len(name) > maxPath {
		return nil
	}
	name = string(glob.IgnoreCase.Name(name))
	folders, extensions, end := []string{""}, []string{""}, -1
	for part := range strings.SplitSeq(name, "/") {
		end += 1 + len(part)
		folders, keys = append(folders, name[:end]), append(keys, keyOf(kind, part))
		if extension := path.Ext(part); !slices.Contains(extensions, extension) {
			extensions = append(extensions, extension)
		}
	}
	for _, folder := range folders {
		for _, extension := range extensions {
			keys = append(keys, keyOf(kind, folder+"*"+extension))
		}
	}
	return keys
}
