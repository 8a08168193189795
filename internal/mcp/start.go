package mcp

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
	"gitmem/store"
	"gitmem/templates"
)

// A client without hooks gets the core and the pinned lessons from the server.
// One that gitmem does not know gets them in the instructions. One that it knows
// may have hooks, so it gets them with its first result, if no hook saw that call.

// maxInstructions is the length in bytes at which the strictest client cuts a server's instructions.
const maxInstructions = 4096

// startText returns what a hook gives at the start of a session.
func startText(ctx context.Context, m *memory.Memory) (string, error) {
	decision, err := recall.Decide(ctx, m.Library, recall.Event{Moment: recall.AtStart}, recall.Seen{})
	if err != nil {
		return "", err
	}
	data, err := m.Store.ReadFile(store.CorePath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	layout, notes := recall.NewLayout(m.Library), decision.Notes
	if core := strings.TrimSpace(secret.Mask(textutil.Readable(data))); core != "" {
		messages := templates.MessagesFor(&m.Rules().Settings)
		heading := messages.Text("start.core", "file", filepath.Join(m.Store.Dir(), store.CorePath))
		notes = append(notes, recall.Note{Heading: heading, Text: core})
		layout.Budget = min(layout.Budget+2*len(core), recall.ClientCap)
	}
	if len(notes) == 0 {
		return "", nil
	}
	return layout.Compose(nil, notes).Text, nil
}

// instruct adds the start text to the server's instructions.
func (s *server) instruct(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		var instructions *string
		var info *sdk.Implementation
		switch result := result.(type) {
		case *sdk.InitializeResult:
			instructions = &result.Instructions
			if params, ok := req.GetParams().(*sdk.InitializeParams); ok {
				info = params.ClientInfo
			}
		case *sdk.DiscoverResult:
			instructions = &result.Instructions
			if req, ok := req.(interface{ ClientInfo() *sdk.Implementation }); ok {
				info = req.ClientInfo()
			}
		}
		if instructions != nil && knownClient(info) == nil {
			*instructions = s.withStartText(ctx, *instructions)
		}
		return result, nil
	}
}

// withStartText returns the instructions followed by the start text. If that is too long, or the memory cannot
// be read yet, the text is left to the first result.
func (s *server) withStartText(ctx context.Context, instructions string) string {
	m, err := s.open(ctx, memory.Options{Unattended: true, Hurried: true})
	if err != nil {
		return instructions
	}
	defer m.Close()
	text, err := startText(ctx, m)
	if err != nil || text == "" || len(instructions)+len(text) >= maxInstructions {
		return instructions
	}
	s.started.Store(true)
	return instructions + "\n" + text
}

func knownClient(info *sdk.Implementation) *client.Client {
	for _, c := range client.All() {
		if info != nil && c.MCPName == info.Name {
			return c
		}
	}
	return nil
}
