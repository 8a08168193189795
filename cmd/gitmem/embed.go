package main

import (
	"fmt"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/search/embed"
)

type embedCmd struct {
	Model string `arg:"" optional:"" name:"folder" help:"With --local: the folder of a model, or the name of one to download."`
	Local bool   `help:"Use a model on this machine, for searches and prompts. Without a folder, download the default one (91 MB) from huggingface.co."`
	jsonFlag
}

func (c *embedCmd) Run(e *env) error {
	if c.Model != "" && !c.Local {
		return usagef("a model is given with --local")
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	r, err := c.embed(e, m)
	if err != nil && r.Embedded > 0 {
		return fmt.Errorf("%w; kept the vectors of %s, and the next run goes on from there",
			err, count(r.Embedded, "new lesson"))
	} else if err != nil {
		return err
	}
	return e.print(c.jsonFlag, r, func() {
		if r.Restarted {
			e.printf("The model has changed, so the old vectors were dropped.\n")
		}
		e.printf("Embedded %s with %s (%d dimensions); %d already cached.\n",
			count(r.Embedded, "lesson"), r.Model, r.Dimension, r.Cached)
		if r.Withheld > 0 {
			e.printf("Left out %s: the endpoint is not on this machine.\n", count(r.Withheld, "private lesson"))
		}
		if r.Foreign > 0 {
			e.printf("This model reads only English, so %s will be found by words alone. For other languages:\n"+
				"  gitmem embed --local %s\n", count(r.Foreign, "lesson"), embed.MultilingualModel)
		}
		if c.Local {
			settings := m.Machine(e.ctx)
			forPrompts := settings.Embed.Recall || settings.Text("embed.recall") == ""
			e.printf("Searches%s now go by meaning too. To stop: gitmem config embed.local --unset\n",
				when(forPrompts, " and prompts"))
		}
	})
}

func (c *embedCmd) embed(e *env, m *memory.Memory) (embed.Report, error) {
	progress, finish := e.progress("Embedding")
	defer finish()
	if !c.Local {
		return embed.Update(e.ctx, m.Library, progress)
	}
	downloaded, finishDownload := e.progress("Downloading")
	dir, err := embed.Obtain(e.ctx, c.Model, embed.Progress{Bytes: downloaded, Limited: func(pause time.Duration) {
		e.stderr.Printf("gitmem: the hub is busy or limits downloads; waiting %s, as it asks\n", pause)
	}})
	finishDownload()
	if err != nil {
		return embed.Report{}, err
	}
	return embed.UseLocal(e.ctx, m, dir, progress)
}
