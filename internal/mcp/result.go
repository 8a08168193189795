package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gitmem/internal/recall"
	"gitmem/internal/textutil"
)

// Sizes in bytes. Codex, the strictest client, cuts a result at about 10,000 tokens.
const (
	maxResult = 24_000
	maxPage   = 10_000 // of one long text; half a result, since JSON escapes can double it
	maxError  = 6_000
)

// resultOf makes a tool's result from any struct. It works on the decoded JSON,
// so that no field of any tool can escape being made inert and bounded.
func resultOf(answer any, warnings []string, start string) (*sdk.CallToolResult, error) {
	encoded, err := json.Marshal(answer)
	if err != nil {
		return nil, err
	}
	var whole map[string]any
	if err := json.Unmarshal(encoded, &whole); err != nil {
		return nil, err
	}
	if len(warnings) > 0 {
		whole["warnings"] = textutil.ShortenBytes(strings.Join(warnings, "\n"), maxError/4)
	}
	if start != "" {
		whole["memory"] = start
	}
	// Lists and texts are cut alike, ever shorter until the whole fits.
	for limit := maxResult; ; limit = limit * 3 / 4 {
		f := fitter{text: max(limit, shortestText), list: max(limit/bytesPerEntry, 1)}
		fitted := f.fit(whole).(map[string]any)
		if f.truncated {
			fitted["truncated"] = true
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(fitted); err != nil {
			return nil, err
		}
		if text.Len() <= maxResult {
			return &sdk.CallToolResult{
				Content:           []sdk.Content{&sdk.TextContent{Text: strings.TrimSpace(text.String())}},
				StructuredContent: fitted,
			}, nil
		}
		if limit == 0 {
			return nil, fmt.Errorf("the result does not fit in %d bytes; ask for less", maxResult)
		}
	}
}

const (
	shortestText  = 300 // ids, revs and paths stay whole
	bytesPerEntry = 100
)

// A fitter copies decoded JSON with every text inert, and texts and lists no
// longer than its limits.
type fitter struct {
	text, list int
	truncated  bool
}

func (f *fitter) fit(value any) any {
	switch value := value.(type) {
	case string:
		f.truncated = f.truncated || len(value) > f.text
		return recall.Inert(textutil.ShortenBytes(value, f.text))
	case []any:
		f.truncated = f.truncated || len(value) > f.list
		fitted := make([]any, min(len(value), f.list))
		for i := range fitted {
			fitted[i] = f.fit(value[i])
		}
		return fitted
	case map[string]any:
		fitted := make(map[string]any, len(value))
		for key, field := range value {
			fitted[key] = f.fit(field)
		}
		return fitted
	}
	return value
}

// boundary returns the start of the character at or before a byte offset.
func boundary(text string, offset int) int {
	offset = min(offset, len(text))
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// page returns a part of a long text, and the offset of the next or else zero.
func page(text string, offset int) (part string, next int) {
	text = recall.Inert(text) // first, or markup could be put together from two pages
	from := boundary(text, offset)
	if to := boundary(text, from+maxPage); to < len(text) {
		return text[from:to], to
	}
	return text[from:], 0
}

// boundErrors makes the text of a failed call inert and short, since errors quote lessons and arguments too.
func boundErrors(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if failed, ok := result.(*sdk.CallToolResult); ok && failed != nil && failed.IsError {
			for _, content := range failed.Content {
				if content, ok := content.(*sdk.TextContent); ok {
					content.Text = recall.Inert(withoutMiddle(content.Text, maxError))
				}
			}
		}
		return result, err
	}
}

// withoutMiddle shortens an error to about limit bytes. It keeps both ends: the cause, and what to do next.
func withoutMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return textutil.ShortenBytes(text, limit/2) + text[boundary(text, len(text)-limit/2):]
}
