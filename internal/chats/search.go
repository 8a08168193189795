package chats

import (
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

	// Only the newest matches are ranked, by the start of their text. That
	// keeps a search for a common word as quick as one for a rare word.
	maxRanked    = 400
	rankedChars  = 3000
	snippetBytes = 200
	maxTerms     = 64 // the bits of a uint64
	maxLoose     = 8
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
	if q.Limit <= 0 {
		q.Limit = DefaultLimit
	}
	r := ranker{stemmer: stemmer{}}
	r.terms = r.distinct(q.Text)
	r.terms = r.terms[:min(len(r.terms), maxTerms)]
	wanted := expressions(q.Text)
	if q.Loose {
		wanted = wanted[:min(len(wanted), maxLoose)]
	}
	scope, inScope, err := db.scope(q.Roots)
	if err != nil || !inScope || len(wanted) == 0 {
		return []Message{}, err
	}
	end := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		end = firstNumber(q.Until.Add(time.Second))
	}
	var found []Message
	for need := len(wanted); ; need-- {
		found, err = db.messages(rankedChars, `m.n IN (
			SELECT rowid FROM terms WHERE terms MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?) ORDER BY m.n DESC`,
			"("+atLeast(need, wanted)+")"+scope, firstNumber(q.Since), end, max(maxRanked, q.Limit))
		if err != nil {
			return nil, err
		}
		if len(found) > 0 || !q.Loose || 2*(need-1) <= len(wanted) {
			break
		}
	}
	r.sort(found)
	return db.pick(found, q, &r)
}

// scope returns the clauses that keep a match inside roots and outside the
// excluded folders, or false if nothing was ever indexed in roots.
func (db *DB) scope(roots []string) (clauses string, ok bool, err error) {
	all, err := loadFolders(db.sql)
	if err != nil {
		return "", false, err
	}
	anyOf := func(numbers []int64) string {
		tokens := make([]string, len(numbers))
		for i, n := range numbers {
			tokens[i] = fmt.Sprintf(`"@%d"`, n)
		}
		return "(" + strings.Join(tokens, " OR ") + ")"
	}
	if len(roots) > 0 {
		inside := foldersIn(all, spellings(roots))
		if len(inside) == 0 {
			return "", false, nil
		}
		clauses = " AND " + anyOf(inside)
	}
	if hidden := foldersIn(all, db.exclude); len(hidden) > 0 {
		clauses += " NOT " + anyOf(hidden)
	}
	return clauses, true, nil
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
		if e := "(" + strings.Join(either, " OR ") + ")"; len(either) > 0 && len(all) < maxTerms && !slices.Contains(all, e) {
			all = append(all, e)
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

// pick takes the hits from the ranked matches and gives them snippets.
func (db *DB) pick(ranked []Message, q Query, r *ranker) ([]Message, error) {
	hits := []Message{}
	seen := map[string]bool{}
	for _, m := range ranked {
		if len(hits) == q.Limit {
			break
		}
		key := m.origin // a forked session repeats its parent's messages
		if q.PerSession {
			key = m.Session
		}
		if seen[key] {
			continue
		}
		if m.size > len(m.Text) {
			if err := db.sql.QueryRow(`SELECT text FROM messages WHERE n = ?`, m.n).Scan(&m.Text); err != nil {
				return nil, err
			}
		}
		if q.Phrase && !strings.Contains(fold(m.Text), fold(q.Text)) {
			continue
		}
		seen[key] = true
		m.Snippet, m.Text = r.snippet(m.Text), ""
		hits = append(hits, m)
	}
	return hits, nil
}

func fold(text string) string { return strings.ToLower(textutil.Squeeze(text)) }
