package store

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/git"
)

// The trailers of every commit. The change id ties together the two commits of
// a write that touched both histories, and orders writes within one second.
const (
	sessionTrailer = "Gitmem-Session"
	clientTrailer  = "Gitmem-Client"
	changeTrailer  = "Gitmem-Change"
	actionTrailer  = "Gitmem-Action"
	draftTrailer   = "Gitmem-Draft"
	noSession      = "none"
)

// unattendedSigning is how long a hook waits for a signature.
const unattendedSigning = 3 * time.Second

// A draft is a commit yet to be made.
type draft struct {
	base    string            // the commit whose files are edited
	parents []string          // base alone if nil
	blobs   map[string]string // path to new version; "" deletes
	content [][]byte          // the versions that the repository may lack
	message string
	author  []string // GIT_AUTHOR_* variables, when replaying a commit
}

func (d *draft) set(path string, data []byte) {
	d.link(path, formatOf(d.base).blob(data))
	d.content = append(d.content, data)
}

func (d *draft) link(path, blob string) {
	if d.blobs == nil {
		d.blobs = map[string]string{}
	}
	d.blobs[path] = blob
}

// write stores a draft as a commit without moving any branch. If the draft
// changes nothing and is no merge, write returns its parent instead.
func (s *Store) write(ctx context.Context, h *history, d draft) (string, error) {
	if d.parents == nil {
		if len(d.blobs) == 0 {
			return d.base, nil
		}
		d.parents = []string{d.base}
	}
	p := newPack(formatOf(d.base))
	top, err := h.editTree(p, d.base, d.blobs)
	if err != nil {
		return "", err
	}
	if len(d.parents) == 1 {
		if changes, err := h.diff(d.parents[0], top); err != nil || len(changes) == 0 {
			return d.parents[0], err
		}
	}
	for _, data := range d.content {
		p.add(blobObject, data)
	}
	if err := p.store(ctx, h); err != nil {
		return "", err
	}
	return s.commitTree(ctx, h, top, d)
}

func (s *Store) commitTree(ctx context.Context, h *history, top string, d draft) (string, error) {
	settings, err := s.settings(ctx)
	if err != nil {
		return "", err
	}
	runner := h.git.With(d.author...)
	runner.Config = slices.Concat(runner.Config, identity(settings))
	args := []string{"commit-tree", top}
	for _, parent := range d.parents {
		args = append(args, "-p", parent)
	}
	if git.True(lastValue(settings, "commit.gpgsign")) && !s.cannotSign.Load() {
		signing := ctx
		if s.opts.Unattended {
			var cancel context.CancelFunc
			signing, cancel = context.WithTimeout(ctx, unattendedSigning)
			defer cancel()
		}
		out, err := runner.Run(signing, []byte(d.message), append(args, "-S")...)
		if err == nil {
			return strings.TrimSpace(string(out)), nil
		}
		// A lesson without a signature is better than no lesson.
		s.cannotSign.Store(true)
		s.warn(fmt.Errorf("committed without a signature: %w", err))
	}
	out, err := runner.Run(ctx, []byte(d.message), append(args, "--no-gpg-sign")...)
	return strings.TrimSpace(string(out)), err
}

// identity picks the settings that say who commits and how they sign. It starts
// with defaults, for a user who has set none.
func identity(settings []git.Setting) []git.Setting {
	picked := []git.Setting{
		{Key: "user.name", Value: "gitmem"},
		{Key: "user.email", Value: cmp.Or(os.Getenv("EMAIL"), "gitmem@localhost")},
		{Key: "i18n.commitEncoding", Value: "UTF-8"},
	}
	for _, setting := range settings {
		if setting.Value != "" && hasAnyPrefix(setting.Key, "user.", "author.", "committer.", "gpg.") {
			picked = append(picked, setting)
		}
	}
	return picked
}

// A signature is what the trailers say of one write.
type signature struct {
	session, client, change string
	action                  Action
	draft                   bool
}

func (s *Store) sign() signature {
	return signature{s.opts.Session, s.opts.Client, strconv.FormatInt(time.Now().UnixNano(), 16), ActionWrite, false}
}

func (g signature) message(subject string) string {
	message := fmt.Sprintf("%s\n\n%s: %s\n%s: %s\n%s: %s\n", oneLine(subject),
		sessionTrailer, cmp.Or(oneLine(g.session), noSession), clientTrailer, cmp.Or(oneLine(g.client), "cli"), changeTrailer, g.change)
	// The first commit has no action, since it must be the same in every release.
	if g.action != "" {
		message = strings.Replace(message, "\n\n", "\n\n"+skipBuilds+"\n", 1) // early, as CircleCI reads only the start
		message += actionTrailer + ": " + oneLine(string(g.action)) + "\n"
	}
	if g.draft {
		message += draftTrailer + ": true\n"
	}
	return message
}

// oneLine keeps a value from adding lines or field separators to a commit message.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' }), " ")
}
