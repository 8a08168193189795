// Package mcp offers the memory to any client of the Model Context Protocol,
// over standard input and output. Call [Serve].
//
// Each tool is a thin call into the package that the command line uses too, so
// the same conflict, secret and privacy checks apply. The server keeps no
// lessons between calls: it sees other processes' commits, and outlives a repack.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/session"
	"gitmem/templates"
)

// callTimeout is how long one call may take, as when it waits for a lock or a signing program.
const callTimeout = time.Minute

// Options say which memory to serve.
type Options struct {
	Dir      string // in the project, which need not have a memory yet
	Personal bool   // serve the personal store instead
	Version  string
}

// Serve answers requests until in ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	s := &server{opts: opts, arguments: map[string]map[string]*jsonschema.Schema{}, sdk: sdk.NewServer(
		&sdk.Implementation{Name: "gitmem", Version: opts.Version},
		&sdk.ServerOptions{
			Instructions: templates.MCP("instructions"),
			Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		})}
	s.sdk.AddReceivingMiddleware(boundErrors, s.convertArguments, s.refuseFolded, s.instruct)
	err := errors.Join(
		addTool(s, "search", reads|alwaysLoaded, searchLessons),
		addTool(s, "read", reads|alwaysLoaded, read),
		addTool(s, "remember", alwaysLoaded, remember),
		addTool(s, "update", alwaysLoaded, update),
		addTool(s, "retire", 0, retire),
		addTool(s, "confirm", 0, confirm),
		addTool(s, "dismiss", 0, dismiss),
		addTool(s, "history", reads, history),
		addTool(s, "graph", reads, queryGraph),
		addTool(s, "conversations", reads, conversations),
		addTool(s, "brief", reads, brief),
	)
	if err != nil {
		return err
	}
	return s.sdk.Run(ctx, &transport{in: in, out: &lockedWriter{Writer: out}})
}

// ServeNothing is a server without tools or instructions. A client would report one that exits as failed.
func ServeNothing(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	empty := sdk.NewServer(&sdk.Implementation{Name: "gitmem", Version: version}, nil)
	return empty.Run(ctx, &transport{in: in, out: &lockedWriter{Writer: out}})
}

type server struct {
	opts      Options
	sdk       *sdk.Server
	arguments map[string]map[string]*jsonschema.Schema // by tool and name
	started   atomic.Bool                              // the client has MEMORY.md and the pinned lessons
}

// traits say how clients treat a tool.
type traits int

const (
	reads        traits = 1 << iota // clients may run it without asking
	alwaysLoaded                    // Claude Code shows only the name of any other tool until it is searched for
)

// A toolFunc carries out one call of a tool, and returns a struct for [resultOf].
type toolFunc[In any] func(context.Context, *memory.Memory, In) (any, error)

// addTool adds a tool whose arguments are the fields of In.
func addTool[In any](s *server, name string, is traits, run toolFunc[In]) error {
	schema, err := argumentsOf[In](name)
	if err != nil {
		return err
	}
	s.arguments[name] = schema.Properties
	tool := &sdk.Tool{
		Name: name, Description: templates.MCP(name), InputSchema: schema,
		// No tool destroys anything: every earlier version stays in history.
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: is&reads != 0, DestructiveHint: new(false), OpenWorldHint: new(false),
		},
	}
	if is&alwaysLoaded != 0 {
		tool.Meta = sdk.Meta{"anthropic/alwaysLoad": true}
	}
	handle := func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		result, err := s.call(ctx, req, is,
			func(ctx context.Context, m *memory.Memory) (any, error) { return run(ctx, m, in) })
		return result, nil, err
	}
	sdk.AddTool(s.sdk, tool, handle)
	return nil
}

// argumentsOf returns the JSON schema of a tool's arguments, with the descriptions from the catalogue.
func argumentsOf[In any](tool string) (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, fmt.Errorf("tool %s: %w", tool, err)
	}
	for name, argument := range schema.Properties {
		argument.Description = cmp.Or(templates.MCP(tool+"."+name), templates.MCP("any."+name))
		// Some model APIs refuse a list of types, such as ["null", "array"].
		if n := len(argument.Types); n > 0 {
			argument.Type, argument.Types = argument.Types[n-1], nil
		}
		if argument.Type == "integer" {
			argument.Minimum = new(0.0)
		}
	}
	return schema, nil
}

// call opens the memory, runs one tool on it, and makes the result.
func (s *server) call(
	ctx context.Context, req *sdk.CallToolRequest, is traits, run func(context.Context, *memory.Memory) (any, error),
) (_ *sdk.CallToolResult, err error) {
	// One bad call must not take the memory away for the rest of the session.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	if is&reads == 0 {
		// A lesson that has been sent is saved, even if the client stops waiting.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	var warnings []string
	opts := memory.Options{Unattended: true, Warn: func(err error) { warnings = append(warnings, err.Error()) }}
	opts.Client, opts.Session = caller(req)
	opts.Work = session.Work
	m, err := s.open(ctx, opts)
	if err != nil {
		return nil, err
	}
	// The hook before the call knows the session better than the server does.
	hooked := session.ToolCall(sentArguments(ctx)).Take(m.Local())
	if hooked != "" && hooked != opts.Session && is&reads == 0 {
		m.Close()
		opts.Session = hooked
		m, err = s.open(ctx, opts)
		if err != nil {
			return nil, err
		}
	}
	defer m.Close()
	if is&reads != 0 { // a write does this itself
		if _, err := m.Refresh(ctx); err != nil {
			m.Warn(fmt.Errorf("changes in the lessons folder were not committed: %w", err))
		}
	}
	answer, err := run(ctx, m)
	if err != nil {
		return nil, err
	}
	var start string
	if !s.started.Swap(true) && hooked == "" {
		start, err = startText(ctx, m)
		if err != nil {
			m.Warn(fmt.Errorf("MEMORY.md and the pinned lessons were not read: %w", err))
		}
	}
	return resultOf(answer, warnings, start)
}

func (s *server) open(ctx context.Context, opts memory.Options) (*memory.Memory, error) {
	if s.opts.Personal {
		return memory.OpenPersonal(ctx, opts)
	}
	if opts.Hurried { // no tool has been called yet, so a clone without a store is not given one
		return memory.Open(s.opts.Dir, opts)
	}
	m, _, err := memory.OpenOrJoin(ctx, s.opts.Dir, opts)
	if errors.Is(err, memory.ErrNotInitialized) || errors.Is(err, project.ErrNotFound) {
		dir, _ := filepath.Abs(s.opts.Dir)
		return nil, errors.New(templates.MCP("not_initialized", "cause", err, "dir", dir))
	}
	return m, err
}

// caller names the client and its session, for the trailers of a commit.
func caller(req *sdk.CallToolRequest) (name, id string) {
	info := req.ClientInfo()
	switch c := knownClient(info); {
	case c != nil && c.MCPSession != nil:
		name, id = c.Name, c.MCPSession(req.Params.Meta)
	case c != nil:
		name, id = c.Name, os.Getenv(c.SessionVariable)
	default:
		_, id = client.Running()
		if info != nil {
			name = info.Name
		}
	}
	return cmp.Or(name, "mcp"), cmp.Or(os.Getenv("GITMEM_SESSION"), id)
}
