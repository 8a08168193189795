package shell

import (
	"slices"
	"strings"
)

// The functions of this file say which of a program's arguments are only text to it.

// messageOptions take prose in any program.
const messageOptions = "message body title description comment notes note reason subject summary grep"

// messages returns the sentences given to -m and to the messageOptions.
func messages(c *call) []word {
	var found []word
	for i, w := range c.args {
		name, _, attached := strings.Cut(w.text, "=")
		switch {
		case name != "-m" && (!strings.HasPrefix(name, "--") || !among(name[2:], messageOptions)):
		case attached:
			found = append(found, w.from(len(name)+1))
		case i+1 < len(c.args):
			found = append(found, c.args[i+1])
		}
	}
	return slices.DeleteFunc(found, isOneWord)
}

func isOneWord(w word) bool { return !strings.ContainsAny(w.text, " \t\n") }

func afterOptions(c *call) []word {
	args := c.args
	for len(args) > 0 && strings.HasPrefix(args[0].text, "-") && isOneWord(args[0]) {
		args = args[1:]
	}
	return args
}

func afterSubcommand(c *call) []word {
	return tail(slices.DeleteFunc(slices.Clone(c.args), func(w word) bool { return isOption(w.text) && isOneWord(w) }))
}

func findPatterns(c *call) (patterns []word) {
	for i, w := range tail(c.args) {
		if among(c.args[i].text, "-name -iname -path -ipath -regex") {
			patterns = append(patterns, w)
		}
	}
	return patterns
}

func searchPatterns(c *call) []word {
	if c.has("-f --file --files") {
		return nil
	}
	return c.scripts("-e --regexp")
}

func sedScripts(c *call) []word { return c.scripts("-e --expression") }

func awkScripts(c *call) []word {
	return slices.DeleteFunc(c.scripts("-e --source"), func(w word) bool { return strings.Contains(w.text, "system(") })
}

// forgeData is for gh and glab.
func forgeData(c *call) []word {
	if len(c.operands) > 0 && c.operands[0].value == "search" {
		return tail(tail(c.operands))
	}
	sentences := slices.DeleteFunc(c.values("-c -m -d -n -f -F --field --raw-field"), isOneWord)
	return slices.Concat(sentences, c.values("-t -b -S -q --search --jq"), messages(c))
}

func gitData(c *call) []word {
	if len(c.args) == 0 {
		return nil
	}
	switch subcommand, rest := c.args[0].value, c.args[1:]; subcommand {
	case "commit", "tag", "merge", "stash", "notes", "commit-tree":
		args := optionSpec{short: "mF", long: "message trailer"}.parse(rest)
		data := args.values("-m --message --trailer")
		if subcommand == "stash" && len(args.operands) > 0 && args.operands[0].value == "save" {
			data = append(data, args.operands[1:]...)
		}
		return data
	case "log", "show", "diff", "rev-list", "shortlog", "reflog":
		return optionSpec{short: "SG", long: "grep"}.parse(rest).values("-S -G --grep --format --pretty")
	case "grep":
		return searchPatterns(&call{arguments: programNamed("grep").options.parse(rest)})
	}
	return nil
}

// takesMessage records what git or gh is fed as a message, directly or through a file.
func takesMessage(s *scope, c *call) {
	var text strings.Builder
	input := c.input
	args := optionSpec{short: "Fm", long: "file body-file notes-file"}.parse(c.args)
	for _, file := range args.values("-F --file --body-file --notes-file") {
		if file.value == "-" || file.value == "/dev/stdin" {
			text.WriteString(input)
			input = ""
		} else {
			text.WriteString(s.content(file))
		}
	}
	c.statement.Input = Piece{known(text.String()), Data}
}
