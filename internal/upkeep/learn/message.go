package learn

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

// A message is a commit's message without its ceremony.
type message struct {
	kind       string // of a conventional subject, such as "fix"; else empty
	scope      string // likewise, such as "lint"
	subject    string
	paragraphs []string // prose, each on one line
	parts      int      // how many commits were squashed into it
}

var (
	conventional = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[^\pL\pN]*([A-Za-z]+)(?:\(([^)]*)\))?!?: +`)
	})
	ticket = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[?[A-Z]+-\d+\]?:? +|(?: *\(#\d+\))+$`)
	})
)

func parseSubject(line string) message {
	m := message{subject: ticket().ReplaceAllString(strings.TrimSpace(line), "")}
	if match := conventional().FindStringSubmatch(m.subject); match != nil && isCommitKind(strings.ToLower(match[1])) {
		m.kind, m.scope = strings.ToLower(match[1]), match[2]
		m.subject = ticket().ReplaceAllString(m.subject[len(match[0]):], "")
	}
	return m
}

func isCommitKind(word string) bool {
	const kinds = " fix bugfix hotfix bug revert feat feature chore docs doc test tests style refactor perf build ci " +
		"release wip "
	return strings.Contains(kinds, " "+word+" ")
}

const (
	// maxMessage bounds the work on a message into which a log was pasted.
	maxMessage = 16 << 10
	// The items of a list stay together up to this many bytes.
	shortParagraph = 200
)

// readBody keeps a body's prose, and drops trailers, code, tables, checklists
// and the parts that only say what was tested.
func (m *message) readBody(body string) {
	var paragraph []string
	end := func() {
		if text := strings.Join(paragraph, " "); text != "" {
			m.paragraphs = append(m.paragraphs, text)
		}
		paragraph = nil
	}
	body = body[:min(len(body), maxMessage)]
	skipping := false
	for l := range markdown.Lines(body, markdown.Fences(body)) {
		line := strings.TrimSpace(l.Text)
		lower := strings.ToLower(line)
		switch {
		case l.Code != nil:
			end()
		case strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "##"):
			end()
			skipping = textutil.ContainsAny(lower, "test", "verif", "validation", "checklist", "summary by",
				"screenshot")
			if textutil.ContainsAny(lower, "cause", "причин") {
				paragraph = []string{"Cause:"}
			}
		case line == "" && len(paragraph) == 1 && strings.HasSuffix(paragraph[0], ":"):
		case skipping || isCeremony(line, lower):
			end()
		case strings.HasPrefix(line, "* ") && parseSubject(line[2:]).kind != "":
			end()
			m.parts++
		case strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* "):
			if len(strings.Join(paragraph, " ")) > shortParagraph {
				end()
			}
			paragraph = append(paragraph, line)
		default:
			paragraph = append(paragraph, line)
		}
	}
	end()
}

func isCeremony(line, lower string) bool {
	key, value, _ := strings.Cut(line, ": ")
	trailer := value != "" && strings.Contains(key, "-") && !strings.Contains(key, " ") && unicode.IsUpper(rune(key[0]))
	for _, start := range [...]string{
		"|", "<", "- [ ]", "- [x]", "http", "co-authored-by", "(cherry picked", "reverts ", "* revert ",
	} {
		if strings.HasPrefix(lower, start) {
			return true
		}
	}
	namesIssue := textutil.ContainsAny(lower, "closes #", "fixes #", "resolves #", "refs ", "refs:")
	if namesIssue && len(strings.Fields(line)) <= 4 {
		return true
	}
	return trailer || strings.Trim(line, "-=_*") == "" || strings.Contains(lower, "generated with")
}

func (m message) isFix() bool {
	if m.kind != "" {
		return strings.Contains(m.kind, "fix") || m.kind == "bug"
	}
	subject := " " + strings.ToLower(m.subject)
	return textutil.ContainsAny(subject, " fix", " hotfix", " bugfix", " prevent", " avoid", " stop ", " don't ",
		" do not ", " never ", " work around", " workaround", " correct ", " repair", " resolve", " guard ", " исправ",
		" почин", " фикс")
}

// isChore reports whether a fix is tidying, from which nothing follows.
func (m message) isChore() bool {
	return m.isTidying() || textutil.ContainsAny(" "+strings.ToLower(m.subject), "review", " feedback", " comments",
		" findings", " merge conflict", " bump", " nit", "version packages", "[release]")
}

// explains scores how far a paragraph gives a cause, and one that would surprise the next person.
func explains(paragraph string) float64 {
	text := " " + strings.ToLower(paragraph)
	cause := 0.0
	if textutil.ContainsAny(text, "root cause", " cause:", "the cause", "turns out", "turned out", "the problem was",
		"the problem is", "the issue was", "the bug was", "the culprit", "причина") {
		cause += 1.5
	}
	if textutil.ContainsAny(text, " because ", " caused", " causes ", " causing ", " due to ", " led to ", " leads to ",
		" resulted in ", " resulting in ", "потому что", "из-за", "так как", "приводил") {
		cause++
	}
	if textutil.ContainsAny(text, ", so ", "; so ", "— so ", " since ", " otherwise ", " which made ", " which meant ",
		" which broke ", " meaning ", " therefore ", "поэтому", "иначе") {
		cause += 0.7
	}
	if cause == 0 {
		return 0
	}
	surprise := 0.0
	for _, phrases := range [...][]string{
		{" silently", " unexpected", " surprising", " undocumented", " quirk", " молча"},
		{" does not support", " doesn't support", " ignores ", " rejects ", " requires ", " treats ", " strips ",
			" defaults to", " by default", " only accepts", " only supports", " не поддерживает"},
		{" must ", " cannot ", " can't ", " нельзя"},
		{" on windows", " on macos", " on linux", " in production", " in ci", " safari", " firefox", " upstream",
			" docker"},
		{" race ", " deadlock", " leak", " corrupt", " data loss", " hang", " crash", " гонк"},
	} {
		if textutil.ContainsAny(text, phrases...) {
			surprise += 0.5
		}
	}
	return min(cause, 2) + surprise
}
