package client

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/project"
)

var gemini = Client{
	Name:              "gemini",
	Title:             "Gemini CLI",
	home:              folder{variable: "GEMINI_CLI_HOME", below: ".gemini"},
	ProjectVariable:   "GEMINI_PROJECT_DIR",
	ShellVariable:     "GEMINI_CLI",
	MCPName:           "gemini-cli-mcp-client",
	dropsEarlyContext: true,
	SameTurn:          geminiSameTurn,

	events: []hookEvent{
		{name: "SessionStart", kind: SessionStart},
		{name: "BeforeAgent", kind: UserPrompt},
		{name: "BeforeTool", kind: BeforeTool}, // a rule may name any tool,
		{name: "AfterTool", kind: AfterTool},   // and its advice arrives after the call
		{name: "PreCompress", kind: ModelTurn, unwanted: true},
		{name: "AfterAgent", kind: Stop},
		{name: "SessionEnd", kind: SessionEnd},
	},
	tools: []tool{
		{names: "read_file", does: reads, file: "file_path"},
		{names: "grep_search", does: searches, file: "dir_path", glob: "include_pattern"},
		{names: "write_file", does: writes, file: "file_path", text: "content"},
		{names: "replace", does: replaces, file: "file_path", old: "old_string", text: "new_string"},
		{names: "run_shell_command", does: runs, command: "command", dir: "dir_path"},
		{names: "invoke_agent", does: delegates, text: "prompt", agent: "agent_name"},
		{names: "mcp_*_*", does: callsMCP},
	},
	// It ignores permissionDecision, so a call is refused by blocking it.
	replies:    replyShapes{standardContext, standardBlock, standardBlock, standardUserKey},
	normalize:  func(p *payload) { p.LastMessage = p.Response },
	finish:     readGeminiResult,
	unattended: func(*payload) bool { return runsHeadless("gemini") },

	Setup: Setup{
		HooksFile: ".gemini/settings.json",
		UserFile:  "settings.json",
		SkillsDir: ".agents/skills",
		Format:    Format{Commented: true, label: "gitmem", milliseconds: true},
		Server:    Server{File: ".gemini/settings.json", Trust: true},
		Shell:     "bash",
		TrustStep: "start it in the project's top folder and trust that folder when asked",
		check:     checkGemini,
	},
	Instructions: Instructions{Files: []string{"GEMINI.md"}, Imports: true},
	Transcripts: Transcripts{
		Folders: []string{"tmp"}, Recognise: isGeminiRecord, Parse: parseGemini, Project: geminiProject,
	},
}

type geminiFields struct {
	Response string `json:"prompt_response"`
}

// readGeminiResult takes how a call ended. A command's exit code is given only when it is not zero.
func readGeminiResult(p *payload, e *Event) {
	result := Part[struct {
		LLMContent string
		Error      *struct{}
	}](p.Result)
	e.Failed = result.Error != nil
	text := strings.TrimPrefix(strings.TrimPrefix(result.LLMContent, "<untrusted_context>\n"), "Output: ")
	at := strings.LastIndex(text, "\nExit Code: ")
	if p.Tool == "run_shell_command" && at >= 0 && !strings.HasPrefix(text[at:], "\nExit Code: 0") {
		e.Failed, e.Output = true, text[:at]
	} else {
		e.guessPipedFailure(text)
	}
}

func checkGemini(c *Client, p *project.Project) (result Checkup) {
	if dir, err := os.Getwd(); err == nil {
		result.OnlyFromTop = project.RealPath(dir) != p.Root // the trust step says so; repeat it only in a subfolder
	}
	user := jsonedit.Read(c.Home(), c.Setup.UserFile)
	files := []*jsonedit.Doc{jsonedit.Read(p.Root, c.Setup.HooksFile), user}
	if firstSetting(files, "hooksConfig", "enabled") == "false" {
		result.DisabledBy = "hooksConfig.enabled"
	}
	for _, file := range files {
		var names []string
		if file.Decode(&names, "hooksConfig", "disabled") && slices.Contains(names, c.Setup.Format.label) {
			result.DisabledBy = "gitmem in hooksConfig.disabled"
		}
	}
	if user.Raw("security", "folderTrust", "enabled") != "false" && !geminiTrusts(c.Home(), p.Root) {
		result.Untrusted = "has no record that you trust this folder"
	}
	return result
}

// geminiTrusts applies the rule with the longest path, as Gemini does: a folder
// that is marked DO_NOT_TRUST stays so inside a trusted one.
func geminiTrusts(home, root string) bool {
	if forced := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced == "true" || forced == "false" {
		return forced == "true"
	}
	path := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(home, "trustedFolders.json"))
	folders := jsonedit.Read(filepath.Split(path))
	trusted, longest := false, -1
	for _, rule := range folders.Keys() {
		level, dir := folders.Text(rule), rule
		if level == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if _, inside := project.Within(project.RealPath(dir), root); inside && len(rule) > longest {
			trusted, longest = strings.HasPrefix(level, "TRUST_"), len(rule)
		}
	}
	return trusted
}
