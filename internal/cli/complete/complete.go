// Package complete works out what may come next on a command line, from kong's
// model of it. Call [Line].
//
// What a flag or an argument takes is read from its enum, or else from its
// `complete` tag (lesson, setting, file, dir, or a list such as "a|b"), or else
// from its placeholder or name: ID is a lesson, FILE or PATH a file, DIR a folder.
package complete

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"gitmem/internal/textutil"
)

// A Candidate is a word that may come next.
type Candidate struct{ Word, Help string }

// An Answer is either candidates, or a request that the shell list paths.
type Answer struct {
	Kind       string // words, files or folders
	Candidates []Candidate
}

// String is what the completion scripts read: the kind on the first line, then
// on each line a candidate, a tab and its help.
func (a Answer) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, a.Kind)
	for _, c := range a.Candidates {
		fmt.Fprintf(&text, "%s\t%s\n", c.Word, textutil.Shorten(c.Help, 80))
	}
	return text.String()
}

// A Source lists the values of a kind, "lesson" or "setting". flags holds the
// flags given so far, by name.
type Source func(kind string, flags map[string]string) []Candidate

// Line completes the last of words, which follow the program's name.
func Line(app *kong.Node, words []string, source Source) Answer {
	if len(words) == 0 {
		words = []string{""}
	}
	at := position{node: app, flags: map[string]string{}}
	for _, word := range words[:len(words)-1] {
		at.advance(word)
	}
	word := words[len(words)-1]
	answer := at.next(word, source)
	answer.Candidates = slices.DeleteFunc(answer.Candidates, func(c Candidate) bool {
		return !strings.HasPrefix(c.Word, word) || strings.ContainsAny(c.Word, "\t\n")
	})
	return answer
}

// A position is how far a command line has come.
type position struct {
	node        *kong.Node
	arguments   int
	flags       map[string]string
	awaiting    *kong.Flag // the flag whose value comes next
	noMoreFlags bool
}

func (p *position) advance(word string) {
	switch {
	case p.awaiting != nil:
		p.flags[p.awaiting.Name], p.awaiting = word, nil
	case word == "--" && !p.noMoreFlags:
		p.noMoreFlags = true
	case len(word) > 1 && word[0] == '-' && !p.noMoreFlags:
		name, value, hasValue := strings.Cut(word, "=")
		if flag := p.flag(name); flag != nil && !hasValue && !flag.IsBool() {
			p.awaiting = flag
		} else if flag != nil {
			p.flags[flag.Name] = cmp.Or(value, "true")
		}
	default:
		if at := slices.IndexFunc(p.node.Children, func(n *kong.Node) bool { return n.Name == word || slices.Contains(n.Aliases, word) }); at >= 0 {
			p.node = p.node.Children[at]
		} else {
			p.node, p.arguments = p.implied(), p.arguments+1
		}
	}
}

// implied is the command that runs if no further one is named.
func (p *position) implied() *kong.Node { return cmp.Or(p.node.DefaultCmd, p.node) }

func (p *position) visibleFlags() []*kong.Flag { return slices.Concat(p.implied().AllFlags(true)...) }

func (p *position) flag(written string) *kong.Flag {
	for _, flag := range p.visibleFlags() {
		if written == "--"+flag.Name || flag.Short != 0 && written == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}

func (p *position) next(word string, source Source) Answer {
	answer := Answer{Kind: "words"}
	name, _, hasValue := strings.Cut(word, "=")
	isFlag := strings.HasPrefix(word, "-") && !p.noMoreFlags
	switch {
	case p.awaiting != nil:
		return p.values(p.awaiting.Value, p.awaiting.PlaceHolder, source)
	case isFlag && hasValue:
		if flag := p.flag(name); flag != nil {
			answer = p.values(flag.Value, flag.PlaceHolder, source)
		}
		for i := range answer.Candidates {
			answer.Candidates[i].Word = name + "=" + answer.Candidates[i].Word
		}
	case isFlag:
		for _, flag := range p.visibleFlags() {
			answer.Candidates = append(answer.Candidates, Candidate{"--" + flag.Name, flag.Help})
		}
	default:
		if all := p.implied().Positional; len(all) > 0 {
			argument := all[min(p.arguments, len(all)-1)]
			// After a setting comes its value, and not another setting.
			if p.arguments < len(all) || argument.IsCumulative() && argument.Tag.Get("complete") != "setting" {
				answer = p.values(argument, argument.Name, source)
			}
		}
		for _, child := range p.node.Children {
			if !child.Hidden {
				answer.Candidates = append(answer.Candidates, Candidate{child.Name, child.Help})
			}
		}
	}
	return answer
}

func (p *position) values(value *kong.Value, placeholder string, source Source) Answer {
	tag := value.Tag.Get("complete")
	switch {
	case value.Enum != "":
		return choices(value.EnumSlice())
	case strings.Contains(tag, "|"):
		return choices(strings.Split(tag, "|"))
	}
	for _, word := range strings.FieldsFunc(strings.ToLower(cmp.Or(tag, placeholder)), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "id", "lesson":
			return Answer{"words", source("lesson", p.flags)}
		case "setting", "client":
			return Answer{"words", source(word, p.flags)}
		case "file", "path", "paths", "glob":
			return Answer{Kind: "files"}
		case "dir":
			return Answer{Kind: "folders"}
		}
	}
	return Answer{Kind: "words"}
}

func choices(words []string) Answer {
	answer := Answer{Kind: "words"}
	for _, word := range words {
		if word != "" {
			answer.Candidates = append(answer.Candidates, Candidate{Word: word})
		}
	}
	return answer
}
