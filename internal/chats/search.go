package chats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

const (
	// DefaultDays is how far back a search looks unless told otherwise.
	DefaultDays = 90
	// DefaultLimit is the number of hits for a Query without a Limit.
	DefaultLimit = 10

	// Only the newest matches are ranked, which keeps a search for a common word quick.
	maxRanked     = 400
	snippetLength = 200
	maxTerms      = 64 // the bits of a termSet
	maxLoose      = 8  // words; the expression for most of them grows as two to that power
)

// A Query is a search. Its zero fields narrow nothing.
type Query struct {
	Text  string    // plain words, all required; never FTS5 syntax
	Roots []string  // the project's folders; subfolders and worktrees count
	Since time.Time // see DaysAgo
	Until time.Time
	Limit int // zero for DefaultLimit
	// Loose settles for most of the words when no message has them all.
	Loose bool
	// Phrase requires the words as written and in order, in any case.
	Phrase bool
	// PerSession gives only the best hit of each session.
	PerSession bool
}

// DaysAgo returns the Since for a number of days, where 0 means all time.
func DaysAgo(days int) time.Time {
	if days <= 0 {
		return time.Time{}
	}
	return time.Now().AddDate(0, 0, -min(days, 100_000))
}

// Search returns snippets of the best matching messages.
func (db *DB) Search(q Query) ([]Message, error) {
	q.Limit = cmp.Or(q.Limit, DefaultLimit)
	found, err := db.matches(q)
	r := newRanker(q.Text)
	r.sort(found)
	fold := func(text string) string { return strings.ToLower(textutil.Squeeze(text)) }
	if q.Phrase {
		found = slices.DeleteFunc(found, func(m Message) bool { return !strings.Contains(fold(m.Text), fold(q.Text)) })
	}
	found = textutil.UniqueBy(found, func(m Message) string {
		if q.PerSession {
			return m.Session
		}
		return m.fingerprint // a forked session repeats its parent's messages
	})
	found = found[:min(len(found), q.Limit)]
	for i, m := range found {
		found[i].Snippet, found[i].Text = r.snippet(m.Text), ""
	}
	return found, err
}

// matches returns the newest messages that have the query's words.
func (db *DB) matches(q Query) ([]Message, error) {
	wanted := expressions(q.Text)
	if q.Loose {
		wanted = wanted[:min(len(wanted), maxLoose)]
	}
	inside, hidden, err := db.scope(q)
	if err != nil || len(wanted) == 0 || len(q.Roots) > 0 && len(inside) == 0 {
		return []Message{}, err
	}
	scope, end := inFolders("AND", inside)+inFolders("NOT", hidden), int64(math.MaxInt64)
	if !q.Until.IsZero() {
		end = firstNumber(q.Until.Add(time.Second))
	}
	for need := len(wanted); ; need-- {
		found, err := db.messages(`m.n IN (
			SELECT rowid FROM terms WHERE terms MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?
		) ORDER BY m.n DESC`, "("+atLeast(need, wanted)+")"+scope, firstNumber(q.Since), end, max(maxRanked, q.Limit))
		if err != nil || len(found) > 0 || !q.Loose || 2*(need-1) <= len(wanted) {
			return found, err
		}
	}
}

// scope returns the numbers of the folders in a query's roots, and of those that are excluded.
func (db *DB) scope(q Query) (inside, hidden []int64, err error) {
	inside, err = db.foldersIn(q.Roots)
	if err == nil {
		hidden, err = db.foldersIn(db.exclude)
	}
	return inside, hidden, err
}

// inFolders writes an FTS5 operator and an expression for any of some folders, or "" for none.
func inFolders(operator string, numbers []int64) string {
	if len(numbers) == 0 {
		return ""
	}
	tokens := make([]string, len(numbers))
	for i, n := range numbers {
		tokens[i] = fmt.Sprintf(`"@%d"`, n)
	}
	return " " + operator + " (" + strings.Join(tokens, " OR ") + ")"
}

// expressions returns an FTS5 expression for each word of a query. An
// identifier is found by its parts or whole, so "GitHub" finds "github" and
// "rate-limit" finds "rate limit".
func expressions(query string) []string {
	var all []string
	for word := range words.Split(query) {
		var parts []string
		whole := ""
		for _, term := range words.Analyze(word) {
			if quoted := `"` + token(term.Text) + `"`; term.Whole {
				whole = quoted
			} else if len(parts) < maxTerms {
				parts = append(parts, quoted)
			}
		}
		either := slices.DeleteFunc([]string{strings.Join(parts, " AND "), whole}, func(s string) bool { return s == "" })
		if one := "(" + strings.Join(either, " OR ") + ")"; len(either) > 0 && !slices.Contains(all, one) {
			all = append(all, one)
		}
		if len(all) == maxTerms {
			break
		}
	}
	return all
}

// atLeast writes an FTS5 expression for any need of the wanted expressions.
func atLeast(need int, wanted []string) string {
	if need == len(wanted) {
		return strings.Join(wanted, " AND ")
	}
	with := wanted[0]
	if need > 1 {
		with += " AND (" + atLeast(need-1, wanted[1:]) + ")"
	}
	return with + " OR " + atLeast(need, wanted[1:])
}
