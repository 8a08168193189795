package web

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"gitmem/internal/local"
)

// OpenBrowser shows the page in the user's browser. It does nothing where there
// is no desktop, since the opener would start a text browser on the terminal.
func (s *Server) OpenBrowser() error {
	var cmd *exec.Cmd
	switch url := s.LaunchURL(); {
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", url)
	case runtime.GOOS == "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		cmd = exec.Command("xdg-open", url)
	default:
		return nil
	}
	if err := local.StartDetached(cmd); err != nil { // so that Ctrl-C ends the server, not the browser
		return fmt.Errorf("open a browser: %w", err)
	}
	return nil
}
