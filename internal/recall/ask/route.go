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

func routeOf(question string) route {
	r := route{subject: question}
	for _, p := range phrasings() {
		if !p.pattern.MatchString(r.subject) {
			continue
		}
		// Twice, because phrasings side by side share the space between them.
		r.subject = p.pattern.ReplaceAllString(p.pattern.ReplaceAllString(r.subject, " "), " ")
		r.history = r.history || p.history
		if p.source != "" && !slices.Contains(r.sources, p.source) {
			r.sources = append(r.sources, p.source)
		}
	}
	r.subject = textutil.Squeeze(r.subject)
	if len(words.Terms(r.subject)) == 0 {
		r.subject = ""
	}
	return r
}
