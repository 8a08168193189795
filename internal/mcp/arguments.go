package mcp

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"
)

// Some models send null for each argument that they do not use, and some clients
// turn every value into a string. What such a call means is plain, so it is
// put right before the schema is checked. Anything doubtful is left for that check.

// sentKey is the key, in a call's context, of its arguments as they were sent.
type sentKey struct{}

// sentArguments returns a call's arguments as the hook before the call saw them.
func sentArguments(ctx context.Context) json.RawMessage {
	sent, _ := ctx.Value(sentKey{}).(json.RawMessage)
	return sent
}

// convertArguments gives the arguments of each call the types of its tool's schema.
func (s *server) convertArguments(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.GetParams().(*sdk.CallToolParamsRaw); ok && call != nil {
			ctx = context.WithValue(ctx, sentKey{}, call.Arguments)
			call.Arguments = converted(call.Arguments, s.arguments[call.Name])
		}
		return next(ctx, method, req)
	}
}

func converted(call json.RawMessage, schemas map[string]*jsonschema.Schema) json.RawMessage {
	var given map[string]json.RawMessage
	if json.Unmarshal(call, &given) != nil || given == nil {
		return call // the SDK reports a call of another shape
	}
	for name, schema := range schemas {
		if value := asType(schema.Type, given[name]); value != nil {
			given[name] = value
		} else {
			delete(given, name)
		}
	}
	return encode(given)
}

// asType returns a value as one of a JSON schema's types, or nil if it stands for none.
// One that cannot be read as that type stays as it is.
func asType(want string, value json.RawMessage) json.RawMessage {
	if value == nil || string(value) == "null" {
		return nil
	}
	var text string
	if want == "string" || json.Unmarshal(value, &text) != nil {
		return value
	}
	text = strings.TrimSpace(text)
	word := strings.ToLower(text)
	var number float64
	switch {
	case word == "" || word == "null":
		return nil
	case want == "boolean" && (word == "true" || word == "false"):
		return json.RawMessage(word)
	case (want == "integer" || want == "number") && json.Unmarshal([]byte(text), &number) == nil:
		return encode(number)
	case want == "array":
		if items, ok := listIn(text); ok {
			return encode(items)
		}
	}
	return value
}

// listIn reads a list that is written as JSON or with single quotes. Any other text is
// a list of one, since a glob may hold commas and start with a bracket.
func listIn(text string) (items []string, ok bool) {
	inside, bracketed := strings.CutPrefix(text, "[")
	inside = strings.TrimSpace(inside)
	if !bracketed || inside == "" || !strings.Contains(`"']`, inside[:1]) {
		return []string{text}, true
	}
	unmarshal := json.Unmarshal
	if inside[0] == '\'' && strings.HasSuffix(inside, "]") {
		unmarshal = yaml.Unmarshal
	}
	err := unmarshal([]byte(text), &items)
	return items, err == nil
}

func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value) // it was all read from JSON
	return data
}
