package session

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"gitmem/internal/local"
)

// A Call names a call of gitmem itself by its arguments, as a [local.Claim] does. The hook before
// it claims it for the session, since gitmem's server or command may be told of another one, or of none.
type Call string

// ToolCall names a call of one of gitmem's MCP tools, however the JSON of its arguments is laid out.
func ToolCall(arguments []byte) Call {
	fields := map[string]any{}
	_ = json.Unmarshal(arguments, &fields) // a call may have none
	canonical, _ := json.Marshal(fields)
	return Call("tool:" + local.Digest(string(canonical)))
}

// CommandCall names a gitmem command, given its program and arguments. It goes by
// the arguments' letters and digits alone, which no quoting changes.
func CommandCall(words []string) Call {
	parts := strings.FieldsFunc(strings.Join(words[1:], ""), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return Call("command:" + local.Digest(strings.Join(parts, "")))
}

// Claim says that a session is about to make the call.
func (c Call) Claim(d local.Dir, session string) error {
	return d.Claim(local.Claim{On: string(c), Session: session})
}

// callWait allows for a permission prompt between the hook and the call.
const callWait = time.Hour

// Take returns the session that last claimed the call, or "", and releases that claim.
func (c Call) Take(d local.Dir) string {
	claims := d.Claims().On(string(c), callWait)
	if len(claims) == 0 {
		return ""
	}
	_ = d.Release(claims[0]) // it would expire anyway
	return claims[0].Session
}
