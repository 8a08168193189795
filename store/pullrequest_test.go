package store

import "testing"

func TestPullRequestURL(t *testing.T) {
	t.Parallel()
	const (
		compare = "/compare/gitmem...r/a"
		merge   = "/-/merge_requests/new?merge_request%5Bsource_branch%5D=r%2Fa&merge_request%5Btarget_branch%5D=gitmem"
		create  = "/pullrequestcreate?sourceRef=r%2Fa&targetRef=gitmem"
	)
	for address, want := range map[string]string{
		"https://x:token@github.com/Acme/App.git/":      "https://github.com/Acme/App" + compare,
		"git@github.com-work:acme/app.git":              "https://github.com/acme/app" + compare,
		"ssh://git@ssh.github.com:443/acme/app":         "https://github.com/acme/app" + compare,
		"acme@acme.ghe.com:acme/app.git":                "https://acme.ghe.com/acme/app" + compare,
		"http://gitea.lan:3000/acme/app.git":            "http://gitea.lan:3000/acme/app" + compare,
		"git@gitea.com:acme/app.git":                    "https://gitea.com/acme/app" + compare,
		"https://gitlab.example.com:8443/g/s/app.git":   "https://gitlab.example.com:8443/g/s/app" + merge,
		"ssh://git@gitlab.example.com:2222/g/app.git":   "https://gitlab.example.com/g/app" + merge,
		"git@bitbucket.org:acme/app.git":                "https://bitbucket.org/acme/app/pull-requests/new?dest=gitmem&source=r%2Fa",
		"https://acme@dev.azure.com/acme/A%20B/_git/ap": "https://dev.azure.com/acme/A%20B/_git/ap" + create,
		"git@ssh.dev.azure.com:v3/acme/A%20B/app":       "https://dev.azure.com/acme/A%20B/_git/app" + create,
		"acme@vs-ssh.visualstudio.com:v3/acme/shop/app": "https://dev.azure.com/acme/shop/_git/app" + create,
		"git@github.work:acme/app.git":                  "",
		"git@gitlab.example.com-work:g/app.git":         "",
		"github:acme/app":                               "",
		"/srv/github.com/app.git":                       "",
		"https://git.example.com/app.git":               "",
	} {
		if got := (Remote{URL: address, Branch: "gitmem"}).PullRequestURL("r/a"); got != want {
			t.Errorf("%s gives %q, want %q", address, got, want)
		}
	}
}
