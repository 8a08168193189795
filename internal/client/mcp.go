package client

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/project"
	"gitmem/internal/shell"
)

// A hook gets no description of an MCP tool, only its name and arguments. Servers
// name those much alike, so the verb in the name says what a call does, and the
// keys of its arguments say to which file. Keys are compared in lower case,
// without "_" and "-".
const (
	readVerbs   = "read view cat"
	searchVerbs = "search grep"
	lookVerbs   = "get list find show describe query check inspect preview diff fetch lint analyze resolve"
	writeVerbs  = "write create save overwrite"
	alterVerbs  = "edit replace insert append prepend update modify patch apply format reformat inline"
	removeVerbs = "delete remove rm unlink"
	moveVerbs   = "move rename mv copy cp"
	runVerbs    = "run exec execute start shell bash"

	shellWords = "shell bash terminal command process"
	fileWords  = "file files directory folder text content symbol line lines block patch editor"
	// partWords, in a name or as a key, say that a call is about a part of a file.
	partWords = "symbol line lines text content contents block cell range refactoring " +
		"namepath namepathpattern symbolname"

	pathKeys    = "path filepath file filename relativepath pathinproject absolutepath targetfile notebookpath"
	sourceKeys  = "source sourcepath src oldpath"
	targetKeys  = "destination destinationpath dest dst newpath target targetpath targetrelativepath"
	folderKeys  = "cwd workdir workingdirectory projectpath"
	contentKeys = "content contents text filetext"
	oldKeys     = "oldtext oldstring oldstr needle search find"
	newKeys     = "newtext newstring newstr repl replace replacement body codeedit newcontent " + contentKeys

	// remoteKeys name a place other than this machine, also with "id" or "name" after them.
	remoteKeys = "owner repo repository project branch host server bucket url sandbox container " +
		"connection drive site pod vault"
	// remoteWords do so in the name of a server or a tool.
	remoteWords = "github gitlab gitea bitbucket drive gdrive onedrive sharepoint dropbox box s3 ssh sftp ftp " +
		"remote sandbox container pod obsidian notion vault note notes page"
)

// An mcpCall is a call of a tool of another server than gitmem's.
type mcpCall struct {
	words []string // of the tool's own name
	args  arguments
	dirs  []string // that a relative path may start from
}

// readMCPCall works out what the call of an MCP tool does on this machine.
// startDir is where the session began, and with it the server, if that is known.
func (e *Event) readMCPCall(startDir string) {
	c := mcpCall{words: wordsOf(e.MCPTool), args: mcpArguments(e.Arguments)}
	verb := c.verb()
	if string(c.args["dryrun"]) == "true" || c.isRemote(e.ToolName) {
		return
	}
	e.Unforeseen = !among(verb, readVerbs+" "+searchVerbs+" "+lookVerbs)
	reads := among(verb, readVerbs+" "+searchVerbs) || verb == "get" && c.says("text content contents")
	if !reads && !e.Unforeseen {
		return
	}
	dir := cmp.Or(startDir, e.Cwd)
	c.dirs = []string{dir}
	if p, err := project.Find(dir); err == nil {
		c.dirs = []string{cmp.Or(startDir, p.Root), p.Root, e.Cwd}
	}
	if named := c.args.text(folderKeys); named != "" {
		c.dirs = []string{c.abs(e, named)}
	}
	switch command := c.args.text("command"); {
	case command != "" && among(verb, runVerbs) && (c.says(shellWords) || len(c.words) == 1):
		e.Tool, e.Command, e.Cwd = ShellTool, command, c.dirs[0]
	case reads:
		for _, name := range c.paths() {
			// A search of a folder may only be for names.
			if file := c.abs(e, name); file != "" && !isFolder(file) {
				e.Tool = ReadTool
				e.addFile(file)
			}
		}
	default:
		edits := c.edits(verb, c.args, "")
		for i := range edits {
			edits[i].Path, edits[i].Source = c.abs(e, edits[i].Path), c.abs(e, edits[i].Source)
		}
		// A path may also be that of a record or a route.
		if len(edits) > 0 && c.says(fileWords) || slices.ContainsFunc(edits, isOfFile) {
			e.addEdits(edits...)
		}
	}
}

// verb returns the word that says what the call does, or "". Some tools take it as an argument.
func (c mcpCall) verb() string {
	const changing = writeVerbs + " " + alterVerbs + " " + removeVerbs + " " + moveVerbs
	const all = readVerbs + " " + searchVerbs + " " + lookVerbs + " " + changing + " " + runVerbs
	words := c.words
	if len(c.paths()) > 0 && !c.says(shellWords) {
		words = append(wordsOf(c.args.text("command operation action")), words...)
	}
	for i, word := range words {
		// In "find_and_replace" and "search_replace" the last verb counts.
		if among(word, all) && (i+1 == len(words) || !among(words[i+1], "and replace")) {
			return word
		}
	}
	return ""
}

func (c mcpCall) says(list string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return among(word, list) })
}

func (c mcpCall) isRemote(fullName string) bool {
	for key := range c.args {
		if among(strings.TrimSuffix(strings.TrimSuffix(key, "id"), "name"), remoteKeys) {
			return true
		}
	}
	return slices.ContainsFunc(wordsOf(fullName), func(word string) bool { return among(word, remoteWords) })
}

// edits returns what args, and the objects in its lists, do to files. One that
// names no file is about that of the object around it.
func (c mcpCall) edits(verb string, args arguments, file string) (edits []shell.Change) {
	file = cmp.Or(args.text(pathKeys), file)
	if among(verb, moveVerbs) {
		file = cmp.Or(args.text(sourceKeys), file)
	}
	for _, key := range slices.Sorted(maps.Keys(args)) {
		for _, item := range Part[[]json.RawMessage](args[key]) {
			if inner := mcpArguments(item); len(inner) > 0 {
				edits = append(edits, c.edits(verb, inner, file)...)
			} else if key == "files" || key == "paths" && among(verb, removeVerbs) {
				edits = append(edits, c.edits(verb, nil, Part[string](item))...)
			}
		}
	}
	if len(edits) > 0 {
		return edits
	}
	if patch := args.text("patch input diff"); patch != "" && among(verb, alterVerbs) {
		if edits = shell.PatchChanges(patch); len(edits) == 0 {
			edits = shell.DiffChanges(patch)
		}
	}
	if len(edits) > 0 || file == "" {
		return edits
	}
	return c.editsOf(file, verb, args)
}

func (c mcpCall) editsOf(file, verb string, args arguments) []shell.Change {
	part := c.says(partWords) && !c.says("file") || c.says("line lines") ||
		args.text(partWords) != "" && !among(verb, writeVerbs)
	altered := shell.Change{Path: file, Op: shell.Alter, Removed: args.text(oldKeys), Added: args.text(newKeys)}
	target := args.text(targetKeys)
	if name := args.text("newname"); name != "" && !part {
		target = filepath.Join(filepath.Dir(file), name)
	}
	switch {
	case among(verb, writeVerbs) && altered.Added == "" && (!c.says("file") || c.says("from")):
		return nil // it makes an empty folder, or something else from the file
	case among(verb, writeVerbs) && args.text(contentKeys) != "" && args.text("mode") != "append":
		return []shell.Change{written(file, args.text(contentKeys))}
	case among(verb, writeVerbs):
		return []shell.Change{replaced(file, "", altered.Added)}
	case among(verb, "copy cp"):
		return []shell.Change{{Path: target, Op: shell.Write, Source: file}}
	case among(verb, moveVerbs) && part:
		return []shell.Change{altered, {Path: target, Op: shell.Write}}
	case among(verb, moveVerbs+" "+removeVerbs) && !part:
		return []shell.Change{{Path: file, Op: shell.Remove}, {Path: target, Op: shell.Write, Source: file}}
	case among(verb, alterVerbs+" "+removeVerbs):
		return []shell.Change{altered}
	}
	return nil
}

// abs takes a relative path from the first folder that has the file, or else has its folder.
func (c mcpCall) abs(e *Event, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return HomeFolder("", rest)
	}
	if name = slashed(name); name == "" || filepath.IsAbs(name) || hasDrive(name) {
		return e.abs(name)
	}
	for _, sought := range []string{name, filepath.Dir(name)} {
		for _, dir := range c.dirs {
			if fsutil.Exists(filepath.Join(dir, sought)) {
				return filepath.Join(dir, name)
			}
		}
	}
	return filepath.Join(c.dirs[0], name)
}

func isOfFile(edit shell.Change) bool {
	return filepath.Ext(edit.Path) != "" || fsutil.Exists(edit.Path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// mcpArguments reads a JSON object, with its keys in the form in which they are compared.
func mcpArguments(raw []byte) arguments {
	args := arguments{}
	for key, value := range Part[arguments](raw) {
		args[strings.Join(wordsOf(key), "")] = value
	}
	return args
}

func (c mcpCall) paths() []string {
	if path := c.args.text(pathKeys); path != "" {
		return []string{path}
	}
	return c.args.texts("paths filepaths")
}

// wordsOf splits a name in snake, kebab or camel case into words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
