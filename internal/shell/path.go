package shell

import (
	"path"
	"strings"
)

func hasDrive(p string) bool {
	return len(p) >= 3 && isLetter(p[0]) && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
}

// cleanPath is path.Clean that leaves "" alone and never climbs above a drive.
func cleanPath(p string) string {
	switch {
	case p == "":
		return ""
	case hasDrive(p):
		return p[:2] + path.Clean(p[2:])
	}
	return path.Clean(p)
}

// resolve returns the absolute path that a word names, or "".
func (s *scope) resolve(w word) string {
	p := w.value
	if p == "" || len(p) > maxPath || strings.HasPrefix(p, unknown) || strings.ContainsRune(p, '\n') {
		return ""
	}
	p = strings.ReplaceAll(p, unknown, "*")
	if hasDrive(s.startDir) || hasDrive(p) {
		p = strings.ReplaceAll(p, `\`, "/")
		if len(p) >= 3 && p[0] == '/' && isLetter(p[1]) && p[2] == '/' { // Git Bash's /c/Users
			p = strings.ToUpper(p[1:2]) + ":" + p[2:]
		}
	}
	switch {
	case p[0] == '/' || hasDrive(p):
		return cleanPath(p)
	case s.dir == "":
		return ""
	case len(s.dir) > maxPath:
		s.effects.Incomplete = true
		return ""
	}
	return cleanPath(s.dir + "/" + p)
}

// pathOf returns the absolute path of a file on this machine, or "".
func (s *scope) pathOf(w word) string {
	p := s.resolve(w)
	isDevice := strings.HasPrefix(p, "/dev/") && !strings.HasPrefix(p, "/dev/shm/")
	if s.via != nil || w.value == "-" || isDevice {
		return ""
	}
	return p
}

func (s *scope) read(files ...word) {
	for _, file := range files {
		if p := s.pathOf(file); p != "" {
			s.effects.Reads = append(s.effects.Reads, p)
		}
	}
}
