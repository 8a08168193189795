package graph

import (
	"slices"

	"gitmem/internal/lesson"
)

// KindChat is the kind of a conversation's node, whose id is "chat:SESSION".
const KindChat = "chat"

// A Talk is a conversation, for a graph that stays on this machine.
type Talk struct {
	Session, Title string
	Text           string   // what was said, in which entities are found as in a lesson
	Entities       []string // more of them, as "tool:NAME"
}

// connectTalks joins each conversation to its own entities, and to those of
// lessons and other conversations that it names in plain words.
func (b *builder) connectTalks(talks []Talk) {
	nodes := make([]int, len(talks))
	for i, t := range talks {
		nodes[i] = b.addNode(Node{ID: KindChat + ":" + t.Session, Kind: KindChat, Description: t.Title, Private: true})
		b.byID[KindChat+":"+t.Session] = nodes[i]
		refs := slices.Clone(t.Entities)
		for _, link := range lesson.Links(t.Text) {
			refs = append(refs, link.Target)
		}
		for _, number := range issueNumbers(t.Text) {
			refs = append(refs, "#"+number)
		}
		for _, ref := range refs {
			if kind, name, ok := parseEntity(ref); ok {
				b.addEdge(nodes[i], b.entity(kind, name), Mentions)
			}
		}
	}
	for i, t := range talks {
		text := fold(t.Text)
		for entity, n := range b.nodes {
			if n.Kind != KindLesson && n.Kind != KindChat && n.Kind != kindIssue && names(text, fold(n.spelling())) {
				b.addEdge(nodes[i], entity, Mentions)
			}
		}
	}
}
