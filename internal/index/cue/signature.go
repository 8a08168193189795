package cue

import (
	"slices"
	"strings"
	"unicode"
)

const (
	maxLogEdge        = 64 << 10 // tools state the error first or last
	maxErrorLine      = 400
	maxSignatures     = 3
	maxSignatureWords = 24
	// shortLog is the number of lines up to which output is the error itself,
	// whatever words it has.
	shortLog = 4
)

// Signatures returns the few distinct errors in a failed command's output: each
// one's message and code, without paths, numbers, stack frames and what passed.
func Signatures(output string) []string {
	if len(output) > 2*maxLogEdge {
		head, tail := output[:maxLogEdge], output[len(output)-maxLogEdge:]
		output = head[:strings.LastIndexByte(head, '\n')+1] + tail[strings.IndexByte(tail, '\n')+1:]
	}
	var coded, stated, others []string
	for line := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(withoutColours(strings.ToValidUTF8(line[:min(len(line), maxErrorLine)], "")))
		lower := strings.ToLower(line)
		if isNoise(lower) {
			continue
		}
		words := signatureWords(line)
		signature := strings.Join(words, " ")
		switch {
		case slices.ContainsFunc(words, isErrorCode):
			coded = addDistinct(coded, signature, maxSignatures)
		case !saysSomething(words):
		case statesError(strings.ToLower(signature)):
			stated = addDistinct(stated, signature, maxSignatures)
		default:
			others = addDistinct(others, signature, shortLog+1)
		}
	}
	found := append(coded, stated...)
	if len(others) > 0 && len(found)+len(others) <= shortLog {
		found = append(found, strings.Join(others, " "))
	}
	return found[:min(len(found), maxSignatures)]
}

func addDistinct(list []string, text string, limit int) []string {
	if len(list) == limit || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// withoutColours drops a terminal's escape sequences.
func withoutColours(line string) string {
	for {
		before, sequence, found := strings.Cut(line, "\x1b[")
		end := strings.IndexFunc(sequence, unicode.IsLetter)
		if !found || end < 0 {
			return before
		}
		line = before + sequence[end+1:]
	}
}

// isNoise recognises what passed, progress, stack frames and echoed source.
func isNoise(line string) bool {
	for _, start := range [...]string{
		"✓", "✔", "√", "✅", "pass ", "pass:", "passed", "ok ", "ok\t", "--- pass", "--- skip", "=== ", "[started]",
		"[completed]", "[skipped]", "[info]", "info ", "warn", "npm warn", "[warn", "hint:", "note:", "at ",
		"file \"", "goroutine ", "> ", "$ ", "+ ", "|", "exit code", "exit status", "traceback (most", "compiling ",
		"downloading ",
	} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	for _, part := range [...]string{
		"\tpass\t", " passed [", "... ok", " warning ", "elifecycle", "err_pnpm_recursive_",
		"complete log of this run",
	} {
		if strings.Contains(line, part) {
			return true
		}
	}
	return strings.HasSuffix(line, " passed") || strings.HasPrefix(strings.TrimLeft(line, "0123456789 "), "|")
}

// signatureWords keeps the words of a line that would be the same next time.
func signatureWords(line string) []string {
	var words []string
	for field := range strings.FieldsSeq(line) {
		word := strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		quoted := strings.ContainsAny(field[:1], "'\"`")
		_, isFile := asFile(strings.TrimRight(word, "0123456789,("), false)
		// A quoted name with a slash may be a module, which is part of the message.
		mayBeModule := quoted && (len(field) == 1 || !strings.ContainsAny(field[1:2], "/.~"))
		isPath := isFile || strings.ContainsAny(field, `/\`) && !mayBeModule
		isShellPrefix := word == "eval" || strings.HasPrefix(field, "(eval)")
		if word != "" && !isPath && !isNumber(word) && !isShellPrefix && len(words) < maxSignatureWords {
			words = append(words, word)
		}
	}
	return words
}

// isNumber also takes in durations, versions and hashes, but not a code such as TS2345.
func isNumber(word string) bool {
	isHash := len(word) >= 7 && strings.Trim(word, "0123456789abcdef-") == "" && strings.ContainsAny(word, "0123456789")
	return word[0] >= '0' && word[0] <= '9' || isHash
}

// isErrorCode recognises ERR_REQUIRE_ESM, ENOENT, TS2345 and TypeError.
func isErrorCode(word string) bool {
	if len(word) > len("Exception") && strings.HasSuffix(word, "Exception") ||
		len(word) > len("Error") && strings.HasSuffix(word, "Error") {
		return true
	}
	if len(word) < 5 || word != strings.ToUpper(word) {
		return false
	}
	letters := strings.TrimRight(word, "0123456789")
	const systemCodes = " EACCES EADDRINUSE EAGAIN EBUSY ECONNREFUSED ECONNRESET EEXIST EINTEGRITY EINVAL EISDIR" +
		" EMFILE ENOENT ENOMEM ENOSPC ENOTDIR ENOTEMPTY ENOTFOUND EPERM EPIPE ERESOLVE EROFS ETIMEDOUT EXDEV" +
		" SIGSEGV SIGKILL SIGABRT "
	return strings.HasPrefix(word, "ERR_") || inList(" TS E CS C LNK P MSB NU SC ORA- ", letters) ||
		inList(systemCodes, word)
}

func statesError(line string) bool {
	for _, sign := range [...]string{
		"error", "fail", "fatal", "panic", "exception", "cannot", "can't", "could not", "couldn't", "unable",
		"not found", "no such", "denied", "refused", "rejected", "timed out", "timeout", "invalid", "undefined",
		"unexpected", "unknown", "missing", "not defined", "not a ", "not allowed", "not permitted",
		"not supported", "unsupported", "does not", "did not", "already", "exceeded", "conflict", "mismatch",
		"out of memory", "violat", "segmentation", "ошибк", "не удалось", "не найден", "невозможно",
	} {
		if strings.Contains(line, sign) {
			return true
		}
	}
	return false
}

// saysSomething is false for a line such as "Tests: 1 failed, 3 total", which every failure has.
func saysSomething(words []string) bool {
	const summary = " error errors err fail failed failure failures failing fatal test tests suite suites file" +
		" files total passed skipped found problem problems warning warnings command process build exit exited" +
		" code status with in of and npm pnpm yarn make run time duration "
	return slices.ContainsFunc(words, func(word string) bool { return !inList(summary, strings.ToLower(word)) })
}
