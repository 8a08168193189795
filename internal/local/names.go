package local

// This file declares every name that gitmem keeps on a machine. The type of a name's
// content belongs to the package that uses it.

// The files in a store's .git/local. A name without an extension may be a folder; see [File.For].
var (
	// Kept by store.
	Intent         = file("intent", durable)         // a write in progress
	Pending        = file("pending.json", replaced)  // held and missing files
	Behind         = file("behind.json", durable)    // the version that a held file's edits started from
	PrivateFiles   = file("private-ledger", durable) // left by earlier releases, and converted by the first write
	Passed         = file("passed.json", durable)    // the unpushed versions that `share` has passed
	OwnWrites      = file("own-writes.json", replaced)
	PruneDue       = file("prune-due", durable)       // a purge has yet to delete its objects
	PushingShared  = file("pushing-gitmem", replaced) // a commit that may have been pushed
	PushingPrivate = file("pushing-gitmem-private", replaced)
	OpenCommit     = file("open-commit.json", replaced) // a plain `git commit` that waits for its editor
	// SideBranches is what `sync --for-review` has sent.
	SideBranches = file("side-branches.json", durable).formerly(part{file: "review.json"})

	// Kept by memory.
	Link    = file("link.json", replaced) // the projects that use the store, and the choice of remote
	News    = file("news.json", replaced) // what the user has yet to be told of the team
	Uses    = file("use", inPlace)        // by lesson or rule: how its hints and pauses are taken
	Refused = file("refused", durable)    // by lesson: text that `edit` could not commit
	// UsageTotals is what has been folded out of [UsageLog], and the name under which this clone shares that.
	UsageTotals = file("usage.json", replaced)
	// Exchanges is how the last syncs went, and what has been received from the project's own fetch.
	Exchanges = file("exchanges.json", replaced).formerly(
		part{"shared", "sync.json"}, part{"private", "sync-private.json"}, part{"team", "team.json"})
	// LandedWork is what has become of the branches that lessons came from, deleted ones too.
	LandedWork = file("landed-work.json", replaced).formerly(part{file: "cache/landed/ledger.json"})

	// Kept by session.
	Sessions = file("sessions", inPlace) // by session: its state and journal
	Debts    = file("debts", replaced)   // by session: the lessons that it left unreviewed
	// Reminders is when agents were last asked for a lesson, a dream or a check of the models, and the answers.
	Reminders = file("asked.json", replaced).formerly(
		part{"lessons", "reminders.json"}, part{"dream", "dream-mentioned.json"}, part{"models", "models.json"})

	// Kept by upkeep and importer.
	Candidates    = file("candidates", replaced) // what `learn` proposes, and which were decided
	Imports       = file("imports.json", durable)
	ImportSources = file("import-sources.json", replaced)
	// Reviewed is the decisions in `gitmem review`. Its former file may hold [SideBranches] instead,
	// which has other keys and so reads as none.
	Reviewed = file("reviewed.json", durable).formerly(part{file: "review.json"})

	// Kept by this package.
	claims   = file("claims", replaced) // see [Claim]
	requests = file("jobs", replaced)   // by job: its requests; see [Dir.Serve]
)

// The names in a project's common git directory, which outlive its store.
var (
	RemoteChoice = file("gitmem-remote.json", durable) // a copy of the remote that was chosen for the store
	Setup        = file("gitmem-setup.json", replaced) // what init has put in the clients' settings; also in [Root]
	SetupLock    = Lock{"gitmem-setup.flock"}          // not .lock, which there would be taken for git's
)

// The logs in a store's .git/local.
var (
	UsageLog       = Log{"usage.jsonl"} // each reply that added to an agent's context, and what came of it
	Failures       = Log{"failures.jsonl"}
	Subagents      = Log{"agents.jsonl"}
	RecentSessions = Log{"recent.jsonl"}
)

// The caches in a store's .git/local/cache, with what a purge has to know of each.
var (
	Index        = cache("index", byLesson)
	Stamps       = cache("stamps", lessonText)       // the size and time of each file in the store's folder
	Tidy         = cache("tidy", noLessons)          // the last revision without a clash of names or a missing mark
	Outlook      = cache("outlook.json", lessonText) // what a sync would send and keep back
	PrivatePaths = cache("private-paths", lessonText)
	Rules        = cache("rules", lessonText) // by checkout: its rules, compiled
	GitConfig    = cache("config", noLessons) // by checkout: the gitmem.* keys of git's config
	Catalog      = cache("catalog.json", noLessons)
	Count        = cache("count.json", noLessons)
	Dream        = cache("dream.json", noLessons)    // the size of the last plan
	Removals     = cache("removals.json", noLessons) // by commit of the project: the names that it removed
	Landed       = cache("landed", noLessons)        // by checkout: which branches' work it has
	Stale        = cache("stale.json", byLesson)     // what the last check for stale lessons found
	CodeChanges  = cache("changed", byLesson)        // by checkout: the lessons whose code has changed
	WideTriggers = cache("wide", lessonText)         // by project: the triggers that fire on too many of its commits
	Vectors      = cache("embed", byLesson)
)

// byCheckout lists the caches that would otherwise grow with every worktree that there has been.
var byCheckout = []Cache{Rules, GitConfig, Landed, CodeChanges}

// The locks in a store's .git/local. A file and a job have one each, too; see [File.Lock].
var (
	StoreLock = Lock{"write.lock"} // held by the one writer of the store, or before init by its creator
	SyncLock  = Lock{"sync.lock"}  // held across the network, and taken before StoreLock
)

// The jobs. What each does is in the table in cmd/gitmem/background.go.
const (
	SyncJob     Job = "sync"     // the only one that contacts a git remote
	RefreshJob  Job = "refresh"  // catches up with what has moved: the index, the team's branch, landed work
	UpkeepJob   Job = "upkeep"   // follows a session: its journal and conversation, stale lessons, old state
	AnalyzeJob  Job = "analyze"  // fills the slow caches: marks of changed code, wide triggers, and vectors
	MaintainJob Job = "maintain" // packs the store's repositories
)

// The folders in gitmem's data folder.
const (
	Root     Data = ""         // holds [Setup] for the user's own settings
	Stores   Data = "stores"   // the projects' stores
	Personal Data = "personal" // the personal store
	Projects Data = "projects" // see [BeforeInit]
	Chats    Data = "chats"    // the index of conversations
)
