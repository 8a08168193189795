package store_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gitmem/store"
)

// exampleStore returns an empty store, and a function that deletes it.
func exampleStore() (*store.Store, func()) {
	dir, err := os.MkdirTemp("", "memory-")
	if err != nil {
		log.Fatal(err)
	}
	s, err := store.Create(context.Background(), dir, "sha1", store.Options{Client: "example"})
	if err != nil {
		log.Fatal(err)
	}
	return s, func() {
		s.Close()
		_ = os.RemoveAll(dir)
	}
}

// Write a lesson, and read it back from the commit.
func Example() {
	s, remove := exampleStore()
	defer remove()

	path := store.LessonPath("cron-runs-in-utc")
	err := s.Update(context.Background(), "Add", func(tx *store.Tx) error {
		return tx.Write(path, []byte("Cron jobs run in UTC.\n"))
	})
	if err != nil {
		panic(err)
	}

	head, err := s.Head()
	if err != nil {
		panic(err)
	}
	file, err := s.Lookup(head, path)
	if err != nil {
		panic(err)
	}
	text, err := s.Blob(file.Blob)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: %s", file.Path, text)
	// Output: lessons/cron-runs-in-utc.md: Cron jobs run in UTC.
}

// Files that were written straight into the folder are committed, each to the
// history that its header asks for.
func ExampleStore_Capture() {
	s, remove := exampleStore()
	defer remove()
	ctx := context.Background()

	for id, text := range map[string]string{
		"lint":  "Run the linter first.\n",
		"hours": "---\nprivate: true\n---\nI work late on Mondays.\n",
	} {
		if err := os.WriteFile(filepath.Join(s.Dir(), store.LessonPath(id)), []byte(text), 0o644); err != nil {
			panic(err)
		}
	}
	if _, err := s.Capture(ctx, false); err != nil {
		panic(err)
	}

	commits, err := s.Log(ctx, store.LogFilter{})
	if err != nil {
		panic(err)
	}
	for _, c := range commits {
		fmt.Printf("%s (private: %t)\n", c.Subject, c.Private)
	}
	// Unordered output:
	// Add lint (private: false)
	// Add hours (private: true)
}

// Two people change different keys of one lesson.
func ExampleMerge() {
	base := "---\ndescription: Deploy from tags\n---\nTag, then push.\n"
	ours := "---\ndescription: Deploy from signed tags\n---\nTag, then push.\n"
	theirs := "---\ndescription: Deploy from tags\npinned: true\n---\nTag, then push.\n"

	merged, ok := store.Merge(store.LessonPath("deploy"), []byte(base), []byte(ours), []byte(theirs))
	fmt.Printf("%t\n%s", ok, merged)
	// Output:
	// true
	// ---
	// description: Deploy from signed tags
	// pinned: true
	// ---
	// Tag, then push.
}
