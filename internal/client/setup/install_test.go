package setup

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
)

const (
	testLessons = "/data/my store/lessons"

	claudeLocalFile  = ".claude/settings.local.json"
	claudeSharedFile = ".claude/settings.json"
	claudeMCPFile    = ".mcp.json"
	codexHooksFile   = ".codex/hooks.json"
	codexConfigFile  = ".codex/config.toml"
	geminiFile       = ".gemini/settings.json"
)

// claudeHooks is how many events gitmem answers in Claude Code.
const claudeHooks = 9

// A bench is a checkout without git, for testing the edits alone.
type bench struct {
	*testing.T
	checkout
	gitDir string
}

func newBench(t *testing.T, files map[string]string) bench {
	b := bench{t, checkout{root: t.TempDir()}, t.TempDir()}
	for name, text := range files {
		b.write(name, text)
	}
	return b
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) write(name, text string) {
	b.Helper()
	b.must(fsutil.Replace(b.path(name), []byte(text), 0o600))
}

func (b bench) read(name string) string {
	b.Helper()
	data, err := os.ReadFile(b.path(name))
	b.must(err)
	return string(data)
}

func (b bench) install(r registration) error {
	r.lessons, r.launcher = testLessons, "/home/a b/bin/gitmem"
	if r.clients == nil {
		r.clients = client.Names()
	}
	rec, err := readRecord(b.gitDir)
	b.must(err)
	p := rec.plan(b.checkout)
	if err := p.register(r); err != nil {
		return err
	}
	return rec.carryOut(p)
}

func (b bench) uninstall() {
	b.Helper()
	rec, err := readRecord(b.gitDir)
	b.must(err)
	p := rec.plan(b.checkout)
	b.must(p.unregister(testLessons, false))
	b.must(rec.takeBack(p))
}

// snapshot holds the mode and content of everything in the checkout.
func (b bench) snapshot() map[string]string {
	all := map[string]string{}
	b.must(fs.WalkDir(os.DirFS(b.root), ".", func(name string, d fs.DirEntry, err error) error {
		b.must(err)
		info, err := d.Info()
		b.must(err)
		all[name] = info.Mode().String()
		if !d.IsDir() {
			all[name] += " " + b.read(name)
		}
		return nil
	}))
	return all
}

func (b bench) wantSnapshot(when string, want map[string]string) {
	b.Helper()
	got := b.snapshot()
	names := maps.Clone(got)
	maps.Copy(names, want)
	for name := range names {
		if got[name] != want[name] {
			b.Errorf("%s: %s is\n%q, want\n%q", when, name, got[name], want[name])
		}
	}
}

func (b bench) wantText(name, text string, count int) {
	b.Helper()
	if got := strings.Count(b.read(name), text); got != count {
		b.Errorf("%s holds %q %d times, want %d:\n%s", name, text, got, count, b.read(name))
	}
}

func (b bench) wantHooks(c *client.Client) {
	b.Helper()
	entries, name := c.Entries(), c.Host().Setup.HooksFile
	if missing, exact := findEntries(entries, b.root, name); len(missing) > 0 || !exact {
		b.Errorf("%s lacks hooks for %v, or has others than gitmem's", c.Name, missing)
	}
	if entries.Plugin() == "" {
		b.wantText(name, `"timeout`, len(entries.Hooks))
	}
}

func TestEachClientAloneLeavesTheUsersSettingsAsTheyWere(t *testing.T) {
	own := map[string]string{
		".json": "{\n\t\"mcpServers\": {\"db\": {\"command\": \"db\"}},\n\t\"hooks\": {\"Stop\": [{\"command\": \"mine\"}]}\n}\n",
		".toml": "model = \"x\" # mine\n",
	}
	for _, c := range client.All() {
		t.Run(c.Name, func(t *testing.T) {
			b := newBench(t, nil)
			for _, name := range c.Files() {
				if text := own[path.Ext(name)]; text != "" {
					b.write(name, text)
				}
			}
			before := b.snapshot()
			b.must(b.install(registration{clients: []string{c.Name}}))
			b.wantHooks(c)
			if server := c.Host().Setup.Server.File; server != "" && serverCommand(b.root, server) != "gitmem" {
				t.Errorf("%s starts %q", server, serverCommand(b.root, server))
			}
			for name, now := range b.snapshot() {
				if now != before[name] && now[0] != 'd' && !slices.Contains(c.Files(), name) && path.Base(name) != "SKILL.md" {
					t.Errorf("%s is not among the client's files", name)
				}
			}
			b.uninstall()
			b.wantSnapshot("after uninstall", before)
		})
	}
}

// releasedCommand is the hook command of the release 360d23b.
const releasedCommand = `echo \'' >$null <# ' >/dev/null; PATH="$PATH:$HOME/.local/share/gitmem/bin" gitmem hook ` +
	`2>/dev/null; exit 0 #>; $env:PATH += [IO.Path]::PathSeparator + $global:HOME + '/.local/share/gitmem/bin'; ` +
	`try { & 'gitmem' hook 2>$null } catch {}; exit 0`

func TestAReleasesEntriesAreRenewedAndRemoved(t *testing.T) {
	const mine = `{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}`
	released := strings.Replace(mine, `}]}]`, `}]},{"hooks": [{"command": `+strconv.Quote(releasedCommand)+`}]}]`, 1)
	for _, renew := range []bool{false, true} {
		b := newBench(t, map[string]string{claudeLocalFile: released, claudeSharedFile: released})
		if renew {
			b.must(b.install(registration{}))
			b.wantHooks(client.All()[0])
			b.wantText(claudeSharedFile, "gitmem hook", claudeHooks)
			b.wantText(claudeSharedFile, ">$null <#", 0)
		}
		b.uninstall()
		b.wantText(claudeLocalFile, mine, 1)
		b.wantText(claudeSharedFile, mine, 1)
	}
}

func TestAChangedMatcherIsRenewedAndAChangedTimeoutKept(t *testing.T) {
	b := newBench(t, nil)
	b.must(b.install(registration{}))
	for _, c := range []struct {
		old, changed string
		left         int
	}{
		{`"timeout": 20`, `"timeout": 45`, 1},
		{`"Bash|PowerShell|Monitor"`, `"Bash|PowerShell"`, 0},
		{`"timeout": 3`, `"timeout": 3, "async": true`, 0},
	} {
		b.write(claudeLocalFile, strings.Replace(b.read(claudeLocalFile), c.old, c.changed, 1))
		b.must(b.install(registration{}))
		b.wantText(claudeLocalFile, c.changed, c.left)
	}
}

const engineSettings = `{
  "hooks": {
    "SessionStart": [{"hooks": [{"type": "command", "command": "bash .claude/hooks/cme_hook.sh session-start"}]}],
    "Stop": [{"matcher": "", "hooks": [
      {"type": "command", "command": "bash .claude/hooks/cme_hook.sh stop", "timeout": 10},
      {"type": "command", "command": "make lint"}
    ]}]
  },
  "model": "opus"
}
`

func TestInstallTwiceThenUninstallRestoresEveryByte(t *testing.T) {
	everywhere := func(text string) map[string]string {
		return map[string]string{claudeLocalFile: text, claudeSharedFile: text, claudeMCPFile: text, codexHooksFile: text, geminiFile: text, ".cursor/hooks.json": text}
	}
	for name, files := range map[string]map[string]string{
		"nothing":          nil,
		"empty files":      everywhere(""),
		"blank files":      everywhere("\uFEFF\r\n"),
		"empty objects":    everywhere("{ }"),
		"empty containers": everywhere("{\n\t\"hooks\": {\"Stop\": [\n\t]},\n\t\"mcpServers\": {},\n\t\"enabledMcpjsonServers\": []\n}\n"),
		"null":             everywhere(`{"hooks":null,"autoMemoryDirectory":null}`),
		"BOM and CRLF":     everywhere("\uFEFF{\r\n    \"z\": 1.50,\r\n    \"a\": \"\\u00e9\"\r\n}\r\n"),
		"other hooks":      everywhere(`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"make && gitmem hook"}]}]}}`),
		"own settings":     everywhere(`{"autoMemoryDirectory": "~/notes", "mcpServers": {"gitmem": {"command": "mine"}}, "enabledMcpjsonServers": ["gitmem"]}`),
		"engine":           {claudeSharedFile: engineSettings, claudeLocalFile: `{"hooks": {"Stop": [{"hooks": [{"command": "cme_hook.sh stop"}]}]}, "z": 1}`},
		"comments":         {geminiFile: "// top\n{\n  \"hooks\": { /* none yet */ },\n  \"mcpServers\": {\n    // later\n  } // last\n}\n"},
		"toml":             {codexConfigFile: "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"y\"\n"},
		"toml, no newline": {codexConfigFile: "a = 1\r\nb = 2"},
		"toml, empty":      {codexConfigFile: ""},
		"toml, own server": {codexConfigFile: "[mcp_servers.gitmem]\ncommand = \"mine\"\n"},
		"own skill":        {".claude/skills/gitmem-recall/SKILL.md": "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, files)
			before, r := b.snapshot(), registration{shared: true, replaceEngine: true}
			b.must(b.install(r))
			for _, c := range client.All() {
				b.wantHooks(c)
			}
			b.wantText(claudeLocalFile, testLessons, 1)
			b.wantText(claudeSharedFile, "cme_hook", 0)
			b.wantText(codexConfigFile, "[mcp_servers.gitmem]", 1)
			once := b.snapshot()
			b.must(b.install(r))
			b.wantSnapshot("after a second install", once)
			b.uninstall()
			b.wantSnapshot("after uninstall", before)
		})
	}
}

func TestMalformedFileStopsEverything(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{claudeLocalFile, "{\n\"permissions\": {},\n}", "settings.local.json: line 2"},
		{claudeLocalFile, "{\n\"hooks\": []}", "line 2: hooks must be an object"},
		{codexHooksFile, `{"hooks": {"Stop": {"a": 1}}}`, "hooks.Stop must be a list"},
		{geminiFile, `{"a": "`, "settings.json: line"},
		{codexConfigFile, "a = 1\nb = \n", "config.toml: line 2"},
		{codexConfigFile, "mcp_servers = {}\n", "[mcp_servers.NAME]"},
	} {
		b := newBench(t, map[string]string{c.name: c.text})
		before := b.snapshot()
		if err := b.install(registration{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
		b.wantSnapshot("after a refusal", before)
	}
}

func TestUninstallKeepsWhatTheUserChangedSince(t *testing.T) {
	const skill = ".claude/skills/gitmem-review/SKILL.md"
	b := newBench(t, map[string]string{claudeSharedFile: engineSettings})
	b.must(b.install(registration{replaceEngine: true}))
	local := strings.Replace(b.read(claudeLocalFile), testLessons, "/elsewhere", 1)
	b.write(claudeLocalFile, strings.Replace(local, `"timeout": 20`, `"timeout": 20}, {"command": "mine"`, 1))
	b.write(claudeSharedFile, strings.Replace(b.read(claudeSharedFile), "make lint", "make check", 1))
	b.write(codexConfigFile, b.read(codexConfigFile)+"\n[mcp_servers.gitmem.tools.x]\na = 1\n\n# mine\n[features]\nb = true\n")
	b.write(skill, "mine")

	b.uninstall()
	b.wantText(claudeLocalFile, "gitmem", 0)
	b.wantText(claudeLocalFile, `"mine"`, 1)
	b.wantText(claudeLocalFile, "/elsewhere", 1)
	b.wantText(claudeSharedFile, "cme_hook.sh", 2)
	b.wantText(claudeSharedFile, "make check", 1)
	b.wantText(codexConfigFile, "gitmem", 0)
	b.wantText(codexConfigFile, "# mine\n[features]\nb = true\n", 1)
	b.must(b.install(registration{}))
	b.wantText(skill, "mine", 1)
}

func TestHandWrittenHookIsReplacedNotDoubled(t *testing.T) {
	b := newBench(t, map[string]string{claudeLocalFile: `{"hooks":{"Stop":[{"hooks":[{"command":"/usr/bin/gitmem hook"}]}]}}`})
	b.must(b.install(registration{}))
	b.wantText(claudeLocalFile, "gitmem hook", claudeHooks)
}

func TestTrackedFilesHoldNoPathOfThisMachine(t *testing.T) {
	b := newBench(t, map[string]string{claudeMCPFile: "{}", geminiFile: "{}", codexConfigFile: ""})
	b.tracked = []string{claudeMCPFile, geminiFile, codexConfigFile}
	b.must(b.install(registration{shared: true}))
	for _, name := range []string{geminiFile, codexConfigFile, claudeSharedFile} {
		b.wantText(name, "/home/a b", 0)
		b.wantText(name, testLessons, 0)
	}
	b.wantText(claudeMCPFile, "gitmem", 0)
	b.wantText(claudeLocalFile, "enabledMcpjsonServers", 0)
}

func TestLinkedSettingsStayLinked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	b := newBench(t, map[string]string{"dotfiles/local.json": "{}\n", ".claude/keep": ""})
	b.must(os.Symlink(filepath.Join("..", "dotfiles", "local.json"), b.path(claudeLocalFile)))
	before := b.snapshot()
	b.must(b.install(registration{}))
	b.wantText("dotfiles/local.json", testLessons, 1)
	b.uninstall()
	b.wantSnapshot("after uninstall", before)
}

func TestExcludeKeepsTheUsersLines(t *testing.T) {
	b := newBench(t, map[string]string{"info/exclude": "*.log\r\nlast"})
	b.must(writeExclude(b.root, []string{"/a"}))
	b.must(writeExclude(b.root, []string{"/b"}))
	b.wantText("info/exclude", "/a\n", 0)
	b.wantText("info/exclude", "/b\n", 1)
	b.must(writeExclude(b.root, nil))
	if got := b.read("info/exclude"); got != "*.log\r\nlast" {
		t.Errorf("got %q", got)
	}
}

func TestReplacedSkillsGoUnlessEdited(t *testing.T) {
	const shipped, edited = ".claude/skills/gitmem-dream/SKILL.md", ".claude/skills/gitmem-recap/SKILL.md"
	b := newBench(t, nil)
	rec, err := readRecord(b.gitDir)
	b.must(err)
	released := rec.plan(b.checkout)
	b.must(errors.Join(released.ship(shipped, "as released"), released.ship(edited, "as released")))
	b.must(rec.carryOut(released))
	b.write(edited, "mine")
	b.must(b.install(registration{}))
	if fsutil.Exists(b.path(path.Dir(shipped))) {
		t.Errorf("the folder of %s is still there", shipped)
	}
	b.wantText(edited, "mine", 1)
	b.wantText(".claude/skills/gitmem-review/SKILL.md", "name: gitmem-review", 1)
}
