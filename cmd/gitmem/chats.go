package main

import (
	"errors"
	"path/filepath"
	"strings"

	"gitmem/internal/chats"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/term"
)

// chatsCmd groups the commands on past conversations. They need no memory, and work outside any project.
type chatsCmd struct {
	Index    chatsIndexCmd    `cmd:"" help:"Read what is new in the clients' transcripts."`
	Search   chatsSearchCmd   `cmd:"" help:"Find messages, as snippets."`
	Timeline chatsTimelineCmd `cmd:"" help:"Show the messages around one."`
	Get      chatsGetCmd      `cmd:"" help:"Print messages in full."`
	List     chatsListCmd     `cmd:"" help:"List sessions, latest first."`
	Export   chatsExportCmd   `cmd:"" help:"Print a whole session as Markdown."`
	Forget   chatsForgetCmd   `cmd:"" help:"Erase conversations, and never index them again."`
	Stats    chatsStatsCmd    `cmd:"" help:"Count what is indexed."`
}

const noChats = "No conversations are indexed; run `gitmem chats index`."

// readChats runs use on the user's conversations.
func (e *env) readChats(use func(*chats.DB) error) error {
	db, err := chats.OpenToRead(e.ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

func (e *env) indexChats(db *chats.DB, paths []string) (chats.Report, error) {
	progress, finish := e.progress("Indexing")
	defer finish()
	return db.Index(e.ctx, chats.IndexOptions{Paths: paths, Progress: progress, Waiting: func() {
		e.warn(errors.New("waiting for another process that is indexing conversations"))
	}})
}

type chatsIndexCmd struct {
	Paths []string `arg:"" optional:"" help:"Transcripts or folders of them; by default the clients' own."`
	jsonFlag
}

func (c *chatsIndexCmd) Run(e *env) error {
	defer leaveRoomForGarbage()()
	db, err := chats.Open(e.ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	r, err := e.indexChats(db, c.Paths)
	if err != nil {
		return err
	}
	for _, problem := range r.Problems {
		e.warn(errors.New(problem))
	}
	return e.print(c.jsonFlag, r, func() {
		if r.Files == 0 {
			e.printf("No transcripts found.\n")
			return
		}
		e.printf("Indexed %s from %d of %s.\n", count(r.Messages, "new message"), r.Read, count(r.Files, "transcript"))
		if r.Excluded > 0 {
			e.printf("Left out %s of excluded projects.\n", count(r.Excluded, "message"))
		}
		e.printSkipped(r.Skipped)
	})
}

func (e *env) printSkipped(s chats.Skipped) {
	if s.Total() > 0 {
		e.printf("Skipped %s: %d unfinished, %d oversized, %d damaged, %d unknown.\n",
			count(s.Total(), "line"), s.Unfinished, s.Oversized, s.Damaged, s.Unknown)
	}
}

type chatsScope struct {
	Days        natural `default:"90" help:"How far back to look; 0 for all time."`
	AllProjects bool    `help:"Look in every project, not just this one."`
	Limit       natural `default:"10" help:"At most this many; 0 for all."`
	jsonFlag
}

func (s chatsScope) query(e *env) (q chats.Query, err error) {
	q = chats.Query{Since: chats.DaysAgo(int(s.Days)), Limit: s.Limit.orAll()}
	if !s.AllProjects && !e.global {
		q.Roots, err = projectRoots(".")
	}
	return q, err
}

// projectRoots returns the folders of the project that holds dir, or dir
// alone if it is in none.
func projectRoots(dir string) ([]string, error) {
	if p, err := project.Find(dir); err == nil {
		return memory.FoldersOf(p), nil
	}
	abs, err := filepath.Abs(dir)
	return []string{abs}, err
}

// noneFound returns the message for an empty result, with the flags that would look further.
func (s chatsScope) noneFound(db *chats.DB, what string) string {
	if empty, _ := db.Empty(); empty {
		return noChats
	}
	wider := strings.TrimSpace(when(s.Days > 0, "--days 0") + when(!s.AllProjects, " --all-projects"))
	return what + when(!s.AllProjects, " in this project") +
		when(s.Days > 0, " in the last "+count(int(s.Days), "day")) +
		when(wider != "", "; try "+wider) + "."
}

type chatsSearchCmd struct {
	Query []string `arg:"" help:"Plain words, all of which must occur."`
	chatsScope
}

func (c *chatsSearchCmd) Run(e *env) error {
	q, err := c.query(e)
	if err != nil {
		return err
	}
	q.Text = strings.Join(c.Query, " ")
	return e.readChats(func(db *chats.DB) error {
		hits, err := db.Search(q)
		if err != nil {
			return err
		}
		return printList(e, c.jsonFlag, hits, c.noneFound(db, "No message matches"), func(m chats.Message) {
			e.printMessageHead(m, "session "+m.Session, when(c.AllProjects, m.Project))
			e.printf("  %s\n", m.Snippet)
		})
	})
}

func (e *env) printMessageHead(m chats.Message, remarks ...string) {
	e.printLine(m.ID, formatMinute(m.Time)+" "+m.Role,
		append(remarks, when(m.Agent != "", "sub-agent"), "~"+count(m.Tokens, "token"))...)
}

type chatsTimelineCmd struct {
	ID     string  `arg:"" complete:"none" help:"A message's id."`
	Around natural `default:"3" help:"How many messages on each side."`
	jsonFlag
}

func (c *chatsTimelineCmd) Run(e *env) error {
	return e.readChats(func(db *chats.DB) error {
		messages, err := db.Timeline(c.ID, int(c.Around))
		if err != nil {
			return err
		}
		return printList(e, c.jsonFlag, messages, noChats, func(m chats.Message) {
			e.printMessageHead(m, when(strings.HasPrefix(m.ID, c.ID), "this one"))
			e.printf("  %s\n", m.Snippet)
		})
	})
}

type chatsGetCmd struct {
	IDs []string `arg:"" name:"id" complete:"none" help:"Messages' ids, apart or joined by commas."`
	jsonFlag
}

func (c *chatsGetCmd) Run(e *env) error {
	return e.readChats(func(db *chats.DB) error {
		messages, err := db.Get(strings.Split(strings.Join(c.IDs, ","), ",")...)
		if err != nil {
			return err
		}
		return printList(e, c.jsonFlag, messages, noChats, func(m chats.Message) {
			e.printMessageHead(m, "session "+m.Session)
			e.stdout.Block(m.Text + "\n\n")
		})
	})
}

type chatsListCmd struct{ chatsScope }

func (c *chatsListCmd) Run(e *env) error {
	q, err := c.query(e)
	if err != nil {
		return err
	}
	return e.readChats(func(db *chats.DB) error {
		sessions, err := db.Sessions(q)
		if err != nil {
			return err
		}
		return printList(e, c.jsonFlag, sessions, c.noneFound(db, "No session"), func(s chats.Session) {
			e.printLine(s.ID, formatMinute(s.Ended)+" "+s.Title, s.Client, count(s.Messages, "message"),
				when(c.AllProjects, s.Project))
		})
	})
}

type chatsExportCmd struct {
	Session string `arg:"" help:"A session's id, or the start of it."`
	jsonFlag
}

func (c *chatsExportCmd) Run(e *env) error {
	return e.readChats(func(db *chats.DB) error {
		conversation, err := db.Export(c.Session)
		if err != nil {
			return err
		}
		return e.print(c.jsonFlag, conversation, func() { e.stdout.Block(conversation.Markdown()) })
	})
}

type chatsForgetCmd struct {
	IDs     []string `arg:"" optional:"" name:"id" complete:"none" help:"Sessions or single messages."`
	Project string   `placeholder:"DIR" help:"All sessions held in this folder, below it or in its worktrees."`
	Before  string   `placeholder:"DATE" help:"All sessions that ended before this date."`
	All     bool     `help:"Everything."`
	Yes     bool     `help:"Do not ask before --project, --before or --all."`
	jsonFlag
}

func (c *chatsForgetCmd) Run(e *env) (err error) {
	sel := chats.Selection{IDs: c.IDs, All: c.All}
	sel.Before, err = dateFlag("--before", c.Before)
	if err != nil {
		return err
	}
	if c.Project != "" {
		dir, err := filepath.Abs(c.Project)
		if err != nil {
			return err
		}
		sel.Roots = []string{dir}
		if p := project.At(project.RealPath(dir)); p != nil && p.Root == p.MainRoot() {
			sel.Roots = append(sel.Roots, memory.FoldersOf(p)...)
		}
	}
	many := c.All || c.Project != "" || c.Before != ""
	if many == (len(c.IDs) > 0) {
		return usagef("give either ids, or --project, --before or --all")
	}
	if many && !c.Yes && !e.confirm("This may be the only copy of those conversations. Erase them for good?") {
		return errors.New("nothing was erased; add --yes to go ahead")
	}
	db, err := chats.Open(e.ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	// Only what is indexed can be marked as forgotten.
	if _, err := e.indexChats(db, nil); err != nil {
		return err
	}
	gone, err := db.Forget(e.ctx, sel)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, gone, func() {
		e.printf("Forgot %s and %s.\n", count(int(gone.Sessions), "session"), count(int(gone.Messages), "message"))
		if gone.Messages > 0 {
			e.stderr.Styled(term.Dim, "The clients' own transcripts are untouched.\n")
		}
	})
}

type chatsStatsCmd struct{ jsonFlag }

func (c *chatsStatsCmd) Run(e *env) error {
	return e.readChats(func(db *chats.DB) error {
		s, err := db.Stats()
		if err != nil {
			return err
		}
		return e.print(c.jsonFlag, s, func() {
			if s.Messages == 0 {
				e.printf("%s\n", noChats)
			} else {
				e.printf("%s in %s%s of %s\n%s to %s\n%s, %.1f MB\n",
					count(s.Messages, "message"), count(s.Sessions, "session"), breakdown(s.Clients),
					count(s.Projects, "project"), formatMinute(s.First), formatMinute(s.Last), s.Path,
					float64(s.Bytes)/1e6)
			}
			e.printSkipped(s.Skipped)
		})
	})
}
