package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitmem/internal/git"
)

// A batch makes commits through one `git fast-import`, and moves no branch.
// Every commit of a store is made by one.
type batch struct {
	store   *Store
	h       *history
	blobs   map[string][]byte // by hash
	commits []pendingCommit
	hashes  map[string]string // by mark, once the batch has run
}

// A pendingCommit is a commit yet to be made.
type pendingCommit struct {
	parents []string // hashes, or marks of the same batch
	// base is the hash of the commit whose files are changed, if that is not the first parent.
	base    string
	files   map[string]string // path to new version; "" deletes
	message string
	author  person // zero for the user, now
}

func (s *Store) newBatch(h *history) *batch {
	return &batch{store: s, h: h, blobs: map[string][]byte{}, hashes: map[string]string{}}
}

// blob adds a version that the repository may lack, and returns its hash.
func (b *batch) blob(data []byte) string {
	hash := b.store.Hash(data)
	b.blobs[hash] = data
	return hash
}

// add returns the commit's mark, which stands for its hash until the batch has run.
func (b *batch) add(c pendingCommit) string {
	b.commits = append(b.commits, c)
	return markOf(len(b.commits) - 1)
}

func markOf(position int) string { return fmt.Sprint(":", position+1) }

// hashOf returns the hash of the commit with a mark. Given a hash, it returns that.
func (b *batch) hashOf(name string) string { return cmp.Or(b.hashes[name], name) }

// write adds a last commit, runs the batch, and returns that commit's hash. If it has one
// parent and changes no file, it returns that parent.
func (b *batch) write(ctx context.Context, c pendingCommit) (string, error) {
	if len(c.parents) == 1 && len(c.files) == 0 {
		return c.parents[0], nil
	}
	mark := b.add(c)
	if err := b.run(ctx); err != nil {
		return "", err
	}
	// fast-import lets a file replace a folder of its name, and a folder a file.
	changes, err := b.h.diff(cmp.Or(c.base, c.parents[0]), b.hashOf(mark))
	for _, change := range changes {
		if _, meant := c.files[change.Path]; !meant {
			return "", fmt.Errorf("%s is in the way: a file and a folder cannot have one name", change.Path)
		}
	}
	for path, blob := range c.files {
		if made, err := b.h.blobAt(b.hashOf(mark), path); err == nil && made != blob {
			return "", fmt.Errorf("%s would be both a file and a folder", path)
		}
	}
	if len(c.parents) == 1 && len(changes) == 0 {
		return c.parents[0], err
	}
	return b.hashOf(mark), err
}

// run makes the commits, with the user's identity and signature.
func (b *batch) run(ctx context.Context) error {
	if len(b.commits) == 0 {
		return nil
	}
	settings, err := b.store.settings(ctx)
	if err != nil {
		return err
	}
	if err := b.fastImport(ctx, settings); err != nil {
		return err
	}
	if b.store.signs(settings) {
		if err := b.sign(ctx, settings); err != nil {
			// A lesson without a signature is better than no lesson.
			b.store.cannotSign.Store(true)
			b.store.warn(fmt.Errorf("committed without a signature: %w", err))
		}
	}
	return nil
}

// importRef is the branch that fast-import commits to. It is reset before the end, and so never written.
const importRef = "refs/gitmem/import"

func (b *batch) fastImport(ctx context.Context, settings git.Config) error {
	var stream bytes.Buffer
	for _, hash := range sortedKeys(b.blobs) {
		fmt.Fprintf(&stream, "blob\ndata %d\n%s\n", len(b.blobs[hash]), b.blobs[hash])
	}
	for i, c := range b.commits {
		if err := b.encode(&stream, markOf(i), c, settings); err != nil {
			return err
		}
	}
	stream.WriteString("reset " + importRef + "\ndone\n")
	// Compressing the tree of a large folder would take longer than all the rest, and gc does it later.
	runner := b.h.git.WithConfig("pack.compression", "0").WithConfig("core.looseCompression", "0").
		WithConfig("core.ignoreCase", "false")
	// fast-import would store each lesson as its difference from the last, in chains that are slow to read.
	// It stores a "big" file whole.
	runner = runner.WithConfig("core.bigFileThreshold", "1")
	// That format of dates is all that git reads in GIT_AUTHOR_DATE.
	out, err := runner.Run(ctx, stream.Bytes(), "fast-import", "--quiet", "--done", "--date-format=rfc2822")
	if err != nil {
		b.h.removeCrashReports()
		if failure, ok := errors.AsType[*git.Error](err); ok {
			failure.Stderr, _, _ = strings.Cut(failure.Stderr, "\nfast-import: dumping crash report")
		}
		return err
	}
	b.h.objects.close() // go-git does not see a new pack
	for i, hash := range strings.Fields(string(out)) {
		b.hashes[markOf(i)] = hash
	}
	return nil
}

// encode writes one commit in the language of fast-import, and asks for its hash.
func (b *batch) encode(stream *bytes.Buffer, mark string, c pendingCommit, settings git.Config) error {
	if len(c.parents) == 0 {
		stream.WriteString("reset " + importRef + "\n")
	}
	// A commit that is made again has no other committer, so that the same rewrite gives the same hash.
	author, committer := cmp.Or(c.author, user("author", settings)), cmp.Or(c.author, user("committer", settings))
	fmt.Fprintf(stream, "commit %s\nmark %s\nauthor %s\ncommitter %s\ndata %d\n%s\n",
		importRef, mark, author, committer, len(c.message), c.message)
	if len(c.parents) > 0 {
		stream.WriteString("from " + strings.Join(c.parents, "\nmerge ") + "\n")
	}
	if c.base != "" {
		commit, err := b.h.objects.read(c.base) // it starts with "tree HASH"
		if err != nil {
			return err
		}
		fmt.Fprintf(stream, "M 040000 %s \"\"\n", commit[len("tree "):][:len(c.base)])
	}
	// Deletions go first, since a folder may take the name of a file.
	var written bytes.Buffer
	for _, path := range sortedKeys(c.files) {
		if blob := c.files[path]; blob == "" {
			fmt.Fprintf(stream, "D \"%s\"\n", quotePath(path))
		} else {
			fmt.Fprintf(&written, "M %s %s \"%s\"\n", fileMode, blob, quotePath(path))
		}
	}
	fmt.Fprintf(stream, "%s\nget-mark %s\n", written.Bytes(), mark)
	return nil
}

func quotePath(path string) string {
	path = strings.ReplaceAll(path, `\`, `\\`)
	return strings.ReplaceAll(strings.ReplaceAll(path, `"`, `\"`), "\n", `\n`)
}

// removeCrashReports deletes what a failed fast-import leaves behind, which names files.
func (h *history) removeCrashReports() {
	entries, _ := os.ReadDir(h.gitDir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "fast_import_crash_") {
			_ = os.Remove(filepath.Join(h.gitDir, entry.Name()))
		}
	}
}

// unattendedSigning is how long a hook waits for a signature.
const unattendedSigning = 3 * time.Second

// sign makes each commit again with a signature, which fast-import cannot add.
func (b *batch) sign(ctx context.Context, settings git.Config) error {
	runner := b.h.git.WithConfig("i18n.commitEncoding", "UTF-8").With(user("committer", settings).env("COMMITTER")...)
	for _, setting := range settings {
		if setting.Value != "" && hasAnyPrefix(setting.Key, "user.", "gpg.") {
			runner = runner.WithConfig(setting.Key, setting.Value)
		}
	}
	signed := map[string]string{}
	for i, c := range b.commits {
		args := []string{"commit-tree", "-S", b.hashOf(markOf(i)) + "^{tree}"}
		for _, parent := range c.parents {
			args = append(args, "-p", cmp.Or(signed[parent], parent))
		}
		signing, cancel := ctx, context.CancelFunc(func() {})
		if b.store.opts.Unattended {
			signing, cancel = context.WithTimeout(ctx, unattendedSigning)
		}
		author := cmp.Or(c.author, user("author", settings))
		out, err := runner.With(author.env("AUTHOR")...).Run(signing, []byte(c.message), args...)
		cancel()
		if err != nil {
			return err
		}
		signed[markOf(i)] = strings.TrimSpace(string(out))
	}
	b.hashes = signed
	return nil
}

// A person is the author or the committer of a commit, with its date as git reads dates.
type person struct{ name, email, date string }

const defaultEmail = "gitmem@localhost"

// user returns who commits now, in the role of "author" or "committer". It looks
// where git does, but has defaults for a user who has set no identity.
func user(role string, settings git.Config) person {
	get := func(field string) string {
		fromEnv := os.Getenv(strings.ToUpper("GIT_" + role + "_" + field))
		return cmp.Or(fromEnv, settings.Get(role+"."+field), settings.Get("user."+field))
	}
	return person{
		name:  cmp.Or(get("name"), "gitmem"),
		email: cmp.Or(get("email"), os.Getenv("EMAIL"), defaultEmail),
		date:  cmp.Or(os.Getenv("GIT_"+strings.ToUpper(role)+"_DATE"), gitDate(time.Now())),
	}
}

// Author returns the name and the address that a commit made now would have.
func (s *Store) Author(ctx context.Context) (name, email string, err error) {
	settings, err := s.settings(ctx)
	author := user("author", settings)
	return author.name, author.email, err
}

func gitDate(t time.Time) string { return fmt.Sprintf("@%d %s", max(0, t.Unix()), t.Format("-0700")) }

func (p person) String() string {
	plain := strings.NewReplacer("<", "", ">", "", "\n", "").Replace
	return fmt.Sprintf("%s <%s> %s", plain(strings.TrimSpace(p.name)), plain(p.email), plain(p.date))
}

func (p person) env(role string) []string {
	prefix := "GIT_" + role
	return []string{prefix + "_NAME=" + p.name, prefix + "_EMAIL=" + p.email, prefix + "_DATE=" + p.date}
}
