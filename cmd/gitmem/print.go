package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/term"
)

// warn prints an error on standard error. The same text is printed only once, since a command may search many
// times.
func (e *env) warn(err error) {
	if _, said := e.warned.LoadOrStore(err.Error(), true); !said {
		e.stderr.Printf("gitmem: %s\n", strings.ReplaceAll(err.Error(), "\n", "; ")) // joined errors have a line each
	}
}

func (e *env) printf(format string, args ...any) { e.stdout.Printf(format, args...) }

// printIndented prints a text of several lines.
func (e *env) printIndented(indent, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		e.printf("%s%s\n", indent, strings.TrimSuffix(line, "\r"))
	}
}

// print writes data as JSON if that was asked for, and otherwise calls text.
func (e *env) print(f jsonFlag, data any, text func()) error {
	if !f.JSON {
		text()
		return nil
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(data); err != nil {
		return err
	}
	return e.stdout.JSON(encoded.String())
}

// printList prints rows one by one or as JSON, and says so if there are none.
func printList[T any](e *env, f jsonFlag, rows []T, none string, printRow func(T)) error {
	return e.print(f, rows, func() {
		if len(rows) == 0 {
			e.stderr.Styled(term.Dim, "%s\n", none)
		}
		for _, row := range rows {
			printRow(row)
		}
	})
}

// printLine prints an id, a text and those remarks that are not empty.
func (e *env) printLine(id, text string, remarks ...string) {
	e.stdout.Styled(term.Bold, "%s", id)
	e.printf("%s", when(text != "", "  "+text))
	remarks = slices.DeleteFunc(remarks, func(s string) bool { return s == "" })
	if len(remarks) > 0 {
		e.stdout.Styled(term.Dim, "  [%s]", strings.Join(remarks, ", "))
	}
	e.printf("\n")
}

// breakdown writes " (2 person, 1 tool)", or "" for no counts.
func breakdown(counts map[string]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
	}
	return when(len(parts) > 0, " ("+strings.Join(parts, ", ")+")")
}

// count writes "1 lesson" or "2 lessons".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// when returns text if the condition holds, and otherwise "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// formatMinute writes a time in the local zone, to the minute.
func formatMinute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// joinFirst joins the first n names with commas, and counts the rest: "a, b and 3 more".
func joinFirst(names []string, n int) string {
	if len(names) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:n], ", "), len(names)-n)
	}
	return strings.Join(names, ", ")
}

// printSection prints a titled list, or nothing for an empty one.
func printSection[T any](e *env, title string, list []T, limit int, line func(T) string) {
	if len(list) == 0 {
		return
	}
	e.stdout.Styled(term.Bold, "%s\n", title)
	for i, entry := range list {
		if limit > 0 && i == limit {
			e.printf("  and %d more; --limit 0 prints all\n", len(list)-limit)
			break
		}
		e.printf("  %s\n", line(entry))
	}
}

// progress returns a function that shows how far work has got, if standard error
// is a terminal, and one that clears that line.
func (e *env) progress(what string) (update func(done, total int64), finish func()) {
	if !term.Is(e.stderr.Raw) {
		return nil, func() {}
	}
	shown := ""
	update = func(done, total int64) {
		if line := fmt.Sprintf("%s %3d%%", what, 100*done/max(total, done, 1)); line != shown {
			shown = line
			fmt.Fprint(e.stderr.Raw, "\r", line)
		}
	}
	return update, func() {
		if shown != "" {
			fmt.Fprintf(e.stderr.Raw, "\r%*s\r", len(shown), "")
		}
	}
}
