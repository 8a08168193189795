package landing

import (
	"context"
	"slices"

	"gitmem/internal/project"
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
// another name. edits holds the step's, by the hash of the file's name.
func followRenames(ctx context.Context, files *files, tracks []*track, step project.Step,
	edits map[string]project.Edit) {
	// Asking for a blob that a partial clone lacks costs a process.
	if files.partial && !step.Summary {
		return
	}
	created := slices.DeleteFunc(slices.Clone(step.Edits), func(e project.Edit) bool { return e.Old != "" })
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
			switch e, changed := edits[t.nameOf(s)]; {
			case changed && e.New == "":
				file.rename(files.successorOf(ctx, e, created))
			case !changed && t.LandedIn == "" && (t.Blobs[s.File] == "" || step.AllFiles):
				lost = append(lost, file)
			}
		}
	}
	holders := files.search(ctx, created, lost)
	if !step.AllFiles && len(holders) > 0 {
		// Only the other files can show that the lines are common, as a licence is.
		lost = slices.DeleteFunc(lost, func(file lostFile) bool { return holders[file] == "" })
		all, err := files.project.AllFiles(ctx, step.Commits[0])
		if err != nil {
			return
		}
		holders = files.search(ctx, all, lost)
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
func (f *files) successorOf(ctx context.Context, deleted project.Edit, created []project.Edit) string {
	at := slices.IndexFunc(created, func(e project.Edit) bool { return e.New == deleted.Old })
	if at < 0 && len(created) <= maxFiles {
		old, _ := f.lines(ctx, "", deleted.Old)
		at = slices.IndexFunc(created, func(e project.Edit) bool {
			lines, _ := f.lines(ctx, "", e.New)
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
func (f *files) search(ctx context.Context, candidates []project.Edit, lost []lostFile) map[lostFile]string {
	if len(lost) == 0 || f.searched+len(candidates) > maxSearched {
		return nil
	}
	f.searched += len(candidates)
	holders, ruledOut, seen := map[lostFile]string{}, map[lostFile]bool{}, 0
	for _, e := range candidates {
		lines, _ := f.lines(ctx, "", e.New)
		seen += len(lines)
		name := short(e.Path, fileWidth)
		for _, file := range lost {
			holds := !slices.ContainsFunc(file.sample.Lines, func(line string) bool { return lines[line] == 0 })
			if holds && holders[file] != "" || name == file.track.nameOf(*file.sample) {
				ruledOut[file] = true
			} else if holds {
				holders[file] = e.Path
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
