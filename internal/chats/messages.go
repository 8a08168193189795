package chats

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/textutil"
)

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

	n           int64
	fingerprint string // the same for its copy in a forked session
}

// shellTools are the names that the clients' transcripts give to a tool that runs a command.
var shellTools = []string{"Bash", "PowerShell", "Shell", "shell", "shell_command", "exec_command", "run_shell_command"}

// Command returns what a message ran, if it is a call of a shell tool.
func (m Message) Command() (string, bool) {
	tool, command, ok := strings.Cut(m.Text, ": ")
	// "bash: x: command not found" is output.
	isShell := slices.Contains(shellTools, tool) || tool == "bash" && !strings.Contains(command, ": ")
	return command, ok && isShell && m.Role == RoleTool
}

// IsOutput reports whether a message is from a tool, and is not the call of a shell.
func (m Message) IsOutput() bool {
	_, isCommand := m.Command()
	return m.Role == RoleTool && !isCommand
}

// firstNumber returns the lowest number of a message at a time, and timeOf the time of a number; see schema.
func firstNumber(at time.Time) int64 { return max(0, at.Unix()) << timeShift }
func timeOf(n int64) time.Time       { return time.Unix(n>>timeShift, 0).UTC() }

// messages returns the messages that where selects.
func (db *DB) messages(where string, args ...any) ([]Message, error) {
	found, err := collect(db, func(m *Message) []any {
		return []any{&m.n, &m.ID, &m.fingerprint, &m.Agent, &m.Role, &m.Text, &m.Session, &m.Client, &m.Project}
	}, `SELECT m.n, m.id, m.origin, m.agent, m.role, m.text, s.id, s.client, f.path
		FROM messages m CROSS JOIN sessions s ON s.n = m.session CROSS JOIN folders f ON f.n = s.folder
		WHERE `+where, args...)
	for i, m := range found {
		found[i].Time, found[i].Tokens = timeOf(m.n), (len(m.Text)+3)/4
	}
	return found, err
}

// resolve returns the number of the "message" or "session" whose id is ref, or the only one to start with it.
func (db *DB) resolve(kind, ref string) (int64, error) {
	type row struct {
		n  int64
		id string
	}
	rows, err := collect(db, func(r *row) []any { return []any{&r.n, &r.id} },
		`SELECT n, id FROM `+kind+`s WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 2`, ref)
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
		n, err := db.resolve("message", id)
		if err != nil {
			return nil, err
		}
		found, err := db.messages(`m.n = ?`, n)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// Timeline returns a message with up to around others of its thread on each side, in order.
func (db *DB) Timeline(id string, around int) ([]Message, error) {
	n, err := db.resolve("message", id)
	if err != nil {
		return nil, err
	}
	all, err := db.messages(`m.n IN (
		WITH thread AS (SELECT t.n, row_number() OVER (ORDER BY t.seq) AS place
			FROM messages centre JOIN messages t USING (session, agent) WHERE centre.n = ?1)
		SELECT n FROM thread WHERE abs(place - (SELECT place FROM thread WHERE n = ?1)) <= ?2
	) ORDER BY m.seq`, n, around)
	for i, m := range all {
		all[i].Snippet, all[i].Text = textutil.Shorten(m.Text, 2*snippetLength), ""
	}
	return all, err
}
