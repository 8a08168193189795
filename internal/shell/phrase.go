package shell

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/textutil"
)

// startsAhead keeps matching linear in a command that repeats the phrase's first
// word. It is read whole from the first, and from each later one up to this many more.
const startsAhead = 16

// A Phrase names a command by its structure: the program, its subcommand words
// in order, and its options as a set. "rm -rf" matches "rm -f -r x". It may
// leave the program out ("push --force"), or be a pipeline ("curl | sh").
type Phrase struct {
	// ExactCase makes all words mind case. Options always do.
	ExactCase bool
	// Adjacent keeps "rm -rf tmp" from matching "rm -rf src tmp".
	Adjacent bool

	stages [][]word // nil if it has operators other than |
	key    string
}

// ParsePhrase splits a phrase into words, minding quotes. It is cheap.
func ParsePhrase(text string) Phrase {
	var p Phrase
	for command := range splitLoosely(text) {
		if len(command.targets) > 0 || command.end != 0 && command.end != '|' {
			return Phrase{}
		}
		p.stages = append(p.stages, command.words)
		for i := 0; p.key == "" && i < len(command.words); i++ {
			p.key = keyOf(command.words[i])
		}
	}
	return p
}

// Key returns a word by which phrases can be indexed: if a command line runs
// the phrase, its [Effects.Keys] have this one. It is "" if nothing can match.
func (p Phrase) Key() string { return p.key }

// keyOf returns the first letters and digits of a program's name, in lower case.
func keyOf(w word) string {
	isOther := func(r rune) bool { return !isWordRune(r) }
	name := strings.TrimLeftFunc(canonicalProgram(programName(w)), isOther)
	if end := strings.IndexFunc(name, isOther); end >= 0 {
		return name[:end]
	}
	return name
}

// Keys returns the keys of the phrases that the command line may run.
func (e Effects) Keys() []string {
	var keys []string
	add := func(words []word) {
		for _, w := range words {
			if key := keyOf(w); key != "" && w.role != Data {
				keys = append(keys, key)
			}
		}
	}
	for _, st := range e.Statements {
		for _, words := range st.commands {
			add(words)
		}
		for _, c := range st.code {
			for statement := range strings.FieldsFuncSeq(c.text, endsStatement) {
				add(codeWords(statement))
			}
		}
	}
	return textutil.Unique(keys)
}

// Runs reports whether the command line runs the phrase anywhere.
func (e Effects) Runs(p Phrase) bool { return slices.ContainsFunc(e.Statements, p.Matches) }

// NamesProgram reports whether the phrase is one command of a well-known
// program. Such a phrase means nothing else, whereas another may be meant as text.
func (p Phrase) NamesProgram() bool {
	if len(p.stages) != 1 || len(p.stages[0]) == 0 {
		return false
	}
	words := p.stages[0]
	isProse := len(words) > 1 && among(words[1].text, proseWords) // "make it work"
	return IsProgram(strings.ToLower(words[0].text)) && !isProse
}

// Matches reports whether a statement runs the phrase. Data does not count.
func (p Phrase) Matches(st *Statement) bool {
	if p.key == "" {
		return false
	}
	stages := p.stages
	for _, words := range st.commands {
		if len(stages[0]) == 0 || p.matchesCommand(stages[0], words, false) {
			stages = stages[1:]
		}
		if len(stages) == 0 {
			return true
		}
	}
	return len(p.stages) == 1 && slices.ContainsFunc(st.code, p.matchesCode)
}

// matchesCode looks in text such as os.system("rm -rf x") or run(["rm", "-rf", x]).
func (p Phrase) matchesCode(c code) bool {
	if !strings.Contains(c.lower, p.key) {
		return false
	}
	for statement := range strings.FieldsFuncSeq(c.text, endsStatement) {
		if strings.Contains(strings.ToLower(statement), p.key) &&
			p.matchesCommand(p.stages[0], codeWords(statement), true) {
			return true
		}
	}
	return false
}

func endsStatement(r rune) bool { return strings.ContainsRune("\n;&|()", r) }

func codeWords(statement string) []word {
	var words []word
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`,[]{}", r) }
	for field := range strings.FieldsFuncSeq(statement, endsWord) {
		words = append(words, plainWord(field))
	}
	return words
}

// matchesCommand tries the phrase from each word that may start it. In code any word may.
func (p Phrase) matchesCommand(phrase, words []word, inCode bool) bool {
	var starts []int
	for i, w := range words {
		if w.role == Plain && p.sameFirstWord(phrase, w) {
			starts = append(starts, i)
		}
	}
	var operands []operand // of the whole command
	for n, i := range starts {
		command := canonicalProgram(programName(words[i]))
		if i > 0 && !inCode {
			if operands == nil {
				operands = readCommand(canonicalProgram(programName(words[0])), words, 1).operands
			}
			var ok bool
			command, ok = commandAt(phrase, words, operands, i)
			if !ok {
				continue
			}
		}
		end := len(words)
		if n > 0 && n+startsAhead < len(starts) {
			end = starts[n+startsAhead]
		}
		if p.covers(readCommand(command, phrase, 1), readCommand(command, words[:end], i+1)) {
			return true
		}
	}
	return false
}

func (p Phrase) sameFirstWord(phrase []word, w word) bool {
	want := phrase[0]
	if strings.HasPrefix(want.text, "-") {
		return w.text == want.text
	}
	wantName, name := canonicalProgram(programName(want)), canonicalProgram(programName(w))
	switch {
	case !strings.HasPrefix(name, wantName), strings.HasPrefix(w.text, "-"):
		return false
	case p.ExactCase && !strings.Contains(w.text, want.text):
		return false
	case strings.Contains(strings.TrimPrefix(want.text, "./"), "/"):
		return name == wantName && strings.HasSuffix(cleanOperand(w.text), cleanOperand(want.text))
	}
	// Alone, "mkfs" also names mkfs.ext4.
	return name == wantName || len(phrase) == 1 && !isWordRune(firstRune(name[len(wantName):]))
}

// commandAt returns the command that words[i] starts or continues. It reports
// false if that word cannot be what the phrase means: "rm" in "git rm" is not rm.
func commandAt(phrase, words []word, operands []operand, i int) (command string, ok bool) {
	outer := canonicalProgram(programName(words[0]))
	name := canonicalProgram(programName(words[i]))
	if strings.HasPrefix(name, "-") {
		return name, true
	}
	at, isOperand := slices.BinarySearchFunc(operands, i, func(o operand, i int) int { return o.at - i })
	if !isOperand {
		return "", false // it is the value of an option
	}
	if IsProgram(name) {
		if operands[at].isProgram || !IsProgram(outer) {
			return name, true
		}
		// "rm --cached" can only mean a subcommand, since rm has no such option.
		if !slices.ContainsFunc(readCommand(name, phrase, 1).flags, func(f flag) bool { return !f.known }) {
			return "", false
		}
	}
	if longer := operands[at].command + " " + name; optionsOf(longer) != "" {
		return longer, true
	}
	return operands[at].command, true
}

// covers reports whether a command has all that the phrase has.
func (p Phrase) covers(phrase, command reading) bool {
	operands := phrase.operands
	for _, want := range phrase.flags {
		isSame := func(have flag) bool { return sameFlag(want, have) }
		withValue := func(have flag) bool { return isSame(have) && p.sameValue(want, have) }
		switch {
		case slices.ContainsFunc(command.flags, withValue):
			// In "deploy --env prod", the last word turns out to be the option's value.
			operands = slices.DeleteFunc(operands, func(o operand) bool {
				return o.at == want.valueAt && o.mayBeValue
			})
		case want.valueAt == 0 || !slices.ContainsFunc(command.flags, isSame):
			return false
		}
	}
	wanted, given := withoutRun(operands), withoutRun(command.operands)
	sameScript := len(wanted) > 0 && len(given) > 0 && wanted[0].text == given[0].text
	return p.inOrder(operands, command.operands) || sameScript && p.inOrder(wanted, given)
}

// withoutRun drops the "run" of "pnpm run lint", where the script may also be started by its name alone.
func withoutRun(operands []operand) []operand {
	if len(operands) > 1 && operands[0].text == "run" && runsByName(operands[0].command, operands[1].text) {
		return operands[1:]
	}
	return operands
}

func sameFlag(want, have flag) bool {
	return want.program == have.program && (want.name == have.name || !want.known && want.spelled == have.spelled)
}

func (p Phrase) sameValue(want, have flag) bool {
	if want.value == "" {
		return have.value != "false" || have.valueAt > 0 // --force=false is no force
	}
	return p.sameWord(want.value, have.value, true)
}

// inOrder reports whether the command's operands start with the wanted ones,
// apart from those that may be passed over.
func (p Phrase) inOrder(wanted, operands []operand) bool {
	// next[j] is true if operands[j] may be the next one to match.
	next := make([]bool, len(operands)+1)
	next[0] = true
	for i, want := range wanted {
		after := make([]bool, len(next))
		for j, have := range operands {
			if !next[j] {
				continue
			}
			after[j+1] = p.sameOperand(want, have, i == len(wanted)-1)
			isFile := strings.ContainsAny(want.text, "/.") && i > 0
			if have.mayBeValue || want.isProgram && i > 0 || !p.Adjacent && (have.inList || isFile) || isSetting(have) {
				next[j+1] = true
			}
		}
		if !slices.Contains(after, true) {
			return false
		}
		next = after
	}
	return true
}

// isSetting recognises what a wrapper takes before its command: env A=1, timeout 5.
func isSetting(o operand) bool {
	return hasTrait(o.command, isLauncher) && o.text != "" &&
		(strings.Contains(o.text, "=") || o.text[0] >= '0' && o.text[0] <= '9')
}

func (p Phrase) sameOperand(want, have operand, last bool) bool {
	if !strings.HasPrefix(have.command, "git") {
		return p.sameWord(want.text, have.text, last)
	}
	// merge-base is not merge, and main-old is not main, but HEAD:main is.
	if have.command == "git push" {
		target := strings.TrimPrefix(have.text[strings.IndexByte(have.text, ':')+1:], "refs/heads/")
		if p.sameWord(want.text, target, false) {
			return true
		}
	}
	return p.sameWord(want.text, have.text, last && !strings.HasPrefix(have.text, want.text+"-"))
}

// sameWord compares two arguments. If open is true, the command's may go on
// after a word boundary, so that "deploy" matches deploy:prod and "/srv" matches /srv/x.
func (p Phrase) sameWord(want, have string, open bool) bool {
	want, have = cleanOperand(want), cleanOperand(have)
	if !p.ExactCase {
		want, have = strings.ToLower(want), strings.ToLower(have)
	}
	rest, ok := strings.CutPrefix(have, want)
	switch {
	case !ok || rest == "":
		return ok
	case !strings.ContainsFunc(want, isWordRune):
		return rest == "*" || rest == "/*" // "/" is not /tmp, and "." is not .github
	}
	end, _ := utf8.DecodeLastRuneInString(want)
	return open && (!isWordRune(end) || !isWordRune(firstRune(rest)))
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}
