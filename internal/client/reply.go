package client

import (
	"encoding/json"
	"io"
	"strings"
)

// A Reply is what to tell the client. The zero Reply is silence, and only one of
// Refusal, Block and Context is sent. It has no way to allow a call, which would
// skip the user's permission prompt.
type Reply struct {
	Context string // for the model
	Refusal string // the call must not run, for this reason
	Block   string // the turn must go on, for this reason
	User    string // for the person
}

// replyShapes says how a client wants each part of a [Reply], as members of a JSON
// object. In them, TEXT stands for that part and EVENT for the event's name.
type replyShapes struct {
	context, refusal, block string
	userKey                 string
}

// Claude Code's shapes, which several clients follow. Add no key to them: Codex
// discards a reply that has one it does not know.
const (
	forEvent        = `"hookSpecificOutput":{"hookEventName":EVENT,`
	standardContext = forEvent + `"additionalContext":TEXT}`
	standardRefusal = forEvent + `"permissionDecision":"deny","permissionDecisionReason":TEXT}`
	standardBlock   = `"decision":"block","reason":TEXT`
	standardUserKey = "systemMessage"
)

// WriteReply writes the reply to an event, or nothing for silence.
func (c *Client) WriteReply(out io.Writer, e *Event, r Reply) error {
	if r == (Reply{}) {
		return nil
	}
	shapes := c.replies
	if e.Kind == DoctorProbe {
		shapes.userKey = standardUserKey
	}
	var shape, text string
	switch {
	case r.Refusal != "":
		shape, text = shapes.refusal, r.Refusal
	case r.Block != "":
		shape, text = shapes.block, r.Block
	case r.Context != "":
		shape, text = shapes.context, r.Context
	}
	var members []string
	if key := quoted(shapes.userKey); r.User != "" && !strings.Contains(shape, key) {
		members = append(members, key+":"+quoted(r.User))
	}
	if shape != "" {
		members = append(members, strings.NewReplacer("EVENT", quoted(e.Name), "TEXT", quoted(text)).Replace(shape))
	}
	_, err := io.WriteString(out, "{"+strings.Join(members, ",")+"}\n")
	return err
}

// quoted returns a text as a JSON string.
func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string cannot fail
	return strings.TrimSuffix(out.String(), "\n")
}
