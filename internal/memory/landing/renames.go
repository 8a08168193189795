package landing

import (
	"context"
	"slices"

	"gitmem/internal/git"
)

const (
	// maxSearched bounds the files that one look at history reads to find renamed ones.
	maxSearched = 5000
	// fewLines is how many lines one line's hash is unlikely to be among by chance.
	fewLines = 1 << (4 * lineWidth) / 200
)

// A lostFile is a sampled file that may be in a step under a name that its track does not know.
type lostFile struct {
	track  *track
	sample *FileSample
}

// followRenames notes in each track the sampled files that a step brings under
// another name. changes holds the step's, by the hash of the file's name.
func (r *repository) followRenames(ctx context.Context, tracks []*track, step step, changes map[string]git.Change) {
	if r.partial && !step.isSummary() {
		return // asking for a blob that the clone lacks costs a process
	}
	created := slices.DeleteFunc(slices.Clone(step.Changes), func(c git.Change) bool { return c.Old != "" })
	if len(created) == 0 {
		return
	}
	var lost []lostFile
	for _, t := range tracks {
		if !t.work.Original {
			continue
		}
		for i, s := range t.work.Sample {
			file := lostFile{t, &t.work.Sample[i]}
			switch c, changed := changes[t.nameOf(s)]; {
			case changed && c.New == "":
				file.rename(r.successorOf(c, created))
			case !changed && t.LandedIn == "" && (t.Blobs[s.File] == "" || step.files == allFiles):
				lost = append(lost, file)
			}
		}
	}
	holders := r.search(created, lost)
	if step.files != allFiles && len(holders) > 0 {
		// Only the other files can show that the lines are common, as a licence is.
		lost = slices.DeleteFunc(lost, func(file lostFile) bool { return holders[file] == "" })
		all, err := r.allFiles(ctx, step.Hash)
		if err != nil {
			return
		}
		holders = r.search(all, lost)
	}
	for file, path := range holders {
		file.rename(path)
	}
}

func (file lostFile) rename(path string) {
	if path == "" {
		return
	}
	if file.track.Renamed == nil {
		file.track.Renamed = map[string]string{}
	}
	file.track.Renamed[file.sample.File] = short(path, fileWidth)
}

// successorOf returns the new file that has most of the lines of a deleted one, or "".
func (r *repository) successorOf(deleted git.Change, created []git.Change) string {
	at := slices.IndexFunc(created, func(c git.Change) bool { return c.New == deleted.Old })
	if at < 0 && len(created) <= maxFiles {
		old, _ := r.lines(deleted.Old)
		at = slices.IndexFunc(created, func(c git.Change) bool {
			lines, _ := r.lines(c.New)
			return 2*len(old.without(lines)) < len(old)
		})
	}
	if at < 0 {
		return ""
	}
	return created[at].Path
}

// search returns the path of each lost file whose sampled lines are in exactly one
// of the candidates, unless one of those has its own name.
func (r *repository) search(candidates []git.Change, lost []lostFile) map[lostFile]string {
	if len(lost) == 0 || r.searched+len(candidates) > maxSearched {
		return nil
	}
	r.searched += len(candidates)
	holders, ruledOut, seen := map[lostFile]string{}, map[lostFile]bool{}, 0
	for _, c := range candidates {
		lines, _ := r.lines(c.New)
		seen += len(lines)
		name := short(c.Path, fileWidth)
		for _, file := range lost {
			holds := !slices.ContainsFunc(file.sample.Lines, func(line string) bool { return lines[line] == 0 })
			if holds && holders[file] != "" || name == file.track.nameOf(*file.sample) {
				ruledOut[file] = true
			} else if holds {
				holders[file] = c.Path
			}
		}
	}
	for file := range holders {
		if ruledOut[file] || len(file.sample.Lines) == 1 && seen > fewLines {
			delete(holders, file)
		}
	}
	return holders
}
