package shell

import (
	"slices"
	"strings"
)

// dataIn returns the arguments of a command that are only text to it. Any other
// argument may be run, for all we know.
func dataIn(name string, args []word) []word {
	switch name {
	case "echo":
		return args[echoOptions(args):]
	case "printf", "write-host", "write-output", "logger", "say", "notify-send", "test", "[", ":",
		"man", "tldr", "which", "whereis", "type", "command", "pgrep", "select-string", "findstr":
		return args[leadingOptions(args):]
	case "gitmem":
		return tail(slices.DeleteFunc(slices.Clone(args), func(w word) bool { return isOption(w.text) && isOneWord(w) }))
	case "find":
		var patterns []word
		for i, w := range tail(args) {
			if listed(args[i].text, " -name -iname -path -ipath -regex ") {
				patterns = append(patterns, w)
			}
		}
		return patterns
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack":
		return searchPatterns(args)
	case "sed", "gsed":
		return sedArguments(args).scripts("-e", "--expression")
	case "awk", "gawk":
		return slices.DeleteFunc(awkArguments(args).scripts("-e", "--source"), func(w word) bool { return strings.Contains(w.text, "system(") })
	case "jq", "yq":
		return optionSpec{}.parse(args).operands
	case "git":
		return gitData(args)
	case "gh", "glab":
		parsed := optionSpec{short: "tbcmdnSfFqR", long: textOptions + " search field raw-field jq"}.parse(args)
		if len(parsed.operands) > 0 && parsed.operands[0].value == "search" {
			return tail(tail(parsed.operands))
		}
		sentences := slices.DeleteFunc(parsed.values("-c", "-m", "-d", "-n", "-f", "-F", "--field", "--raw-field"), isOneWord)
		return slices.Concat(sentences, parsed.values("-t", "-b", "-S", "-q", "--search", "--jq"), messages(args))
	}
	return messages(args)
}

const textOptions = "message body title description comment notes note reason subject summary grep"

// messages returns the sentences given to options that take prose in any program.
func messages(args []word) []word {
	var found []word
	for i, w := range args {
		name, _, attached := strings.Cut(w.text, "=")
		switch {
		case name != "-m" && (!strings.HasPrefix(name, "--") || !listed(name[2:], " "+textOptions+" ")):
		case attached:
			found = append(found, w.from(len(name)+1))
		case i+1 < len(args):
			found = append(found, args[i+1])
		}
	}
	return slices.DeleteFunc(found, isOneWord)
}

func isOneWord(w word) bool { return !strings.ContainsAny(w.text, " \t\n") }

func leadingOptions(args []word) int {
	n := 0
	for n < len(args) && strings.HasPrefix(args[n].text, "-") && isOneWord(args[n]) {
		n++
	}
	return n
}

func searchPatterns(args []word) []word {
	parsed := grepArguments(args)
	if parsed.has("-f", "--file", "--files") {
		return nil
	}
	return parsed.scripts("-e", "--regexp")
}

// gitData takes the words from git's subcommand on.
func gitData(args []word) []word {
	if len(args) == 0 {
		return nil
	}
	switch args[0].value {
	case "commit", "tag", "merge", "stash", "notes", "commit-tree":
		parsed := optionSpec{short: "mF", long: "message trailer"}.parse(args[1:])
		data := parsed.values("-m", "--message", "--trailer")
		if args[0].value == "stash" && len(parsed.operands) > 0 && parsed.operands[0].value == "save" {
			data = append(data, parsed.operands[1:]...)
		}
		return data
	case "log", "show", "diff", "rev-list", "shortlog", "reflog":
		return optionSpec{short: "SG", long: "grep"}.parse(args[1:]).values("-S", "-G", "--grep", "--format", "--pretty")
	case "grep":
		return searchPatterns(args[1:])
	}
	return nil
}

// message returns what git or gh is fed as a message, directly or through a file.
func (s *scope) message(args []word, input string) string {
	var text strings.Builder
	for _, file := range (optionSpec{short: "Fm", long: "file body-file notes-file"}).parse(args).values("-F", "--file", "--body-file", "--notes-file") {
		if file.value == "-" || file.value == "/dev/stdin" {
			text.WriteString(input)
			input = ""
		} else {
			text.WriteString(s.content(file))
		}
	}
	return known(text.String())
}

// codeFor returns what an interpreter or a database client is given to run,
// other than in its arguments.
func (s *scope) codeFor(name string, args []word, input string) string {
	switch {
	case listed(canonicalProgram(name), interpreters):
		parsed := optionSpec{short: "cemEW", long: "eval", leading: true}.parse(args)
		if parsed.has("-c", "-e", "-E", "--eval") {
			return "" // its input is data for that code
		}
		if !parsed.has("-m") && (len(parsed.operands) == 0 || parsed.operands[0].value == "-") {
			return known(input)
		}
		if len(parsed.operands) > 0 && !opensConsole(args) {
			return known(s.content(parsed.operands[0]))
		}
	case isDatabaseClient(name):
		files := optionSpec{short: "f", long: "file"}.parse(args).values("-f", "--file")
		if len(files) > 0 && files[0].value != "-" {
			return known(s.content(files[0]))
		}
		return known(input)
	case listed(name, " at batch crontab parallel "):
		return known(input)
	}
	if opensConsole(args) {
		return known(input)
	}
	return ""
}

// opensConsole recognises commands such as "rails console" and "cockroach sql".
func opensConsole(args []word) bool {
	return slices.ContainsFunc(args, func(w word) bool {
		return w.role == Plain && listed(w.text, " console shell dbshell dbconsole repl tinker runner sql query client execute psql pg:psql ssh ")
	})
}

// HideCommands blanks, in data, what may be the mention of a command: options,
// and a well-known program's name with the word after it. Offsets do not move.
func HideCommands(data string) string {
	out := []byte(data)
	afterProgram := false
	for start := 0; start < len(data); {
		size := strings.IndexFunc(data[start:], func(r rune) bool { return !isNameByte(r) })
		if size < 0 {
			size = len(data) - start
		}
		if size == 0 {
			afterProgram = afterProgram && data[start] == ' '
			start++
			continue
		}
		name := data[start : start+size]
		isProgram := IsProgram(name)
		if isProgram || isOption(name) || afterProgram && isSubcommand(name) {
			copy(out[start:], strings.Repeat("_", size))
		}
		afterProgram = isProgram
		start += size
	}
	return string(out)
}

// LooksLikeCommand tells "terraform destroy", "--force" and "DROP TABLE" from
// "Co-Authored-By", "WIP" and "do not merge". It decides whether a rule that
// matches inside a message is about a command, or about the message's text.
func LooksLikeCommand(text string) bool {
	words := strings.Fields(strings.Trim(text, "\"'`( \t\n"))
	if len(words) == 0 {
		return false
	}
	first := words[0]
	lower := strings.ToLower(first)
	switch {
	case slices.ContainsFunc(words, isOption), slices.Contains(words, "|"), first[0] == '|', first[0] == '>':
		return true
	case strings.HasPrefix(first, "./"), strings.HasSuffix(first, ".sh"):
		return true
	case len(words) == 1:
		return IsProgram(lower) || listed(lower, commandWords) || isVariable(first)
	case listed(lower, " drop truncate alter delete insert update grant revoke create select "):
		return true
	case strings.Contains(first, "=") && IsProgram(words[1]):
		return true
	case listed(strings.ToLower(words[1]), proseWords):
		return false
	}
	return IsProgram(lower) || isVariable(first) || isSubcommand(first) && isSubcommand(words[1]) && !listed(first, messageWords)
}

const (
	// proseWords are neither programs nor subcommands.
	proseWords = " a an the this that it is are was be not no do does don't never to of in on by for with without from and or as at "
	// messageWords start the texts that rules look for, such as "skip ci" and "private key".
	messageWords = " skip wip todo fixme temp temporary quick minor generated signed private secret api breaking "
	// commandWords, alone, are written to catch what a command does or where.
	commandWords = " prod production staging main master deploy migrate migration publish release rollback seed push force reset " +
		"destroy delete drop purge prune wipe flush flushall flushdb install uninstall kill reboot shutdown "
)

func isSubcommand(name string) bool {
	return name[0] >= 'a' && name[0] <= 'z' && name[len(name)-1] != ':' && !listed(name, proseWords) &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_:./") == ""
}

// isVariable recognises a setting for a command, such as HUSKY=0.
func isVariable(text string) bool {
	name, value, _ := strings.Cut(text, "=")
	return name != "" && name == strings.ToUpper(name) && isLetter(name[0]) && listed(value, " 0 1 true false ")
}

func isOption(text string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "-")
	return name != text && name != "" && isLetter(name[0])
}

func isNameByte(r rune) bool { return r < 0x80 && (isAlphanumeric(byte(r)) || r == '-' || r == '_') }
