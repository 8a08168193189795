package chats

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestCompressedTranscript(t *testing.T) {
	plain := `{"type":"session_meta","timestamp":"2026-03-01T10:00:00Z","payload":{"id":"r1","cwd":"/home/dev/project"}}` + "\n" +
		`{"type":"response_item","payload":{"type":"message","role":"user","content":"the invoice export stalls"}}` + "\n"
	packed := string(must(zstd.NewWriter(nil)).EncodeAll([]byte(plain), nil))
	r := newRig(t)
	r.append("old.jsonl.zst", packed)
	r.append("cut.jsonl.zst", packed[:len(packed)/2])
	r.append("foreign.jsonl", `{"some":"log"}`+"\n", "plain text\n")
	for range 2 {
		problems := strings.Join(r.index().Problems, "\n")
		if !strings.Contains(problems, "cut.jsonl.zst") || !strings.Contains(problems, "foreign.jsonl") || strings.Contains(problems, "old.jsonl") {
			t.Errorf("the problems are %q", problems)
		}
	}
	r.append("old.jsonl", plain) // as when the session is resumed
	r.index()
	r.want(Query{Text: "invoice"}, "the invoice export stalls")
}

func TestMessagesTypedInMidTurn(t *testing.T) {
	line := func(fields string) string {
		return `{"sessionId":"s","cwd":"/home/dev/project","timestamp":"2026-03-01T10:00:00Z",` + fields + "}\n"
	}
	queue := func(operation, content string) string {
		return line(fmt.Sprintf(`"type":"queue-operation","operation":%q,"content":%q`, operation, content))
	}
	r := newRig(t)
	r.append("s.jsonl", queue("enqueue", "tidy up"), queue("dequeue", ""), line(`"type":"user","uuid":"1","message":{"content":"tidy up"}`),
		queue("enqueue", "keep the coupons"))
	r.index()
	r.append("s.jsonl", queue("remove", ""),
		queue("enqueue", "and the index"), queue("remove", "and the index"),
		line(`"type":"attachment","uuid":"2","attachment":{"type":"queued_command","prompt":"and the index"}`),
		queue("enqueue", "never mind"), queue("popAll", "never mind"))
	r.index()
	var got []string
	for _, m := range must(r.Export("s")).Messages {
		got = append(got, m.Text)
	}
	if want := []string{"tidy up", "keep the coupons", "and the index"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTitleIsNoMarkup(t *testing.T) {
	const clear = "<command-name>/clear</command-name>\n<command-args></command-args>"
	for want, texts := range map[string][]string{
		"speed it up":       {"", clear, "<bash-input>ls</bash-input>", "<ide_opened_file>a.go</ide_opened_file>\nspeed it up"},
		"/plan the export":  {"<command-message>plan</command-message><command-name>/plan</command-name><command-args>the export</command-args>"},
		"/clear":            {clear, "<bash-stdout>cut off"},
		"<div> is too wide": {"<div> is too wide"},
	} {
		if got := titleOf(texts); got != want {
			t.Errorf("the title of %q is %q", texts, got)
		}
	}
}

func FuzzTitle(f *testing.F) {
	f.Add("<a-b x>c</a-b><user_query>d")
	f.Fuzz(func(t *testing.T, text string) {
		if title := titleOf([]string{text}); strings.Contains(title, "\n") {
			t.Errorf("%q gives %q", text, title)
		}
	})
}
