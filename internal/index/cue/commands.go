package cue

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/shell"
)

const (
	maxCommandWords = 8
	maxCommands     = 20
	// A lesson is about a command from this focus up. Below it, only a warning
	// against an unusual command counts, and pauses it from pausingFocus up.
	subjectFocus = 0.45
	pausingFocus = 0.2
	// warningOutweighs is how many plain mentions of a routine command one warning makes up for.
	warningOutweighs = 2
	// maxQuoting is the number of lessons past which quoting a command says nothing.
	maxQuoting = 3
)

// CommandKey returns the word under which a command phrase is indexed.
func CommandKey(phrase string) string { return shell.ParsePhrase(phrase).Key() }

func (m *mentions) addCommand(command string, weight float64, warned bool) {
	m.commands[command] += weight
	if warned {
		m.warned[command] = true
		m.disapproval[command] += warningOutweighs
	} else {
		m.disapproval[command]--
	}
}

// commandCues keeps only the commands that matter at a call, since the index has to store them.
func (m *mentions) commandCues(length float64) []Cue {
	all := m.commands.cues(Command, length, filesPerMention)
	for i := range all {
		// A lesson that goes on to use an everyday command forbids it only in some cases.
		text := all[i].Text
		all[i].Warned = m.warned[text] && (m.disapproval[text] >= 0 || !isRoutine(text))
	}
	kept := slices.DeleteFunc(slices.Clone(all), func(c Cue) bool {
		isCorrected := func(other Cue) bool { return other.isTelling() && c.corrects(other) }
		return !c.isTelling() && !slices.ContainsFunc(all, isCorrected)
	})
	return kept[:min(len(kept), maxCommands)]
}

func (c Cue) isTelling() bool {
	if c.Warned {
		return !isHarmless(c.Text) && (c.Focus >= subjectFocus || !isRoutine(c.Text))
	}
	return c.Focus >= subjectFocus && !isRoutine(c.Text)
}

// corrects reports whether c is the right way to run a command that the lesson
// warns against, as `npm install --ignore-scripts` is for `npm install`.
func (c Cue) corrects(other Cue) bool {
	return !c.Warned && other.Warned && strings.HasPrefix(c.Text, other.Text+" ")
}

// WeighCommand judges the commands that one lesson quotes against a command line.
func WeighCommand(quoted []Cue, line shell.Effects) Verdict {
	run := slices.DeleteFunc(slices.Clone(quoted), func(c Cue) bool { return !line.Runs(shell.ParsePhrase(c.Text)) })
	var v Verdict
	for _, c := range run {
		if slices.ContainsFunc(run, func(other Cue) bool { return other.corrects(c) }) {
			return Verdict{}
		}
		score := Enough + c.Focus
		if c.Warned {
			score += Enough
		}
		if score > v.Score && (c.Warned || c.isTelling()) {
			v = Verdict{Score: score, Reason: Match{Cue: c}, Pauses: c.Warned && c.Focus >= pausingFocus}
		}
	}
	return v
}

// IsCommonCommand reports whether a command that so many lessons quote, without
// warning against it, is just part of the project's routine.
func IsCommonCommand(lessons int) bool { return lessons > maxQuoting }

// asCommand returns the fixed words of quoted text that reads as a command or as
// a long flag. Placeholders and quoted values are left out, as the agent's will differ.
func asCommand(text string) (string, bool) {
	var kept []string
	inQuote := byte(0)
	for word := range strings.FieldsSeq(strings.TrimPrefix(text, "$ ")) {
		switch {
		case inQuote != 0:
			if word[len(word)-1] == inQuote {
				inQuote = 0
			}
		case inList(" | || && ; # > >> < << 2>&1 \\ ", word):
			return finishCommand(kept)
		case inList(" = == === != !== => := { ", word), word[0] == '(',
			strings.HasSuffix(word, ")") && word[0] != '$' && word[0] != '"':
			return "", false
		case word[0] == '"' || word[0] == '\'':
			if strings.Count(word, word[:1]) == 1 {
				inQuote = word[0]
			}
		case len(kept) == 0 && (word == "sudo" || word[0] != '-' && strings.Contains(word, "=")):
		case len(kept) > 0 && isPlaceholder(word):
			if flag, _, hasValue := strings.Cut(word, "="); hasValue && !isPlaceholder(flag) {
				kept = append(kept, flag)
			}
		default:
			kept = append(kept, word)
		}
	}
	return finishCommand(kept)
}

func isPlaceholder(word string) bool {
	inCapitals := !strings.ContainsFunc(word, func(r rune) bool { return r != '_' && !unicode.IsUpper(r) })
	upper := inCapitals && len(word) > 2 && word != "HEAD"
	return upper || strings.ContainsAny(word, "<>[]{}$*\"'…") || word == "..."
}

func finishCommand(words []string) (string, bool) {
	if len(words) == 0 || len(words) > maxCommandWords {
		return "", false
	}
	first := words[0]
	switch {
	case len(words) == 1 && strings.HasPrefix(first, "--"):
		// --force and --all belong to too many programs.
		return first, strings.Contains(first[2:], "-") && !strings.Contains(first, "=")
	case first[0] == '-', strings.ContainsAny(first, "():,<>[]{}$*@"),
		strings.ToLower(first) != first, inList(keywords, first):
		return "", false
	case len(words) == 1:
		return first, shell.IsProgram(first) || strings.HasPrefix(first, "./") || strings.HasSuffix(first, ".sh")
	}
	// Without a flag or a known program, it may be any few words, such as a message.
	hasFlag := slices.ContainsFunc(words, func(word string) bool { return len(word) > 1 && word[0] == '-' })
	command := strings.Join(words, " ")
	isPlain := len(words) <= 3 && first[0] > '9' && strings.ToLower(command) == command
	return command, hasFlag || shell.IsProgram(first) || strings.Contains(first, "/") || isPlain
}

const (
	// These only look, whatever a lesson says of them.
	lookingPrograms = " ls cat cd pwd echo printf grep rg head tail wc which test true false exit set read find" +
		" jq sed awk "
	lookingVerbs = " status diff log show "
	// These run many times a day, so quoting one says nothing.
	routineVerbs = " test tests build lint check run exec install i ci add commit push pull fetch checkout" +
		" switch branch dev start format fmt vet typecheck type-check tsc pytest jest vitest eslint prettier" +
		" ruff ps up down logs pr view list create api ./... . -m -v -q -d "
)

// isHarmless is for a command that a lesson warns against.
func isHarmless(command string) bool {
	words := strings.Fields(command)
	return len(words) == 1 && inList(lookingPrograms+"git gh bash sh node ", words[0]) ||
		len(words) == 2 && inList(lookingVerbs, words[1])
}

func isRoutine(command string) bool {
	words := strings.Fields(command)
	if len(words) == 1 {
		return !strings.Contains(command, "/") && !strings.HasPrefix(command, "--")
	}
	isUnusual := func(word string) bool { return !inList(routineVerbs, word) && !inList(lookingVerbs, word) }
	return inList(lookingPrograms, words[0]) || !slices.ContainsFunc(words[1:], isUnusual)
}

// readUnquotedCommand finds a warning such as "never run git stash here". The
// command is the program and its subcommand, or all up to the last option that follows.
func (m *mentions) readUnquotedCommand(prose string, weight float64) {
	const maxWords = 5
	for _, verb := range [...]string{" run ", " use "} {
		for rest := prose; ; {
			before, after, found := strings.Cut(rest, verb)
			if !found {
				break
			}
			rest = after
			if !warnsBefore("", before) {
				continue
			}
			words := clauseWords(after, maxWords)
			end := 2
			for i, word := range words {
				if i > 0 && len(word) > 1 && word[0] == '-' {
					end = i + 1
				}
			}
			if len(words) >= 2 && shell.IsProgram(words[0]) && !inList(englishWords, words[1]) {
				m.addCommand(strings.Join(words[:end], " "), weight, true)
			}
		}
	}
}

// englishWords may follow a program's name in a sentence, and are no subcommand.
const englishWords = " a an the in on at to for from with without as or and but if when here there directly" +
	" because since unless inside anywhere "

// clauseWords returns the first words of a text, up to its first punctuation, without quotes.
func clauseWords(text string, limit int) (words []string) {
	for field := range strings.FieldsSeq(text) {
		word := strings.TrimRight(field, `.,;:!?)"'*`)
		bare := strings.TrimLeft(word, `"'*`)
		if bare == "" || bare[0] >= utf8.RuneSelf { // a dash
			break
		}
		words = append(words, bare)
		if word != field || len(words) == limit {
			break
		}
	}
	return words
}

// A fence is a block of code in a lesson.
type fence struct {
	shell  bool
	warned bool // by the line before the block, or by the last comment in it
}

func openFence(language, before string) fence {
	return fence{
		shell:  language == "" || inList(" sh bash zsh shell console ", language),
		warned: labelsAsWrong(before),
	}
}

func (m *mentions) readFencedCommand(block *fence, line string) {
	if !block.shell {
		return
	}
	if strings.HasPrefix(line, "#") {
		block.warned = labelsAsWrong(line)
		return
	}
	command, ok := asCommand(line)
	program, _, hasArguments := strings.Cut(command, " ")
	if ok && (shell.IsProgram(program) && hasArguments || strings.HasPrefix(program, "./")) {
		// In a sample of several steps, the routine ones are not what is wrong.
		m.addCommand(command, inFence, block.warned && !isRoutine(command))
	}
}
