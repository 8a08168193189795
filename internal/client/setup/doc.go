// Package setup connects a project and its agent clients to gitmem, and
// disconnects them again. Call [Init], [Uninstall], or [Restore] at the start
// of any other command.
//
// The files it edits are the user's. All changes are worked out before the
// first is written, only gitmem's own entries come and go, and what one
// displaced is recorded in the git directory so that it can be put back.
package setup
