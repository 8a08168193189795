package graph

import (
	"slices"

	"gitmem/internal/lesson"
)

// KindChat is the kind of a conversation's node, whose id is "chat:SESSION".
const KindChat = "chat"

// A Chat is a conversation, for a graph that stays on this machine.
type Chat struct {
	Session, Title string
	Text           string   // what was said, in which entities are found as in a lesson
	Entities       []string // more of them, as "tool:NAME"
}

// AddChats joins each conversation to its own entities, and to those of
// lessons and other conversations that it names in plain words.
func (g *Graph) AddChats(chats []Chat) {
	for _, c := range chats {
		id := KindChat + ":" + c.Session
		g.byID[id] = g.addNode(Node{ID: id, Kind: KindChat, Description: c.Title, Private: true})
		refs := slices.Clone(c.Entities)
		for _, link := range lesson.Links(c.Text) {
			refs = append(refs, link.Target)
		}
		for _, number := range issueNumbers(c.Text) {
			refs = append(refs, "#"+number)
		}
		for _, ref := range refs {
			if kind, name, ok := parseEntity(ref); ok {
				g.addEdge(g.byID[id], g.entity(kind, name), Mentions)
			}
		}
	}
	for _, c := range chats {
		text := fold(c.Text)
		for i, n := range g.nodes {
			if n.Kind != KindLesson && n.Kind != KindChat && n.Kind != kindIssue && names(text, fold(n.spelling())) {
				g.addEdge(g.byID[KindChat+":"+c.Session], i, Mentions)
			}
		}
	}
}
