package client

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestDeeplyNestedRecordIsDamagedAndAWideOneIsNot(t *testing.T) {
	const start = `{"type":"user","message":{"content":"hello"},"more":`
	if _, err := parseClaude(&Transcript{}, []byte(start+strings.Repeat("[", 8<<20))); err == nil {
		t.Error("a record that nests without end was read")
	}
	records, err := parseClaude(&Transcript{}, []byte(start+"["+strings.Repeat("{},", 50_000)+"{}]}"))
	if err != nil || len(records) != 1 || records[0].Text != "hello" {
		t.Errorf("a wide record gave %v, %v", records, err)
	}
}

// Forgotten messages are known by a hash of their text, so it must not depend on the decoder.
func FuzzDecodeRecordGivesTheStandardText(f *testing.F) {
	for _, seed := range []string{`"a\nb\u00e9"`, `"\ud83d\ude00 \ud83d x \ude00\ud83d\u0041"`, "\"caf\xe9\"", `"\/"`, `"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want struct{ Text string }
		line := []byte(`{"text":` + text + `}`)
		err := decodeRecord(line, &got)
		if json.Unmarshal(line, &want) == nil && (err != nil || got != want) {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	})
}
