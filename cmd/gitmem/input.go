package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	xterm "golang.org/x/term"

	"gitmem/internal/term"
)

// maxPrompt is the limit in bytes of a prompt on standard input, far above any real one.
const maxPrompt = 64 << 20

// maxQuestion is the limit in bytes of a question or topic on standard input, far above any real one.
const maxQuestion = 1 << 20

func isPiped(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Size() > 0)
}

// readInput reads a file, or standard input for "-", up to limit bytes.
func (e *env) readInput(name string, limit int64) ([]byte, error) {
	var in io.Reader = e.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the input is over the limit of %d MiB", limit>>20)
	}
	return data, err
}

// textOf joins a command's arguments, or reads standard input if they are "-".
func (e *env) textOf(args []string, limit int64) (string, error) {
	if len(args) != 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	data, err := e.readInput("-", limit)
	return string(data), err
}

// requiredText is [env.textOf] with a usage error for an empty text.
func (e *env) requiredText(args []string, what string) (string, error) {
	text, err := e.textOf(args, maxQuestion)
	if err == nil && strings.TrimSpace(text) == "" {
		err = usagef("give a %s", what)
	}
	return text, err
}

// ask returns a person's answer, or "" if there is nobody to ask.
func (e *env) ask(question string) string {
	if !e.interactive {
		return ""
	}
	e.stderr.Printf("%s ", question)
	answer, _ := e.stdin.ReadString('\n')
	return strings.TrimSpace(answer)
}

func (e *env) confirm(question string) bool {
	answer := strings.ToLower(e.ask(question + " [y/N]"))
	return answer == "y" || answer == "yes"
}

// readKey reads one key press, without waiting for Enter. Ctrl-C, Ctrl-D and the end of input read as q.
func (e *env) readKey(prompt string) rune {
	if fd := int(os.Stdin.Fd()); e.interactive {
		if state, err := xterm.MakeRaw(fd); err == nil {
			defer e.printf("\n")
			defer func() { _ = xterm.Restore(fd, state) }()
		}
	}
	e.stdout.Styled(term.Yellow, "%s ", prompt)
	key, _, err := e.stdin.ReadRune()
	switch {
	case err != nil || key == 'C'-'@' || key == 'D'-'@':
		return 'q'
	case key == '\x1b':
		// The left arrow ends in D, which must not pass for delete.
		_, _ = e.stdin.Discard(e.stdin.Buffered())
	}
	return unicode.ToLower(key)
}
