// Package git runs the git program on exactly the repository it is told to, and
// has the only parsers of what git prints and stores.
//
// Make a [Runner]. Log lists commits; Diff, DiffCommits and Status list changes;
// Tree, LookUp and Objects read content; Refs and Settings read the rest. Run is
// for commands whose output is not read. The functions that take a folder or a
// file in place of a Runner start no process, so hooks can call them.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitmem/internal/local"
)

// ErrMissing means that git is not installed.
var ErrMissing = errors.New("git was not found on PATH; gitmem needs git 2.36 or later")

// A Runner runs git in one repository.
type Runner struct {
	Dir    string    // working directory
	GitDir string    // empty lets git find the repository from Dir
	Env    []string  // added to the environment
	Config []Setting // passed in the environment, where other users cannot read them
	// Unattended means that nobody can answer a prompt for a password or a
	// passphrase, so git and its helpers must fail instead.
	Unattended bool
}

// An Error is a git command that failed.
type Error struct {
	Command string
	Code    int
	Stderr  string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.Command, e.Code)
	}
	// The rest of git's advice on a remote is the same whatever went wrong.
	cause, _, _ := strings.Cut(e.Stderr, "\nfatal: Could not read from remote repository.")
	return fmt.Sprintf("git %s: %s", e.Command, strings.TrimSpace(cause))
}

// Exited reports whether err is git ending with the given status.
func Exited(err error, code int) bool {
	var failure *Error
	return errors.As(err, &failure) && failure.Code == code
}

// With returns a Runner that also sets the given environment variables.
func (r Runner) With(env ...string) Runner {
	r.Env = slices.Concat(r.Env, env)
	return r
}

// WithConfig returns a Runner that also has a setting.
func (r Runner) WithConfig(key, value string) Runner {
	r.Config = append(slices.Clone(r.Config), Setting{key, value})
	return r
}

// Command prepares git for a caller that streams its input or output.
func (r Runner) Command(ctx context.Context, args ...string) *exec.Cmd {
	if r.GitDir != "" {
		args = append([]string{"--git-dir=" + r.GitDir}, args...)
	}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = r.environment(ctx)
	// A helper that git started may keep the pipes open after git has gone.
	cmd.WaitDelay = time.Second
	// Only an isolated git can be ended together with its helpers, but it
	// cannot ask for a password.
	if _, timed := ctx.Deadline(); r.Unattended || timed && !local.HasTerminal() {
		local.Isolate(cmd)
	}
	return cmd
}

// Run feeds stdin to git and returns its output, also when it fails.
func (r Runner) Run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	err := cmd.Run()
	var exit *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.Bytes(), nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrMissing
	case ctx.Err() != nil:
		return nil, fmt.Errorf("git %s did not finish: %w", args[0], ctx.Err())
	case errors.As(err, &exit):
		return stdout.Bytes(), &Error{args[0], exit.ExitCode(), strings.TrimSpace(stderr.String())}
	}
	return nil, fmt.Errorf("git %s: %w", args[0], err)
}

// Text runs git and returns its output without the final line end.
func (r Runner) Text(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, nil, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// List runs a command that is given -z, and returns the names that it prints.
func (r Runner) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, nil, args...)
	return Fields(out), err
}

// Fields splits the output of a git command run with -z.
func Fields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

type offlineKey struct{}

// Offline returns a context under which git cannot reach any remote. Without it,
// a partial clone fetches what it lacks even for `git log`.
func Offline(ctx context.Context) context.Context { return context.WithValue(ctx, offlineKey{}, true) }

// Online returns a context under which git can reach remotes again.
func Online(ctx context.Context) context.Context { return context.WithValue(ctx, offlineKey{}, nil) }

func (r Runner) environment(ctx context.Context) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return redirectsGit(name)
	})
	// Paths are file names, never patterns, and reading takes no lock that
	// could make the user's own git command fail.
	env = append(env, "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0")
	if r.Unattended {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
			"GCM_INTERACTIVE=never", "DISPLAY=", "WAYLAND_DISPLAY=", "GPG_TTY=")
	}
	if ctx.Value(offlineKey{}) != nil {
		// The second stops the versions of git that do not know the first.
		env = append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	if len(r.Config) > 0 {
		count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
		for _, s := range r.Config {
			env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.Key),
				fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.Value))
			count++
		}
		env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
	}
	return append(env, r.Env...) // the caller's own have the last word
}

// redirectsGit reports whether an inherited variable would send git to
// another repository, as those set inside the project's git hooks do.
func redirectsGit(name string) bool {
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
		"GIT_IMPLICIT_WORK_TREE", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_CONFIG",
		"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
		return true
	}
	return false
}
