//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gitmem/internal/index"
)

// BenchmarkSpeed times whole processes of the built binary on generated stores:
//
//	go test ./cmd/gitmem -run '^$' -bench Speed -benchtime 40x -timeout 30m
//
// Each reports its median in ms, and as a ratio to the median of
// `git rev-parse HEAD`, which runs in turn with it. Hooks also report their peak
// memory. Cases that rebuild the index run three times, whatever -benchtime says.
func BenchmarkSpeed(b *testing.B) {
	bin := buildForSpeed(b)
	for _, lessons := range []int{500, 5000, 50_000} {
		b.Run(strconv.Itoa(lessons), func(b *testing.B) {
			r := newSpeedRig(b, bin, lessons)
			for _, c := range r.cases() {
				b.Run(c.name, func(b *testing.B) { r.measure(b, c) })
			}
		})
	}
}

// buildForSpeed builds gitmem as it is released, and peak, and returns their folder.
func buildForSpeed(b *testing.B) string {
	bin := b.TempDir()
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", bin, ".", "./testdata/peak")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return bin
}

type speedCase struct {
	name string
	// next prepares one run, untimed, and returns what to run: a command's
	// arguments, or the payload of a hook.
	next  func() (args []string, payload string)
	reply string // what every run must print, or its time would mean nothing
	slow  bool
}

func (r *speedRig) cases() []speedCase {
	type payload = hookPayload
	prompt := func(text string) payload { return payload{Event: "UserPromptSubmit", Prompt: text} }
	edit := func(file string) payload {
		return payload{Event: "PreToolUse", Tool: "Edit", Input: &editInput{filepath.Join(r.project, file), "a", "b"}}
	}
	hook := func(name, reply string, next func() payload) speedCase {
		return speedCase{name: name, reply: reply, next: func() ([]string, string) { return []string{"hook"}, r.encode(next()) }}
	}
	add := func(description string) []string {
		return []string{"add", "--id", r.fresh("added"), "--description", description, r.words(200)}
	}
	noCache := hook("hook-without-cache", "", func() payload { r.dropCache(); return prompt(r.topic()) })
	noCache.slow = true
	return []speedCase{
		hook("prompt", "lesson-", func() payload { return prompt(r.topic()) }),
		hook("edit-match", "lesson-10", func() payload { return edit("src/area10/x.go") }),
		hook("edit-quiet", "", func() payload { return edit("other/x.go") }),
		hook("session-start", "gitmem", func() payload { return payload{Event: "SessionStart", Source: "startup"} }),
		hook("prompt-100-paths", "", func() payload {
			trace := r.topic()
			for i := range 100 {
				trace += fmt.Sprintf("\n    at run (%s/src/area%d/file.js:%d:7)", r.project, i, i)
			}
			return prompt(trace)
		}),
		hook("prompt-40KB-token", "lesson-", func() payload { return prompt(strings.Repeat("aB3", 13_400) + "\n" + r.topic()) }),
		hook("prompt-1MB", "", func() payload { return prompt(r.words(160_000)) }),
		{name: "add", reply: "added", next: func() ([]string, string) { return add(r.words(10)), "" }},
		hook("hook-after-add", "added", func() payload {
			description := r.words(10)
			r.run(r.project, "", r.gitmem, add(description)...)
			return prompt(description)
		}),
		hook("hook-after-pull", "pulled", func() payload { return prompt(r.pullOne()) }),
		noCache,
		{name: "rebuild", reply: "lesson-", slow: true, next: func() ([]string, string) {
			r.dropCache()
			return []string{"search", r.topic()}, ""
		}},
	}
}

func (r *speedRig) measure(b *testing.B, c speedCase) {
	r.b = b
	var own, git []time.Duration
	for b.Loop() {
		if c.slow && len(own) == 3 {
			continue
		}
		args, payload := c.next()
		out, took := r.run(r.project, payload, r.gitmem, args...)
		if !strings.Contains(out, c.reply) {
			b.Fatalf("the reply lacks %q: %.300s", c.reply, out)
		}
		if c.slow {
			r.settle()
		}
		_, base := r.run(r.project, "", "git", "rev-parse", "HEAD")
		own, git = append(own, took), append(git, base)
	}
	slices.Sort(own)
	slices.Sort(git)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(own[len(own)/2].Seconds()*1000, "ms")
	b.ReportMetric(float64(own[len(own)/2])/float64(git[len(git)/2]), "x-git")
	if args, payload := c.next(); payload != "" {
		out, _ := r.run(r.project, payload, r.peak, append([]string{r.gitmem}, args...)...)
		peak, err := strconv.ParseFloat(out, 64)
		r.check(err)
		b.ReportMetric(peak/1e6, "peak-MB")
	}
	r.settle()
}

// A speedRig is a project with 50 rules, in a home directory of its own. Its
// lessons are about 1.5 KB of words from a Zipf distribution, as in natural
// text, and one in ten has a path.
type speedRig struct {
	b                          *testing.B
	gitmem, peak               string
	home, project, store, peer string
	zipf                       *rand.Zipf
	topics                     []string // descriptions of lessons, to serve as prompts
	serial                     int
}

func newSpeedRig(b *testing.B, bin string, lessons int) *speedRig {
	home := b.TempDir()
	r := &speedRig{
		b: b, gitmem: filepath.Join(bin, "gitmem"), peak: filepath.Join(bin, "peak"),
		home: home, project: filepath.Join(home, "project"),
		zipf: rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 20, 30_000),
	}
	r.write(filepath.Join(home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n")
	var rules strings.Builder
	for i := range 50 {
		fmt.Fprintf(&rules, "rule \"r%d\" {\n  on edit \"pkg%d/**\"\n  show \"Mind package %d.\"\n}\n", i, i, i)
	}
	r.write(filepath.Join(r.project, "gitmem.rules"), rules.String())
	r.git(r.project, "init -q", "add .", "commit -qm Start")
	r.run(r.project, "", r.gitmem, "init")
	for i := range lessons {
		description, paths := r.words(10), ""
		if i%10 == 0 {
			paths = fmt.Sprintf("paths: [\"src/area%d/**\"]\n", i)
		}
		r.topics = append(r.topics, description)
		r.write(filepath.Join(home, "source", fmt.Sprintf("lesson-%d.md", i)),
			fmt.Sprintf("---\ndescription: %s\n%s---\n%s\n", description, paths, r.words(220)))
	}
	r.run(r.project, "", r.gitmem, "import", filepath.Join(home, "source"))
	store, _ := r.run(r.project, "", r.gitmem, "path")
	r.store = strings.TrimSpace(store)
	r.run(r.project, "", r.gitmem, "search", "warm")
	return r
}

func (r *speedRig) words(n int) string {
	var text []byte
	for i := range n {
		for w := r.zipf.Uint64() + 1000; w > 0; w /= 50 {
			text = append(text, "bdfgklmnpr"[w%10], "aeiou"[w/10%5])
		}
		if i%15 == 14 {
			text = append(text, '.')
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

func (r *speedRig) topic() string { return r.topics[r.serial*7919%len(r.topics)] }

func (r *speedRig) fresh(prefix string) string {
	r.serial++
	return fmt.Sprint(prefix, "-", r.serial)
}

// pullOne brings one lesson in from a second clone with plain git, and returns
// its description.
func (r *speedRig) pullOne() string {
	if r.peer == "" {
		r.peer = filepath.Join(r.home, "peer")
		r.git(r.home, "clone -q --branch gitmem "+r.store+" peer")
	}
	description := r.words(10)
	r.write(filepath.Join(r.peer, "lessons", r.fresh("pulled")+".md"), "---\ndescription: "+description+"\n---\n"+r.words(220)+"\n")
	r.git(r.peer, "add .", "commit -qm Add")
	r.git(r.store, "pull -q --ff-only "+r.peer+" gitmem")
	return description
}

func (r *speedRig) cacheDir() string {
	found, _ := filepath.Glob(filepath.Join(r.store, ".git", "*", "cache", "index"))
	if len(found) != 1 {
		r.b.Fatalf("the index cache is at %q", found)
	}
	return found[0]
}

func (r *speedRig) dropCache() {
	r.run(r.project, "", r.gitmem, "search", "warm")
	r.check(index.Discard(r.cacheDir()))
}

// settle waits for a background rebuild, which would slow the next run.
func (r *speedRig) settle() {
	r.run(r.project, "", r.gitmem, "search", "warm") // it waits for whoever writes the index
}

type hookPayload struct {
	Session string     `json:"session_id"`
	Dir     string     `json:"cwd"`
	Event   string     `json:"hook_event_name"`
	Prompt  string     `json:"prompt,omitempty"`
	Source  string     `json:"source,omitempty"`
	Tool    string     `json:"tool_name,omitempty"`
	Input   *editInput `json:"tool_input,omitempty"`
}

type editInput struct {
	File string `json:"file_path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
}

// encode gives each run a session of its own, to which no lesson has been shown.
func (r *speedRig) encode(p hookPayload) string {
	p.Session, p.Dir = r.fresh("session"), r.project
	data, err := json.Marshal(p)
	r.check(err)
	return string(data)
}

// command returns a command that sees only the rig's home directory.
func (r *speedRig) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + r.home, "PATH=" + filepath.Dir(r.gitmem) + ":" + os.Getenv("PATH")}
	return cmd
}

func (r *speedRig) run(dir, stdin, program string, args ...string) (string, time.Duration) {
	cmd := r.command(dir, program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil {
		r.b.Fatalf("%s %.60q: %v\n%s", filepath.Base(program), args, err, &stderr)
	}
	return stdout.String(), took
}

func (r *speedRig) git(dir string, commands ...string) {
	for _, command := range commands {
		r.run(dir, "", "git", strings.Fields(command)...)
	}
}

func (r *speedRig) write(file, text string) {
	r.check(os.MkdirAll(filepath.Dir(file), 0o755))
	r.check(os.WriteFile(file, []byte(text), 0o644))
}

func (r *speedRig) check(err error) {
	r.b.Helper()
	if err != nil {
		r.b.Fatal(err)
	}
}
