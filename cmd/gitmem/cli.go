package main

import (
	"strings"

	"github.com/alecthomas/kong"

	"gitmem/internal/client"
)

// cli is the grammar of the command line. Each command's type is in the file named after it, or after its
// group.
type cli struct {
	Dir     string           `name:"directory" short:"C" placeholder:"DIR" help:"Run as if started in DIR."`
	Global  bool             `help:"Work on your personal store, which every project searches."`
	Version kong.VersionFlag `help:"Print the version."`

	Demo       demoCmd       `cmd:"" group:"setup" help:"Watch the whole loop in a temporary project."`
	Init       initCmd       `cmd:"" group:"setup" help:"Give this project a memory and connect the agent clients."`
	Uninstall  uninstallCmd  `cmd:"" group:"setup" help:"Disconnect the agent clients; the lessons stay."`
	Doctor     doctorCmd     `cmd:"" group:"setup" help:"Check what the hooks really use."`
	Status     statusCmd     `cmd:"" group:"setup" help:"Sum up the memory and what needs attention."`
	Config     configCmd     `cmd:"" group:"setup" help:"Show settings, or change one for this machine."`
	Path       pathCmd       `cmd:"" group:"setup" help:"Print the store's folder."`
	Completion completionCmd `cmd:"" group:"setup" help:"Print the completion script for bash, zsh or fish."`

	Add      addCmd      `cmd:"" group:"lessons" help:"Record a lesson."`
	Show     showCmd     `cmd:"" group:"lessons" help:"Print a lesson."`
	Edit     editCmd     `cmd:"" group:"lessons" help:"Change a lesson's file."`
	Triggers triggersCmd `cmd:"" group:"lessons" help:"Check when lessons fire, against the project's history and files."`
	Retire   retireCmd   `cmd:"" group:"lessons" help:"Stop using a lesson that is no longer true."`
	Rm       rmCmd       `cmd:"" group:"lessons" help:"Delete lessons; they stay in history."`
	Import   importCmd   `cmd:"" group:"lessons" help:"Bring in notes, rules or the memory of another tool."`
	Learn    learnCmd    `cmd:"" group:"lessons" help:"Propose lessons from reverts, fixes and past conversations."`
	Export   exportCmd   `cmd:"" group:"lessons" help:"Write lessons as plain Markdown that Claude Code can use."`

	List   listCmd   `cmd:"" group:"find" help:"List lessons."`
	Search searchCmd `cmd:"" group:"find" help:"Search lessons with plain words."`
	Recall recallCmd `cmd:"" group:"find" help:"Show what the prompt hook would give a fresh session."`
	Eval   evalCmd   `cmd:"" group:"find" help:"Score recall on prompts whose answers you know."`
	UI     uiCmd     `cmd:"" name:"ui" group:"find" help:"See and review the memory in a browser."`
	Ask    askCmd    `cmd:"" group:"find" help:"Answer from lessons, graph, conversations or journal."`
	Brief  briefCmd  `cmd:"" group:"find" help:"Print the known gotchas on a topic, for a worker's prompt."`
	Embed  embedCmd  `cmd:"" group:"find" help:"Prepare search by meaning."`

	Rules  rulesCmd  `cmd:"" group:"rules" help:"Check, format, test, explain and replay the rules in gitmem.rules."`
	MCP    mcpCmd    `cmd:"" name:"mcp" group:"rules" help:"Serve the memory to an MCP client on standard input and output."`
	Agents agentsCmd `cmd:"" group:"rules" help:"Sum up which sub-agents ran on which models."`
	Models modelsCmd `cmd:"" group:"rules" help:"Show or update the list of AI model families that gitmem knows."`
	Hook   hookCmd   `cmd:"" group:"rules" help:"Answer one hook call of an agent client."`

	Log     logCmd     `cmd:"" group:"history" help:"List who changed what, when, in which session."`
	Diff    diffCmd    `cmd:"" group:"history" help:"Show a change, or all changes between two moments."`
	Undo    undoCmd    `cmd:"" group:"history" help:"Revert a change, or all that a session taught."`
	Missing missingCmd `cmd:"" group:"history" help:"Restore or delete files that vanished in bulk."`

	Sync      syncCmd      `cmd:"" group:"team" help:"Exchange lessons with the team: fetch, merge and push."`
	Conflicts conflictsCmd `cmd:"" group:"team" help:"List lessons with two versions."`
	Resolve   resolveCmd   `cmd:"" group:"team" help:"End a conflict."`
	Share     shareCmd     `cmd:"" group:"team" help:"Make private lessons shared."`
	Unshare   unshareCmd   `cmd:"" group:"team" help:"Make a lesson private, and take it out of unpushed history."`
	Purge     purgeCmd     `cmd:"" group:"team" help:"Erase a lesson from unpushed history."`
	Promote   promoteCmd   `cmd:"" group:"team" help:"Copy a lesson to your personal store."`

	Stale   staleCmd   `cmd:"" group:"upkeep" help:"List lessons that may have stopped being true."`
	Confirm confirmCmd `cmd:"" group:"upkeep" help:"Record that a lesson still holds for the code as it is now."`
	Dismiss dismissCmd `cmd:"" group:"upkeep" help:"Say that a lesson was shown where it did not help."`
	Review  reviewCmd  `cmd:"" group:"upkeep" help:"Go through what needs your decision, most urgent first."`
	Dream   dreamCmd   `cmd:"" group:"upkeep" help:"Plan a clean-up of old and duplicate lessons, or apply it."`
	Archive archiveCmd `cmd:"" group:"upkeep" help:"Take lessons out of recall, or prune the archive."`
	Restore restoreCmd `cmd:"" group:"upkeep" help:"Bring archived, retired, superseded or removed lessons back."`
	Catalog catalogCmd `cmd:"" group:"upkeep" help:"Print the lessons by topic."`
	Stats   statsCmd   `cmd:"" group:"upkeep" help:"Show what the lessons have stopped, and how much context hooks add."`

	Graph graphCmd `cmd:"" group:"layers" help:"See how lessons, people, tools and issues connect."`
	Chats chatsCmd `cmd:"" group:"layers" help:"Search past conversations."`
	Recap recapCmd `cmd:"" group:"layers" help:"Say where work stopped."`

	Overview   overviewCmd   `cmd:"" hidden:"" default:"1" help:"Say how the memory is doing, and what to do next."`
	Complete   completeCmd   `cmd:"" hidden:"" help:"Called by the completion scripts."`
	Background backgroundCmd `cmd:"" hidden:"" help:"Do the work that a hook left for later."`
	GitHook    gitHookCmd    `cmd:"" hidden:"" help:"Called by plain git in the store."`
}

func newParser(root *cli, options ...kong.Option) (*kong.Kong, error) {
	return kong.New(root, append([]kong.Option{
		kong.Name("gitmem"),
		kong.Description("Long-term memory for coding agents, kept in git."),
		kong.Vars{"version": "gitmem " + versionText(), "clients": strings.Join(client.Names(), "|")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Help(briefHelp),
		kong.ExplicitGroups([]kong.Group{
			{Key: "setup", Title: "Set up:"},
			{Key: "lessons", Title: "Lessons:"},
			{Key: "find", Title: "Find:"},
			{Key: "rules", Title: "Rules and agents:"},
			{Key: "history", Title: "History:"},
			{Key: "team", Title: "Team and privacy:"},
			{Key: "upkeep", Title: "Upkeep:"},
			{Key: "layers", Title: "Graph, conversations and journal:"},
		}),
	}, options...)...)
}
