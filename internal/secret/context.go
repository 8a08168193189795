package secret

import (
	"iter"
	"slices"
	"strings"
)

// occurrences yields the offset of each marker in text.
func occurrences(text, marker string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(marker) {
			i := strings.Index(text[at:], marker)
			at += i
			if i < 0 || !yield(at) {
				return
			}
		}
	}
}

// privateKeys finds PEM blocks. A header that no key material follows is only
// the mention of one.
func privateKeys(text string) []span {
	const begin, maxKey = "-----BEGIN ", 16 << 10
	var found []span
	for i := range occurrences(text, begin) {
		rest := text[i+len(begin) : min(len(text), i+maxKey)]
		label, rest, ok := strings.Cut(rest, "-----")
		if !ok || len(label) > 40 || !strings.Contains(label, "PRIVATE KEY") {
			continue
		}
		start := i + len(begin) + len(label) + len("-----")
		block, footer, _ := strings.Cut(rest, "-----")
		end := 0
		for at := 0; at < len(block) && at < end+200; at++ {
			n := run(block[at:], "+/=")
			at += n
			if n >= 20 && !isPlaceholder(block[at-n:at]) {
				end = at
			}
		}
		if end == 0 {
			continue
		}
		if closing := "END " + label + "-----"; strings.HasPrefix(footer, closing) {
			end = len(block) + len("-----") + len(closing)
		}
		found = append(found, span{i, start + end, "private key"})
	}
	return found
}

// urlSecrets finds the password of scheme://user:password@host.
func urlSecrets(text string) []span {
	var found []span
	for i := range occurrences(text, "://") {
		authority := text[i+3 : min(len(text), i+512)]
		if end := strings.IndexAny(authority, "/ \t\r\n\"'`\\"); end >= 0 {
			authority = authority[:end]
		}
		at := strings.LastIndexByte(authority, '@')
		user, password, ok := strings.Cut(authority[:max(at, 0)], ":")
		if ok && at+1 < len(authority) && !strings.ContainsAny(user, "?#,") && password != user &&
			isPassword(password) {
			start := i + 3 + len(user) + 1
			found = append(found, span{start, start + len(password), "password in a URL"})
		}
	}
	return found
}

// The kinds of secret that are known by the name before them.
const (
	password    = "password"
	secretValue = "secret value"
)

// assignments finds values after "api_key =", "**Password:**", "| Password |" or
// "Bearer", and Telegram's NUMBER:TOKEN.
func assignments(text string) []span {
	var found []span
	for _, marker := range [...]string{":", "=", "|", "Bearer ", "Basic ", " is ", "—"} {
		done := 0
		for i := range occurrences(text, marker) {
			if i < done {
				continue
			}
			name := strings.TrimRight(text[max(0, i-48):i], " \"'`\\*_")
			kind, length := assigned(name, marker, text[i+len(marker):])
			if kind == "" {
				continue
			}
			start, value := valueAt(text, i+len(marker), kind)
			done = start + len(value)
			isCall := strings.HasPrefix(text[done:], "(")
			isSample := isCutOff(text[start:min(len(text), done+len("..."))])
			if !isCall && !isSample && isSecretValue(name, value, kind, length) {
				found = append(found, span{start, done, kind})
			}
		}
	}
	return found
}

// valueAt reads the value after a marker, without the quotes or Markdown around it.
func valueAt(text string, at int, kind string) (start int, value string) {
	rest := text[at:]
	for _, closing := range []string{"**", "__", "* ", "_ ", "</b>", "</strong>", ">", "="} {
		rest = strings.TrimPrefix(rest, closing)
	}
	rest = strings.TrimLeft(rest, " \t")
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "**"), "\"'`\\")
	extra := "_-+/=.~!@#%^*"
	if kind == password {
		extra += "$&?"
	}
	return len(text) - len(rest), strings.TrimRight(rest[:run(rest, extra)], ".*")
}

func isSecretValue(name, value, kind string, length int) bool {
	if isRandomValue(value, length) {
		return kind != password || isPassword(value)
	}
	if kind != password || !isTypedPassword(value) || !hasDigit(value) {
		return false
	}
	// After an environment variable it is surely a value. After a label it may be
	// prose, such as "argon2id", and must look more like a password than that.
	last := name[strings.LastIndexAny(name, " \n")+1:]
	isVariable := last == strings.ToUpper(last) && len(last) > len("PASS")
	isMixed := value != strings.ToLower(value) && value != strings.ToUpper(value)
	return isVariable || len(value) >= 8 && isMixed && !isName(value)
}

// assigned returns the kind of secret that follows the marker, if any, and the
// least length of a random one.
func assigned(name, marker, after string) (kind string, length int) {
	switch {
	case marker == "Bearer ":
		return "bearer token", 24
	case marker == "Basic " && hasSuffixFold(name, "authorization:"):
		return password, 16
	case marker == "Basic " || name == "":
		return "", 0
	case marker == ":" && len(name)-len(strings.TrimRight(name, "0123456789")) >= 8 && strings.HasPrefix(after, "AA"):
		return "Telegram bot token", 34
	}
	if kind = kindOfName(name); kind == password {
		return kind, 10
	}
	return kind, 20
}

// kindOfName returns the kind of secret that a text's last word calls for, or "".
func kindOfName(text string) string {
	if text == "" || strings.IndexByte("ydtnsew", text[len(text)-1]|0x20) < 0 && !strings.HasSuffix(text, "ь") {
		return "" // most are told by their last letter
	}
	endsWith := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hasSuffixFold(text, name) })
	}
	// These are parts of other words too, as in "bypass".
	endsWithWord := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			at := len(text) - len(name)
			return hasSuffixFold(text, name) &&
				(at == 0 || !isLetter(text[at-1]) || isLower(text[at-1]) && isUpper(text[at]))
		})
	}
	switch {
	case endsWith("password", "passwd", "passphrase", "passcode", "пароль", "dbpass", "pgpass", "sshpass",
		"requirepass"), endsWithWord("pass", "pwd", "pw"):
		return password
	case endsWith("secret", "api_key", "api-key", "api key", "apikey", "secret_key", "secret-key", "secret key",
		"secretkey", "access_key", "accesskey", "access key", "accountkey", "private_key", "privatekey",
		"_token", "-token", "authtoken", "accesstoken", "access token", "api token"):
		return secretValue
	}
	return ""
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}
