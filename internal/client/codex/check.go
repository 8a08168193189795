package codex

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"gitmem/internal/client"
	"gitmem/internal/client/settings"
	"gitmem/internal/fsutil"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

// config is the part of a config.toml that decides whether hooks run.
type config struct {
	Features struct{ Hooks *bool }
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	}
	Hooks struct{ State map[string]approval }
}

type approval struct {
	Enabled *bool
	Hash    string `toml:"trusted_hash"`
}

func readConfig(path string) (text string, c config) {
	data, _ := fsutil.ReadTracked(path)
	text = textutil.FromBytes(data)
	_ = toml.Unmarshal([]byte(text), &c) // a broken file approves nothing
	return text, c
}

func check(p *project.Project) client.Checkup {
	text, local := readConfig(filepath.Join(p.Root, configFile))
	_, user := readConfig(filepath.Join(home(), "config.toml"))
	var result client.Checkup
	result.Server, _, _ = readServer(text)
	if on := cmp.Or(local.Features.Hooks, user.Features.Hooks); on != nil && !*on {
		result.DisabledBy = "features.hooks"
	}
	var unapproved, stale []string
	file := settings.Peek(p.Root, hooksFile)
	for _, h := range file.FindHooks(settings.IsGitmemHook) {
		switch a := user.approvalOf(p, h); {
		case a.Enabled != nil && !*a.Enabled:
			result.DisabledBy = "enabled = false under hooks.state"
		case a.Hash == "":
			unapproved = append(unapproved, h.Event)
		case a.Hash != hashOf(file, h):
			stale = append(stale, h.Event)
		}
	}
	switch {
	case len(unapproved) > 0:
		result.Untrusted = "has no record that you trust the hooks for " + strings.Join(unapproved, ", ")
	case len(stale) > 0:
		result.Untrusted = "skips the hooks for " + strings.Join(stale, ", ") + ", which have changed since you approved them"
	case cmp.Or(user.Projects[p.Root].Trust, user.Projects[p.MainRoot()].Trust) != "trusted":
		result.Untrusted = "has no record that you trust this project"
	}
	return result
}

func (c config) approvalOf(p *project.Project, h settings.FoundHook) approval {
	return cmp.Or(c.Hooks.State[approvalKey(p.Root, h)], c.Hooks.State[approvalKey(p.MainRoot(), h)])
}

// approvalKey names a handler by its file, its event and its place there.
func approvalKey(root string, h settings.FoundHook) string {
	return filepath.Join(root, hooksFile) + ":" + snakeCase(h.Event) + ":" + h.Path[2] + ":" + h.Path[len(h.Path)-1]
}

// hashOf is what Codex stores when a person approves a hook: the SHA-256 of its
// JSON with defaults filled in and keys in order.
func hashOf(file settings.JSON, h settings.FoundHook) string {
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
	}{snakeCase(h.Event), []handler{run}, h.Matcher})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

func snakeCase(name string) string {
	var out []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out = append(out, '_')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}
