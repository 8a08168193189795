package codex

import (
	"strings"
	"testing"

	"gitmem/internal/client/settings"
)

func FuzzTableComesOutAsItWentIn(f *testing.F) {
	for _, seed := range []string{"", "a = 1", "a = 1\r\n\r\n", "[mcp_servers.other]\ncommand = 'x' # c\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config := &settings.File{Name: configFile, Found: []byte(text), Wanted: []byte(text), Undo: &settings.Undo{}}
		p := &settings.Plan{Files: []*settings.File{config}}
		if strings.Contains(text, tableHead) || addServer(p, `C:\Dev's Tools\gitmem`) != nil {
			return
		}
		if err := removeServer(p); err != nil || string(config.Wanted) != text {
			t.Fatalf("got %q (%v), want %q", config.Wanted, err, text)
		}
	})
}
