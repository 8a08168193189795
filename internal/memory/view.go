package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/index"
	"gitmem/internal/lesson"
	"gitmem/store"
)

// A View is a point on the two time axes. The zero View is the present.
type View struct {
	// AsOf is a date or a revision: only what had been recorded by then counts.
	// A date without a time includes that whole day, in UTC.
	AsOf string
	// ValidAt keeps the lessons that were true at that time.
	ValidAt time.Time
}

// A Date is a time as lessons write it. The zero Date is absent.
type Date time.Time

// IsZero lets encoding/json leave an absent date out.
func (d Date) IsZero() bool { return time.Time(d).IsZero() }

func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return lesson.FormatDate(time.Time(d))
}

// MarshalJSON writes the date as a string.
func (d Date) MarshalJSON() ([]byte, error) { return json.Marshal(d.String()) }

// asOf returns the shelves as they were, and when that was. fromCache takes the
// lessons that have not changed since from the present index.
func (lib *Library) asOf(ctx context.Context, all shelves, when string, fromCache bool) (shelves, time.Time, error) {
	then, commit, err := lib.moment(ctx, when)
	if err != nil {
		return nil, then, err
	}
	past := make(shelves, len(all))
	for i, sh := range all {
		var files []store.File
		if commit != nil && sh == lib.own {
			files, err = sh.store.FilesAt(ctx, *commit)
		} else {
			files, err = sh.store.FilesAsOf(ctx, then)
		}
		if err != nil {
			return nil, then, err
		}
		past[i] = &shelf{store: sh.store, global: sh.global, past: true}
		if fromCache {
			past[i].index, err = index.Derive(sh.cacheDir(), sh.listed(files))
			if err == nil {
				lib.derived = append(lib.derived, past[i])
			}
		} else {
			past[i].index, err = index.Build(sh.listed(files))
		}
		if err != nil {
			return nil, then, err
		}
	}
	return past, then, nil
}

// moment reads a date, a revision of the memory, or failing that one of the
// project, such as a release tag, which stands for its date.
func (lib *Library) moment(ctx context.Context, when string) (time.Time, *store.Commit, error) {
	t, dateErr := lesson.ParseDate(when)
	if dateErr == nil {
		if !strings.Contains(when, ":") {
			t = t.Add(24*time.Hour - time.Second)
		}
		return t, nil, nil
	}
	if lib.Initialized() {
		if commit, err := lib.own.store.Commit(ctx, when); err == nil {
			return commit.Time, &commit, nil
		}
	}
	if lib.Project != nil {
		if commits, _ := lib.Project.Commits(ctx, when, 1); len(commits) == 1 {
			return commits[0].CommitTime, nil, nil
		}
	}
	return t, nil, fmt.Errorf("no such revision, and %w", dateErr)
}

// parseGitDate reads the forms that git documents for GIT_AUTHOR_DATE.
func parseGitDate(s string) (time.Time, error) {
	seconds, _, _ := strings.Cut(strings.TrimPrefix(s, "@"), " ")
	if unix, err := strconv.ParseInt(seconds, 10, 64); err == nil && len(seconds) > len("20060102") {
		return time.Unix(unix, 0), nil
	}
	if t, err := time.Parse("2006-01-02 15:04:05 -0700", strings.Replace(s, "T", " ", 1)); err == nil {
		return t, nil
	}
	if t, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", s); err == nil {
		return t, nil
	}
	return lesson.ParseDate(s)
}
