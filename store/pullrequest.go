package store

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"
)

// PullRequestURL returns the page that opens a pull request from a side branch,
// or "" if the host is not one whose pages are known.
func (r Remote) PullRequestURL(side string) string {
	page := webPageOf(cmp.Or(r.PushURL, r.URL))
	product, _, _ := strings.Cut(page.Hostname(), ".")
	withQuery := func(path, sourceKey, targetKey string) {
		page.Path, page.RawQuery = page.Path+path, url.Values{sourceKey: {side}, targetKey: {r.Branch}}.Encode()
	}
	switch host := page.Hostname(); {
	case product == "github", product == "gitea", product == "forgejo", host == "codeberg.org", within(host, "ghe.com"):
		page.Path += "/compare/" + r.Branch + "..." + side
	case product == "gitlab":
		withQuery("/-/merge_requests/new", "merge_request[source_branch]", "merge_request[target_branch]")
	case host == "bitbucket.org":
		withQuery("/pull-requests/new", "source", "dest")
	case host == azure, within(host, "visualstudio.com"):
		withQuery("/pullrequestcreate", "sourceRef", "targetRef")
	default:
		return ""
	}
	return page.String()
}

const azure = "dev.azure.com"

func within(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }

// webPageOf returns the page of a repository, without the user's name and password. It has no host if that is unknown.
func webPageOf(address string) url.URL {
	page := url.URL{Scheme: "https"}
	parsed, err := url.Parse(address)
	switch {
	case err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http"):
		page = url.URL{Scheme: parsed.Scheme, Host: strings.ToLower(parsed.Host), Path: parsed.Path}
	case err == nil && strings.Contains(address, "://"): // the port of SSH is not that of the pages
		page.Host, page.Path = webHostOf(parsed.Hostname()), parsed.Path
	default: // [USER@]HOST:PATH
		if host, path, found := strings.Cut(address, ":"); found && !strings.Contains(host, "/") {
			page.Host = webHostOf(host[strings.LastIndexByte(host, '@')+1:])
			page.Path, _ = url.PathUnescape(path) // Azure escapes the spaces in a project's name
		}
	}
	page.Path = "/" + strings.TrimSuffix(strings.Trim(page.Path, "/"), ".git")
	// Azure's path for SSH is /v3/ORGANIZATION/PROJECT/REPOSITORY.
	if parts := strings.Split(page.Path, "/"); page.Host == azure && len(parts) == 5 && parts[1] == "v3" {
		page.Path = strings.Join([]string{"", parts[2], parts[3], "_git", parts[4]}, "/")
	}
	return page
}

// webHostOf returns the host of the pages for a host that is reached by SSH, or "". Its name may be an alias
// from the user's SSH config, as github.com-work is, or another door of a public host, as ssh.github.com is.
func webHostOf(host string) string {
	host = strings.ToLower(host)
	if within(host, "vs-ssh.visualstudio.com") {
		return azure
	}
	for _, public := range []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitea.com", azure} {
		if within(host, public) || hasAnyPrefix(host, public+"-", public+"_") {
			return public
		}
	}
	// A company's own host has a domain after the product's name, and that ends in letters.
	labels := strings.Split(host, ".")
	if len(labels) < 3 || strings.TrimFunc(labels[len(labels)-1], unicode.IsLetter) != "" {
		return ""
	}
	return host
}
