package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
)

// normalizeArgs spells a command line so that kong reads it as it was meant.
// Lessons are about flags and are written as lists, so a value or a text may
// start with a dash; and --json may come before the command, as -C may.
func normalizeArgs(node *kong.Node, args []string) []string {
	var head, early, operands []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		flag := findFlag(node, arg)
		switch child := findChild(node, arg); {
		case child != nil && len(operands) == 0:
			node = child
			if node.Hidden { // what it is given is not for us to read
				return args
			}
			head = append(head, arg)
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case flag == nil && arg == "--json":
			early = append(early, arg)
		case flag == nil && !looksLikeFlag(arg):
			operands = append(operands, arg)
		case flag != nil && !flag.IsBool() && !strings.Contains(arg, "=") && i+1 < len(args) &&
			findFlag(node, args[i+1]) == nil:
			i++
			if strings.HasPrefix(args[i], "-") {
				head = append(head, "--"+flag.Name+"="+args[i])
			} else {
				head = append(head, arg, args[i])
			}
		case flag == nil && len(node.Children) > 0: // a default subcommand may know it
			return args
		default:
			head = append(head, arg)
		}
	}
	if slices.ContainsFunc(operands, func(arg string) bool { return len(arg) > 1 && arg[0] == '-' }) {
		return slices.Concat(head, early, []string{"--"}, operands)
	}
	return slices.Concat(head, operands, early)
}

// looksLikeFlag reports whether an argument is meant as a flag: "--force" is, and "--force is risky" and "-
// item" are not.
func looksLikeFlag(arg string) bool {
	if dir, ok := strings.CutPrefix(arg, "-C"); ok && !strings.HasPrefix(dir, " ") {
		return true // the folder's name may hold spaces
	}
	name := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")
	return name != arg && name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(arg, unicode.IsSpace)
}

func findChild(node *kong.Node, name string) *kong.Node {
	for _, child := range node.Children {
		if child.Name == name || slices.Contains(child.Aliases, name) {
			return child
		}
	}
	return nil
}

// findFlag returns the flag, of node or of a command above it, that arg names.
func findFlag(node *kong.Node, arg string) *kong.Flag {
	long, _, _ := strings.Cut(arg, "=")
	for ; node != nil; node = node.Parent {
		for _, flag := range node.Flags {
			if long == "--"+flag.Name || flag.Short != 0 && arg == "-"+string(flag.Short) {
				return flag
			}
		}
	}
	return nil
}

// takesText reports whether a command's arguments are free words.
func takesText(node *kong.Node) bool {
	return node != nil && slices.ContainsFunc(node.Positional, func(arg *kong.Positional) bool { return arg.IsSlice() })
}

// commandPath returns a command as it is typed, such as "rules check". Kong's own Path adds aliases in
// brackets.
func commandPath(node *kong.Node) string {
	if node.Parent == nil {
		return ""
	}
	return strings.TrimSpace(commandPath(node.Parent) + " " + node.Name)
}
