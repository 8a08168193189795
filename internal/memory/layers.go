package memory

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
	"gitmem/store"
)

func layerSettings() []LocalSetting {
	return []LocalSetting{
		{Name: "chats.auto", Help: "index conversations after each session (true); for all your projects", check: checkBool},
		{Name: "chats.exclude", Help: "add a folder or glob whose conversations are not indexed; for all your projects"},
		{Name: "embed.url", Help: "an OpenAI-compatible embeddings endpoint, which turns on search by meaning", check: checkHTTP},
		{Name: "embed.model", Help: "the embedding model (nomic-embed-text)"},
		{Name: "embed.minSimilarity", Help: "the least cosine that counts as a match by meaning (0.5)", check: checkFraction},
		{Name: "embed.timeout", Help: "how long a search waits for the endpoint (5s)", check: checkDuration},
		{Name: "embed.recall", Help: "let the prompt hook search by meaning too (false)", check: checkBool},
		{Name: "embed.recallTimeout", Help: "how long the prompt hook waits for the endpoint (300ms)", check: checkDuration},
	}
}

// userWide tells the settings that live in the user's global git config. Any
// project's session indexes the conversations of all, so all must see them.
func userWide(name string) bool { return strings.HasPrefix(name, "chats.") }

func userSetting(ctx context.Context, name string) (string, error) {
	values, err := project.UserSetting(ctx, configPrefix+name)
	return strings.Join(values, ", "), err
}

func setUserSetting(ctx context.Context, name, value string) (err error) {
	folders := name == "chats.exclude"
	if folders && value != "" && value != "~" && !strings.HasPrefix(value, "~/") {
		value, err = filepath.Abs(value)
		if err != nil {
			return err
		}
	}
	return project.SetUserSetting(ctx, configPrefix+name, value, folders)
}

// Duration reads a machine-local setting that is a length of time.
func (m *Memory) Duration(ctx context.Context, name string, unset time.Duration) (time.Duration, error) {
	return parsedSetting(ctx, m, name, unset, parseDuration)
}

// Fraction reads a machine-local setting that is a number from 0 to 1.
func (m *Memory) Fraction(ctx context.Context, name string, unset float64) (float64, error) {
	return parsedSetting(ctx, m, name, unset, parseFraction)
}

func parsedSetting[T any](ctx context.Context, m *Memory, name string, unset T, parse func(string) (T, error)) (T, error) {
	text, err := m.Setting(ctx, name)
	if err != nil || text == "" {
		return unset, err
	}
	value, err := parse(text)
	if err != nil {
		return unset, fmt.Errorf("%s%s: %w", configPrefix, name, err)
	}
	return value, nil
}

func parseFraction(value string) (float64, error) {
	if f, err := strconv.ParseFloat(value, 64); err == nil && f >= 0 && f <= 1 {
		return f, nil
	}
	return 0, fmt.Errorf("%q is not a number from 0 to 1", value)
}

func checkFraction(value string) error {
	_, err := parseFraction(value)
	return err
}

func checkHTTP(value string) error {
	if u, err := url.Parse(value); err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" {
		return nil
	}
	return errors.New("give a URL such as http://localhost:11434/v1")
}

// Session returns the id of the agent session that is using the memory, or "".
func (ws *Workspace) Session() string { return ws.opts.Session }

// Moment returns the time that a date or revision stands for; "" means now.
func (lib *Library) Moment(ctx context.Context, asOf string) (time.Time, error) {
	if asOf == "" {
		return Now(), nil
	}
	at, _, err := lib.moment(ctx, asOf)
	return at, err
}

// ChangeTimes returns when each of the store's lessons last changed, by id, as
// of a date or revision, and that moment itself. "" means now.
func (m *Memory) ChangeTimes(ctx context.Context, asOf string) (changed map[string]time.Time, at time.Time, err error) {
	at, err = m.Moment(ctx, asOf)
	if err != nil {
		return nil, at, err
	}
	commits, err := m.Store.Log(ctx, store.LogFilter{})
	changed = map[string]time.Time{}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			if id, ok := store.LessonID(c.Path); ok && !commit.Time.After(at) && commit.Time.After(changed[id]) {
				changed[id] = commit.Time
			}
		}
	}
	return changed, at, err
}
