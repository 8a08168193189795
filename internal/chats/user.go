package chats

import (
	"context"
	"os"

	"gitmem/internal/client"
	"gitmem/internal/config"
	"gitmem/internal/local"
)

// DefaultPath returns where the user's database lives.
func DefaultPath() (string, error) { return local.Chats.Path("chats.db") }

// OpenUser is Open for the user's database, with the user's exclusions.
func OpenUser(ctx context.Context) (*DB, error) { return forUser(ctx, Open) }

// ReadUser is OpenToRead for the user's database, with the user's exclusions.
func ReadUser(ctx context.Context) (*DB, error) { return forUser(ctx, OpenToRead) }

func forUser(ctx context.Context, open func(string, []string) (*DB, error)) (*DB, error) {
	path, err := DefaultPath()
	if err != nil {
		return nil, err
	}
	machine := config.ReadForUser(ctx)
	if err := machine.Err("chats.exclude"); err != nil {
		return nil, err
	}
	return open(path, machine.Chats.Exclude)
}

// AfterSession indexes the given transcript, which may be "" or missing, and
// whatever else is new, unless the user has turned that off. It waits its turn
// behind another indexer and may take minutes at first, so run it detached.
func AfterSession(ctx context.Context, transcript string) (Report, error) {
	paths := client.TranscriptFolders()
	if _, err := os.Stat(transcript); err == nil {
		paths = append(paths, transcript)
	}
	if len(paths) == 0 {
		return Report{}, nil
	}
	machine := config.ReadForUser(ctx)
	if err := machine.Err("chats.auto"); err != nil || !machine.Chats.Auto {
		return Report{}, err
	}
	db, err := OpenUser(ctx)
	if err != nil {
		return Report{}, err
	}
	defer db.Close()
	return db.Index(ctx, IndexOptions{Paths: paths})
}
