package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

// maxGraph is the largest graph file, in bytes.
const maxGraph = 256 << 20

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

func startsLikeGraph(file string) bool {
	data, _ := readLimited(file, 4096)
	head := strings.ReplaceAll(string(data), "\x00", "") // it may be UTF-16
	return strings.Contains(head, `"entityType"`) && strings.Contains(head, `"observations"`) || strings.Contains(head, `"relationType"`)
}

// addGraph makes a lesson of each entity: its observations as a list, and its
// relations as links.
func (out *loaded) addGraph(file item) {
	text, err := lesson.Decode(file.data)
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("the file is empty")
	}
	if err != nil {
		out.unreadable(file.file, err)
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
	for _, record := range out.graphRecords(file.file, text) {
		if record.Name == "" {
			from := entity(record.From, record.line)
			from.Relations = append(from.Relations, record)
			continue
		}
		e := entity(record.Name, record.line)
		e.EntityType, e.Observations, e.line = cmp.Or(e.EntityType, record.EntityType), append(e.Observations, record.Observations...), record.line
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
		it, skipped := file, len(out.skipped)
		it.id, it.section, it.data = ids[name], name, entities[name].markdown(ids)
		if !out.holdsSecret(it) {
			out.add(it)
		}
		if len(out.skipped) > skipped {
			out.skipped[skipped].Line = entities[name].line
		}
	}
}

func (out *loaded) graphRecords(file, text string) []graphRecord {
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
				out.skipped = append(out.skipped, Skip{file, i + 1, Unreadable, "not a record of a memory graph: " + err.Error()})
				continue
			}
			records = append(records, record)
		}
	}
	return slices.DeleteFunc(records, func(record graphRecord) bool {
		bad := record.Name == "" && (record.From == "" || record.To == "")
		if bad {
			out.skipped = append(out.skipped, Skip{file, record.line, Unreadable, `neither an entity with a "name" nor a relation with "from" and "to"`})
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
		lines = append(lines, fmt.Sprintf("- %s [[%s]]", textutil.Squeeze(strings.ReplaceAll(relation.RelationType, "_", " ")), cmp.Or(ids[relation.To], lesson.Slug(relation.To))))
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
		lesson.Set("name", e.Name), lesson.Set("description", description), lesson.Set("type", kind), lesson.Set("topic", e.EntityType))
}
