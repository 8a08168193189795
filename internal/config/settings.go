package config

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/project"
)

// A Home is where `gitmem config` keeps a setting.
type Home int

const (
	// InStore is the git config of the store's own repository.
	InStore Home = iota
	// InUserConfig is the user's global git config, for what all projects share.
	InUserConfig
	// InRemote is a git remote of the store. Such a setting has no field in Machine.
	InRemote
)

// A Setting describes one machine setting.
type Setting struct {
	Name, Help string
	Home       Home

	field func(*Machine) any // a pointer, whose type says how a value is read
	check func(string) error // for text
}

// Settings lists the machine settings.
func Settings() []Setting {
	return []Setting{
		{Name: "remote", Home: InRemote, Help: "a dedicated repository for shared lessons, or none; by default the project's remote"},
		{Name: "branch", Home: InRemote, Help: "the remote branch of shared lessons"},
		{Name: "privateRemote", Home: InRemote, Help: "a repository of your own for `sync --private`"},
		{Name: "privateBranch", Home: InRemote, Help: "the remote branch of private lessons"},
		{Name: "autoSync", field: func(m *Machine) any { return &m.AutoSync },
			Help: "sync in the background when a session starts and ends (false)"},
		{Name: "syncTimeout", field: func(m *Machine) any { return &m.SyncTimeout },
			Help: "the deadline of a sync (2m; 30s for an automatic one)"},
		{Name: "chats.auto", Home: InUserConfig, field: func(m *Machine) any { return &m.Chats.Auto },
			Help: "index conversations after each session (true); for all your projects"},
		{Name: "chats.exclude", Home: InUserConfig, field: func(m *Machine) any { return &m.Chats.Exclude },
			Help: "add a folder or glob whose conversations are not indexed; for all your projects"},
		{Name: "embed.local", field: func(m *Machine) any { return &m.Embed.Local }, check: checkAbsolute,
			Help: "the folder of the model for search by meaning, as `embed --local` sets it"},
		{Name: "embed.url", field: func(m *Machine) any { return &m.Embed.URL }, check: checkHTTP,
			Help: "an OpenAI-compatible embeddings endpoint, for search by meaning without embed.local"},
		{Name: "embed.model", field: func(m *Machine) any { return &m.Embed.Model },
			Help: "the endpoint's model (nomic-embed-text)"},
		{Name: "embed.minSimilarity", field: func(m *Machine) any { return &m.Embed.MinSimilarity },
			Help: "the least cosine that counts as a match by meaning (measured for each model)"},
		{Name: "embed.timeout", field: func(m *Machine) any { return &m.Embed.Timeout },
			Help: "how long a search waits for the endpoint (5s)"},
		{Name: "embed.recall", field: func(m *Machine) any { return &m.Embed.Recall },
			Help: "let the prompt hook search by meaning too (true with embed.local, else false)"},
		{Name: "embed.recallTimeout", field: func(m *Machine) any { return &m.Embed.RecallTimeout },
			Help: "how long the prompt hook waits for the endpoint (300ms)"},
	}
}

// Find looks a setting up by name, whatever its case and punctuation.
func Find(name string) (Setting, bool) {
	plain := strings.NewReplacer(".", "", "-", "", "_", "").Replace
	for _, s := range Settings() {
		if strings.EqualFold(plain(s.Name), plain(strings.TrimPrefix(name, Section))) {
			return s, true
		}
	}
	return Setting{}, false
}

// Check reports whether the setting can take a value. "" unsets, and always can.
func (s Setting) Check(value string) error {
	if s.field == nil {
		return nil
	}
	if err := s.assign(Defaults(), value); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

// SetForUser writes the setting to the user's global git config; "" unsets it.
// A list of folders keeps the values that it has.
func (s Setting) SetForUser(ctx context.Context, value string) (err error) {
	if s.isList() && value != "" && value != "~" && !strings.HasPrefix(value, "~/") {
		value, err = filepath.Abs(value)
		if err != nil {
			return err
		}
	}
	return project.SetUserSetting(ctx, Section+s.Name, value, s.isList())
}

func (s Setting) isList() bool {
	_, is := s.field(&Machine{}).(*[]string)
	return is
}

func (s Setting) assign(m *Machine, value string) error {
	if _, isBool := s.field(m).(*bool); value == "" && !isBool {
		return nil
	}
	switch field := s.field(m).(type) {
	case *bool:
		return parseBool(value, field)
	case *time.Duration:
		return parseDuration(value, field)
	case *float64:
		return parseFraction(value, field)
	case *[]string:
		*field = append(*field, value)
	case *string:
		*field = value
		if s.check != nil {
			return s.check(value)
		}
	}
	return nil
}

func parseBool(value string, into *bool) error {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		*into = true
	case "false", "no", "off", "0", "":
		*into = false
	default:
		return fmt.Errorf("%q is neither true nor false", value)
	}
	return nil
}

func parseDuration(value string, into *time.Duration) error {
	if seconds, err := strconv.Atoi(value); err == nil {
		value = strconv.Itoa(seconds) + "s"
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return fmt.Errorf("%q is not a length of time such as 30s or 2m", value)
	}
	*into = d
	return nil
}

func parseFraction(value string, into *float64) error {
	if f, err := strconv.ParseFloat(value, 64); err == nil && f >= 0 && f <= 1 {
		*into = f
		return nil
	}
	return fmt.Errorf("%q is not a number from 0 to 1", value)
}

func checkAbsolute(value string) error {
	if !filepath.IsAbs(value) {
		return errors.New("give an absolute path, or run `gitmem embed --local FOLDER`")
	}
	return nil
}

func checkHTTP(value string) error {
	if u, err := url.Parse(value); err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" {
		return nil
	}
	return errors.New("give a URL such as http://localhost:11434/v1")
}
