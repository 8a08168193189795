package ask

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/chats"
	"gitmem/internal/graph"
	"gitmem/internal/memory"
	"gitmem/internal/shell"
)

// maxChats is how many conversations one name brings into a graph.
const maxChats = 20

// GraphWithChats is [Graph] with the project's conversations that name any of
// refs, and the entities in them. Conversations are private, so this graph must not be passed on.
func GraphWithChats(ctx context.Context, m *memory.Memory, asOf string, refs ...string) (*graph.Graph, error) {
	g, err := Graph(ctx, m, asOf)
	if err != nil {
		return nil, err
	}
	q := chats.Query{Roots: Roots(m), Limit: maxChats, Phrase: true, PerSession: true}
	if asOf != "" {
		q.Until, err = m.Moment(ctx, asOf)
		if err != nil {
			return nil, err
		}
	}
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref string) bool {
		node, err := g.Find(ref)
		return err == nil && node.Kind == graph.KindLesson
	})
	named, err := readChats(ctx, q, refs)
	if err != nil {
		m.Warn(err) // the lessons still stand
	}
	g.AddChats(named)
	return g, nil
}

func readChats(ctx context.Context, q chats.Query, refs []string) (named []graph.Chat, err error) {
	db, err := chats.OpenToRead(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for _, ref := range refs {
		q.Text = graph.Spelling(ref)
		found, err := db.Search(q)
		if err != nil {
			return nil, err
		}
		for _, hit := range found {
			at := slices.IndexFunc(named, func(t graph.Chat) bool { return t.Session == hit.Session })
			if at < 0 {
				conversation, err := db.Export(hit.Session)
				if err != nil {
					return nil, err
				}
				at = len(named)
				named = append(named, chatOf(conversation))
			}
			// No rule can tell every name of a tool from a word, so the question supplies the kind.
			if !strings.HasPrefix(q.Text, "#") {
				named[at].Entities = append(named[at].Entities, ref)
			}
		}
	}
	return named, nil
}

// chatOf returns a conversation as the graph takes it. Its entities are its folder and the programs that it ran.
func chatOf(c *chats.Conversation) graph.Chat {
	chat := graph.Chat{Session: c.Session.ID, Title: c.Session.Title}
	if filepath.IsAbs(c.Session.Project) {
		chat.Entities = append(chat.Entities, "proj:"+filepath.Base(c.Session.Project))
	}
	var said strings.Builder
	for _, m := range c.Messages {
		if m.Role != chats.RoleTool {
			said.WriteString(m.Text + "\n")
		}
		line, isCommand := m.Command()
		if !isCommand || strings.HasSuffix(line, "…") { // a command that was cut short does not parse
			continue
		}
		for _, command := range shell.Parse(line, "/").Commands {
			program, _, _ := strings.Cut(command, " ")
			if isTool(path.Base(program)) {
				chat.Entities = append(chat.Entities, "tool:"+path.Base(program))
			}
		}
	}
	chat.Text = said.String()
	return chat
}

// isTool reports whether a program is worth a node, which those that every session runs are not.
func isTool(program string) bool {
	const everyday = " cd ls cat echo printf head tail grep rg find sed awk cut tr sort uniq wc tee cp mv rm mkdir " +
		"touch chmod pwd break continue exit open which test true false export set source read sleep kill ps diff " +
		"date sh bash git "
	return len(program) > 1 && program[0] != '-' && !strings.ContainsAny(program, "$*'\"[]…") &&
		!strings.Contains(everyday, " "+program+" ")
}
