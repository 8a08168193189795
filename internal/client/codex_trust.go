package client

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/fsutil"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// A codexConfig is the part of a config.toml that decides whether hooks run.
type codexConfig struct {
	Features struct{ Hooks *bool }
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	}
	Hooks struct{ State map[string]codexApproval }
}

type codexApproval struct {
	Enabled *bool
	Hash    string `toml:"trusted_hash"`
}

func readCodexConfig(path string) (config codexConfig) {
	data, _ := fsutil.ReadTracked(path)
	_ = toml.Unmarshal([]byte(textutil.FromBytes(data)), &config) // a broken file approves nothing
	return config
}

// checkCodex looks for the user's trust in the project, and approval of each hook as it is now.
func checkCodex(c *Client, p *project.Project) (result Checkup) {
	local := readCodexConfig(filepath.Join(p.Root, c.Setup.Server.File))
	user := readCodexConfig(filepath.Join(c.Home(), "config.toml"))
	if on := cmp.Or(local.Features.Hooks, user.Features.Hooks); on != nil && !*on {
		result.DisabledBy = "features.hooks"
	}
	var unapproved, changed []string
	file := jsonedit.Read(p.Root, c.Setup.HooksFile)
	for _, h := range FindHooks(file, IsGitmemHook) {
		// An approval names a handler by its file, its event and its place there.
		event := strings.Join(wordsOf(h.Event), "_")
		key := func(root string) string {
			return filepath.Join(root, c.Setup.HooksFile) + ":" + event + ":" + h.Path[2] + ":" + h.Path[len(h.Path)-1]
		}
		switch a := cmp.Or(user.Hooks.State[key(p.Root)], user.Hooks.State[key(p.MainRoot())]); {
		case a.Enabled != nil && !*a.Enabled:
			result.DisabledBy = "enabled = false under hooks.state"
		case a.Hash == "":
			unapproved = append(unapproved, h.Event)
		case a.Hash != codexHash(file, h, event):
			changed = append(changed, h.Event)
		}
	}
	switch {
	case len(unapproved) > 0:
		result.Untrusted = "has no record that you trust the hooks for " + strings.Join(unapproved, ", ")
	case len(changed) > 0:
		result.Untrusted = "skips the hooks for " + strings.Join(changed, ", ") +
			", which have changed since you approved them"
	case cmp.Or(user.Projects[p.Root].Trust, user.Projects[p.MainRoot()].Trust) != "trusted":
		result.Untrusted = "has no record that you trust this project"
	}
	return result
}

// codexHash is what Codex stores when a person approves a hook: the SHA-256 of its
// JSON with defaults filled in and keys in order.
func codexHash(file *jsonedit.Doc, h FoundHook, event string) string {
	type handler struct {
		Async   bool   `json:"async"`
		Command string `json:"command"`
		Status  string `json:"statusMessage,omitempty"`
		Timeout int    `json:"timeout"`
		Type    string `json:"type"`
	}
	run := handler{Timeout: 600}
	file.Decode(&run, h.Path...)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // cannot fail
		Event   string    `json:"event_name"`
		Hooks   []handler `json:"hooks"`
		Matcher string    `json:"matcher,omitempty"`
	}{event, []handler{run}, h.Matcher})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}
