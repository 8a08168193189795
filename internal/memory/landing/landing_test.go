package landing

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"gitmem/internal/project"
)

// shell defines "put FILE LINE...", "save MESSAGE" and "squash", for the stories below.
const shell = `set -e
put() { f=$1; shift; printf '%s\n' "$@" >"$f"; }
save() { git add -A; git commit -qm "$1"; }
other() { echo "$1" >>notes.txt; save "Note $1"; }
squash() { git merge -q --squash try; save "Use vitest (#7)"; git branch -qD try; }
forget() { git reflog expire --expire=now --all; git gc -q --prune=now; }
`

type repo struct {
	*testing.T
	project  *project.Project
	progress []byte
}

func newRepo(t *testing.T) *repo {
	t.Parallel()
	r := &repo{T: t, project: &project.Project{Root: t.TempDir()}, progress: []byte("{}")}
	r.run(`git init -qb main; put runner.json '"test": "jest"' '"lint": "eslint"'; put old.js 'function old() {' 'return 1'; save Start; git switch -qc try`)
	p, err := project.Find(r.project.Root)
	if err != nil {
		t.Fatal(err)
	}
	r.project = p
	return r
}

func (r *repo) run(script string) {
	r.Helper()
	cmd := exec.Command("sh", "-c", shell+script)
	cmd.Dir = r.project.Root
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "Dev", "GIT_AUTHOR_EMAIL": "dev@example.com", "GIT_COMMITTER_NAME": "Dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

func (r *repo) learn() string {
	r.Helper()
	w, err := Current(r.Context(), r.project)
	if err != nil || !reflect.DeepEqual(parseWork(w.String()), w) {
		r.Fatalf("%q is read back as %v: %v", w, parseWork(w.String()), err)
	}
	return w.String()
}

// judge uses the kept progress, and requires a new one to agree.
func (r *repo) judge(work string) (fate string, v Verdict) {
	r.Helper()
	var kept, fresh Progress
	if err := json.Unmarshal(r.progress, &kept); err != nil {
		r.Fatal(err)
	}
	var fates []string
	for _, l := range []*Progress{&fresh, &kept} {
		verdicts, err := l.Judge(r.Context(), r.project, r.project.Head(), []string{work})
		if err != nil {
			r.Fatal(err)
		}
		v = verdicts[work]
		switch {
		case v.Here.Present():
			fates = append(fates, "landed")
		case v.Here.RevertedIn != "":
			fates = append(fates, "reverted")
		default:
			fates = append(fates, "lacking")
		}
	}
	r.progress, _ = json.Marshal(kept)
	if fates[0] != fates[1] {
		r.Errorf("a new progress says %s, and the kept one %s", fates[0], fates[1])
	}
	return fates[1], v
}

const (
	edit   = `put runner.json '"test": "vitest"' '"lint": "eslint"'; put vitest.js 'export default defineConfig({' 'pool: "forks"'; `
	commit = edit + `save "Move to vitest"`
	add    = `put new.js 'export const x = 1' 'export const y = 2'; save Add`
	leave  = `git switch -q main; other one`
)

func TestFates(t *testing.T) {
	// Each story is the work before the lesson, then commands and the fate after each.
	for name, story := range map[string][]string{
		"merge": {commit, leave, "lacking", `git merge -q --no-edit try; git branch -qd try`, "landed",
			`git revert --no-edit -m 1 HEAD`, "reverted"},
		"fast-forward": {commit, `git switch -q main`, "lacking", `git merge -q try`, "landed", `git revert --no-edit HEAD`, "reverted"},
		"rebase":       {commit, leave + `; git rebase -q main try; git switch -q main`, "lacking", `git merge -q try; git branch -qd try; forget`, "landed"},
		"squash": {commit, `other more; git switch -q main; squash; forget`, "landed", `git revert --no-edit HEAD`, "reverted",
			`git revert --no-edit HEAD`, "landed", `git switch -q --detach HEAD~3`, "lacking", `git switch -q main`, "landed"},
		"uncommitted":    {edit, `save Later; ` + leave, "lacking", `squash; forget`, "landed"},
		"only untracked": {`put new.js 'export const x = 1'`, `save Later; ` + leave, "lacking", `squash; forget`, "landed"},
		"only a removal": {`git rm -q old.js; save Drop`, leave, "lacking", `squash; forget`, "landed", `git revert --no-edit HEAD`, "reverted"},
		"nothing yet":    {`true`, commit + `; ` + leave, "lacking", `squash`, "landed"},
		"reformatted": {commit, leave + `; git checkout -q try -- .; put vitest.js '  export default defineConfig( {' '  pool:"forks"'; put runner.json x; save Land; git branch -qD try; forget`,
			"landed"},
		"rewritten after landing": {commit, leave + `; squash; put runner.json '"test": "bun"'; put vitest.js none; save "Use bun"`, "landed"},
		"moved after landing":     {`put new.js 'export const x = 1'; save Add`, leave + `; squash; git mv new.js newer.js; save Move`, "landed"},
		"undone by hand":          {commit, leave + `; squash; other two; git checkout -q HEAD~2 -- runner.json; rm vitest.js; save "Back to jest"`, "reverted"},
		"the word in passing":     {commit, leave + `; squash; put runner.json bun; put vitest.js none; git commit -qam "Use bun" -m "Timers no longer revert."`, "landed"},
		"other revert":            {commit, leave + `; squash; echo more >>runner.json; save More; git revert --no-edit HEAD`, "landed"},
		"same line changed apart": {commit, leave + `; put runner.json '"test": "mocha"'; save Mocha`, "lacking"},
		"name used again":         {commit, leave + `; git branch -qD try; git switch -qc try; put x.js y; save X; git switch -q main; git merge -q --no-ff --no-edit try`, "lacking"},
		"stacked branch":          {commit, `git switch -qc next; other two`, "landed", `git switch -q main`, "lacking"},
		"older branch": {commit, leave + `; git branch older; squash`, "landed", `git switch -q older; put y.js z; save Y`, "lacking",
			`git merge -q --no-edit main`, "landed"},
		"amended, renamed and squashed": {commit, `git rm -q vitest.js; git checkout -q main -- runner.json; put v.ts 'all new' 'and unlike'
			git add -A; git commit -q --amend -m Again; git branch -m better`, "landed", leave, "lacking",
			`git merge -q --squash better; save Land`, "landed"},
		"reset to other work": {commit, `git reset -q --hard main; put x.js y; save X; ` + leave + `; squash`, "lacking"},
		"file renamed on the branch": {add, `git mv new.js newer.js; git commit -q --amend -m Add; ` + leave + `; squash; forget`,
			"landed", `git revert --no-edit HEAD`, "reverted"},
		"file renamed on the trunk": {`printf 'first new line\n' >>old.js; save Grow`, leave + `; git mv old.js moved.js; save Move`, "lacking",
			`squash; forget`, "landed"},
		"the same licence in other files": {`git switch -q main; put a.js 'Licensed to all' 'and to none'; save A; git switch -qC try
			cp a.js b.js; save B`, leave + `; cp a.js c.js; save C`, "lacking"},
		"the same lines, long before": {`git switch -q main; ` + commit + `; git revert --no-edit HEAD; git switch -qC try; ` + edit + `save Again`, leave, "lacking"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			r.run(story[0])
			work := r.learn()
			for steps := story[1:]; len(steps) > 0; steps = steps[2:] {
				r.run(steps[0])
				if got, _ := r.judge(work); got != steps[1] {
					t.Fatalf("after %s, %q is %s, want %s", steps[0], work, got, steps[1])
				}
			}
		})
	}
}

func TestWorkThatChangedBeforeItLanded(t *testing.T) {
	r := newRepo(t)
	r.run(commit)
	work := r.learn()
	r.run(`put runner.json '"test": "vitest run"'; put vitest.js 'export default {}'; save Simplify; ` + leave + `; squash`)
	fate, v := r.judge(work)
	if fate != "landed" || v.Update == "" {
		t.Fatalf("with the reflog it is %s, as %q", fate, v.Update)
	}
	// A shallow clone has neither the branch nor the history.
	clone := filepath.Join(t.TempDir(), "clone")
	r.run(`other two; git clone -q --depth 1 "file://$PWD" '` + clone + `'`)
	p, err := project.Find(clone)
	if err != nil {
		t.Fatal(err)
	}
	if fate, _ := (&repo{t, p, []byte("{}")}).judge(v.Update); fate != "landed" {
		t.Errorf("in another clone it is %s", fate)
	}
}

// clone makes a clone with these flags, and then takes its remote away.
func (r *repo) clone(flags string) *repo {
	r.Helper()
	dir := filepath.Join(r.TempDir(), "clone")
	r.run(`git config uploadpack.allowFilter true; git clone -q --single-branch ` + flags + ` "file://$PWD" '` + dir + `'`)
	p, err := project.Find(dir)
	if err != nil {
		r.Fatal(err)
	}
	clone := &repo{r.T, p, []byte("{}")}
	clone.run(`git config remote.origin.uploadpack 'touch "` + dir + `/fetched"; false'`)
	r.Cleanup(func() {
		if _, err := os.Stat(filepath.Join(dir, "fetched")); err == nil {
			r.Errorf("the clone made with %s went to its remote", flags)
		}
	})
	return clone
}

func TestClonesThatLackHistory(t *testing.T) {
	const rewrite = `; put runner.json bun; put vitest.js none; save "Use bun"`
	// Each story is the work before the lesson, what follows, and whether the trunk then has it.
	for name, story := range map[string]struct {
		work, then string
		present    bool
		noted      bool // a clone with all of history has had its say
	}{
		"not landed":           {commit, leave, false, true},
		"squashed":             {commit, leave + `; squash; other two`, true, false},
		"squashed, then grown": {add, leave + `; squash; echo more >>new.js; save More`, true, false},
		"renamed and changed":  {add, leave + `; squash; git mv new.js newer.js; save Move; echo more >>newer.js; save More`, true, false},
		"only a removal":       {`git rm -q old.js; save Drop`, leave + `; squash; other two`, true, false},
		"a move, not landed":   {`git mv old.js moved.js; save Move`, leave, false, true},
		"squashed, reverted":   {commit, leave + `; squash; git revert --no-edit HEAD; other two`, false, true},
		"merged, reverted":     {commit, leave + `; git merge -q --no-edit try; git revert --no-edit -m 1 HEAD; other two`, false, true},
		"squashed, rewritten":  {commit, leave + `; squash` + rewrite, true, true},
		"merged, rewritten":    {commit, leave + `; git merge -q --no-edit try` + rewrite, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			r.run(story.work)
			work := r.learn()
			r.run(story.then)
			if _, v := r.judge(work); story.noted && v.Update != "" {
				work = v.Update
			}
			for _, flags := range []string{"--depth 1", "--filter=tree:0", "--filter=blob:none"} {
				clone := r.clone(flags)
				for range 2 {
					if fate, _ := clone.judge(work); (fate == "landed") != story.present {
						t.Errorf("with %s, %q is %s", flags, work, fate)
					}
					clone.run(`git switch -qC mine; other mine`)
				}
			}
		})
	}
}

func TestWorkLandsInAClone(t *testing.T) {
	for _, flags := range []string{"--depth 1", "--filter=tree:0", "--filter=blob:none"} {
		t.Run(flags, func(t *testing.T) {
			r := newRepo(t)
			r.run(commit)
			work := r.learn()
			r.run(leave)
			clone := r.clone(flags)
			for _, step := range [][2]string{{`true`, "lacking"}, {`squash; other two`, "landed"}} {
				r.run(step[0])
				clone.run(`git config --unset remote.origin.uploadpack || true; git pull -q`)
				if fate, _ := clone.judge(work); fate != step[1] {
					t.Errorf("after %s it is %s", step[0], fate)
				}
			}
		})
	}
}

func TestANameIsToldOnlyOnceItIsPushed(t *testing.T) {
	r := newRepo(t)
	r.run(commit)
	work := r.learn()
	if _, v := r.judge(work); BranchOf(work) != Alias("try") || v.Branch != "try" || !v.Own || v.Update != "" {
		t.Errorf("%q is judged %+v", work, v)
	}
	// The old name is used again.
	r.run(`git branch -m vitest; git switch -qc try main; other one; git update-ref refs/remotes/origin/vitest vitest`)
	if _, v := r.judge(work); v.Branch != "vitest" || v.Own || BranchOf(v.Update) != "vitest" {
		t.Errorf("after a rename and a push it is judged %+v", v)
	}
	r.run(`git switch -q vitest`)
	if work := r.learn(); BranchOf(work) != "vitest" {
		t.Errorf("work on a pushed branch is %q", work)
	}
}

func TestNoWorkOnATrunk(t *testing.T) {
	r := newRepo(t)
	for _, script := range []string{`git switch -q main; ` + edit, `git switch -qc develop`, `git switch -q --detach`} {
		r.run(script)
		if work := r.learn(); work != "" {
			t.Errorf("after %s the work is %q", script, work)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("try 1735200000 0123456789ab..ba9876543210 abcdef:12345,abcde 012345:-fffff")
	f.Add("~0a1b2c3d 1735200000 0123456789ab.. abcdef:12345 new @ba9876543210")
	f.Add("try 0 --output=xxxx..")
	f.Fuzz(func(t *testing.T, text string) {
		w := parseWork(text)
		if again := parseWork(w.String()); !reflect.DeepEqual(w, again) {
			t.Errorf("%q is %v, and then %v", text, w, again)
		}
	})
}
