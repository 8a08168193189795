package secret

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	mixed = upper + "abcdefghijklmnopqrstuvwxyz0189"
)

// fake makes token bodies at run time, so that no scanner trips on this file.
func fake(alphabet string, n int) string {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	body := make([]byte, n)
	for i := range body {
		body[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(body)
}

func TestSecretsAreFoundAndMasked(t *testing.T) {
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA "+"PRIVATE KEY-----"
	cases := []struct{ before, secret, after, kind string }{
		{"key ", "AKIA" + fake(upper, 16), ".", "AWS access key"},
		{`{"text":"a\n`, "ghp_" + fake(mixed, 36), `"}`, "GitHub token"},
		{"", "eyJ" + fake(mixed, 20) + ".eyJ" + fake(mixed, 30) + "." + fake(mixed, 43), "", "JSON web token"},
		{"", begin + "\n" + fake(mixed, 64) + "\n" + fake(mixed, 9) + "=\n" + end, " after", "private key"},
		{"", begin + `\n` + fake(mixed, 64), " cut off", "private key"},
		{"postgres://app:", "hunter2", "@db.internal/x", "password in a URL"},
		{"redis://:", "p@ss%2Fw0rd", "@cache", "password in a URL"},
		{"AWS_SECRET_ACCESS_KEY=", fake(mixed, 40), " x", "secret value"},
		{`"api_key": "`, fake("0123456789abcdef", 32), `"`, "secret value"},
		{"password: ", "k8" + fake(mixed, 8) + "3z7", "", "password"},
		{"Authorization: Bearer ", fake(mixed, 48), "", "bearer token"},
		{"**Password:** `", fake(mixed, 20), "`", "password"},
		{"- **Password**: ", "Winter2031!", ".", "password"},
		{"__Пароль:__ ", fake(mixed, 14), "", "password"},
		{"| Password | `", fake(mixed, 16), "` |", "password"},
		{"The admin password is `", "Tr0ub4dor&3", "`.", "password"},
		{"**API key:** ", fake(mixed, 32), "", "secret value"},
		{"DB_PASS=", fake(mixed, 20), "", "password"},
		{"export MYSQL_PWD='", "hunter22", "'", "password"},
		{`{"smtpPass": "`, fake(mixed, 16), `"}`, "password"},
		{"Authorization: Basic ", fake(mixed, 32), "", "password"},
		{"`curl -sS -u release:", "swordfish", " https://ci/queue`", "password"},
		{"curl --user 'release:", "two words 9", "' x", "password"},
		{"mysql -u shop -p", fake(mixed, 20), " -e 'select 1'", "password"},
		{`{"command":"/usr/bin/mysqldump -p\"`, "swordfish", `\" shop"}`, "password"},
		{"sshpass -p ", "hunter22", " ssh host", "password"},
		{"docker login -u ci -p ", fake(mixed, 20), " registry", "password"},
		{"redis-cli -h cache -a ", fake(mixed, 12), " ping", "password"},
		{"sqlcmd -U sa -P '", "Winter2031!", "'", "password"},
		{"wget --http-password=", "hunter22", " x", "password"},
		{"deploy --token ", fake(mixed, 32), "", "secret value"},
		{"openssl pkcs12 -passin pass:", "swordfish", "", "password"},
		{"CREATE USER app IDENTIFIED BY '", "hunter22", "';", "password"},
		{"bot 123456789:", "AA" + fake(mixed, 33), "", "Telegram bot token"},
	}
	for _, f := range formats {
		if f.kind != "AWS access key" && f.kind != "JSON web token" {
			cases = append(cases, cases[0])
			cases[len(cases)-1].secret, cases[len(cases)-1].kind = f.prefix+fake(mixed, f.length), f.kind
		}
	}
	for _, c := range cases {
		text := "first\r\n" + c.before + c.secret + c.after
		if got := Find(text); !slices.Equal(got, []Finding{{2, c.kind}}) {
			t.Errorf("%s: found %v", text, got)
		}
		if got := Mask(text); got != "first\r\n"+c.before+"[redacted "+c.kind+"]"+c.after {
			t.Errorf("%s: masked as %s", text, got)
		}
	}
}

func TestOrdinaryTextPasses(t *testing.T) {
	hash := fake("0123456789abcdef", 40)
	for _, text := range []string{
		"fixed in " + hash, "commit: " + hash, "sha256=" + hash + hash[:24], "base_token: 0x" + hash,
		"ghp_" + strings.Repeat("x", 36), "AKIAIOSFODNN7" + "EXAMPLE", "sk-your-api-key-goes-here-0123456789abcdefghij",
		"sk-learn-pipelines-need-a-fixed-random-seed", "task-" + hash, "npm_config_registry", "ASIAPACIFIC",
		"https://user:password@host", "https://ci:${TOKEN}@host", "https://ci:$TOKEN@host", "https://u:<pass>@host", "https://u:***@host",
		"postgres://postgres:postgres@localhost", "https://host:8080/a@b", "ssh://git@host:22/x", "https://u:%PASS%@host",
		"api_key = os.environ.get('SERVICE_API_KEY_V2')", "password: required", "secret: projects/app/secrets/db-main",
		`{"access_token": "eyJhbGciOiJSUzI1NiIsImtp..."}`, "api_key: " + fake(mixed, 24) + "…", "Bearer " + fake(mixed, 14) + "..." + fake(mixed, 14),
		"sk-ant-api03-" + fake(mixed, 24) + "...", "eyJ" + fake(mixed, 20) + ".eyJ" + fake(mixed, 30) + "." + fake(mixed, 18) + "...",
		"**Password:** see the vault", "Password: argon2id", "password: PBKDF2-HMAC-SHA256", "password = sha256Hex(input)", "DB_PASS=$DB_PASS",
		"DB_PASS=<your password>", "password: TestPass123", "bypass=" + hash, "PWD=/home/u2/app", "first pass: 12345678", "| Password | Required |",
		"curl -u user:password x", `curl -u "$USER:$TOKEN" x`, "curl -u me:api_token x", "mysql -u root -p shop2024", "mysql -p$PASS", "mysql -p<password>",
		"docker run --name mysql -p3306:3306 db", "docker login --password-stdin", "pass --password to the tool", "mkdir -p build2/out", "sort -u a:b1234567",
		"Keys start with -----BEGIN " + "PRIVATE KEY----- and go in the vault.",
	} {
		if got := Find(text); got != nil || Mask(text) != text {
			t.Errorf("%s: %v", text, got)
		}
	}
}

func TestMarkerAllowsItsLineOnly(t *testing.T) {
	token := "ghp_" + fake(mixed, 36)
	if got := Find(token + " <!-- " + AllowMarker + " -->\n" + token); !slices.Equal(got, []Finding{{2, "GitHub token"}}) {
		t.Errorf("found %v", got)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("a://b:cde1@f password=" + fake(mixed, 20) + " sk-" + fake(mixed, 30))
	f.Add("-----BEGIN " + "PRIVATE KEY-----\n" + fake(mixed, 64))
	f.Fuzz(func(t *testing.T, text string) {
		if found, masked := Find(text), Mask(text); (found == nil) != (masked == text) {
			t.Fatalf("found %v but masked to %q", found, masked)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("The build failed: see https://ci.internal/run?id=12 and keep the token short, as skipped tests showed.\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
