package claude

import (
	"slices"
	"strings"

	"gitmem/internal/client"
)

// A message typed while the model works is queued. If it waits for the next
// turn it is dequeued and becomes a user record. If the turn takes it in, it is
// removed: then older clients have its text only in the enqueue record, and newer
// ones also in the remove record or in an attachment.
func followQueue(t *client.Transcript, r *record) []client.Record {
	text := r.Content.Text()
	if r.Operation == "enqueue" {
		t.Queue = append(t.Queue[max(0, len(t.Queue)-maxQueued):], text)
		return nil
	}
	if text == "" && len(t.Queue) > 0 {
		text = t.Queue[0]
	}
	if at := slices.Index(t.Queue, text); at >= 0 {
		t.Queue = slices.Delete(t.Queue, at, at+1)
	}
	if r.Operation == "popAll" {
		t.Queue = nil // taken back for editing
	}
	if r.Operation != "remove" || r.Reason != "" && !strings.Contains(r.Reason, "absorbed") {
		return nil
	}
	return midTurn(t, r, text)
}

const maxQueued = 16

// midTurn gives a message that was typed in mid-turn, unless a record of another type just did.
func midTurn(t *client.Transcript, r *record, text string) []client.Record {
	digest := client.Digest(text)
	if at := slices.IndexFunc(t.MidTurn, func(seen string) bool { return strings.HasPrefix(seen, digest) && seen != digest+r.Type }); at >= 0 {
		t.MidTurn = slices.Delete(slices.Clone(t.MidTurn), at, at+1)
		return nil
	}
	t.MidTurn = append(t.MidTurn[max(0, len(t.MidTurn)-maxQueued):], digest+r.Type)
	return []client.Record{client.Said(r.UUID, "user", text)}
}
