package secret

import "strings"

// A format describes what follows a token's prefix: at least length letters,
// digits and extra bytes.
type format struct {
	prefix string
	kind   string
	length int
	extra  string
	check  func(body string) bool // for a prefix that is common in other text
}

// formats is searched in order, so a prefix comes before its own prefixes.
var formats = [...]format{
	{"ghp_", "GitHub token", 30, "", nil},
	{"gho_", "GitHub token", 30, "", nil},
	{"ghu_", "GitHub token", 30, "", nil},
	{"ghs_", "GitHub token", 30, "", nil},
	{"ghr_", "GitHub token", 30, "", nil},
	{"github_pat_", "GitHub token", 40, "_", nil},
	{"glpat-", "GitLab token", 20, "_-", nil},
	{"glrt-", "GitLab token", 20, "_-", nil},
	{"gldt-", "GitLab token", 20, "_-", nil},
	{"glsa_", "Grafana token", 32, "_", nil},
	{"gsk_", "Groq API key", 40, "", nil},
	{"AKIA", "AWS access key", 16, "", isAWSKey},
	{"ASIA", "AWS access key", 16, "", isAWSKey},
	{"AIza", "Google API key", 30, "_-", nil},
	{"GOCSPX-", "Google client secret", 24, "_-", nil},
	{"ya29.", "Google access token", 30, "_-.", nil},
	{"AGE-SECRET-KEY-1", "age key", 50, "", nil},
	{"ATATT3", "Atlassian token", 40, "_-=", nil},
	{"sk-ant-", "Anthropic API key", 24, "_-", hasLongPart},
	{"sk-", "API key", 24, "_-", hasLongPart},
	{"sk_live_", "Stripe key", 16, "", nil},
	{"sk_test_", "Stripe key", 24, "", nil},
	{"rk_live_", "Stripe key", 16, "", nil},
	{"whsec_", "webhook secret", 24, "+/=", nil},
	{"shpat_", "Shopify token", 32, "", nil},
	{"shpss_", "Shopify token", 32, "", nil},
	{"sbp_", "Supabase token", 40, "", nil},
	{"SG.", "SendGrid key", 60, "_-.", hasLongPart},
	{"xoxb-", "Slack token", 20, "-", hasDigit},
	{"xoxp-", "Slack token", 20, "-", hasDigit},
	{"xoxa-", "Slack token", 20, "-", hasDigit},
	{"xoxr-", "Slack token", 20, "-", hasDigit},
	{"xoxs-", "Slack token", 20, "-", hasDigit},
	{"xapp-", "Slack token", 30, "-", hasDigit},
	{"xai-", "xAI API key", 60, "", nil},
	{"hooks.slack.com/services/", "Slack webhook", 36, "/", nil},
	{"discord.com/api/webhooks/", "Discord webhook", 60, "/_-", nil},
	{"npm_", "npm token", 36, "", nil},
	{"pypi-AgE", "PyPI token", 40, "_-", nil},
	{"hf_", "Hugging Face token", 30, "", nil},
	{"hvs.", "Vault token", 24, "_-", hasLongPart},
	{"dop_v1_", "DigitalOcean token", 60, "", nil},
	{"dckr_pat_", "Docker token", 24, "_-", nil},
	{"lin_api_", "Linear key", 36, "", nil},
	{"ntn_", "Notion token", 40, "", nil},
	{"eyJ", "JSON web token", 40, "_-.", isJWT},
}

// tokens makes one pass, and looks at the formats only where a word starts
// with the first two bytes of one.
func tokens(text string) []span {
	if len(text) < 20 {
		return nil
	}
	var pairs [256]uint64
	for i := range formats {
		pairs[formats[i].prefix[0]] |= 1 << (formats[i].prefix[1] & 63)
	}
	var found []span
	for i := 0; i+1 < len(text); i++ {
		if pairs[text[i]]>>(text[i+1]&63)&1 == 0 || !startsWord(text, i) {
			continue
		}
		for k := range formats {
			f := &formats[k]
			if f.prefix[0] != text[i] || !strings.HasPrefix(text[i:], f.prefix) {
				continue
			}
			rest := text[i+len(f.prefix):]
			body := strings.TrimRight(rest[:run(rest[:min(len(rest), maxToken)], f.extra)], ".")
			fits := len(body) >= f.length && (f.check == nil || f.check(body))
			if fits && !isPlaceholder(body) && !f.isSample(rest, body) {
				end := i + len(f.prefix) + len(strings.TrimRight(rest[:run(rest, f.extra)], "."))
				found = append(found, span{i, end, f.kind})
				i = end - 1
			} else if len(body) > maxToken/8 {
				i += len(body) // keeps the pass linear
			}
			break
		}
	}
	return found
}

// isSample reports whether a token is cut off before it could be whole. rest
// starts with its body.
func (f *format) isSample(rest, body string) bool {
	if !isCutOff(rest[:min(len(rest), len(body)+len("..."))]) {
		return false
	}
	if f.prefix == "eyJ" {
		return isCutOff(body) || len(body)-strings.LastIndexByte(body, '.') <= shortestSignature
	}
	return strings.HasPrefix(f.prefix, "sk-") && len(body) < shortestAPIKey
}

// The least lengths of a real JSON web token's signature, and of a real "sk-" key.
const (
	shortestSignature = 43
	shortestAPIKey    = 48
)

// maxToken is how much of a token is looked at.
const maxToken = 8192

// startsWord also holds after the "\n" of a JSON string and the "%20" of a URL.
func startsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) || i > 1 && text[i-2] == '\\' || i > 2 && text[i-3] == '%'
}

func isAWSKey(body string) bool { return len(body) == 16 && body == strings.ToUpper(body) }

// hasLongPart tells a key from a name like sk-learn-pipeline-notes.
func hasLongPart(body string) bool {
	for part := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		if len(part) >= 20 {
			return true
		}
	}
	return looksRandom(body)
}

func isJWT(body string) bool {
	parts := strings.SplitN(body, ".", 4)
	return len(parts) >= 3 && strings.HasPrefix(parts[1], "eyJ") && len(parts[2]) >= 16
}
