package chats

import (
	"slices"
	"strings"
)

// Command returns what a message ran, if it is a call of a shell tool.
func (m Message) Command() (string, bool) {
	tool, command, ok := strings.Cut(m.Text, ": ")
	// "bash: x: command not found" is output.
	isShell := slices.Contains([]string{"Bash", "PowerShell", "Shell", "shell", "shell_command", "exec_command", "run_shell_command"}, tool) ||
		tool == "bash" && !strings.Contains(command, ": ")
	return command, ok && isShell && m.Role == RoleTool
}

// IsOutput reports whether a message is from a tool, and is not the call of a shell.
func (m Message) IsOutput() bool {
	_, isCommand := m.Command()
	return m.Role == RoleTool && !isCommand
}

// Interrupts reports whether a message is a client's note that the user stopped the agent.
func (m Message) Interrupts() bool {
	return m.Role == RoleUser && (strings.HasPrefix(m.Text, "[Request interrupted") || strings.HasPrefix(m.Text, "<turn_aborted>"))
}
