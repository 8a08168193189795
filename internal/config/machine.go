// Package config holds what belongs to this machine and its user: settings and
// folders.
//
// Settings are git config keys. They choose URLs, so no file that arrives by
// clone or sync can set them. To add one, give it a field in [Machine] and a row
// in [Settings].
package config

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/project"
)

// Section starts the git config key of every setting.
const Section = "gitmem."

// Machine is this machine's settings. A value that cannot be read leaves the
// default in place; ask [Machine.Err] about the settings that you use.
type Machine struct {
	AutoSync    bool
	SyncTimeout time.Duration // zero for none
	Chats       Chats
	Embed       Embed

	text     map[string]string // as written, by name
	problems []problem
	readErr  error
}

// Chats governs the index of conversations.
type Chats struct {
	Auto    bool
	Exclude []string
}

// Embed governs search by meaning.
type Embed struct {
	Local         string // a model's folder; it wins over URL
	URL, Model    string
	MinSimilarity float64 // negative if unset
	Timeout       time.Duration
	Recall        bool // unless it is set, only with a local model, so that no prompt is sent unasked
	RecallTimeout time.Duration
}

type problem struct {
	name string
	err  error
}

// Defaults returns the settings of a machine that has set nothing.
func Defaults() *Machine {
	return &Machine{
		SyncTimeout: 2 * time.Minute,
		Chats:       Chats{Auto: true},
		Embed:       Embed{MinSimilarity: -1, Timeout: 5 * time.Second, RecallTimeout: 300 * time.Millisecond},
		text:        map[string]string{},
	}
}

// Read returns the settings for a store and its project, which may be nil. It
// asks git only if a config file has changed since the answer cached in state.
func Read(ctx context.Context, p *project.Project, storeDir string, state local.Dir) *Machine {
	entries, err := project.Settings(ctx, Section, p, storeDir, state)
	m := parse(entries)
	m.readErr = err
	return m
}

// ReadForUser returns the settings as the current folder sees them, which need
// not be in a project. It runs git.
func ReadForUser(ctx context.Context) *Machine { return Read(ctx, nil, "", "") }

func parse(entries []git.Setting) *Machine {
	m := Defaults()
	for _, s := range Settings() {
		var values []string
		for _, entry := range entries {
			if strings.EqualFold(entry.Key, Section+s.Name) {
				values = append(values, entry.Value)
			}
		}
		if len(values) == 0 || s.field == nil {
			continue
		}
		if !s.isList() {
			values = values[len(values)-1:]
		}
		m.text[s.Name] = strings.Join(values, ", ")
		for _, value := range values {
			if err := s.assign(m, value); err != nil {
				m.problems = append(m.problems, problem{s.Name, fmt.Errorf("%s%s: %w", Section, s.Name, err)})
			}
		}
	}
	if _, chosen := m.text["embed.recall"]; !chosen {
		m.Embed.Recall = m.Embed.Local != ""
	}
	return m
}

// Text returns a setting as the user wrote it, or "" if it is unset.
func (m *Machine) Text(name string) string { return m.text[name] }

// Err reports that git's configuration could not be read, or that a setting
// whose name starts with one of the prefixes has a bad value.
func (m *Machine) Err(prefixes ...string) error {
	errs := []error{m.readErr}
	for _, p := range m.problems {
		for _, prefix := range prefixes {
			if strings.HasPrefix(p.name, prefix) {
				errs = append(errs, p.err)
			}
		}
	}
	return errors.Join(errs...)
}
