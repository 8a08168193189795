package ask

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

// A route is where a question's wording points, and what it is about.
type route struct {
	sources []Source
	history bool   // of the graph it wants a timeline
	subject string // the question without its phrasings; "" if no word of substance is left
}

// A phrasing is a way of asking that points to a source.
type phrasing struct {
	source  Source
	history bool
	pattern *regexp.Regexp
}

// phrasings are tried in order, and each takes its words out of the question. One
// without a source only does that. "~" stands for any ending.
var phrasings = sync.OnceValue(func() []phrasing {
	of := func(source Source, history bool, phrases ...string) phrasing {
		either := strings.NewReplacer(" ", `\s+`, "~", `\pL*`, "е", "[её]").Replace(strings.Join(phrases, "|"))
		// Not \b, which knows only ASCII and would match inside "chat-server".
		return phrasing{source, history, regexp.MustCompile(`(?i)(?:^|[\s,])(?:` + either + `)(?:$|[\s,?!]|\.$)`)}
	}
	return []phrasing{
		of(FromJournal, false,
			"where (?:did|have|had) (?:i|we|you) (?:stop~|leave off|left off|get to)",
			"(?:i|we|you) (?:left off|stopped)", "where (?:was i|were we)",
			"what (?:was i|were we|were you) (?:doing|working on)", "(?:last|previous|latest) session", "recap",
			"what did (?:i|we|you) (?:do|work on|change) (?:yesterday|today|last(?: time)?)", "what(?:'s| is) left",
			"(?:где|на чем)(?: (?:я|мы|ты))? (?:останов~|закончил~)", "(?:прошл~|последн~|предыдущ~) сесси~",
			"над чем(?: (?:я|мы|ты))? работал~", "что(?: (?:я|мы|ты))? с?делал~ (?:вчера|сегодня)", "что осталось"),
		of(FromConversations, false,
			"discuss(?:ed)?", "(?:talk|talked|spoke|chatted) about",
			"did (?:i|we|you) (?:ever )?(?:say|mention|try|do|fix|solve|handle)",
			"(?:i|we|you) (?:said|mentioned|tried)", "last time",
			"(?:past|earlier|previous|our|which) (?:conversation|chat)s?", "обсужда~", "обсудил~", "говорил~",
			"упоминал~", "пробовал~", "(?:в )?прошлый раз", "разговор~", "переписк~",
			"(?:что|как) (?:я|мы|ты) (?:с?делал|чинил|починил|исправ)~"),
		of(FromGraph, true,
			"(?:history|timeline|evolution) of", "replaced", "replaces", "supersede[sd]",
			"(?:changed?|evolved?) over time", "истори[яю]", "хронологи~", "замени(?:л|ло|ла|ли)",
			"как (?:из|по)?менял~"),
		of(FromGraph, false,
			"(?:connected|related|linked)(?: (?:to|with))?", "(?:connects|relates|links) to", "depends? on",
			"(?:path|link|connection|relation(?:ship)?) (?:from|between)", "who(?: is|'s)", "связан~", "связь", "связи",
			"завис[ия]т", "ссыла~", "кто так~"),
		of("", false,
			"(?:do|did) (?:we|i|you) (?:know|decide|learn)", "tell me", "remind me", "what happened",
			"(?:мы )?(?:знаем|решили)", "известно", "расскажи", "напомни", "насчет", "по поводу"),
	}
})

// maxPhrased is how much of each end of a long question is read for phrasings, in bytes. The rest is pasted.
const maxPhrased = 2000

func routeOf(question string) (r route) {
	parts := []string{question}
	if len(question) > 2*maxPhrased {
		start := strings.LastIndexAny(question[:maxPhrased], " \n") + 1
		end := len(question) - maxPhrased
		end += max(0, strings.IndexAny(question[end:], " \n"))
		parts = []string{question[:start], question[start:end], question[end:]}
	}
	for _, p := range phrasings() {
		parts[0] = r.take(p, parts[0])
		if last := len(parts) - 1; last > 0 {
			parts[last] = r.take(p, parts[last])
		}
	}
	subject := textutil.Squeeze(strings.Join(parts, ""))
	for word := range words.Split(subject) {
		if len(words.Analyze(word)) > 0 {
			r.subject = subject
			break
		}
	}
	return r
}

// take follows a phrasing if a text has it, and returns the text without it.
func (r *route) take(p phrasing, text string) string {
	if !p.pattern.MatchString(text) {
		return text
	}
	r.history = r.history || p.history
	if p.source != "" && !slices.Contains(r.sources, p.source) {
		r.sources = append(r.sources, p.source)
	}
	// Twice, because phrasings side by side share the space between them.
	return p.pattern.ReplaceAllString(p.pattern.ReplaceAllString(text, " "), " ")
}
