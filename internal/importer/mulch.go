package importer

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
)

// A mulchRecord is one line of mulch's .mulch/expertise/DOMAIN.jsonl. Its type says which texts it has:
//
//	convention                  content
//	pattern, reference, guide   name and description
//	failure                     description and resolution
//	decision                    title and rationale
type mulchRecord struct {
	ID, Type, Status                            string
	Name, Title                                 string
	Content, Description, Resolution, Rationale string
	Files, Tags, Supersedes                     []string
	Folders                                     []string `json:"dir_anchors"`

	line int
}

func isMulchFile(file string) bool {
	return path.Ext(file) == ".jsonl" && strings.HasSuffix("/"+path.Dir(file), "/.mulch/expertise")
}

func startsLikeMulch(head string) bool {
	return strings.Contains(head, `"classification"`) && strings.Contains(head, `"type"`) &&
		textutil.ContainsAny(head, `"mx-`, `"foundational"`, `"tactical"`, `"observational"`)
}

// addMulch makes a lesson of each record, in a folder named for its domain.
func (c *conversion) addMulch(data []byte) {
	text, err := lesson.Decode(data)
	if !c.check(err) {
		return
	}
	records := c.mulchRecords(text)
	ids, byMulchID, taken := make([]string, len(records)), map[string]string{}, map[string]bool{}
	for i, r := range records {
		slug := lesson.Slug(cmp.Or(r.Name, r.summary()))
		name := slug
		for n := 2; taken[name] || lesson.IsIndexFile(name+".md"); n++ {
			name = textutil.Numbered(slug, n)
		}
		ids[i], taken[name] = c.file.id+"/"+name, true
		byMulchID[r.ID] = ids[i]
	}
	for i, r := range records {
		// mulch notes the files that were changed at the time, which need not be all that the record is about.
		it := &item{id: ids[i], file: c.file, section: r.key(), learnedIn: cue.OriginFilesAmong(r.Files)}
		if data := r.markdown(path.Base(c.file.id), byMulchID); c.hasNoSecret(data) && c.fill(it, data) {
			c.items = append(c.items, it)
		} else {
			c.skipped[len(c.skipped)-1].Line = r.line
		}
	}
}

// mulchRecords returns each record once. git merges these files by union, which can leave two versions of one.
func (c *conversion) mulchRecords(text string) (records []mulchRecord) {
	places := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		r := mulchRecord{line: i + 1}
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		skip := func(reason Reason, cause string) {
			c.skipped = append(c.skipped, Skip{c.file.name, r.line, reason, cause})
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			skip(Unreadable, "not a record of mulch: "+err.Error())
		} else if strings.TrimSpace(r.text()) == "" {
			skip(NoEquivalent, "a record without a text that gitmem knows")
		} else if at, seen := places[r.key()]; seen {
			records[at] = r
		} else {
			places[r.key()], records = len(records), append(records, r)
		}
	}
	return records
}

// key is what a record is known by in its file.
func (r *mulchRecord) key() string { return cmp.Or(r.ID, r.Name, r.Title, digest(r.text())) }

func (r *mulchRecord) text() string {
	texts := []string{r.Content, r.Description, r.Rationale}
	if r.Resolution != "" {
		texts = append(texts, "**Fix:** "+r.Resolution)
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func (r *mulchRecord) summary() string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(r.text()), "\n\n")
	return textutil.Shorten(cmp.Or(r.Title, paragraph), 200)
}

func (r *mulchRecord) markdown(domain string, byMulchID map[string]string) []byte {
	body := r.text()
	if places := slices.Concat(r.Files, r.Folders); len(places) > 0 {
		body += "\n\nFiles: " + strings.Join(places, ", ")
	}
	var supersedes []string
	for _, old := range r.Supersedes {
		if id := byMulchID[old]; id != "" && old != r.ID {
			supersedes = append(supersedes, id)
		}
	}
	status := ""
	if lesson.Closed(r.Status) {
		status = lesson.Retired
	}
	return lesson.New(body, lesson.Set("description", r.summary()), lesson.Set("topic", domain),
		lesson.SetList("keywords", r.Tags), lesson.SetList("supersedes", supersedes), lesson.Set("status", status))
}
