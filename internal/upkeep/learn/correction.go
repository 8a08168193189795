package learn

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
	"gitmem/internal/markdown"
)

// This file tells a correction from the user's own words, in English and Russian. It runs at
// every prompt, so it only looks for phrases in a bounded part of the text.

// A sign is a family of phrases. It adds its weight to a prompt once, however many of them occur.
type sign struct {
	weight int
	// phrases are separated by "|" and matched in the form that [sentences] gives. So "," is the
	// start of a clause, and "^" that of the prompt. "*" stands for any words of the same sentence,
	// and "~" for the rest of a word.
	phrases string
}

const (
	// enough is the weight at which a prompt counts as a correction.
	enough = 4
	// wordsPerSign is how many words and marks take one from a prompt's weight.
	wordsPerSign = 45
)

// lasting are the phrases that reach beyond the task in hand: the user has said this before, or means it for good.
const lasting = "i told you|ive told you|i have told you|i already told|i already said|i keep telling|" +
	"i keep saying|how many times * you|how many times * i tell|you keep|you always|you never|from now on|" +
	"going forward|in future|, in the future|, next time|never again|, remember that|, remember to|, remember ,|" +
	"remember this|you used * again|you did * again|you forgot * again|you ran * again|you added * again|" +
	"youre * again|я же говорил~|я же просил~|я же сказал~|я же писал~|я уже говорил~|я уже просил~|" +
	"я тебе говорил~|говорил же|говорила же|просил же|просила же|сказано же|сколько раз * говор~|" +
	"сколько раз * повтор~|сколько можно|ты опять|опять ты|ты снова|снова ты|ты постоянно|ты все время|" +
	"ты каждый раз|впредь|отныне|на будущее|в следующий раз|запомни|больше так не|больше никогда"

var signs = [...]sign{
	{enough, lasting},
	// A refusal of what was just done.
	{enough, "^ , no|^ , nope|^ , nah|^ , not really|^ , not quite|^ , not like|^ , not that|^ , wrong|" +
		"^ , again ,|^ , нет ,|^ , нет .|^ , не ,|^ , неа|^ , не так|^ , не то|^ , не туда|^ , неправильно|" +
		"^ , неверно"},
	{enough, "thats wrong|that is wrong|this is wrong|youre wrong|not correct|thats incorrect|this is incorrect|" +
		"that is incorrect|thats not right|thats not how|that is not how|not how we|not what i|wrong approach|" +
		"wrong way|i said|i did not say|i didnt say|i never said|i asked you|i asked for|i didnt ask|" +
		"i did not ask|i never asked|who asked|who told you|это неправильно|это неверно|это не то|так нельзя|" +
		"так не делают|так не пойдет|я просил~|я не просил~|я говорил~|я сказал~|кто просил|кто тебя просил|" +
		"ты не прав~"},
	{enough, "why did you|why are you|why would you|why do you keep|why have you|why didnt you|why arent you|" +
		"why you|why * are you|why is * used|can we not|you shouldnt|you should not|you should have|you must not|" +
		"you were supposed|youre not supposed|you forgot|you ignored|you broke|зачем ты|почему ты|ты зачем|" +
		"ты почему|ты забыл~|ты сломал~|ты проигнорировал~|ты не должен|не надо было|не нужно было|надо было|" +
		"нужно было"},
	// A rule.
	{enough, ", never|, always|we never|we always|should never|should always|must never|must always|always use|" +
		"never use|dont ever|do not ever|, никогда не|мы никогда|ты никогда|, всегда|мы всегда|всегда использ~|" +
		"у нас принято|не принято"},
	{enough, ", dont|, do not|we dont want|we do not want|i dont want|i do not want|we dont use|we do not use|" +
		"we dont do|we no longer|, avoid|lets avoid|, stop ~ing|to stop ~ing|не надо|, не ~ай|, не ~яй|, не ~уй|" +
		", не ~йте|, не ~ите|не используй~|не трогай~|не пиши|не ставь~|не коммить~|не пушь|не пуш|не правь~|" +
		"не клади|не лезь|не смей|мы не использ~|не хочу|, хватит|перестань~|прекрати~|, нельзя|избегай~"},
	{enough, "i prefer|id prefer|i * prefer|we prefer|, prefer|i rather|id rather|i would rather|keep in mind|" +
		"have in mind|bear in mind|предпочитаю|предпочитаем|имей в виду|имейте в виду|учти~"},
	// What the agent could not have known.
	{enough, "its not * its|it is not * it is|thats why we|that is why we|the reason we|by design|on purpose|" +
		"intentional~|deliberate~|so you remember|you need to know|our convention|our policy|the convention is|" +
		"the rule is|as a rule|так задумано|это специально|это намеренно"},
	// The rest mean little alone, and nothing in a question.
	{2, "not|no|dont|doesnt|isnt|wont|cant|never|didnt|shouldnt|mustnt|without|не|нельзя|без"},
	{2, "instead|rather than|replace * with|, not|а не|вместо"},
	{2, "keep~|stay~|maintain~|leave it|оставь~|держи~|храним"},
	{2, "before * commit~|before * push~|before * merg~|after * commit~|whenever|each time|every time|yourself|" +
		"anymore|ever|перед * коммит~|перед * пуш~|каждый раз|вручную"},
	{1, "use|using|used|uses|usage|использ~"},
	{1, ", use|should use|must use|we use|lets use|используй~|используем|, пиши|, бери|, делай|, запускай"},
	{1, "should|must|need to|needs to|has to|have to|make sure|ensure|надо|нужно|должен|должн~|обязательно"},
	{1, "should not|shouldnt|must not|should * instead|lets not|we dont|we do not|i dont like|не нужно|не должен|" +
		"не должн~|не стоит|не нравится|не нужен|не нужны"},
	{1, "you should|you need to|you must|you have to|you can use|you didnt|you did not|you used|you removed|" +
		"you changed|you deleted|you missed|ты должен|тебе нужно|тебе надо|ты не|ты удалил~|ты использовал~"},
	{1, "^ , but|, no|, actually|, however|wrong|bad|, stop|undo|revert~|^ , но|, нет|, стоп|неправильн~|откати~|" +
		"верни~|опять|снова"},
	{1, "we|our|мы|наш~|у нас"},
	{1, "think|feel|reckon|imo|i mean|want|хочу|хотим|считаю|лучше"},
	{1, "all|every~|any~|each|both|full|fully|везде|только|любой|любые|каждый|каждую"},
	{1, "commit~|push~|test~|e2e|branch~|worktree~|pr|migration~|version|changelog|manual~|locally|verif~|deploy~|" +
		"коммит~|пуш~|тест~|ветк~|миграци~|верси~"},
	{1, "existing|already|convention~|pattern~|consistent~|duplicat~|in general|always|never|this repo|" +
		"this project|codebase|в этом проекте|в проекте|уже есть|всегда"},
	{1, "approach|purpose|layer|logic|interface|way|standard~|design|structure~|architect~|подход~|архитектур~"},
	{1, "because|thats why|since|otherwise|, note|fyi|потому что|иначе"},
}

// passing are the phrases of a sentence that holds only for the moment, and so teaches nothing.
const passing = "for now|this time|yet|for the moment|на этот раз|, пока|пока не|пока что"

// harmless are the phrases that only look like a sign. Each is taken out before signs are looked for.
const harmless = "no problem|no worries|no thanks|no thank you|no idea|no rush|no need|no more|no errors|" +
	"no changes|no luck|no , thanks|no , thats fine|no , its fine|no , thats all|no thats fine|no thats all|" +
	"no , go ahead|never mind|dont worry|do not worry|dont forget|do not forget|dont hesitate|dont we|dont you|" +
	"shouldnt we|shouldnt it|shouldnt the|if we dont|do not hallucinate|dont hallucinate|dont know|dont see|" +
	"dont think|not working|doesnt work|does not work|didnt work|not passing|not showing|cant see|cant reproduce|" +
	"stop everything|not seeing|keep going|не работает|не проходит|не проходят|dont understand|dont care|" +
	"dont mind|not sure|can you|could you|would you mind|did you check|if you|why do you think|нет , спасибо|" +
	"нет , все|не знаю|не понимаю|не забудь|не переживай|не уверен"

// Corrects reports whether what a user typed corrects the agent, or lays down how it is to work.
// A prompt that opens a task has nothing to correct, and its "do not" is part of the task. There,
// only words that reach beyond the task count.
func Corrects(typed string, opensTask bool) bool {
	text := sentences(ownWords(typed))
	for phrase := range strings.SplitSeq(harmless, "|") {
		if indexPhrase(text, phrase) >= 0 {
			text = strings.ReplaceAll(text, " "+phrase+" ", " _ ")
		}
	}
	if opensTask || strings.HasPrefix(typed, "/") {
		return hasAny(text, lasting)
	}
	text = withoutSentences(text, passing)
	statements := withoutSentences(text, "?")
	// A long prompt has more of the lesser signs by chance.
	weight := -strings.Count(statements, " ") / wordsPerSign
	for _, s := range signs {
		if s.weight == enough && hasAny(text, s.phrases) {
			return true
		}
		if s.weight < enough && hasAny(statements, s.phrases) {
			weight += s.weight
		}
	}
	return weight >= enough
}

// withoutSentences drops the sentences of a text that have one of some phrases.
func withoutSentences(text, phrases string) string {
	has := func(sentence string) bool { return hasAny(" "+sentence+" ", phrases) }
	return " " + strings.Join(slices.DeleteFunc(strings.Split(text, " . "), has), " . ")
}

const (
	// leastWords is more than a bare "no" or "stop that" has, which say nothing of what is right.
	leastWords = 3
	// A prompt of more prose than this, in characters, is mostly pasted. The user's words stand at its ends.
	longPrompt, promptEnd = 700, 250
	// Of a prompt of more bytes than this, only the first and the last line are read.
	maxPrompt = 3 << 10
)

// ownWords returns a prompt without what was pasted into it: code, quotations, output and documents.
func ownWords(prompt string) string {
	for _, heading := range [...]string{"\n# ", "\n## "} { // people type none, so a document starts here
		prompt, _, _ = strings.Cut("\n"+prompt, heading)
	}
	if prompt = strings.TrimSpace(prompt); len(prompt) > maxPrompt {
		first, _, _ := strings.Cut(prompt[:maxPrompt], "\n")
		end := prompt[len(prompt)-maxPrompt:]
		prompt = first + "\n\n" + end[strings.LastIndexByte(end, '\n')+1:]
	}
	if len(strings.Fields(prompt)) < leastWords {
		return ""
	}
	var typed strings.Builder
	for stretch, pasted := range words.Stretches(prompt) {
		if !pasted {
			typed.WriteString(stretch)
		}
	}
	var lines []string
	for line := range strings.Lines(typed.String()) {
		line = strings.TrimSpace(markdown.WithoutSpans(line))
		if line != "" && !isQuoted(line) {
			lines = append(lines, withoutQuotations(line))
		}
	}
	text := []rune(strings.Join(lines, "\n"))
	if len(text) <= longPrompt {
		return string(text)
	}
	first, last := []rune(lines[0]), []rune(lines[len(lines)-1])
	if len(last) > promptEnd {
		last = nil
	}
	return string(first[:min(len(first), promptEnd)]) + "\n" + string(last)
}

// isQuoted reports whether a single line is a quotation, a comment in code, or from a diff, a table or a log.
func isQuoted(line string) bool {
	// An editor's or a diff's line numbers come before the marks.
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(line, "0123456789 ")), " ")
	return strings.IndexAny(first, ">+|$<⎿⏺❯") == 0 || strings.HasSuffix(first, "error:") ||
		slices.Contains([]string{"//", "/*", "warning:", "fatal:", "hint:"}, first)
}

// withoutQuotations puts a blank word in place of each text in double quotes.
func withoutQuotations(line string) string {
	for _, mark := range [...]string{"“", "”", "«", "»"} {
		line = strings.ReplaceAll(line, mark, `"`)
	}
	parts := strings.Split(line, `"`)
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = "_"
	}
	return strings.Join(parts, " ")
}

// sentences returns a text as lower-case words between single spaces, without apostrophes and
// words of politeness. It starts with "^", each clause with ",", and each sentence ends with ".",
// a question with "? .".
func sentences(text string) string {
	out := []string{"", "^", ","}
	mark := func(marks ...string) {
		if out[len(out)-1] != "," {
			out = append(out, marks...)
		}
	}
	text = strings.ToLower(text)
	for _, pair := range [...][2]string{{"'", ""}, {"’", ""}, {"ё", "е"}, {",", ", "}, {"—", " - "}, {"...", ". "}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	for line := range strings.Lines(text) {
		for field := range strings.FieldsSeq(line) {
			// Marks inside a word stay, so that "no-op" and "never.go" are no signs.
			word := strings.TrimFunc(field, func(r rune) bool { return unicode.IsPunct(r) && r != '_' })
			before, after, _ := strings.Cut(field, word)
			if strings.Contains(before, "(") {
				mark(",")
			}
			if word != "" && !isFiller(word) {
				out = append(out, word)
			}
			switch {
			case strings.Contains(after, "?"):
				mark("?", ".", ",")
			case strings.ContainsAny(after, ".!"):
				mark(".", ",")
			case strings.ContainsAny(after, ",;:)-") || word == "but" || word == "но" || word == "and" || word == "и":
				mark(",")
			}
		}
		mark(".", ",")
	}
	return strings.Join(out, " ") + " "
}

func isFiller(word string) bool {
	switch word {
	case "please", "pls", "plz", "ok", "okay", "hmm", "hm", "oh", "ugh", "um", "uh", "hey", "bro", "dude", "wait",
		"sorry", "just", "also", "so", "well", "personally", "пожалуйста", "ну", "да", "ой", "эй", "блин", "слушай":
		return true
	}
	return false
}

// hasAny reports whether a sentence of a text has one of a sign's phrases.
func hasAny(text, phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		first, second, hasGap := strings.Cut(phrase, " * ")
		for rest := text; ; {
			end := indexPhrase(rest, first)
			if end < 0 {
				break
			}
			rest = rest[end:]
			if sentence, _, _ := strings.Cut(rest, " . "); !hasGap || indexPhrase(sentence+" ", second) >= 0 {
				return true
			}
		}
	}
	return false
}

// indexPhrase returns where the first occurrence of a phrase as whole words ends, or -1.
func indexPhrase(text, phrase string) int {
	phrase, ending, isOpen := strings.Cut(phrase, "~")
	for from := 1; from < len(text); {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		start := from + at
		from = start + len(phrase)
		rest, _, _ := strings.Cut(text[from:], " ")
		if text[start-1] == ' ' && strings.HasSuffix(rest, ending) && (isOpen || rest == "") {
			return from + len(rest)
		}
	}
	return -1
}
