package chats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// A Session is one conversation, its sub-agents included.
type Session struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"` // the client's, or else the first prompt
	Client   string    `json:"client"`
	Project  string    `json:"project"`
	Branch   string    `json:"branch,omitempty"`
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended"`
	Messages int       `json:"messages"`

	first, last int64
	prompts     string // the first few, as JSON
}

func (db *DB) sessions(where string, args ...any) ([]Session, error) {
	found, err := collect(db, func(s *Session) []any {
		return []any{&s.ID, &s.Client, &s.Project, &s.Branch, &s.first, &s.last, &s.Messages, &s.Title, &s.prompts}
	}, `SELECT s.id, s.client, f.path, s.branch, min(m.n), max(m.n) AS last, count(*), s.title,
			(SELECT json_group_array(prompt) FROM (SELECT substr(text, 1, 4000) AS prompt FROM messages
				WHERE session = s.n AND role = 'user' ORDER BY agent, seq LIMIT 12))
		FROM sessions s CROSS JOIN folders f ON f.n = s.folder CROSS JOIN messages m ON m.session = s.n
		WHERE `+where, args...)
	for i := range found {
		s := &found[i]
		var prompts []string
		_ = json.Unmarshal([]byte(s.prompts), &prompts) // SQLite wrote it
		s.Title = titleOf(append([]string{s.Title}, prompts...))
		s.Started, s.Ended, s.prompts = timeOf(s.first), timeOf(s.last), ""
	}
	return found, err
}

// Sessions lists conversations, latest first. Of the query it reads Roots,
// Since and Limit.
func (db *DB) Sessions(q Query) ([]Session, error) {
	inside, hidden, err := db.scope(q)
	if err != nil {
		return nil, err
	}
	return db.sessions(`(? OR s.folder IN `+inList+`) AND s.folder NOT IN `+inList+`
		GROUP BY s.n HAVING last >= ? ORDER BY last DESC LIMIT ?`,
		len(q.Roots) == 0, list(inside), list(hidden), firstNumber(q.Since), cmp.Or(q.Limit, DefaultLimit))
}

// A Conversation is a session with the full text of its messages: the main
// thread, then each sub-agent's.
type Conversation struct {
	Session  Session   `json:"session"`
	Messages []Message `json:"messages"`
}

// Export returns a whole session from the database alone, so it works after
// the client has deleted the transcript.
func (db *DB) Export(session string) (*Conversation, error) {
	n, err := db.resolve("session", session)
	if err != nil {
		return nil, err
	}
	found, err := db.sessions(`s.n = ? GROUP BY s.n`, n)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("session %q: %w", session, ErrNotFound)
	}
	messages, err := db.messages(`m.session = ? ORDER BY m.agent, m.seq`, n)
	return &Conversation{found[0], messages}, err
}

// Markdown writes the conversation for people to read.
func (c *Conversation) Markdown() string {
	w, s := new(strings.Builder), c.Session
	fmt.Fprintf(w, "# %s\n\n- Session: %s\n- Client: %s\n- Project: %s\n", s.Title, s.ID, s.Client, s.Project)
	if s.Branch != "" {
		fmt.Fprintf(w, "- Branch: %s\n", s.Branch)
	}
	agent := ""
	for _, m := range c.Messages {
		if m.Agent != agent {
			agent = m.Agent
			fmt.Fprintf(w, "\n# Sub-agent %s\n", agent)
		}
		if m.Role == RoleTool { // indented, which no output can break out of
			m.Text = "    " + strings.ReplaceAll(m.Text, "\n", "\n    ")
		}
		fmt.Fprintf(w, "\n## %s, %s (%s)\n\n%s\n", m.Role, m.Time.Format(time.RFC3339), m.ID, m.Text)
	}
	return w.String()
}

// Stats describes the whole database.
type Stats struct {
	Path     string         `json:"path,omitempty"`
	Bytes    int64          `json:"bytes"`
	Files    int            `json:"files"`
	Sessions int            `json:"sessions"`
	Messages int            `json:"messages"`
	Projects int            `json:"projects"`
	Clients  map[string]int `json:"clients"` // sessions of each
	First    time.Time      `json:"first,omitzero"`
	Last     time.Time      `json:"last,omitzero"`
	Skipped  Skipped        `json:"skipped"`
}

// Empty reports whether no message is stored.
func (db *DB) Empty() (empty bool, err error) {
	err = db.sql.QueryRow(`SELECT NOT EXISTS (SELECT 1 FROM messages)`).Scan(&empty)
	return empty, err
}

// Stats counts what the database holds.
func (db *DB) Stats() (Stats, error) {
	s := Stats{Path: db.path, Clients: map[string]int{}}
	var first, last int64
	err := db.sql.QueryRow(`SELECT (SELECT count(*) FROM messages), (SELECT count(DISTINCT folder) FROM sessions),
		coalesce((SELECT min(n) FROM messages), 0), coalesce((SELECT max(n) FROM messages), 0)`,
	).Scan(&s.Messages, &s.Projects, &first, &last)
	if err != nil {
		return s, fmt.Errorf("read conversations: %w", err)
	}
	if s.Messages > 0 {
		s.First, s.Last = timeOf(first), timeOf(last)
	}
	if info, err := os.Stat(db.path); err == nil {
		s.Bytes = info.Size()
	}
	clients, err := collect(db, column[string], `SELECT client FROM sessions`)
	if err != nil {
		return s, err
	}
	for _, client := range clients {
		s.Sessions++
		s.Clients[client]++
	}
	cursors, err := db.cursors()
	for _, c := range cursors {
		s.Files++
		s.Skipped.add(c.Skipped)
	}
	return s, err
}
