package worker_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type login struct{ user, password string }

func (l login) LogValue() slog.Value {
	return slog.GroupValue(slog.String("user", l.user), slog.String("password", l.password))
}

// expectLog compares the history of a handler that only logs.
func expectLog(t *testing.T, log func(*slog.Logger), want []string, options ...worker.Option) {
	t.Helper()
	withRig(t, func(t *testing.T, q rig) {
		expect.Equal(t, "the log", q.logOf(func(_ context.Context, job *job) error {
			log(job.Logger())
			return nil
		}, options...), want)
	}, queue.WithLogger(nil))
}

func TestTheUsualNamesOfSecretsAreMasked(t *testing.T) {
	secret := strings.Fields(`password PASSWORD db_passwd userPassword password_confirmation pwd db.pass passphrase
		secret client_secret secret_key_base token accessToken refresh_tokens csrftoken token_hash X-API-Key apikey APIKey
		stripe_key private_key_pem Authorization auth basic_auth auth_header credentials Cookie Set-Cookie session
		session_id PHPSESSID otp otp_code ssn cvv card_number salt jwt dsn api_key_2`)
	innocent := strings.Fields(`key keys author authority tokens_used token_count token_type secretary secret_name monkey
		cache_key idempotencyKey s3_key public_key passenger bypass footprint session_count email code status_code hash`)
	var want []string
	for _, name := range secret {
		want = append(want, "a "+name+"=[REDACTED]")
	}
	for _, name := range innocent {
		want = append(want, "a "+name+"=text")
	}
	want = append(want, "a max_tokens=5 pass=2 has_password=true password_age=1s otp=[REDACTED]")
	expectLog(t, func(log *slog.Logger) {
		for _, name := range append(secret, innocent...) {
			log.Info("a", name, "text")
		}
		log.Info("a", "max_tokens", 5, "pass", 2, "has_password", true, "password_age", time.Second, "otp", 123456)
	}, want)
}

func TestASecretIsMaskedWhereverItIsNested(t *testing.T) {
	type account struct {
		Name   string
		Login  login
		Tagged string `json:"api_key,omitempty"`
		token  string
		Next   *account
	}
	cycle := map[string]any{}
	cycle["a"] = cycle
	expectLog(t, func(log *slog.Logger) {
		log.With("token", "x").WithGroup("db").Info("with", "password", "x")
		log.Info("group", slog.Group("credentials", "id", "x"), slog.Group("tokens", "input", 5))
		log.Info("valuer", "login", login{"ann", "x"})
		log.Info("header", "h", http.Header{"Authorization": {"x"}, "Accept": {"*/*"}}, "q", url.Values{"token": {"x"}})
		log.Info("struct", "a", &account{"ann", login{"ann", "x"}, "x", "x", nil})
		log.Info("json", "p", json.RawMessage(`[{"id":12345678,"secret":"x"}]`))
		log.Info("plain", "m", map[string]int{"a": 1}, "err", errBoom, "p", json.RawMessage(`[1]`), "nil", nil)
		log.Info("cycle", "m", cycle)
	}, []string{
		`with token=[REDACTED] db.password=[REDACTED]`,
		`group credentials.id=[REDACTED] tokens.input=5`,
		`valuer login.user=ann login.password=[REDACTED]`,
		`header h="map[Accept:[*/*] Authorization:[REDACTED]]" q=map[token:[REDACTED]]`,
		`struct a="&{Name:ann Login:[user:ann password:[REDACTED]] Tagged:[REDACTED] token:[REDACTED] Next:<nil>}"`,
		`json p="[map[id:12345678 secret:[REDACTED]]]"`,
		`plain m=map[a:1] err=boom p="[1]" nil=<nil>`,
		`cycle m=` + strings.Repeat("map[a:", 11) + "…" + strings.Repeat("]", 11),
	})
}

func TestTheApplicationsReplaceAttrAppliesToTheHistory(t *testing.T) {
	first := func(groups []string, a slog.Attr) slog.Attr {
		switch strings.Join(append(groups, a.Key), ".") {
		case "user.email":
			return slog.String(a.Key, "hidden")
		case "drop", slog.LevelKey:
			return slog.Attr{}
		case "password":
			return slog.Attr{Key: "renamed", Value: a.Value}
		case "panic":
			panic("boom")
		}
		return a
	}
	second := func(_ []string, a slog.Attr) slog.Attr { return slog.String(a.Key, strings.ToUpper(a.Value.String())) }
	expectLog(t, func(log *slog.Logger) {
		log.Warn("sent", slog.Group("user", "email", "x"), "drop", 1, "password", "x", "panic", "x", "level", "x", "n", "kept")
	}, []string{"WARN SENT user.email=HIDDEN renamed=[REDACTED] panic=[REDACTED] n=KEPT"},
		worker.ReplaceAttr(first), worker.ReplaceAttr(nil), worker.ReplaceAttr(second))
}
