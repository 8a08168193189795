package chats

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const titleBytes = 100

// A Message is one turn of a conversation, or one tool call or result. Search
// and Timeline fill Snippet; Get fills Text.
type Message struct {
	ID      string    `json:"id"`
	Session string    `json:"session"`
	Snippet string    `json:"snippet,omitempty"`
	Text    string    `json:"text,omitempty"`
	Role    string    `json:"role"`
	Time    time.Time `json:"time"`
	Client  string    `json:"client"`
	Project string    `json:"project"`
	Agent   string    `json:"agent,omitempty"` // set for a sub-agent
	Tokens  int       `json:"tokens"`          // roughly what Get would cost

	n      int64
	size   int
	origin string
}

// messages returns the messages that where selects, with the first chars
// characters of their text.
func (db *DB) messages(chars int, where string, args ...any) ([]Message, error) {
	found, err := collect(db.sql, func(m *Message) []any {
		return []any{&m.n, &m.ID, &m.origin, &m.Agent, &m.Role, &m.Text, &m.size, &m.Session, &m.Client, &m.Project}
	}, `SELECT m.n, m.id, m.origin, m.agent, m.role, substr(m.text, 1, ?), octet_length(m.text), s.id, s.client, f.path
		FROM messages m CROSS JOIN sessions s ON s.n = m.session CROSS JOIN folders f ON f.n = s.folder WHERE `+where,
		append([]any{chars}, args...)...)
	for i := range found {
		found[i].Time, found[i].Tokens = timeOf(found[i].n), (found[i].size+3)/4
	}
	return found, err
}

const wholeText = math.MaxInt32

func timeOf(n int64) time.Time { return time.Unix(n>>timeShift, 0).UTC() }

// resolve finds the row of a table whose id is ref or the only one to start
// with it.
func (db *DB) resolve(table, ref string) (int64, error) {
	type row struct {
		n  int64
		id string
	}
	kind := strings.TrimSuffix(table, "s")
	rows, err := collect(db.sql, func(r *row) []any { return []any{&r.n, &r.id} },
		`SELECT n, id FROM `+table+` WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 2`, ref)
	switch {
	case err != nil:
		return 0, err
	case len(rows) == 0 || ref == "":
		return 0, fmt.Errorf("%s %q: %w", kind, ref, ErrNotFound)
	case len(rows) > 1 && rows[0].id != ref:
		return 0, fmt.Errorf("%q starts more than one %s id, such as %s and %s", ref, kind, rows[0].id, rows[1].id)
	}
	return rows[0].n, nil
}

// Get returns messages in full, in the order asked for. Here and elsewhere an
// id may be shortened to a unique prefix.
func (db *DB) Get(ids ...string) ([]Message, error) {
	all := []Message{}
	for _, id := range ids {
		n, err := db.resolve("messages", id)
		if err != nil {
			return nil, err
		}
		found, err := db.messages(wholeText, `m.n = ?`, n)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// Timeline returns a message with up to around others on each side, in order.
func (db *DB) Timeline(id string, around int) ([]Message, error) {
	n, err := db.resolve("messages", id)
	if err != nil {
		return nil, err
	}
	const thread = `(m.session, m.agent) = (SELECT session, agent FROM messages WHERE n = ?2) AND m.seq `
	const centre = ` (SELECT seq FROM messages WHERE n = ?2) ORDER BY m.seq `
	before, err := db.messages(8*snippetBytes, thread+"<"+centre+"DESC LIMIT ?3", n, max(0, around))
	if err != nil {
		return nil, err
	}
	after, err := db.messages(8*snippetBytes, thread+">="+centre+"LIMIT ?3 + 1", n, max(0, around))
	slices.Reverse(before)
	all := slices.Concat(before, after)
	for i := range all {
		all[i].Snippet, all[i].Text = oneLine(all[i].Text, 2*snippetBytes), ""
	}
	return all, err
}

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
	found, err := collect(db.sql, func(s *Session) []any {
		return []any{&s.ID, &s.Client, &s.Project, &s.Branch, &s.first, &s.last, &s.Messages, &s.Title, &s.prompts}
	}, `SELECT s.id, s.client, f.path, s.branch, min(m.n), max(m.n) AS last, count(*), s.title,
			(SELECT json_group_array(prompt) FROM (SELECT substr(text, 1, 4000) AS prompt FROM messages
				WHERE session = s.n AND role = 'user' ORDER BY agent, seq LIMIT 12))
		FROM sessions s CROSS JOIN folders f ON f.n = s.folder CROSS JOIN messages m ON m.session = s.n WHERE `+where, args...)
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
	all, err := loadFolders(db.sql)
	if err != nil {
		return nil, err
	}
	if q.Limit <= 0 {
		q.Limit = DefaultLimit
	}
	return db.sessions(`(? OR s.folder IN `+inList+`) AND s.folder NOT IN `+inList+` GROUP BY s.n HAVING last >= ? ORDER BY last DESC LIMIT ?`,
		len(q.Roots) == 0, list(foldersIn(all, spellings(q.Roots))), list(foldersIn(all, db.exclude)), firstNumber(q.Since), q.Limit)
}

// inList is the right side of an IN whose argument was made by list.
const inList = `(SELECT value FROM json_each(?))`

func list(numbers []int64) string {
	data, _ := json.Marshal(numbers) // numbers always encode
	return string(data)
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
	n, err := db.resolve("sessions", session)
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
	messages, err := db.messages(wholeText, `m.session = ? ORDER BY m.agent, m.seq`, n)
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
