package setup

import (
	"errors"
	"path"
	"testing"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
)

func TestReplacedSkillsGoUnlessEdited(t *testing.T) {
	const shipped, edited = ".claude/skills/gitmem-dream/SKILL.md", ".claude/skills/gitmem-recap/SKILL.md"
	b := newBench(t, nil)
	rec, err := readRecord(b.gitDir)
	b.must(err)
	released := rec.plan(b.checkout)
	b.must(errors.Join(released.Ship(shipped, "as released"), released.Ship(edited, "as released")))
	b.must(rec.carryOut(b.gitDir, released))
	b.write(edited, "mine")
	b.must(b.install(client.Registration{}))
	if fsutil.Exists(b.path(path.Dir(shipped))) {
		t.Errorf("the folder of %s is still there", shipped)
	}
	b.wantText(edited, "mine", 1)
	b.wantText(".claude/skills/gitmem-review/SKILL.md", "name: gitmem-review", 1)
}
