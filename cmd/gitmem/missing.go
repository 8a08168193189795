package main

import (
	"fmt"
)

type missingCmd struct {
	Restore bool `xor:"action" help:"Bring the files back."`
	Delete  bool `xor:"action" help:"Commit their deletion; they stay in history."`
	jsonFlag
}

func (c *missingCmd) Run(e *env) error {
	m, pending, err := e.openRefreshed()
	if err != nil {
		return err
	}
	paths := pending.Missing
	if c.Restore || c.Delete {
		paths, err = m.Store.SettleMissing(e.ctx, c.Restore)
		if err != nil {
			return err
		}
	}
	return e.print(c.jsonFlag, append([]string{}, paths...), func() {
		switch {
		case c.Restore:
			e.printf("Restored %s.\n", count(len(paths), "file"))
		case c.Delete:
			e.printf("Deleted %s.\n", count(len(paths), "file"))
		case len(paths) == 0:
			e.printf("No files are missing.\n")
		default:
			for _, path := range paths {
				e.printf("%s\n", path)
			}
			e.printf("%s\n", missingAdvice(paths))
		}
	})
}

func missingAdvice(paths []string) string {
	return fmt.Sprintf("%s vanished from the store's folder and still count; run `gitmem missing --restore`, "+
		"or `gitmem missing --delete` if that was meant", count(len(paths), "file"))
}
