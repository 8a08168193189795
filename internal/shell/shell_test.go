package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gitmem/internal/textutil"
)

const samplePatch = "*** Begin Patch\n*** Update File: a.go\n*** Move to: b.go\n@@\n *** Add File: context\n+*** Add File: text\n*** Add File: my c.go\n+x\n*** Delete File: /abs/d.go\n*** End Patch\n"

// fileCases give edits and reads as lists separated by commas, relative to /p.
var fileCases = []struct{ command, edits, reads string }{
	{`sed -i s/a/b/ db/schema.sql`, "db/schema.sql", ""},
	{`sed -Ei.bak -e s/a/b/ -e s/c/d/ a b`, "a,b", ""},
	{`sed -i '' 's/a/b/' a`, "a", ""},
	{`sed s/a/b/ --in-place=.bak a`, "a", ""},
	{`sed -n '1,20p' a`, "", "a"},
	{`perl -0pi -e 's/a/b/' a; perl -Mstrict script.pl b`, "a", ""},
	{`gawk -i inplace '{print}' n=1 a; awk -F, '{print}' b`, "a", "b"},
	{`echo x > a 2>&1; echo y >>"my b" 2>/dev/null; make &> c < d`, "a,my b,c", "d"},
	{`echo "a > b" '>c'`, "", ""},
	{`cat a | sudo -u root tee -a b c >/dev/null`, "b,c", "a"},
	{`mv a b; cp -r c d/; cp -t e f; mv g h i`, "a,b,d/c,e/f,g,h,i/g,i/h", ""},
	{`rm -rf -- -a db/*.sql x.{c,h}; touch -d now b; truncate -s 0 c; dd if=d of=e`, "-a,db/*.sql,x.c,x.h,b,c,e", "d"},
	{`git mv a b; git rm -r c; git rm --cached d; git checkout main -- e; git checkout -b f g; git restore -s HEAD h; git restore --staged i`, "a,b,c,e,h", ""},
	{`git -C db rm a; rm b`, "db/a,b", ""},
	{`cd db && rm a; cd ..; rm b; cd -; rm c`, "db/a,b,db/c", ""},
	{`(cd db; rm a); rm b; cd x | cat; echo $(cd y && rm c); cd z & rm d`, "db/a,b,y/c,d", ""},
	{`pushd db; { cd m; }; rm a; popd; rm b`, "db/m/a,b", ""},
	{`cd "$SOMEWHERE"; rm a /tmp/b; cd /p; rm "$X" db/$Y.sql`, "/tmp/b,db/*.sql", ""},
	{`f=db/a; rm "$f" ${f}2 "$PWD/c" ~/d; (f=e); rm $f.3`, "db/a,db/a2,c,/home/dev/d,db/a.3", ""},
	{`for f in a b; do if true; then sed -i s/x/y/ "db/$f"; fi; done`, "db/a,db/b", ""},
	{"cat > a <<'EOF'\nrm b > c\n$(rm d)\nEOF\nrm e", "a,e", ""},
	{"cat <<EOF\n$(rm a)\nEOF", "a", ""},
	{"bash <<'EOF'\nrm a\nEOF", "a", ""},
	{`bash -lc 'cd db && rm a'; eval "rm b"; echo rm c | sh`, "db/a,b,c", ""},
	{`find db -name '*.sql' -exec sed -i s/a/b/ {} +; find tmp -delete; ls | xargs -I{} rm {}`, "db/**/*.sql,tmp/**/*", ""},
	{`head -n 5 a; tail -20 b; nl -ba c; rg -n -g '*.go' todo d; grep -e x e; diff <(cat f) g`, "", "a,b,c,d,e,f,g"},
	{`Remove-Item -Recurse -Force db\a,b; Set-Content -Path c -Value x; "x" | Out-File d -Encoding utf8; Get-Content .\e; Select-String x f`, "db/a,b,c,d", "e,f"},
	{`ssh box 'rm a; cat b' > c; docker exec web rm d`, "c", ""},
	{`rm db/$(printf %03d $N).sql db/$(printf %03d 7).sql`, "db/*.sql,db/007.sql", ""},
	{`F="a b"; rm $F "$(echo c)"`, "a,b,c", ""},
	{"touch db/x" + strings.Repeat("{a,b,c,d}", 14) + ".sql", "db/x*.sql", ""},
	{`rm {08..10}.sql {c..a} {1..5..4} x{,.bak} {"a b",c{d,e}} '{f,g}' {h}`, "08.sql,09.sql,10.sql,c,b,a,1,5,x,x.bak,a b,cd,ce,{f,g},{h}", ""},
	{`for i in {1..9000000000000000000}; do touch a$i; done`, "a[0-9]*", ""},
	{`find . -name .git -prune -o \( -name a -o -name b \) -delete; find . -path './t/*.c' -delete; find d -type d -empty -delete`, "**/a,**/b,t/**/*", ""},
	{`rsync -a a/ b/; rsync -rt -e ssh c d/`, "b,d/c", ""},
	{`rm $'\x61' ~/{b,c}; touch d{9223372036854775806..9223372036854775807}`, "a,/home/dev/b,/home/dev/c,d[0-9]*", ""},
	{`if ($ok) { Set-Location db; Remove-Item "a (1)"; Move-Item b -Destination c -WhatIf }; Get-Date > d`, "db/a (1),db/d", ""},
	{`for f in a b; do mv $f $f.old; done; for d in x y; do (cd $d; rm z); done`, "a,a.old,b,b.old,x/z,y/z", ""},
	{`date > /dev/shm/a 2> /dev/stderr`, "/dev/shm/a", ""},
	{`rm app/\[id\]/a\ b.tsx`, "app/[id]/a b.tsx", ""},
	{"cd db && apply_patch <<'EOF'\n" + samplePatch + "EOF", "db/a.go,db/b.go,db/my c.go,/abs/d.go", ""},
	{"apply_patch '" + samplePatch + "'", "a.go,b.go,my c.go,/abs/d.go", ""},
	{"cat <<'EOF' | git apply\n--- /dev/null\n+++ b/db/a\n@@\n+x\nEOF", "db/a", ""},
	{"cd db\r\nrm a\r\n", "db/a", ""},
	{`cd db; sed -i s/a/b/ a && echo "unclosed > b`, "db/a,db/b", ""},
	{"cat > a <<EOF\nrm b", "a", ""},
	{strings.Repeat("(", 100_000) + "rm a", "a", ""},
}

// pathsOf lists the paths of changes, once each.
func pathsOf(changes []Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return textutil.Unique(paths)
}

func TestFiles(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	t.Setenv("USERPROFILE", "/home/dev")
	relative := func(paths []string) string {
		return strings.ReplaceAll(","+strings.Join(paths, ","), ",/p/", ",")[1:]
	}
	for _, c := range fileCases {
		got := Parse(c.command, "/p")
		if relative(pathsOf(got.Changes)) != c.edits || relative(got.Reads) != c.reads {
			t.Errorf("%.200s\nedits %q, want %q\nreads %q, want %q", c.command, pathsOf(got.Changes), c.edits, got.Reads, c.reads)
		}
	}
}

// manyWords is 200 KB whose loops and braces stand for millions of words.
var manyWords = "for a in " + strings.Repeat("p q r s ", 4) + "; do for b in 0 1 2 3 4 5 6 7 8 9 a b c d e f; do " +
	strings.Repeat("rm x/$a$b {a,b,c,d}{a,b,c,d}{a,b,c,d};", 5000) + "rm db/$a.sql; done; done"

// numbered repeats a text n times, with each number in place of its "#".
func numbered(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return all.String()
}

func TestLargeCommandsAreFollowedToTheEnd(t *testing.T) {
	for name, command := range map[string]string{
		"loop":          "for f in " + numbered("f# ", 5000) + `db/x; do rm -r "$f" "$f.bak" -f; done`,
		"nested loops":  "for a in " + numbered("a# ", 50) + "db; do for b in " + numbered("b# ", 50) + "x; do rm -rf $a/$b; done; done",
		"braces":        "rm -rf {" + numbered("a#,", 100) + "db}/{" + numbered("b#,", 100) + "x}",
		"operands":      "rm " + numbered("f# ", 20_000) + "db/x -rf",
		"repeated name": "sudo rm " + numbered("#/rm ", 5000) + "db/x -rf",
		"long variable": `F="` + numbered("file# ", 2000) + `db/x"; rm -rf $F`,
		"variables":     numbered("V#=a; ", 1000) + "F=db/x; rm -rf $F",
		"wrappers":      "env " + numbered("V#=a ", 100) + strings.Repeat("nice ", 100) + "rm -rf db/x",
		"scripts":       strings.Repeat("eval ", 40) + "rm -rf db/x",
		"parts":         `sh -c "` + numbered("echo $V#; ", 1000) + `rm -rf db/x"`,
		"roots":         "find " + numbered("d# ", 1000) + "-exec rm -rf db/x +",
		"appends":       numbered("echo a line of the script, number # >> s.sh\n", 5000) + "echo rm -rf db/x >> s.sh; sh s.sh",
		"subshells":     numbered("V#=a; ", 5000) + "F=db/x; " + strings.Repeat("(A=b); ", 5000) + "(B=c; rm -rf $F)",
		"one list":      strings.Repeat("true && ", 90_000) + strings.Repeat("cat | ", 1000) + "rm -rf db/x",
		"commands":      numbered("touch f#\n", 20_000) + "rm -rf db/x",
		"script file":   "cat > s.sh <<EOF\n" + strings.Repeat("echo some long line of text\n", 20_000) + "rm -rf db/x\nEOF\ncat s.sh | sh",
	} {
		effects := Parse(command, "/p")
		removes, runs := slices.Contains(pathsOf(effects.Changes), "/p/db/x"), effects.Runs(ParsePhrase("rm -rf db/x"))
		if !removes || !runs || effects.Incomplete {
			t.Errorf("%s: removes %v, runs %v, incomplete %v", name, removes, runs, effects.Incomplete)
		}
	}
}

func TestALimitThatIsReachedIsReported(t *testing.T) {
	for name, command := range map[string]string{
		"loops":    manyWords,
		"braces":   "rm " + strings.Repeat("{a,b}", 100),
		"ranges":   "rm " + strings.Repeat("{1..1}", 20_000),
		"widths":   "printf " + strings.Repeat("%999999s", 1000) + " > a",
		"doubling": "x=a; " + strings.Repeat("x=$x$x; ", 100) + "rm $x",
		"scripts":  strings.Repeat("eval ", 100) + "rm a",
		"brackets": strings.Repeat("( ", 3000) + "rm a" + strings.Repeat(" )", 3000),
		"length":   "echo " + strings.Repeat("a", MaxLength),
		"commands": strings.Repeat("a;", maxCommands+1),
		"not Bash": ") " + strings.Repeat("a;", maxCommands+1),
		"folders":  strings.Repeat("cd folder; ", 1000) + "rm a",
	} {
		if !Parse(command, "/p").Incomplete {
			t.Errorf("%s: it counts as complete", name)
		}
	}
}

func TestWhatComesBeforeALimitIsStillSeen(t *testing.T) {
	effects := Parse("rm -rf db/x\ncat > a <<EOF\n"+strings.Repeat("text\n", MaxLength/5)+"EOF", "/p")
	if !effects.Runs(ParsePhrase("rm -rf db/x")) || !slices.Contains(pathsOf(effects.Changes), "/p/a") {
		t.Errorf("it runs %q and changes %q", effects.Commands, pathsOf(effects.Changes))
	}
}

func BenchmarkParseManyWords(b *testing.B) {
	for b.Loop() {
		Parse(manyWords, "/p")
	}
}

// The time for each byte should be about the same at both sizes.
func BenchmarkParseDenseScript(b *testing.B) {
	for _, lines := range []int{2000, 20_000} {
		script := numbered("echo a# > b#; cd d && grep -n x f# | sort >> out; cd ..\n", lines)
		b.Run(strconv.Itoa(lines), func(b *testing.B) {
			b.SetBytes(int64(len(script)))
			for b.Loop() {
				Parse(script, "/p")
			}
		})
	}
}

func TestChanges(t *testing.T) {
	for command, want := range map[string][]Change{
		`echo one > a; echo two >> a; date > b 2> c`:    {{Path: "/p/a", Op: Replace, Added: "one\n"}, {Path: "/p/a", Op: Write, Added: "two\n"}, {Path: "/p/b", Op: Write}, {Path: "/p/c", Op: Write}},
		"cat <<'EOF' | tee -a a\nx\nEOF":                {{Path: "/p/a", Op: Write, Added: "x\n"}},
		`printf '%s\n' x y > a; rm a`:                   {{Path: "/p/a", Op: Replace, Added: "x\ny\n"}, {Path: "/p/a", Op: Remove, Reach: NoFiles}},
		`sed -i -e 's|a\.b|c|g; /old/d' -e '3i new' a`:  {{Path: "/p/a", Op: Alter, Removed: "a.b\nold\n", Added: "c\nnew\n"}},
		`date > a/$X; cp b/*.c a/; touch *.c`:           {{Path: "/p/a/*", Op: Write, Vague: true}, {Path: "/p/a/*.c", Op: Write, Vague: true, Source: "/p/b/*.c"}, {Path: "/p/*.c", Op: Write}},
		`git checkout main -- a; git restore b`:         {{Path: "/p/a", Op: Write, From: "main"}, {Path: "/p/b", Op: Alter, From: "HEAD", Reach: Uncommitted}},
		`printf '%3s%%\x41\n' x > a; printf '%q' y > b`: {{Path: "/p/a", Op: Replace, Added: "  x%A\n"}, {Path: "/p/b", Op: Write, Added: "%qy"}},
		`git mv a b`: {{Path: "/p/a", Op: Remove}, {Path: "/p/b", Op: Write, IfFolder: "a", Source: "/p/a"}},
		"git apply <<'EOF'\n--- a/a\n+++ b/a\n@@\n-x\n+y\n z\n--- a/b\n+++ /dev/null\n-w\nEOF": {{Path: "/p/a", Op: Alter, Removed: "x\n", Added: "y\n"}, {Path: "/p/b", Op: Remove, Removed: "w\n"}},
		"apply_patch '" + samplePatch + "'": {
			{Path: "/p/a.go", Op: Remove}, {Path: "/p/b.go", Op: Write, Added: "*** Add File: text\n"}, {Path: "/p/my c.go", Op: Replace, Added: "x\n"}, {Path: "/abs/d.go", Op: Remove},
		},
	} {
		if got := Parse(command, "/p").Changes; !slices.Equal(got, want) {
			t.Errorf("%s\n got %#v\nwant %#v", command, got, want)
		}
	}
}

func FuzzPhrase(f *testing.F) {
	f.Add("git push --force", "sudo git -C a push -uf origin +main")
	f.Add("docker-compose down -v", `echo "docker compose down -v" | ssh a sh`)
	f.Add("drop table", `python3 -c "run('DROP TABLE a')"`)
	f.Add("curl | sh", `printf '%s' $(curl a) | sed -i s/a/b/ c | sh`)
	f.Fuzz(func(t *testing.T, text, command string) {
		phrase, effects := ParsePhrase(text), Parse(command, "/p")
		if effects.Runs(phrase) && !slices.Contains(effects.Keys(), phrase.Key()) {
			t.Errorf("the key %q is not among %q", phrase.Key(), effects.Keys())
		}
		if hidden := HideCommands(command); len(hidden) != len(command) {
			t.Errorf("offsets moved in %q", hidden)
		}
		if phrase.NamesProgram() && !LooksLikeCommand(text) && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz -") == "" {
			t.Errorf("%q names a program, yet does not look like a command", text)
		}
	})
}

func TestWindowsPaths(t *testing.T) {
	got := pathsOf(Parse(`rm db\x.sql "C:\My App\y" /c/z ../../../w`, `C:\My App`).Changes)
	if want := []string{"C:/My App/db/x.sql", "C:/My App/y", "C:/z", "C:/w"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommands(t *testing.T) {
	for command, want := range map[string][]string{
		`A=1 sudo -E env B=2 timeout 5 /usr/bin/git -C x -c a=b  push   '--force' >log`: {"git push --force"},
		`ls | xargs -n1 rm -f && sh -c "go test $(go list)"`:                            {"ls", "rm -f", "go list", `go test "$(go list)"`, `sh -c "go test $(go list)"`},
		"git commit -m \"$(cat <<'EOF'\ngit push --force\nEOF\n)\"":                     {"cat", `git commit -m "git push --force"`},
		"git push \\\n  --force # why":                                                  {"git push --force"},
		`command -v git; \rm a; ./run.sh "a b"`:                                         {"command -v git", "rm a", `./run.sh "a b"`},
	} {
		if got := Parse(command, "/p").Commands; !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", command, got, want)
		}
	}
}

func TestStatements(t *testing.T) {
	var got []string
	for _, subject := range Parse("curl x|sudo sh 2>&1 && cat >a <<EOF\nsecret\nEOF", "/p").Statements {
		got = append(got, subject.String())
	}
	if want := []string{"curl x", "sh", "curl x | sudo sh 2>&1", "cat", "cat > a << EOF"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommits(t *testing.T) {
	for command, want := range map[string]bool{
		"git commit -qam x": true, "git -C . -c a=b commit": true, "sh -c 'git add . && git commit'": true, "git merge x": true,
		"git cherry-pick x": true, "git revert x": true, "git am x": true,
		"git merge --abort": false, "git commit --dry-run": false, "echo git commit": false, "git log --grep commit": false, "git merge-base a b": false,
	} {
		if got := len(Parse(command, "/p").CommitDirs) > 0; got != want {
			t.Errorf("%s: Commits = %v", command, got)
		}
	}
	got := Parse(`git -C ../a commit; (cd b && git commit); cd "$X" && git commit`, "/p").CommitDirs
	if want := []string{"/a", "/p/b", "/p"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPatchPaths(t *testing.T) {
	want := []string{"a.go", "b.go", "my c.go", "/abs/d.go"}
	for _, text := range []string{
		samplePatch, strings.ReplaceAll(samplePatch, "\n", "\r\n"), "apply_patch <<EOF\n" + samplePatch + "EOF",
		"  " + strings.ReplaceAll(samplePatch, "\n", "\n  "),
	} {
		if got := pathsOf(PatchChanges(text)); !slices.Equal(got, want) {
			t.Errorf("%s\ngot %q", text, got)
		}
	}
}

var mentionCases = map[string]string{
	"Fix db/a.sql, then `./b.go` and @src/c.ts. Is db/a.sql's test (d/e_test.go) ok?":                "db/a.sql,b.go,src/c.ts,d/e_test.go",
	"\t/app/main.go:12 +0x1d\n at run (src/x.js:3:14)\n at a.B.run(B.java:7)":                        "/app/main.go,src/x.js,B.java",
	`File "/home/My App/x.py", line 3; tests/t.py::test_a; a.ts(12,3): error`:                        "/home/My App/x.py,tests/t.py,a.ts",
	`C:\app\db\x.sql:4 and src\y.cs, "C:\My App\z.cs", file:///C:/a%20b/c.go`:                        "C:/app/db/x.sql,src/y.cs,C:/My App/z.cs,C:/a b/c.go",
	"see [the page](app/(shop)/[id]/page.tsx#L4), **docs/** and Makefile:3 or .env":                  "app/(shop)/[id]/page.tsx,docs,Makefile,.env",
	"run `scripts/x.sh db/y.sql` --out=build/z.txt":                                                  "scripts/x.sh,db/y.sql,build/z.txt",
	"поправь «док/файл.md»; 修改src/a.go文件":                                                            "док/файл.md,src/a.go",
	"e.g. v1.2 on 12/25, and/or https://example.com/a.go, a@example.com, db.close(), fmt.Println...": "",
}

func TestMentionedPaths(t *testing.T) {
	for text, want := range mentionCases {
		if got := strings.Join(MentionedPaths(text), ","); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range fileCases {
		f.Add(c.command[:min(len(c.command), 500)])
	}
	f.Fuzz(func(t *testing.T, command string) {
		effects := Parse(command, "/p")
		for _, p := range slices.Concat(pathsOf(effects.Changes), effects.Reads) {
			if !path.IsAbs(p) && !hasDrive(p) || p != cleanPath(p) || strings.Contains(p, unknown) {
				t.Errorf("%q is not a clean absolute path", p)
			}
		}
	})
}

func FuzzPatchPaths(f *testing.F) {
	f.Add(samplePatch)
	f.Fuzz(func(t *testing.T, patch string) {
		for _, p := range pathsOf(PatchChanges(patch)) {
			if p == "" || !strings.Contains(patch, p) || strings.Contains(p, "\n") {
				t.Errorf("%q is not a name in the patch", p)
			}
		}
	})
}

func FuzzMentionedPaths(f *testing.F) {
	for text := range mentionCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		paths := MentionedPaths(text)
		if slices.Contains(paths, "") || len(textutil.Unique(slices.Clone(paths))) != len(paths) {
			t.Errorf("empty or repeated paths: %q", paths)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		Parse(`cd db && sed -i 's/a/b/' schema.sql && go test ./... 2>&1 | tail -20`, "/p")
	}
}

func BenchmarkMentionedPathsMegabyte(b *testing.B) {
	text := strings.Repeat("Here is what it says. at run (src/app/x.js:3:14) \"oh no\"\n", 1<<20/56)
	for b.Loop() {
		MentionedPaths(text)
	}
}
