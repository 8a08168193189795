package memory

import (
	"context"
	"errors"
	"fmt"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// A Revision changes some fields of a lesson. Nil fields stay as they are.
type Revision struct {
	Description, Type, Topic  *string
	Keywords, Paths, Commands []string
	// Body makes the new body from that of the base version.
	Body func(old string) (string, error)
}

// Revise is [Memory.Edit] for callers that know fields and not files: it
// applies r to the version that base names, and merges that with the present.
func (w *Memory) Revise(ctx context.Context, ref, base string, r Revision) (Written, error) {
	r.Paths = w.patternsFrom(ctx, "", r.Paths)
	keys, err := r.keys()
	if err != nil {
		return Written{}, err
	}
	if len(keys) == 0 && r.Body == nil {
		return Written{}, errors.New("no field was given, so there is nothing to change")
	}
	hash, err := w.Store.ResolveBlob(ctx, base)
	if err != nil {
		return Written{}, err
	}
	old, err := w.Store.Blob(hash)
	if err != nil {
		return Written{}, err
	}
	data, err := lesson.Update(old, keys...)
	if err != nil {
		return Written{}, err
	}
	if r.Body != nil {
		data, err = reviseBody(ref, data, r.Body)
		if err != nil {
			return Written{}, err
		}
	}
	if err := w.pauseRewrite(ctx, ref, old, data); err != nil {
		return Written{}, err
	}
	return w.Edit(ctx, ref, hash, data)
}

func (r Revision) keys() (keys []lesson.Change, err error) {
	if r.Description != nil {
		line := textutil.Squeeze(*r.Description)
		if line == "" {
			return nil, errors.New("a lesson needs a description")
		}
		keys = append(keys, lesson.Set("description", line))
	}
	text := func(key string, value *string) {
		if value != nil && *value == "" {
			keys = append(keys, lesson.Delete(key))
		} else if value != nil {
			keys = append(keys, lesson.Set(key, *value))
		}
	}
	text("type", r.Type)
	text("topic", r.Topic)
	if r.Keywords != nil {
		keys = append(keys, lesson.SetList("keywords", r.Keywords))
	}
	if r.Paths != nil {
		keys = append(keys, lesson.SetList("paths", r.Paths))
	}
	if r.Commands != nil {
		keys = append(keys, lesson.SetList("commands", r.Commands))
	}
	for _, pattern := range r.Paths {
		if err := glob.CheckListed(pattern); err != nil {
			return nil, fmt.Errorf("path %q: %w", pattern, err)
		}
	}
	return keys, checkCommands(r.Commands)
}

func reviseBody(id string, data []byte, revise func(string) (string, error)) ([]byte, error) {
	l, err := lesson.Parse(id, data)
	if err != nil {
		return nil, err
	}
	body, err := revise(l.Body)
	if err != nil {
		return nil, err
	}
	return lesson.SetBody(data, body)
}
