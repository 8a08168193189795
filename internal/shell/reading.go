package shell

import (
	"path"
	"strings"
)

// A reading is a command, or a phrase, in a form that does not depend on its spelling:
// operands in order, and options as a set under their canonical names.
type reading struct {
	operands []operand
	flags    []flag
}

type operand struct {
	text    string
	at      int    // its index among the words
	command string // the program and subcommands before it, such as "git push"
	// mayBeValue is set after an option that we do not know, which may take a value.
	mayBeValue bool
	inList     bool // one of several, such as the files given to rm
	isProgram  bool // the start of a command that this one runs
	// mayBeProgram is set where such a command can start, for a name that we do not know.
	mayBeProgram bool
}

type flag struct {
	program       string
	name, spelled string
	value         string
	known         bool
	// valueAt is the index of the word after an unknown option, or else 0.
	valueAt int
}

type optionKind int

const (
	unknownOption optionKind = iota
	withoutValue
	withValue
	withOptionalValue
)

// A reader builds a reading, word by word.
type reader struct {
	reading
	program, command string
	settled          bool // no more subcommands follow
	launching        bool // a program may follow
	passedProgram    bool // an operand has stood where that program would
	optionsEnded     bool
	valueAt          int // the word that may be the value of the option before it
}

// readCommand reads words from start on, as the arguments of a command such as "git" or "git push".
func readCommand(command string, words []word, start int) reading {
	r := reader{valueAt: -1}
	r.enter(command)
	if start > 0 && programName(words[start-1]) == "docker-compose" {
		r.operand(plainWord("compose"), start-1)
	}
	for i := start; i < len(words); i++ {
		text := words[i].text
		switch {
		case r.optionsEnded && !r.launching || len(text) < 2 || text[0] != '-' || words[i].isAllData():
			r.operand(words[i], i)
		case text == "--":
			r.flags = append(r.flags, flag{program: r.program, name: text, spelled: text})
			r.optionsEnded = true
			r.launching = r.launching || !IsProgram(r.program)
		default:
			i += r.option(words, i)
		}
	}
	return r.reading
}

func (r *reader) enter(command string) {
	r.command = command
	r.program, _, _ = strings.Cut(command, " ")
	r.launching = hasTrait(r.program, isLauncher)
	r.settled, r.passedProgram = false, false
	r.optionsEnded = false
}

func (r *reader) operand(w word, at int) {
	o := operand{text: w.text, at: at, command: r.command, mayBeValue: at == r.valueAt}
	if name := programName(w); r.launching && w.role != Data && IsProgram(name) {
		o.text = canonicalProgram(name)
		o.isProgram = true
		r.operands = append(r.operands, o)
		r.enter(o.text)
		if name == "docker-compose" {
			r.operand(plainWord("compose"), at)
		}
		return
	}
	if !r.settled {
		o.text = canonicalSubcommand(r.command, o.text)
		if o.text == "" && w.text != "" {
			return
		}
		o.mayBeValue = o.mayBeValue || strings.HasPrefix(o.text, "+") && r.program == "cargo" // cargo +nightly
		if longer := r.command + " " + o.text; optionsOf(longer) != "" {
			r.command = longer
			o.mayBeValue = false
		} else {
			r.settled = !o.mayBeValue
		}
	}
	o.mayBeProgram = r.launching && !r.passedProgram && w.role != Data
	r.passedProgram = r.passedProgram || !o.mayBeValue
	o.inList = strings.HasPrefix(optionsOf(o.command), "...")
	if o.command == "git push" {
		o.text = r.refspec(o.text)
	}
	switch {
	case o.inList || w.role == Data:
	case among(o.text, "exec run x dlx foreach ssh shell"):
		r.launching, r.passedProgram = true, false
	case among(o.text, "add install remove uninstall update upgrade why list"):
		r.launching = false
	}
	r.operands = append(r.operands, o)
}

// refspec turns +main and :main into the options that they stand for.
func (r *reader) refspec(text string) string {
	if ref, ok := strings.CutPrefix(text, "+"); ok && ref != "" {
		r.add("--force")
		text = ref
	}
	if ref, ok := strings.CutPrefix(text, ":"); ok && ref != "" {
		r.add("--delete")
		text = ref
	}
	return text
}

// option reads the option or the cluster in words[i], and returns how many more words it takes.
func (r *reader) option(words []word, i int) int {
	text := words[i].text
	if r.isLong(text) {
		name, value, attached := strings.Cut(text, "=")
		if name[1] != '-' && len(name) > 2 {
			name = "-" + strings.ToLower(name)
		}
		kind := r.add(name)
		if kind == unknownOption && takesNoValue(name) {
			kind = withoutValue
		}
		if attached {
			r.setValue(value)
			return 0
		}
		return r.valueAfter(words, i, kind)
	}
	for j := 1; ; j++ {
		kind := r.add("-" + text[j:j+1])
		rest := text[j+1:]
		if rest == "" {
			return r.valueAfter(words, i, kind)
		}
		if kind == withValue || kind == withOptionalValue || !isLetter(rest[0]) {
			r.setValue(strings.TrimPrefix(rest, "="))
			return 0
		}
	}
}

// isLong tells one option with a long name from a cluster of short ones.
func (r *reader) isLong(text string) bool {
	if text[1] == '-' || hasWordOptions(r.program) {
		return true
	}
	if optionsOf(r.program) != "" {
		return among(text, "-Force -Recurse") // in PowerShell, rm is Remove-Item
	}
	name, _, attached := strings.Cut(text[1:], "=")
	vowels := 0
	for _, vowel := range "aeiou" {
		vowels += strings.Count(name, string(vowel))
	}
	return attached || strings.Contains(name, "-") || len(name) > 4 && vowels > 1
}

// takesNoValue recognises the long options that are switches in any program.
func takesNoValue(name string) bool {
	return strings.HasPrefix(name, "--no-") ||
		among(name, "--force --yes --verbose --quiet --silent --debug --json --dry-run --global --all --help")
}

func (r *reader) valueAfter(words []word, i int, kind optionKind) (taken int) {
	switch {
	case i+1 == len(words):
	case kind == withValue:
		r.setValue(words[i+1].text)
		return 1
	case kind == unknownOption && !strings.HasPrefix(words[i+1].text, "-"):
		r.valueAt = i + 1
		r.setValue(words[i+1].text)
		r.flags[len(r.flags)-1].valueAt = i + 1
	}
	return 0
}

func (r *reader) setValue(value string) { r.flags[len(r.flags)-1].value = value }

// add looks an option up, under the subcommand and then the commands above it, and records it.
func (r *reader) add(spelled string) optionKind {
	for command := r.command; ; {
		for entry := range strings.FieldsSeq(optionsOf(command)) {
			spellings, names, standsForSeveral := strings.Cut(strings.TrimRight(entry, "=?"), ">")
			if !hasSpelling(spellings, spelled) {
				continue
			}
			if !standsForSeveral {
				names = spellings[strings.LastIndexByte(spellings, ',')+1:]
			}
			for name := range strings.SplitSeq(names, ",") {
				r.flags = append(r.flags, flag{program: r.program, name: name, spelled: spelled, known: true})
			}
			switch entry[len(entry)-1] {
			case '=':
				return withValue
			case '?':
				return withOptionalValue
			}
			return withoutValue
		}
		end := strings.LastIndexByte(command, ' ')
		if end < 0 || command[:end] == "git" {
			break
		}
		command = command[:end]
	}
	r.flags = append(r.flags, flag{program: r.program, name: spelled, spelled: spelled})
	return unknownOption
}

func hasSpelling(spellings, spelled string) bool {
	for spelling := range strings.SplitSeq(spellings, ",") {
		if spelling == spelled {
			return true
		}
	}
	return false
}

// cleanOperand gives one spelling to a path: ./a/ is a, and $HOME is ~.
func cleanOperand(text string) string {
	for _, home := range []string{"$HOME", "${HOME}"} {
		if rest, ok := strings.CutPrefix(text, home); ok && (rest == "" || rest[0] == '/') {
			text = "~" + rest
		}
	}
	if !strings.Contains(text, "/") || strings.Contains(text, "://") {
		return text
	}
	return path.Clean(text)
}
