package secret

import (
	"path"
	"slices"
	"strings"
)

// An option is how some programs take a password on the command line.
type option struct {
	flag     string
	programs string // with spaces between them; empty for any
	// attached means that the value must follow the flag without a space.
	attached bool
	// afterUser is what parts the password from a user's name before it.
	afterUser string
}

var options = [...]option{
	{flag: "-u", programs: "curl", afterUser: ":"},
	{flag: "-U", programs: "curl", afterUser: ":"},
	{flag: "--user", programs: "curl", afterUser: ":"},
	{flag: "--proxy-user", programs: "curl", afterUser: ":"},
	{flag: "-a", programs: "http https xh", afterUser: ":"},
	{flag: "--auth", programs: "http https xh", afterUser: ":"},
	{flag: "--creds", programs: "skopeo podman buildah", afterUser: ":"},
	{flag: "-u", programs: "lftp", afterUser: ","},
	{flag: "-U", programs: "smbclient rpcclient", afterUser: "%"},
	{flag: "-p", programs: "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh", attached: true},
	{flag: "-p", programs: "mariadb mariadb-dump 7z 7za rar unrar", attached: true},
	{flag: "-p", programs: "mongo mongosh mongodump mongorestore mongoexport mongoimport"},
	{flag: "-p", programs: "sshpass login cqlsh cypher-shell twine"},
	{flag: "-P", programs: "sqlcmd bcp zip unzip ipmitool"},
	{flag: "-a", programs: "redis-cli valkey-cli"},
	{flag: "-w", programs: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami"},
	{flag: "-k", programs: "openssl"},
	{flag: "-pass", programs: "openssl", afterUser: "pass:"},
	{flag: "-passin", programs: "openssl", afterUser: "pass:"},
	{flag: "-passout", programs: "openssl", afterUser: "pass:"},
	{flag: "-storepass"},
	{flag: "-keypass"},
}

// arguments finds the passwords and tokens that commands are given as options.
func arguments(text string) []span {
	var found []span
	for i := range occurrences(text, "-") {
		if i == 0 || text[i-1] != ' ' && text[i-1] != '\t' {
			continue
		}
		if s, ok := argumentAt(text, i); ok {
			found = append(found, s)
		}
	}
	return found
}

func argumentAt(text string, at int) (span, bool) {
	rest := text[at:min(len(text), at+maxArgument)]
	flag := rest[:run(rest, "-_")]
	if kind := kindOfName(flag); kind != "" && len(flag) > len("-pass") && flag != "--no-password" {
		start, value := optionValue(text, at+len(flag))
		isSecret := kind == password && isTypedPassword(value) || isRandomValue(value, 20)
		return span{start, start + len(value), kind}, isSecret
	}
	for _, o := range &options {
		isFlag := flag == o.flag || len(o.flag) == 2 && strings.HasPrefix(flag, o.flag)
		if !isFlag || o.programs != "" && !inCommand(text[:at], o.programs) {
			continue
		}
		start, value := optionValue(text, at+len(o.flag))
		// A word after a space may be prose, as in "pass -p to the client".
		certain := !strings.Contains(text[at:start], " ")
		if o.attached && !certain {
			continue
		}
		if o.afterUser != "" {
			user, after, _ := strings.Cut(value, o.afterUser)
			start, value, certain = start+len(user)+len(o.afterUser), after, after != user
		}
		isPorts := strings.Contains(value, ":") && strings.Trim(value, "0123456789:.") == ""
		if !isPorts && (isTypedPassword(value) || certain && isPassword(value) && !namesPassword(value)) {
			return span{start, start + len(value), password}, true
		}
	}
	return span{}, false
}

// maxArgument bounds how far from a flag its value and its program are looked for.
const maxArgument = 400

// optionValue reads the word at an offset, after one "=" or space, without its quotes.
func optionValue(text string, at int) (start int, value string) {
	rest := text[at:min(len(text), at+maxArgument)]
	skipped := len(rest)
	if strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, " ") {
		rest = rest[1:]
	}
	ends := " \t\r\n\"'`\\;|"
	if quoted := strings.TrimPrefix(rest, `\`); strings.HasPrefix(quoted, `"`) || strings.HasPrefix(quoted, "'") {
		rest, ends = quoted[1:], quoted[:1]+"\r\n`\\"
	}
	start = at + skipped - len(rest)
	if end := strings.IndexAny(rest, ends); end >= 0 {
		rest = rest[:end]
	}
	if len(ends) > 5 && !isCutOff(rest) {
		rest = strings.TrimRight(rest, ".,)") // the end of the sentence around it
	}
	return start, rest
}

// inCommand reports whether the command that before ends in runs one of the programs.
func inCommand(before, programs string) bool {
	command, names := before[max(0, len(before)-maxArgument):], strings.Fields(programs)
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(command, name) }) {
		return false
	}
	command = strings.ReplaceAll(strings.ReplaceAll(command, "\\\r\n", " "), "\\\n", " ")
	for _, separator := range [...]string{"\n", "`", " | ", " && ", " || "} {
		command = command[strings.LastIndex(command, separator)+1:]
	}
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\"'(;", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(names, strings.TrimSuffix(path.Base(word), ".exe"))
	})
}

// statements finds the passwords in SQL that creates a user.
func statements(text string) []span {
	var found []span
	for i := range occurrences(text, " '") {
		before := text[max(0, i-16):i]
		if hasSuffixFold(before, "identified by") || hasSuffixFold(before, " password") {
			if start, value := optionValue(text, i); isTypedPassword(value) {
				found = append(found, span{start, start + len(value), password})
			}
		}
	}
	return found
}
