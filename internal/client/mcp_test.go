package client

import (
	"fmt"
	"os"
	"testing"
)

// mcpPayloads gives the payload of an MCP call in each client's form.
var mcpPayloads = map[string]string{
	"claude":   `{"hook_event_name":"PreToolUse","tool_name":"mcp__%s__%s","tool_input":%s}`,
	"codex":    `{"hook_event_name":"PreToolUse","tool_name":"mcp__%s__%s","tool_input":%s}`,
	"gemini":   `{"hook_event_name":"BeforeTool","tool_name":"mcp_%s_%s","tool_input":%s}`,
	"copilot":  `{"hook_event_name":"PreToolUse","tool_name":"%s-%s","tool_input":%s}`,
	"opencode": `{"hook_event_name":"PreToolUse","tool_name":"%s_%s","tool_input":%s}`,
	"cursor":   `{"hook_event_name":"preToolUse","tool_name":"MCP:%[2]s","tool_input":%[3]s}`,
	"vscode":   `{"hook_event_name":"PreToolUse","tool_name":"mcp_%s_%s","tool_input":%s}`,
}

func TestMCPToolsAreKnownByTheirNamesAndArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	dir, _ := os.Getwd()
	for _, c := range []struct{ server, tool, input, want string }{
		{"filesystem", "write_file", `{"path":"a","content":"all"}`, "replace a >all"},
		{"filesystem", "edit_file", `{"path":"a","edits":[{"oldText":"1","newText":"2"},{"oldText":"3","newText":"4"}]}`, "alter a 1>2; alter a 3>4"},
		{"filesystem", "edit_file", `{"path":"a","edits":[{"oldText":"1","newText":"2"}],"dryRun":true}`, ""},
		{"filesystem", "move_file", `{"source":"a","destination":"b"}`, "remove a; write b"},
		{"filesystem", "create_directory", `{"path":"a"}`, ""},
		{"filesystem", "read_text_file", `{"path":"a","head":3}`, "read a"},
		{"filesystem", "read_multiple_files", `{"paths":["a","b"]}`, "read a b"},
		{"filesystem", "get_file_info", `{"path":"a"}`, ""},
		{"filesystem", "search_files", `{"path":".","pattern":"*.go"}`, ""},
		{"filesystem", "directory_tree", `{"path":"a"}`, ""},

		{"serena", "create_text_file", `{"relative_path":"a","content":"all"}`, "replace a >all"},
		{"serena", "replace_content", `{"relative_path":"a","needle":"1","repl":"2","mode":"literal"}`, "alter a 1>2"},
		{"serena", "replace_symbol_body", `{"name_path":"A/b","relative_path":"a","body":"2"}`, "alter a >2"},
		{"serena", "insert_after_symbol", `{"name_path":"A","relative_path":"a","body":"2"}`, "alter a >2"},
		{"serena", "insert_at_line", `{"relative_path":"a","line":1,"content":"2"}`, "alter a >2"},
		{"serena", "delete_lines", `{"relative_path":"a","start_line":1,"end_line":2}`, "alter a"},
		{"serena", "rename_symbol", `{"name_path":"A","relative_path":"a","new_name":"B"}`, "alter a"},
		{"serena", "safe_delete_symbol", `{"name_path_pattern":"A","relative_path":"a"}`, "alter a"},
		{"serena", "jet_brains_safe_delete", `{"relative_path":"a.c"}`, "remove a.c"},
		{"serena", "jet_brains_rename", `{"relative_path":"d/a.c","new_name":"b"}`, "remove d/a.c; write d/b"},
		{"serena", "jet_brains_move", `{"relative_path":"a","name_path":"A","target_relative_path":"b.c"}`, "alter a; write b.c"},
		{"serena", "jet_brains_run_inspections", `{"relative_path":"a"}`, ""},
		{"serena", "find_symbol", `{"name_path_pattern":"A","relative_path":"a"}`, ""},
		{"serena", "write_memory", `{"memory_name":"a","content":"all"}`, ""},
		{"serena", "execute_shell_command", `{"command":"rm a","cwd":"d"}`, "run rm a in d/"},

		{"desktop-commander", "write_file", `{"path":"a","content":"2","mode":"append"}`, "write a >2"},
		{"desktop-commander", "edit_block", `{"file_path":"a","old_string":"1","new_string":"2"}`, "alter a 1>2"},
		{"desktop-commander", "start_process", `{"command":"rm a","timeout_ms":1}`, "run rm a in "},
		{"ide", "replace_text_in_file", `{"pathInProject":"a","oldText":"1","newText":"2","projectPath":"d"}`, "alter d/a 1>2"},
		{"ide", "create_new_file", `{"pathInProject":"a","text":"all"}`, "replace a >all"},
		{"ide", "apply_patch", `{"input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`, "remove a"},
		{"ide", "get_file_text_by_path", `{"pathInProject":"a"}`, "read a"},
		{"code", "findAndReplace", `{"filePath":"a.c","search":"1","replace":"2"}`, "alter a.c 1>2"},
		{"code", "text_editor", `{"command":"view","path":"a"}`, "read a"},
		{"code", "text_editor", `{"command":"str_replace","path":"a","old_str":"1","new_str":"2"}`, "alter a 1>2"},

		{"github", "create_or_update_file", `{"owner":"o","repo":"r","path":"a","content":"all","branch":"b"}`, ""},
		{"forge", "delete_file", `{"project_id":"1","file_path":"a"}`, ""},
		{"forge", "get_file_contents", `{"owner":"o","repo":"r","path":"a"}`, ""},
		{"notes", "write_note", `{"path":"a","content":"all"}`, ""},
		{"machines", "execute_command", `{"host":"h","command":"rm a"}`, ""},
		{"graph", "create_edge", `{"source":"a.c","target":"b.c","text":"calls"}`, ""},
		{"database", "delete_document", `{"path":"users/1"}`, ""},
		{"wiki", "create_document_from_file", `{"file_path":"a.md"}`, ""},
		{"code", "run_command", `{"command":"rm a","path":"b.c"}`, "run rm a in "},
		{"gitmem", "update", `{"id":"a","paths":["a"],"old_text":"1","new_text":"2"}`, ""},
	} {
		for _, each := range all {
			e := decode(t, each, fmt.Sprintf(mcpPayloads[each.Name], c.server, c.tool, c.input))
			if got := effects(e, dir); got != c.want || e.MCPTool != c.tool || c.server == "gitmem" && e.Tool != MemoryTool {
				t.Errorf("%s, %s %s: got %q from the tool %q, want %q", each.Name, c.tool, c.input, got, e.MCPTool, c.want)
			}
		}
	}
}
