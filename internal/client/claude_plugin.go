package client

import (
	"path/filepath"
	"slices"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/project"
)

// The folder plugin/ at the top of the repository is a plugin for Claude Code with the
// hooks, the MCP server and the skills. plugin_test.go generates it.

const (
	claudePlugin = "gitmem@gitmem" // the plugin's name, and its marketplace's
	// pluginServer is the plugin's MCP server. Under the name of init's, it would
	// take that one's place in other clients that load the plugin.
	pluginServer = "memory"
)

// claudePluginOn reports whether the plugin is installed, and enabled for p.
func claudePluginOn(p *project.Project) bool {
	installed := jsonedit.Read(claudeHome.path(), "plugins/installed_plugins.json")
	return len(installed.Keys("plugins", claudePlugin)) > 0 &&
		firstSetting(claudeSettings(p), "enabledPlugins", claudePlugin) == "true"
}

// claudeServerFiles lists the files from which a session that began in dir starts gitmem's
// MCP server without asking. Claude Code looks in every folder above that one too.
func claudeServerFiles(p *project.Project, dir string) (files []string) {
	listed := func(key string) bool {
		return slices.ContainsFunc(claudeSettings(p), func(settings *jsonedit.Doc) bool {
			var names []string
			return settings.Decode(&names, key) && slices.Contains(names, "gitmem")
		})
	}
	if !listed(claudeApprovalKey) || listed("disabledMcpjsonServers") {
		return nil
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if jsonedit.Read(dir, mcpFile).Raw("mcpServers", "gitmem") != "" {
			files = append(files, filepath.Join(dir, mcpFile))
		}
	}
	return files
}
