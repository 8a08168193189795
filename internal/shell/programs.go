package shell

import (
	"strings"
	"sync"
)

// A program is a row of the table of what programs do with their arguments. Lists
// of names and of options are separated by spaces. Any field may be left out.
type program struct {
	names   string
	options optionSpec
	dryRun  string // options with which it does nothing

	// wraps is set if its operands are a command, which counts as run without it.
	wraps       bool
	skips       int    // operands before that command
	dir         string // options that name the folder to run it in
	placeholder string // options that name a mark in it, which its input replaces

	// runs follows the shell code that it is given. The fields below are then not used.
	runs func(*scope, *call)

	// data returns the arguments that are only text. By default those are its [messages].
	data func(*call) []word
	// does records what it does to files.
	does     func(*scope, *call)
	inPlace  string // options with which it changes the files that it otherwise reads
	inFolder string // a glob for the files that it then changes in a folder
	output   string // options that name a file to write
	// prints writes its output. By default that is unknown.
	prints func(*scope, *call)
}

func programTable() []program {
	type o = optionSpec
	grep := o{short: "efABCmgt", long: "regexp file glob type include exclude exclude-dir context max-count"}
	sudo := o{short: "ughpCDRTUrt", long: "user group host prompt chdir", leading: true}
	cmdlet := o{cmdlet: true, long: cmdletValued}
	return []program{
		{names: "sudo", wraps: true, options: sudo, dir: "-D --chdir", runs: runsInput},
		{names: "doas", wraps: true, options: sudo},
		{names: "env", wraps: true, options: o{short: "uC", long: "unset chdir", leading: true}, dir: "-C --chdir"},
		{names: "xargs", wraps: true, placeholder: "-I -J", options: o{
			short: "aEdILnPsJ", attached: "iel", leading: true,
			long: "arg-file delimiter max-args max-procs max-chars"}},
		{names: "timeout", wraps: true, options: o{short: "sk", long: "signal kill-after", leading: true}, skips: 1},
		{names: "nice ionice", wraps: true, options: o{short: "nc", long: "adjustment", leading: true}},
		{names: "stdbuf time", wraps: true, options: o{short: "ioef", leading: true}},
		{names: "exec", wraps: true, options: o{short: "a", leading: true}},
		{names: "builtin nohup setsid busybox", wraps: true, options: o{leading: true}},
		{names: "command", wraps: true, options: o{leading: true}, dryRun: "-v -V", data: afterOptions},

		{names: shells, options: o{short: "oO", long: "rcfile init-file", leading: true}, runs: runsAsShell},
		{names: "pwsh powershell cmd", runs: runsAsPowerShell},
		{names: "eval iex invoke-expression", runs: func(s *scope, c *call) { s.runArguments(c, c.args) }},
		{names: "source .", runs: runsFileInPlace},
		{names: "su", options: o{short: "cs", long: "command"}, runs: runsInput},
		{names: "watch", options: o{short: "n", long: "interval", leading: true}, runs: runsOperands},
		{names: "ssh", options: o{short: "BbcDEeFIiJLlmOoPpQRSWw", leading: true}, runs: runsOnHost},

		{names: "cd", does: changesDir, prints: printsNothing},
		{names: "pushd popd", does: changesDir},
		{names: "true", prints: printsNothing},
		{names: ":", data: afterOptions, prints: printsNothing},
		{names: "echo", data: echoed, prints: printsAsEcho},
		{names: "write-output", data: afterOptions, prints: printsAsEcho},
		{names: "printf", data: afterOptions, prints: printsAsPrintf},
		{names: "write-host logger say notify-send test [ man tldr which whereis type pgrep findstr",
			data: afterOptions},
		{names: "gitmem", data: afterSubcommand},
		{names: "git", data: gitData, does: doesAsGit},
		{names: "gh glab", data: forgeData, does: takesMessage,
			options: o{short: "tbcmdnSfFqR", long: messageOptions + " search field raw-field jq"}},

		{names: "cat", does: readsOperands, prints: printsFiles},
		{names: "tac less more wc diff cmp strings", options: o{short: "U"}, does: readsOperands},
		{names: "head tail", options: o{short: "nc", long: "lines bytes"}, does: readsOperands,
			prints: printsChangedInput},
		{names: "nl bat", options: o{short: "bcdfilrsvw", long: "line-range language"}, does: readsOperands},
		{names: "cut", options: o{short: "bcdf"}, does: readsOperands, prints: printsChangedInput},
		{names: "sort", options: o{short: "okStT", long: "output key"}, does: readsOperands, output: "-o --output",
			prints: printsChangedInput},
		{names: "tr uniq envsubst", prints: printsChangedInput},
		{names: "grep", options: grep, data: searchPatterns, does: searchesFiles, prints: printsChangedInput},
		{names: "egrep fgrep rg", options: grep, data: searchPatterns, does: searchesFiles},
		{names: "zgrep ag ack", options: grep, data: searchPatterns},
		{names: "find", data: findPatterns, does: doesAsFind},

		{names: "rm rmdir unlink", does: removesOperands},
		{names: "tee", does: writesInput, prints: printsInput},
		{names: "sponge", does: writesInput},
		{names: "touch", options: o{short: "drt", long: "date reference"}, does: changesOperands(Write)},
		{names: "truncate shred", options: o{short: "srn", long: "size reference"}, does: changesOperands(Alter)},
		{names: "mv cp ln install", options: transferOptions, dryRun: "--dry-run", does: transfersOperands},
		{names: "rsync", options: o{short: "e", long: "suffix exclude"}, dryRun: "--dry-run", does: doesAsRsync},
		{names: "dd", does: doesAsDd},
		{names: "curl", options: o{short: "oHdXuAFe", long: "output"}, output: "-o --output"},
		{names: "wget", options: o{short: "O", long: "output-document"}, output: "-O --output-document"},
		{names: "patch", options: o{short: "pidorFBz", long: "strip input directory output"}, dryRun: "--dry-run",
			does: appliesDiff},
		{names: "apply_patch applypatch", data: func(c *call) []word { return c.args }, does: appliesPatch},

		{names: "sed gsed", options: o{short: "efl", attached: "iI", long: "expression file", bsdSuffix: true},
			data: sedScripts, does: doesAsSed, prints: printsChangedInput},
		{names: "perl ruby", options: o{short: "eE", attached: "iMmIFrx"}, does: doesAsPerl},
		{names: "awk gawk", options: o{short: "fvFie", long: "file assign include source"},
			data: awkScripts, does: doesAsAwk, prints: printsChangedInput},
		{names: "jq yq", options: o{short: "o", long: "indent"}, data: func(c *call) []word { return c.operands },
			does: readsLastOperand, inPlace: "-i --inplace --in-place"},
		{names: "gofmt goimports", options: o{short: "r"}, does: readsOperands, inPlace: "-w", inFolder: "**/*.go"},
		{names: "prettier", options: o{long: "config parser"}, does: readsOperands, inPlace: "-w --write",
			inFolder: "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,json,jsonc,css,scss,less,html,vue,md,mdx,yml,yaml,graphql}"},

		{names: "remove-item del erase rd", options: cmdlet, dryRun: "-whatif", does: removesItems},
		{names: "rename-item", options: cmdlet, dryRun: "-whatif", does: renamesItem},
		{names: "move-item copy-item", options: cmdlet, dryRun: "-whatif", does: transfersItems},
		{names: "set-content add-content out-file new-item clear-content", options: cmdlet, dryRun: "-whatif",
			does: writesItem},
		{names: "get-content gc", options: cmdlet, does: readsItem},
		{names: "select-string sls", options: cmdlet, data: afterOptions, does: searchesItem},
		{names: "set-location", options: cmdlet, does: setsLocation},
	}
}

// A trait is a class of programs. Traits can be joined with "|".
type trait uint8

const (
	isShell trait = 1 << iota
	isInterpreter
	isLauncher // it takes another program as an operand
	isDatabaseClient
	isOtherProgram
)

// The well-known programs, by trait.
const (
	shells       = "sh bash zsh dash ksh ash fish"
	interpreters = "python node deno bun tsx ts-node ruby irb perl php lua osascript rscript"
	launchers    = "sudo doas env xargs timeout nice ionice stdbuf time exec command builtin nohup setsid busybox " +
		"npx pnpx bunx uvx pnpm yarn bun python node watch parallel ssh"
	databaseClients = "psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli valkey-cli clickhouse " +
		"clickhouse-client pgcli mycli litecli cockroach influx cypher-shell isql trino bq"
	otherPrograms = "git gh glab hg svn gitmem npm pip pipx uv poetry conda gem bundle composer cargo rustup go " +
		"mvn gradle gradlew dotnet make cmake " +
		"docker podman kubectl oc helm kustomize terraform tofu terragrunt pulumi ansible ansible-playbook vagrant " +
		"aws gcloud gsutil az heroku fly flyctl vercel netlify wrangler firebase supabase " +
		"prisma typeorm knex sequelize drizzle-kit turbo nx lerna cdk serverless " +
		"rails rake alembic flyway pytest jest vitest playwright eslint prettier tsc ruff gofmt twine " +
		"dropdb createdb pg_dump pg_restore mysqldump apt apt-get brew dnf yum apk pacman systemctl launchctl " +
		"crontab rm rmdir mv cp ln mkdir touch chmod chown chgrp dd mkfs shred truncate tee cat ls cd find " +
		"grep rg sed awk jq head tail tar unzip echo printf " +
		"killall pkill su eval mount umount iptables curl wget scp rsync openssl gpg pwsh powershell remove-item"
)

// programs is filled in on first use, so that a hook with no command pays nothing for it.
var programs struct {
	sync.Once
	byName map[string]*program
	traits map[string]trait
}

func loadPrograms() {
	table := programTable()
	programs.byName, programs.traits = make(map[string]*program, 3*len(table)), make(map[string]trait, 200)
	for i := range table {
		for name := range strings.FieldsSeq(table[i].names) {
			programs.byName[name] = &table[i]
		}
	}
	for i, names := range []string{shells, interpreters, launchers, databaseClients, otherPrograms} {
		for name := range strings.FieldsSeq(names) {
			programs.traits[name] |= isShell << i
		}
	}
}

var unknownProgram program

// programNamed returns a program's row, which is empty if it has none.
func programNamed(name string) *program {
	programs.Do(loadPrograms)
	if p := programs.byName[name]; p != nil {
		return p
	}
	return &unknownProgram
}

// hasTrait reports whether a program, named in lower case, has any of the traits.
func hasTrait(name string, traits trait) bool {
	programs.Do(loadPrograms)
	return programs.traits[canonicalProgram(name)]&traits != 0
}

// IsProgram reports whether name, in lower case, is that of a well-known program.
func IsProgram(name string) bool { return hasTrait(name, ^trait(0)) }
