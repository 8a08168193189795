package triggercheck

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"gitmem/internal/fsutil"
	"gitmem/rules"
)

// This file tries triggers on the files of the checkout.

// A Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func comparePlaces(a, b Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }

const (
	// maxFileSize leaves out data and bundles, which nobody would mend.
	maxFileSize = 1 << 20
	// minFiles are searched however late it is, so that a small project always gets a whole answer.
	minFiles = 250
)

// searchFiles notes which lines name a file of the checkout, and where the text that they
// look for stands in it. It reads each file once, and reports whether it got through all.
func (c *checker) searchFiles(ctx context.Context, lines []*line) (whole bool, err error) {
	files, err := c.Project.Files(ctx)
	if err != nil {
		return false, err
	}
	for _, l := range lines {
		l.namesNoFile = !slices.ContainsFunc(files, l.mayCover)
	}
	lines = only(lines, func(l *line) bool { return !l.namesNoFile && l.forbidsText() })
	if len(lines) == 0 {
		return true, nil
	}
	var (
		next, read atomic.Int64
		cutShort   atomic.Bool
		workers    sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			buffer := make([]byte, maxFileSize)
			for i := next.Add(1) - 1; i < int64(len(files)); i = next.Add(1) - 1 {
				covering := c.covering(lines, files[i])
				if len(covering) == 0 {
					continue
				}
				if ctx.Err() != nil || read.Add(1) > minFiles && c.late() {
					cutShort.Store(true)
					return
				}
				c.searchFile(files[i], readText(filepath.Join(c.Project.Root, files[i]), buffer), covering)
			}
		})
	}
	workers.Wait()
	return !cutShort.Load(), nil
}

func (c *checker) searchFile(file, text string, lines []*line) {
	if text == "" {
		return
	}
	subject := rules.AboutChange(rules.Change{Path: file, Added: text})
	for _, l := range lines {
		// The file that a lesson was imported from quotes the mistake in order to warn of it.
		if slices.Contains(l.lesson.ImportedFrom, file) {
			continue
		}
		numbers := l.trigger.LinesAdded(subject, c.Case)
		if len(numbers) == 0 {
			continue
		}
		c.foundMu.Lock()
		for _, number := range numbers {
			l.found = append(l.found, Place{file, number})
		}
		c.foundMu.Unlock()
	}
}

// readText returns nothing for a link, a device, or a file that is huge, binary or unreadable.
// Opening and reading are most of the cost in a project of small files, so it does no more of them than it must.
func readText(file string, buffer []byte) string {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > int64(len(buffer)) {
		return ""
	}
	f, err := os.OpenFile(file, os.O_RDONLY|fsutil.NonBlocking, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	n, _ := io.ReadFull(f, buffer[:info.Size()])
	if bytes.IndexByte(buffer[:n], 0) >= 0 {
		return ""
	}
	return string(buffer[:n])
}
