package client

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gitmem/internal/glob"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// An action is what a tool does. Actions can be joined with "|".
type action uint

const (
	reads     action = 1 << iota // file
	searches                     // file, which may be a folder, or those in it that glob picks
	writes                       // text as the whole of file
	replaces                     // old by text in file; without old, it may create the file
	alters                       // a part of file that it does not quote, to text
	removes                      // file
	patches                      // the files that text, a patch, names
	runs                         // command, in dir
	delegates                    // the task in text to agent, with model
	callsMCP                     // a server's tool, which mcp.go judges by its name

	anyAction = callsMCP<<1 - 1
)

// A tool is a row of a client's table of tools. The first row that fits a call counts.
type tool struct {
	// names are separated by spaces, and "*" stands for any text. In the name of
	// an MCP tool, the last is the tool's own name, and one before it the server's.
	names string
	// when tells apart tools that have one name: "KEY" must be given, or "KEY=VALUE".
	when string
	does action

	// The keys of its arguments. Several spellings are separated by spaces.
	file, glob, old, text string
	list                  string // of more edits, which have the same keys
	command, dir          string
	agent, model          string

	defaultAgent string
}

// readToolCall fills in what the event's call does.
func (c *Client) readToolCall(e *Event) {
	args := Part[arguments](e.Arguments)
	for _, t := range c.tools {
		for name := range strings.FieldsSeq(t.names) {
			parts, fits := matchName(name, e.ToolName)
			switch {
			case !fits || !args.meet(t.when):
				continue
			case t.does == callsMCP:
				c.readServerCall(e, parts)
			default:
				t.read(e, args)
			}
			return
		}
	}
}

// matchName reports whether a name fits a pattern, and returns what each "*" stands for.
func matchName(pattern, name string) (parts []string, fits bool) {
	literals := strings.Split(pattern, "*")
	rest, fits := strings.CutPrefix(name, literals[0])
	if !fits || len(literals) == 1 {
		return nil, name == pattern
	}
	for _, literal := range literals[1 : len(literals)-1] {
		var part string
		if part, rest, fits = strings.Cut(rest, literal); !fits {
			return nil, false
		}
		parts = append(parts, part)
	}
	rest, fits = strings.CutSuffix(rest, literals[len(literals)-1])
	return append(parts, rest), fits
}

// readServerCall reads the call of an MCP tool, given the parts of its name.
func (c *Client) readServerCall(e *Event, parts []string) {
	e.MCPTool = parts[len(parts)-1]
	// Where a hyphen joins the two, the server's name may have more. A tool's in snake case has none.
	if strings.Contains(e.MCPTool, "_") && strings.HasSuffix(e.ToolName, "-"+e.MCPTool) {
		e.MCPTool = e.MCPTool[strings.LastIndexByte(e.MCPTool, '-')+1:]
	}
	namesServer := len(parts) > 1
	if namesServer && (parts[0] == "gitmem" || parts[0] == "plugin_gitmem_"+pluginServer) {
		e.Tool = MemoryTool
		return
	}
	e.readMCPCall(os.Getenv(c.ProjectVariable))
	if !namesServer && e.Tool == OtherTool {
		e.Tool = MemoryTool // for all that is known, it is gitmem's
	}
}

func (t tool) read(e *Event, args arguments) {
	switch t.does {
	case reads:
		e.Tool = ReadTool
		e.addFile(args.text(t.file))
	case searches:
		targets := args.texts(t.file)
		if len(targets) == 0 {
			targets = []string{""}
		}
		for _, target := range targets {
			e.addSearch(target, args.text(t.glob))
		}
	case patches:
		e.addEdits(shell.PatchChanges(cmp.Or(args.text(t.text), Part[string](e.Arguments)))...)
	case runs:
		e.Tool, e.Command = ShellTool, strings.Join(args.texts(t.command), " ")
		e.Cwd = cmp.Or(e.abs(args.text(t.dir)), e.Cwd)
	case delegates:
		e.Tool = AgentTool
		e.Launch = Launch{Kind: cmp.Or(args.text(t.agent), t.defaultAgent), Task: args.text(t.text)}
		if model := args.text(t.model); model != "inherit" {
			e.Launch.ChosenModel = model
		}
	default:
		e.addEdits(t.edits(args)...)
	}
}

// edits returns what a call does to the files that it, or its list of edits, names.
func (t tool) edits(args arguments) (edits []shell.Change) {
	items := Part[[]arguments](args[t.list])
	if len(items) == 0 {
		items = []arguments{args}
	}
	for _, item := range items {
		files := item.texts(t.file)
		if len(files) == 0 {
			files = args.texts(t.file)
		}
		text := strings.Join(item.texts(t.text), "\n")
		for _, file := range files {
			switch t.does {
			case writes:
				edits = append(edits, written(file, text))
			case replaces:
				edits = append(edits, replaced(file, item.text(t.old), text))
			case alters:
				edits = append(edits, shell.Change{Path: file, Op: shell.Alter, Added: text})
			case removes:
				edits = append(edits, shell.Change{Path: file, Op: shell.Remove})
			}
		}
	}
	return edits
}

// written is the edit that gives a file this content.
func written(file, content string) shell.Change {
	return shell.Change{Path: file, Op: shell.Replace, Added: content}
}

// replaced is the edit that puts one text in place of another. Tools create a
// file when they are given no text to replace.
func replaced(file, old, replacement string) shell.Change {
	op := shell.Alter
	if old == "" {
		op = shell.Write
	}
	return shell.Change{Path: file, Op: op, Removed: old, Added: replacement}
}

// arguments are those of a tool call.
type arguments map[string]json.RawMessage

// text returns the first of the listed arguments that is a text.
func (args arguments) text(keys string) string {
	for key := range strings.FieldsSeq(keys) {
		if text := Part[string](args[key]); text != "" {
			return text
		}
	}
	return ""
}

// texts returns the texts in all the listed arguments, each of which may be one
// or a list. The key "a.b" stands for b in the object a.
func (args arguments) texts(keys string) (texts []string) {
	for key := range strings.FieldsSeq(keys) {
		if outer, inner, nested := strings.Cut(key, "."); nested {
			texts = append(texts, Part[arguments](args[outer]).texts(inner)...)
		} else if text := Part[string](args[key]); text != "" {
			texts = append(texts, text)
		} else {
			texts = append(texts, Part[[]string](args[key])...)
		}
	}
	return texts
}

// meet reports whether the arguments meet a tool's condition.
func (args arguments) meet(when string) bool {
	if key, value, compared := strings.Cut(when, "="); compared {
		return args.text(key) == value
	}
	return when == "" || args.text(when) != ""
}

// addFile records a file that the tool names.
func (e *Event) addFile(name string) {
	if file := e.abs(name); file != "" {
		e.Files = append(e.Files, file)
	}
}

// addEdits records what an edit tool does. The paths are as the tool gave them.
func (e *Event) addEdits(edits ...shell.Change) {
	e.Tool = EditTool
	var texts []string
	for _, edit := range edits {
		edit.Path = e.abs(edit.Path)
		if edit.Path == "" {
			continue
		}
		e.Edits = append(e.Edits, edit)
		texts = append(texts, edit.Added)
		e.Files = append(e.Files, edit.Path)
	}
	e.Files = textutil.Unique(e.Files)
	e.Text = strings.Join(texts, "\n")
	e.Whole = len(e.Edits) == 1 && e.Edits[0].Op == shell.Replace
}

// maxSearched keeps a wide search from counting as a read of everything, except for a denial.
const maxSearched = 8

// addSearch records what a tool that searches files for text reads: the file or
// folder that it names, and the files directly in there that a narrow glob picks.
func (e *Event) addSearch(target, pattern string) {
	e.Tool = ReadTool
	e.addFile(target)
	if pattern == "" {
		return
	}
	dir := cmp.Or(e.abs(target), e.Cwd)
	matches, _ := doublestar.Glob(os.DirFS(dir), strings.ReplaceAll(pattern, "**", "*"))
	if deep, ok := strings.CutPrefix(pattern, "**/"); ok {
		top, _ := doublestar.Glob(os.DirFS(dir), strings.ReplaceAll(deep, "**", "*"))
		matches = append(matches, top...)
	}
	for _, name := range matches {
		if file := filepath.Join(dir, name); len(matches) <= maxSearched {
			e.addFile(file)
		} else {
			e.Searched = append(e.Searched, file)
		}
	}
	// For files at any depth, a denial goes by the names in the glob itself, as ".env" in "**/.env*".
	alternatives, _ := glob.Expand(pattern)
	for _, pattern := range alternatives {
		if strings.Trim(path.Base(pattern), "*.") != "" && pattern[0] != '!' {
			file := filepath.Join(dir, pattern)
			e.Searched = append(e.Searched, file, strings.TrimRight(file, "*"))
		}
	}
}

var (
	failureSigns = []string{
		"error:", "error[", "error ", "err!", "fatal:", "panic:", "exception", "traceback", "failed", "--- fail",
		"not found", "no such file", "permission denied", "refused", "cannot ", "undefined", "timed out",
		"ошибка",
	}
	// printingCommands show files, whose text may well speak of errors.
	printingCommands = []string{
		"cat ", "sed ", "head", "tail", "nl ", "rg ", "grep ", "ls", "cd ", "find ",
		"git diff", "git log", "git show", "git grep", "git status", "gitmem ",
	}
)

// guessPipedFailure takes the output of a command that succeeded. In `make 2>&1 | tail`, that was only the last one.
func (e *Event) guessPipedFailure(output string) {
	before, after, _ := strings.Cut(e.Command, "2>&1")
	if after = strings.TrimSpace(after); !strings.HasPrefix(after, "|") || strings.HasPrefix(after, "||") {
		return
	}
	if commands := shell.Parse(before, "/").Commands; len(commands) > 0 && !onlyPrints(commands[len(commands)-1]) {
		e.guessFailure(output)
	}
}

func onlyPrints(command string) bool {
	return slices.ContainsFunc(printingCommands, func(start string) bool { return strings.HasPrefix(command, start) })
}

// guessFailure takes a command's output from a client that gives no exit code.
// The command is not marked as failed on a guess, but output that reads like an
// error is worth a look in the memory.
func (e *Event) guessFailure(output string) {
	const endBytes = 8000 // an error comes last
	end := strings.ToLower(output[max(0, len(output)-endBytes):])
	end = strings.NewReplacer(" 0 failed", "", " 0 error", "").Replace(end)
	if !slices.ContainsFunc(failureSigns, func(sign string) bool { return strings.Contains(end, sign) }) {
		return
	}
	for _, command := range shell.Parse(e.Command, "/").Commands {
		if !onlyPrints(command) {
			e.Output = output
			return
		}
	}
}
