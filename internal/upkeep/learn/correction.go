package learn

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/markdown"
)

// This file tells a correction from the user's own words, in English and Russian. It runs at
// every prompt, so it only looks for phrases in a bounded part of the text.

// A sign is a family of phrases. It adds its weight to a prompt once, however many of them occur.
type sign struct {
	weight int
	// phrases are separated by "|" and matched in the form that [sentences] gives. So "," is the
	// start of a clause, and "^" that of the prompt. "*" stands for any words of the same sentence,
	// and a closing "~" for any ending.
	phrases string
}

// enough is the weight at which a prompt counts as a correction.
const enough = 3

// lasting are the phrases that reach beyond the task in hand: the user has said this before, or means it for good.
const lasting = "i told you|ive told you|i have told you|i already told|i already said|i keep telling|i keep saying|" +
	"how many times * you|how many times * i tell|you keep|you always|you never|from now on|going forward|" +
	"in future|, in the future|, next time|never again|, remember that|, remember to|, remember ,|remember this|" +
	"you used * again|you did * again|you forgot * again|you ran * again|you added * again|youre * again|" +
	"я же говорил~|я же просил~|я же сказал~|я же писал~|я уже говорил~|я уже просил~|я тебе говорил~|" +
	"говорил же|говорила же|просил же|просила же|сказано же|сколько раз * говор~|сколько раз * повтор~|" +
	"сколько можно|ты опять|опять ты|ты снова|снова ты|ты постоянно|ты все время|ты каждый раз|впредь|отныне|" +
	"на будущее|в следующий раз|запомни|больше так не|больше никогда"

var signs = [...]sign{
	{3, lasting},
	// A refusal of what was just done.
	{3, "^ , no|^ , nope|^ , nah|^ , not really|^ , not quite|^ , not like|^ , not that|^ , wrong|^ , again ,|" +
		"^ , нет ,|^ , нет .|^ , не ,|^ , неа|^ , не так|^ , не то|^ , не туда|^ , неправильно|^ , неверно"},
	{3, "thats wrong|that is wrong|this is wrong|youre wrong|not correct|thats incorrect|this is incorrect|" +
		"thats not right|thats not how|that is not how|not how we|not what i|wrong approach|wrong way|" +
		"i said|i did not say|i didnt say|i never said|i asked you|i asked for|i didnt ask|i did not ask|" +
		"i never asked|who asked|who told you|это неправильно|это неверно|это не то|так нельзя|так не делают|" +
		"так не пойдет|я просил~|я не просил~|я говорил~|я сказал~|кто просил|кто тебя просил|ты не прав~"},
	{3, "why did you|why are you|why would you|why do you keep|why have you|why didnt you|why arent you|why you|" +
		"why * are you|you shouldnt|you should not|you should have|you must not|you were supposed|" +
		"youre not supposed|you forgot|you ignored|you broke|зачем ты|почему ты|ты зачем|ты почему|ты забыл~|" +
		"ты сломал~|ты проигнорировал~|ты не должен|не надо было|не нужно было|надо было|нужно было"},
	// A rule.
	{3, ", never|, always|we never|we always|should never|should always|must never|must always|always use|" +
		"never use|dont ever|do not ever|никогда не|, всегда|мы всегда|всегда использ~|у нас принято|не принято"},
	{3, ", dont|, do not|we dont want|we do not want|i dont want|i do not want|we dont use|we do not use|" +
		"we dont do|we no longer|, avoid|lets avoid|stop using|stop adding|stop doing|stop making|stop writing|" +
		"stop running|stop creating|stop changing|stop asking|stop putting|stop committing|stop pushing|" +
		"не надо|не используй~|не трогай~|не делай~|не пиши~|не добавляй~|не меняй~|не удаляй~|не запускай~|" +
		"не создавай~|не ставь~|не коммить~|не пушь~|не пуш|не правь~|не вызывай~|не клади~|не лезь~|не смей~|" +
		"не оставляй~|не дублируй~|не выдумывай~|не спрашивай~|не редактируй~|не импортируй~|мы не использ~|" +
		"не хочу|, хватит|перестань~|прекрати~|, нельзя|избегай~"},
	{3, "i prefer|id prefer|i * prefer|we prefer|, prefer|i rather|id rather|i would rather|keep in mind|" +
		"have in mind|bear in mind|предпочитаю|предпочитаем|имей в виду|имейте в виду|учти~"},
	// What the agent could not have known.
	{3, "its not * its|it is not * it is|thats why we|that is why we|the reason we|by design|on purpose|intentional~|" +
		"deliberate~|so you remember|you need to know|our convention|our policy|the convention is|the rule is|" +
		"as a rule|так задумано|это специально|это намеренно"},
	// The rest mean little alone.
	{2, ", use|should use|must use|to use * not|we use|we * use * here|lets use|используй~|используем|" +
		"надо использовать|нужно использовать|, пиши|, бери|, делай|, запускай"},
	{2, "instead|rather than|, not|replace * with|а не|вместо"},
	{2, "should not|shouldnt|must not|mustnt|lets not|can we not|we dont|we do not|i dont like|не нужно|" +
		"не должен|не должн~|не стоит|нельзя|не нравится|не нужен|не нужны"},
	{2, "you should|you need to|you must|you have to|you can use|you didnt|you did not|you used|you removed|" +
		"you changed|you deleted|you missed|ты должен|тебе нужно|тебе надо|ты не|ты удалил~|ты использовал~"},
	{1, "should|need to|needs to|must|has to|make sure|ensure|надо|нужно|должен|должн~|обязательно"},
	{1, "^ , but|, no|, actually|, however|wrong|wont work|doesnt work since|bad|, stop|undo|revert~|" +
		"^ , use|why is * used|why do we|why are we|keep it|leave it|^ , но|, нет|, стоп|" +
		"неправильн~|откати~|верни~|опять|снова"},
	{1, "existing|already|convention~|pattern~|consistent~|duplicat~|everywhere|in general|every time|always|" +
		"never|this repo|this project|codebase|у нас|в этом проекте|уже есть|везде|всегда|только"},
	{1, "because|thats why|since|otherwise|, note|fyi|потому что|иначе"},
	{1, "before * commit~|before * push~|before * merg~|after * commit~|whenever|each time|yourself|locally|" +
		"manually|anymore|ever|перед * коммит~|перед * пуш~|каждый раз|вручную"},
	{1, "i want|we want|i think we|we need|we should|we have|we only|хочу|хотим"},
	// What holds for the moment teaches nothing.
	{-2, "for now|this time|yet|for the moment|на этот раз|, пока|пока не|пока что"},
}

// harmless are the phrases that only look like a sign. Each is taken out before signs are looked for.
const harmless = "no problem|no worries|no thanks|no thank you|no idea|no rush|no need|no more|no errors|no changes|" +
	"no luck|no , thanks|no , thats fine|no , its fine|no , thats all|no thats fine|no thats all|no , go ahead|" +
	"never mind|dont worry|do not worry|dont forget|do not forget|dont hesitate|" +
	"dont we|dont you|shouldnt we|shouldnt it|shouldnt the|if we dont|do not hallucinate|dont hallucinate|dont know|dont see|dont think|" +
	"dont understand|dont care|dont mind|not sure|can you|could you|would you mind|did you check|if you|" +
	"why do you think|нет , спасибо|нет , все|не знаю|не понимаю|не забудь|не переживай|не уверен"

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
	weight := 0
	for _, s := range signs {
		if hasAny(text, s.phrases) {
			weight += s.weight
		}
	}
	return weight >= enough
}

const (
	// leastWords is more than a bare "no" or "stop that" has, which say nothing of what is right.
	leastWords = 3
	// A prompt of more prose than this, in characters, is mostly pasted. The user's words stand at its ends.
	longPrompt, promptEnd = 700, 250
	// Of a prompt of more bytes than this, only the first line is read.
	maxPrompt = 16 << 10
)

// ownWords returns a prompt without what was pasted into it: code, quotations, output and documents.
func ownWords(prompt string) string {
	if len(prompt) > maxPrompt {
		prompt, _, _ = strings.Cut(prompt[:maxPrompt], "\n")
	}
	if len(strings.Fields(prompt)) < leastWords {
		return ""
	}
	var lines []string
	for _, line := range markdown.Prose(prompt) {
		line = strings.TrimRight(line, " \t\r")
		if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "## ") {
			break // people type no headings
		}
		if line != "" && !looksPasted(line) {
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

// looksPasted reports whether a line is a quotation, a comment in code, or part of a diff, a table or a log.
func looksPasted(line string) bool {
	if strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t") {
		return true
	}
	line = strings.TrimSpace(line)
	// An editor's or a diff's line numbers come before the marks.
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(line, "0123456789 ")), " ")
	return strings.IndexAny(first, ">+|$<{}⎿⏺❯│") == 0 ||
		strings.HasSuffix(line, ";") || strings.HasSuffix(line, "{") || strings.Count(first, ":") >= 2 ||
		slices.Contains([]string{"//", "/*", "--", "warning:", "fatal:", "hint:", "[warn]", "[error]"}, first) ||
		strings.HasSuffix(first, "error:")
}

// withoutQuotations puts a blank word in place of each text in double quotes.
func withoutQuotations(line string) string {
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "«", `"`, "»", `"`).Replace(line), `"`)
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = "_"
	}
	return strings.Join(parts, " ")
}

// sentences returns a text as lower-case words between single spaces, without apostrophes and
// words of politeness. It starts with "^", each clause with ",", and each sentence ends with ".".
func sentences(text string) string {
	out := []string{"", "^", ","}
	mark := func(marks ...string) {
		if out[len(out)-1] != "," {
			out = append(out, marks...)
		}
	}
	plain := strings.NewReplacer("'", "", "’", "", "ё", "е", ",", ", ", "—", " - ", "...", ". ")
	for line := range strings.Lines(plain.Replace(strings.ToLower(text))) {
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
			case strings.ContainsAny(after, ".!?"):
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
	phrase, anyEnding := strings.CutSuffix(phrase, "~")
	for from := 1; from < len(text); {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		start := from + at
		from = start + len(phrase)
		if text[start-1] == ' ' && (anyEnding || strings.HasPrefix(text[from:], " ")) {
			return from
		}
	}
	return -1
}
