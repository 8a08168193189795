package templates

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/textutil"
	"gitmem/rules"
)

// A catalogue file is a series of messages, each an "[id]" line followed by its
// text. "{name}" in the text is a placeholder. Lines before the first id are
// comments.
var (
	//go:embed messages/en.txt
	english string
	//go:embed messages/ru.txt
	russian string
	//go:embed messages/mcp.txt
	mcp string
	//go:embed messages/examples.txt
	examples string
)

// MCP returns what the MCP server tells a client about itself, a tool ("search") or an argument
// ("search.limit"), filled in as by [Messages.Text]. It is "" for an unknown id.
func MCP(id string, namesAndValues ...any) string { return fill(lookup(mcp, id), namesAndValues) }

// Examples returns the lines that a command's help ends with, such as those of
// "rules check". The program's own are under "gitmem".
func Examples(command string) string { return lookup(examples, command) }

// Messages is the catalogue in one language, with a project's replacements.
type Messages struct {
	catalogue string
	replaced  map[string]rules.Message
}

// MessagesFor returns the catalogue that the settings choose.
func MessagesFor(settings *rules.Settings) Messages {
	if settings.Language == "ru" {
		return Messages{russian, settings.Messages}
	}
	return Messages{english, settings.Messages}
}

// Text returns a message with its placeholders filled from alternating names
// and values. A value cannot end a line, and is never searched for placeholders of its own.
func (m Messages) Text(id string, namesAndValues ...any) string {
	message := lookup(m.catalogue, id)
	if replacement, ok := m.replaced[id]; ok && unknownPlaceholder(id, replacement.Text) == "" {
		message = replacement.Text
	}
	return fill(message, namesAndValues)
}

func fill(message string, namesAndValues []any) string {
	pairs := make([]string, len(namesAndValues))
	for i, value := range namesAndValues {
		pairs[i] = textutil.OneLine(fmt.Sprint(value))
		if i%2 == 0 {
			pairs[i] = "{" + pairs[i] + "}"
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// MaxListed keeps a list in a message short enough to read.
const MaxListed = 12

// List joins names, and counts those past the first few.
func (m Messages) List(names []string) string {
	switch {
	case len(names) == 0:
		return m.Text("word.none")
	case len(names) > MaxListed:
		return fmt.Sprintf("%s (+%d)", strings.Join(names[:MaxListed], ", "), len(names)-MaxListed)
	}
	return strings.Join(names, ", ")
}

// lookup returns one message. It searches the text as it is, which spares a hook from parsing it.
func lookup(catalogue, id string) string {
	_, rest, _ := strings.Cut(catalogue, "\n["+id+"]\n")
	text, _, _ := strings.Cut(rest, "\n\n[")
	return strings.TrimSpace(text)
}

func idsOf(catalogue string) (ids []string) {
	for _, entry := range strings.Split(catalogue, "\n\n[")[1:] {
		id, _, _ := strings.Cut(entry, "]\n")
		ids = append(ids, id)
	}
	return ids
}

func placeholders(text string) (names []string) {
	for _, piece := range strings.Split(text, "{")[1:] {
		name, _, closed := strings.Cut(piece, "}")
		if closed && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func unknownPlaceholder(id, text string) string {
	known := placeholders(lookup(english, id))
	for _, name := range placeholders(text) {
		if !slices.Contains(known, name) {
			return name
		}
	}
	return ""
}

// CheckMessages finds replacements with an unknown id or placeholder. The
// catalogue's own text is used in their place.
func CheckMessages(set *rules.Set) (problems []rules.Problem) {
	for _, id := range slices.Sorted(maps.Keys(set.Settings.Messages)) {
		replacement := set.Settings.Messages[id]
		var problem, hint string
		if lookup(english, id) == "" {
			problem, hint = fmt.Sprintf("there is no message %q", id), textutil.DidYouMean(id, idsOf(english))
		} else if name := unknownPlaceholder(id, replacement.Text); name != "" {
			problem, hint = fmt.Sprintf("message %q has no placeholder {%s}", id, name), "it has none"
			if known := placeholders(lookup(english, id)); len(known) > 0 {
				hint = "it has {" + strings.Join(known, "}, {") + "}"
			}
		}
		if problem != "" {
			problems = append(problems, set.ProblemAt(replacement.Position, problem, hint))
		}
	}
	return problems
}
