package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
)

type updateArgs struct {
	ID          string   `json:"id"`
	Base        string   `json:"base"`
	Description *string  `json:"description,omitempty"`
	Body        string   `json:"body,omitempty"`
	OldText     string   `json:"old_text,omitempty"`
	NewText     string   `json:"new_text,omitempty"`
	Type        *string  `json:"type,omitempty"`
	Topic       *string  `json:"topic,omitempty"`
	Keywords    []string `json:"keywords,omitempty"`
	When        []string `json:"when,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	Commands    []string `json:"commands,omitempty"`
}

func update(ctx context.Context, m *memory.Memory, in updateArgs) (any, error) {
	keys, err := in.keys()
	if err != nil {
		return nil, err
	}
	changesBody := in.Body+in.OldText+in.NewText != ""
	if len(keys) == 0 && !changesBody {
		return nil, errors.New("no field was given, so there is nothing to change")
	}
	return m.Revise(ctx, in.ID, in.Base, func(old []byte) ([]byte, error) {
		data, err := lesson.Update(old, keys...)
		if err != nil || !changesBody {
			return data, err
		}
		l, err := lesson.Parse(in.ID, data)
		if err != nil {
			return nil, err
		}
		body, err := in.newBody(l.Body)
		if err != nil {
			return nil, err
		}
		return lesson.SetBody(data, body)
	})
}

// keys returns the changes to the header. An empty text or list deletes its key.
func (in updateArgs) keys() (keys []lesson.Change, err error) {
	if in.Description != nil {
		line := textutil.Squeeze(*in.Description)
		if line == "" {
			return nil, memory.ErrNoDescription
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
	list := func(key string, values []string) {
		if values != nil {
			keys = append(keys, lesson.SetList(key, values))
		}
	}
	text("type", in.Type)
	text("topic", in.Topic)
	list("keywords", in.Keywords)
	list("when", in.When)
	list("paths", in.Paths)
	list("commands", in.Commands)
	return keys, nil
}

func (in updateArgs) newBody(old string) (string, error) {
	switch {
	case in.Body != "" && in.OldText+in.NewText != "":
		return "", errors.New("give either body, or old_text and new_text")
	case in.Body != "":
		return unescape(in.Body, old), nil
	case in.OldText == "":
		return strings.TrimLeft(strings.TrimRight(old, "\n")+"\n\n", "\n") + in.NewText, nil
	}
	passage := in.OldText
	if !strings.Contains(old, passage) {
		passage = unescape(passage, old)
	}
	if n := strings.Count(old, passage); n != 1 {
		return "", fmt.Errorf("old_text occurs %d times in the body, and must occur once", n)
	}
	return strings.Replace(old, passage, unescape(in.NewText, passage), 1), nil
}

// unescape takes out of text the escapes that the agent copied from seeing
// original made inert. Any other "&lt;" is the agent's own, and stays.
func unescape(text, original string) string {
	unchanged := map[string][]string{} // the original's lines, by how they were shown
	for line := range strings.SplitSeq(original, "\n") {
		shown := recall.Inert(line)
		unchanged[shown] = append(unchanged[shown], line)
	}
	shown := recall.Inert(original)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if same := unchanged[line]; len(same) > 0 {
			lines[i], unchanged[line] = same[0], same[1:]
			continue
		}
		parts := strings.Split(line, "&lt;")
		lines[i] = parts[0]
		for _, part := range parts[1:] {
			tag := part[:strings.IndexAny(part+" ", " >")]
			if tag != "" && strings.Contains(shown, "&lt;"+tag) && !strings.Contains(original, "&lt;"+tag) {
				lines[i] += "<" + part
			} else {
				lines[i] += "&lt;" + part
			}
		}
	}
	return strings.Join(lines, "\n")
}
