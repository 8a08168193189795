package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

// A graphRecord is one line of the MCP memory server's file:
//
//	{"type":"entity","name":"Billing","entityType":"service","observations":["..."]}
//	{"type":"relation","from":"Billing","to":"Ledger","relationType":"writes_to"}
//
// The server's read_graph answer, {"entities":[...],"relations":[...]}, holds
// the same records.
type graphRecord struct {
	Name, EntityType       string
	Observations           []string
	From, To, RelationType string
	Entities, Relations    []graphRecord

	line int
}

func isJSONName(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson"}, path.Ext(name))
}

func startsLikeGraph(head string) bool {
	return strings.Contains(head, `"observations"`) && textutil.ContainsAny(head, `"entityType"`, `"entity"`) ||
		strings.Contains(head, `"relationType"`)
}

// addGraph makes a lesson of each entity: its observations as a list, and its
// relations as links.
func (c *conversion) addGraph(data []byte) {
	text, err := lesson.Decode(data)
	if !c.check(err) {
		return
	}
	var names []string
	entities := map[string]*graphRecord{}
	entity := func(name string, line int) *graphRecord {
		if entities[name] == nil {
			entities[name], names = &graphRecord{Name: name, line: line}, append(names, name)
		}
		return entities[name]
	}
	for _, record := range c.graphRecords(text) {
		if record.Name == "" {
			from := entity(record.From, record.line)
			from.Relations = append(from.Relations, record)
			continue
		}
		e := entity(record.Name, record.line)
		e.EntityType, e.line = cmp.Or(e.EntityType, record.EntityType), record.line
		e.Observations = append(e.Observations, record.Observations...)
	}
	ids, taken := map[string]string{}, map[string]int{}
	for _, name := range names {
		slug := lesson.Slug(name)
		id := slug
		for taken[id] > 0 {
			taken[slug]++
			id = textutil.Numbered(slug, taken[slug])
		}
		ids[name], taken[id] = id, 1
	}
	for _, name := range names {
		it, data := &item{id: ids[name], file: c.file, section: name}, entities[name].markdown(ids)
		if c.hasNoSecret(data) && c.fill(it, data) {
			c.items = append(c.items, it)
		} else {
			c.skipped[len(c.skipped)-1].Line = entities[name].line
		}
	}
}

func (c *conversion) graphRecords(text string) []graphRecord {
	skip := func(line int, cause string) {
		c.skipped = append(c.skipped, Skip{c.file.name, line, Unreadable, cause})
	}
	var whole graphRecord
	if json.Unmarshal([]byte(text), &whole.Entities) != nil && json.Unmarshal([]byte(text), &whole) != nil {
		whole = graphRecord{}
	}
	records := slices.Concat(whole.Entities, whole.Relations)
	if records == nil {
		for i, line := range strings.Split(text, "\n") {
			record := graphRecord{line: i + 1}
			line = strings.TrimSuffix(strings.Trim(line, " \t"+textutil.BOM), ",")
			if line == "" || line[0] == '#' || strings.HasPrefix(line, "//") || markdown.LooksLikeFence(line) {
				continue
			}
			if err := json.Unmarshal([]byte(line), &record); err != nil {
				skip(i+1, "not a record of a memory graph: "+err.Error())
				continue
			}
			records = append(records, record)
		}
	}
	return slices.DeleteFunc(records, func(record graphRecord) bool {
		bad := record.Name == "" && (record.From == "" || record.To == "")
		if bad {
			skip(record.line, `neither an entity with a "name" nor a relation with "from" and "to"`)
		}
		return bad
	})
}

func (e *graphRecord) markdown(ids map[string]string) []byte {
	var lines []string
	for _, observation := range e.Observations {
		lines = append(lines, "- "+strings.ReplaceAll(strings.TrimSpace(observation), "\n", "\n  "))
	}
	for _, relation := range e.Relations {
		verb := textutil.Squeeze(strings.ReplaceAll(relation.RelationType, "_", " "))
		lines = append(lines, fmt.Sprintf("- %s [[%s]]", verb, cmp.Or(ids[relation.To], lesson.Slug(relation.To))))
	}
	description := e.Name
	if len(e.Observations) > 0 {
		description += ": " + textutil.Shorten(e.Observations[0], 200)
	}
	// What the server knows about people is not for the team's branch.
	kind := "reference"
	if t := strings.ToLower(e.EntityType); t == "person" || t == "user" || t == "people" || e.Name == "default_user" {
		kind = "user"
	}
	return lesson.New("# "+textutil.Squeeze(e.Name)+"\n\n"+strings.Join(lines, "\n"),
		lesson.Set("name", e.Name), lesson.Set("description", description),
		lesson.Set("type", kind), lesson.Set("topic", e.EntityType))
}
