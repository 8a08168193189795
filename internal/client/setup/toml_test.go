package setup

import (
	"strings"
	"testing"
)

func FuzzTableComesOutAsItWentIn(f *testing.F) {
	for _, seed := range []string{"", "a = 1", "a = 1\r\n\r\n", "[mcp_servers.other]\ncommand = 'x' # c\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config := &file{wanted: []byte(text), undo: &undo{}}
		if strings.Contains(text, tableHead) || config.addServerTable(`C:\Dev's Tools\gitmem`) != nil {
			return
		}
		if err := config.removeServerTable(); err != nil || string(config.wanted) != text {
			t.Fatalf("got %q (%v), want %q", config.wanted, err, text)
		}
	})
}
