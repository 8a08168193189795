package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
)

// git computes each name itself from the deltas, so a wrong one leaves a tree missing.
func TestTreesAreStoredAsDeltas(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		for _, steps := range []int{5, 3 * longestChain} { // loose objects, and a pack
			s, random := create(t, format), rand.New(rand.NewPCG(1, 0))
			top := headOf(t, s).Shared
			p := newPack(formatOf(top))
			files, wanted := map[string]string{}, map[string]map[string]string{}
			for step := range steps {
				edits := map[string]string{}
				count := 1 + step%2
				if step == 0 {
					count = 200
				}
				for range count {
					name, blob := LessonPath(fmt.Sprint("lesson-", random.IntN(300))), ""
					if random.IntN(4) > 0 {
						blob = p.add(blobObject, fmt.Append(nil, step))
					}
					edits[name] = blob
				}
				var err error
				top, err = s.shared.editTree(p, top, edits)
				check(t, err)
				maps.Copy(files, edits)
				maps.DeleteFunc(files, func(_, blob string) bool { return blob == "" })
				wanted[top] = maps.Clone(files)
			}
			if steps > longestChain && p.objects.Len() > p.size/2 {
				t.Errorf("%s: the pack takes %d bytes for %d", format, p.objects.Len(), p.size)
			}
			check(t, p.store(t.Context(), s.shared))
			s.shared.forget()
			for tree, want := range wanted {
				got, err := s.shared.blobs(tree)
				check(t, err)
				delete(got, formatFile)
				if !maps.Equal(got, want) {
					t.Fatalf("%s: tree %s has %d files, want %d", format, tree, len(got), len(want))
				}
			}
		}
	}
}
