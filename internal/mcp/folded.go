package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
	"gitmem/templates"
)

// refuseFolded fails a call in which a text argument holds the arguments that
// follow it. That happens when a model ends a value wrongly and its client reads
// on, and "private" would then be saved as text in a shared lesson. It runs before
// the schema is checked, so that a required argument lost this way gets the same reason.
func (s *server) refuseFolded(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.GetParams().(*sdk.CallToolParamsRaw); ok && call != nil {
			names := slices.Sorted(maps.Keys(s.arguments[call.Name]))
			if err := checkFolded(call.Arguments, names); err != nil {
				refusal := &sdk.CallToolResult{}
				refusal.SetError(err)
				return refusal, nil
			}
		}
		return next(ctx, method, req)
	}
}

// checkFolded looks through the texts of a call to a tool whose arguments have these names.
func checkFolded(call json.RawMessage, names []string) error {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(call, &given) // the SDK reports a call of another shape
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// A lesson that was saved with such markup is mended by quoting the markup.
		if !slices.Contains(names, name) || name == "old_text" && given["new_text"] != nil {
			continue
		}
		texts := []string{""}
		if json.Unmarshal(given[name], &texts[0]) != nil && json.Unmarshal(given[name], &texts) != nil {
			continue
		}
		for _, text := range texts {
			if markup := foldedMarkup(text, name, names); markup != "" {
				return errors.New(templates.MCP("folded", "argument", name, "markup", markup))
			}
		}
	}
	return nil
}

// foldedMarkup returns the markup at which another argument starts in the text of
// the argument own, or "".
func foldedMarkup(text, own string, names []string) string {
	if !strings.ContainsAny(text, `<"'`) {
		return ""
	}
	// A model may ask for privacy from a tool that has no such argument.
	name := `(?:private|sensitive|` + strings.Join(names, "|") + `)`
	const vendor = `[^\s<>/]*` // a prefix such as "ns:"
	end := `</(?:` + own + `|` + vendor + `(?:parameter|arg_value))>\s*`
	shapes := []string{
		`<` + vendor + `parameter(?:\s+name)?\s*=\s*\\?["']?` + name + `\b`, // <parameter name="private">
		`<arg_key>\s*` + name + `\b`,
		end + `<` + vendor + `parameter\b`,
		end + `<` + name + `>`, // </body><private>
		end + `</` + vendor + `(?:invoke|function|function_calls|tool_call)>`,
		`<(?:private|sensitive)>\s*true\b`,
		`\n<` + name + `>[^<]*</` + name + `>\s*$`,
		`^[^{]*?(["']\s*,\s*\\?["']` + name + `\\?["']\s*:\s*(?:true|false|\d|\\?["'\[]))`, // text", "private": true
		`["']\s*,\s*["']?(?:private|sensitive)["']?\s*[=:]\s*true[\s,)]*$`,
	}
	found := regexp.MustCompile(`(?i)` + strings.Join(shapes, "|")).FindStringSubmatch(outsideCode(text))
	switch {
	case found == nil:
		return ""
	case found[1] != "":
		return found[1]
	}
	return textutil.Squeeze(found[0])
}

// outsideCode returns a text without its code blocks and spans. A fence that is
// never closed counts as text, since markup may follow a closing one on its line.
func outsideCode(text string) string {
	code := slices.DeleteFunc(markdown.Blocks(text), func(b markdown.Block) bool {
		return b.Kind != markdown.Indented && (b.Kind != markdown.Fenced || b.Unclosed)
	})
	var kept []string
	for line := range markdown.Lines(text, code) {
		if line.Code == nil {
			kept = append(kept, markdown.WithoutSpans(line.Text))
		}
	}
	return strings.Join(kept, "\n")
}
