package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"gitmem/internal/client"
	"gitmem/internal/config"
	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/templates"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCmd) Run(e *env) error {
	script, err := templates.Completion(c.Shell)
	if err == nil {
		_, err = e.stdout.Raw.Write(script)
	}
	return err
}

// completeCmd completes the last of its words, which follow the program's name. It prints "words",
// "files" or "folders", and then on each line a word, a tab and its help. It runs at a key press,
// so it commits and creates nothing, and reports no fault.
type completeCmd struct {
	Words []string `arg:"" optional:"" sep:"none"`
}

func (c *completeCmd) Run(e *env, parsed *kong.Context) error {
	line := completer{env: e, node: parsed.Model.Node, flags: map[string]string{}, kind: "words"}
	last := ""
	for i, word := range c.Words {
		if last = word; i < len(c.Words)-1 {
			line.read(word)
		}
	}
	line.complete(last)
	e.printf("%s\n", line.kind)
	for _, o := range line.offers {
		if strings.HasPrefix(o.word, last) && !strings.ContainsAny(o.word, "\t\n") {
			e.printf("%s\t%s\n", o.word, textutil.Shorten(o.help, 80))
		}
	}
	return nil
}

// A completer follows a command line through kong's model of it, and collects what may come next.
type completer struct {
	env         *env
	node        *kong.Node
	arguments   int
	flags       map[string]string // those given so far, by name
	awaiting    *kong.Flag        // the flag whose value comes next
	noMoreFlags bool

	kind   string
	offers []offer
}

// An offer is a word that may come next.
type offer struct{ word, help string }

func (c *completer) offer(word, help string) { c.offers = append(c.offers, offer{word, help}) }

// command returns the command that runs if no further one is named.
func (c *completer) command() *kong.Node { return cmp.Or(c.node.DefaultCmd, c.node) }

func (c *completer) read(word string) {
	switch flag, child := findFlag(c.command(), word), findChild(c.node, word); {
	case c.awaiting != nil:
		c.flags[c.awaiting.Name], c.awaiting = word, nil
	case word == "--" && !c.noMoreFlags:
		c.noMoreFlags = true
	case len(word) > 1 && word[0] == '-' && !c.noMoreFlags:
		_, value, hasValue := strings.Cut(word, "=")
		if flag != nil && !hasValue && !flag.IsBool() {
			c.awaiting = flag
		} else if flag != nil {
			c.flags[flag.Name] = cmp.Or(value, "true")
		}
	case child != nil:
		c.node = child
	default:
		c.node, c.arguments = c.command(), c.arguments+1
	}
}

func (c *completer) complete(word string) {
	isFlag := strings.HasPrefix(word, "-") && !c.noMoreFlags
	switch flag := findFlag(c.command(), word); {
	case c.awaiting != nil:
		c.offerValues(c.awaiting.Value, c.awaiting.PlaceHolder)
	case isFlag && flag != nil && strings.Contains(word, "="):
		c.offerValues(flag.Value, flag.PlaceHolder)
		for i := range c.offers {
			c.offers[i].word = "--" + flag.Name + "=" + c.offers[i].word
		}
	case isFlag:
		for _, flag := range slices.Concat(c.command().AllFlags(true)...) {
			c.offer("--"+flag.Name, flag.Help)
		}
	default:
		if all := c.command().Positional; len(all) > 0 {
			argument := all[min(c.arguments, len(all)-1)]
			// After a setting comes its value, and not another setting.
			if c.arguments < len(all) || argument.IsCumulative() && argument.Tag.Get("complete") != "setting" {
				c.offerValues(argument, argument.Name)
			}
		}
		for _, child := range c.node.Children {
			if !child.Hidden {
				c.offer(child.Name, child.Help)
			}
		}
	}
}

// offerValues offers what a flag or an argument takes. That is read from its enum, or else from its
// `complete` tag (a list such as "a|b", or one of the words below), or else from its placeholder or name.
func (c *completer) offerValues(value *kong.Value, placeholder string) {
	tag := value.Tag.Get("complete")
	words := strings.FieldsFunc(strings.ToLower(cmp.Or(tag, placeholder)), func(r rune) bool {
		return r < 'a' || r > 'z'
	})
	takes := func(kinds ...string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(words, kind) })
	}
	isSeparator := func(r rune) bool { return r == ',' || r == '|' }
	switch {
	case value.Enum != "" || strings.Contains(tag, "|"):
		for word := range strings.FieldsFuncSeq(cmp.Or(value.Enum, tag), isSeparator) {
			c.offer(word, "")
		}
	case takes("id", "lesson"):
		c.offerLessons()
	case takes("setting"):
		for _, setting := range config.Settings() {
			c.offer(setting.Name, setting.Help)
		}
	case takes("client"):
		for _, each := range client.All() {
			c.offer(each.Name, each.Title)
		}
	case takes("file", "path", "paths", "glob"):
		c.kind = "files"
	case takes("dir"):
		c.kind = "folders"
	}
}

func (c *completer) offerLessons() {
	dir := fsutil.ExpandHome(cmp.Or(c.flags["directory"], ".")) // the shell has not expanded it yet
	if c.flags["global"] == "true" {
		dir, _ = local.Personal.Path()
	}
	m, err := memory.Open(dir, memory.Options{Unattended: true})
	if err != nil {
		return
	}
	defer m.Close()
	items, _ := m.List(c.env.ctx, memory.Filter{All: true})
	for _, item := range items {
		c.offer(item.ID, when(!item.Sensitive, item.Description))
	}
}
