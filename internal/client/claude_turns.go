package client

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"
	"time"

	"gitmem/internal/fsutil"
)

const (
	// Claude Code writes its transcript every tenth of a second, and a busy machine makes that later.
	claudeLogWait = time.Second
	claudeLogPoll = 20 * time.Millisecond
)

// claudeSameTurn is [Client.SameTurn] for Claude Code. Each block of a model's message is a
// record of the transcript, with the message's id, and a sub-agent has a transcript of its own.
func claudeSameTurn(ctx context.Context, e *Event, earlier Refused) (same, known bool) {
	if e.Call == "" || earlier.First == "" {
		return false, false
	}
	file := e.Transcript
	if e.Agent != "" {
		file = filepath.Join(strings.TrimSuffix(file, ".jsonl"), "subagents", "agent-"+e.Agent+".jsonl")
	}
	ctx, cancel := context.WithTimeout(ctx, claudeLogWait)
	defer cancel()
	for {
		records, err := fsutil.ReadTail(file, turnsTail)
		if err != nil {
			return false, false
		}
		if same, known = inOneMessage(records, earlier.First, e.Call); known {
			return same, true
		}
		select {
		case <-ctx.Done():
			return false, false
		case <-time.After(claudeLogPoll):
		}
	}
}

// inOneMessage reports whether a later call is in the message of an earlier one. That is known
// once the records have the later call, or any part of the next message.
func inOneMessage(records []byte, earlier, later string) (same, known bool) {
	idOf := func(call string) []byte { return []byte(`"id":` + quoted(call)) }
	at := bytes.Index(records, idOf(earlier)) // the record of a later request may repeat it
	if at < 0 {
		return false, false
	}
	message := ""
	for line := range bytes.Lines(records[bytes.LastIndexByte(records[:at], '\n')+1:]) {
		if !bytes.Contains(line, []byte(`"type":"assistant"`)) {
			continue
		}
		r := Part[struct {
			Type    string
			Message struct{ ID string }
		}](line)
		switch {
		case r.Type != "assistant": // or it is only half written
		case message != "" && r.Message.ID != message:
			return false, true
		case bytes.Contains(line, idOf(later)):
			return true, true
		default:
			message = r.Message.ID
		}
	}
	return false, false
}
