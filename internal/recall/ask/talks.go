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

// maxTalks is how many conversations one name brings into a graph.
const maxTalks = 20

// GraphWithTalks is [Graph] with the project's conversations that name any of
// refs, and the entities in them. It must not be exported.
func GraphWithTalks(ctx context.Context, m *memory.Memory, asOf string, refs ...string) (*graph.Graph, error) {
	g, err := Graph(ctx, m, asOf)
	if err != nil {
		return nil, err
	}
	q := chats.Query{Roots: Roots(m), Limit: maxTalks, Phrase: true, PerSession: true}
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
	talks, err := readTalks(ctx, q, refs)
	if err != nil {
		m.Warn(err) // the lessons still stand
	}
	g.AddChats(talks)
	return g, nil
}

func readTalks(ctx context.Context, q chats.Query, refs []string) (talks []graph.Chat, err error) {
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
			at := slices.IndexFunc(talks, func(t graph.Chat) bool { return t.Session == hit.Session })
			if at < 0 {
				conversation, err := db.Export(hit.Session)
				if err != nil {
					return nil, err
				}
				at = len(talks)
				talks = append(talks, talkOf(conversation))
			}
			// No rule can tell every name of a tool from a word, so the question supplies the kind.
			if !strings.HasPrefix(q.Text, "#") {
				talks[at].Entities = append(talks[at].Entities, ref)
			}
		}
	}
	return talks, nil
}

// talkOf takes the programs that a conversation ran for its tools, and its folder for its project.
func talkOf(c *chats.Conversation) graph.Chat {
	talk := graph.Chat{Session: c.Session.ID, Title: c.Session.Title}
	if filepath.IsAbs(c.Session.Project) {
		talk.Entities = append(talk.Entities, "proj:"+filepath.Base(c.Session.Project))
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
				talk.Entities = append(talk.Entities, "tool:"+path.Base(program))
			}
		}
	}
	talk.Text = said.String()
	return talk
}

// isTool leaves out what every session runs.
func isTool(program string) bool {
	const everyday = " cd ls cat echo printf head tail grep rg find sed awk cut tr sort uniq wc tee cp mv rm mkdir " +
		"touch chmod pwd break continue exit open which test true false export set source read sleep kill ps diff " +
		"date sh bash git "
	return len(program) > 1 && program[0] != '-' && !strings.ContainsAny(program, "$*'\"[]…") &&
		!strings.Contains(everyday, " "+program+" ")
}
