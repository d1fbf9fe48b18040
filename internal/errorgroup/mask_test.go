package errorgroup_test

import (
	"strings"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errorgroup"
)

// In these errors, braces surround what must be masked. All else must stay.
var markedErrors = []string{
	"stripe: status 401",
	"stripe: status 429: request req_{8sKd2LmQ0aZ} for cus_{NffrFeUfNVbHib}",
	"stripe: 503",
	"unexpected status code: 502 after {3} tries in {1m30.5s}",
	`{"status":404,"order":{404},"errorCode":"E42"}`,
	"GET https://api.example.com/users/{404}: 404 Not Found",
	"order {404} not found",
	"user: {512}",
	"create order: 503 Service Unavailable",
	"send invoice: 429 slow down",
	"KeyError: {4711}",
	"KeyError: '{4711}'",
	"gave up: KeyError({17})",
	"ConnectionResetError(104, 'Connection reset by peer')",
	"exit status 1: [{4711}] worker failed",
	"request {17} ended in 429 Too Many Requests",
	"503 Server Error: Service Unavailable for url: /orders/{17}",
	"HTTP Error 403: Forbidden",
	"HTTP/{1.1} 500",
	"upstream returned 502 for order {502}",
	"the query returned {502} rows",
	"error: {3} of {20} failed",
	"import failed: {450} records are invalid",
	"charge failed with 402",
	"got {450}, want {7}",
	"Response status code does not indicate success: 401 (Unauthorized).",
	"Request failed with status code 500",
	"operation error S3: PutObject, StatusCode: 403, RequestID: {4442587FB7D0A2F9}",
	"googleapi: Error 429: quota of {600} exceeded",
	"status_code=418 job_id={418}",
	"550 5.1.1 no mailbox {17}",
	"send mail: 421-4.7.0 try again later",
	"SMTPDataError: (554, b'rejected')",
	`ERROR: duplicate key value violates unique constraint "users_pkey" (SQLSTATE 23505)`,
	`relation "t" does not exist (SQLSTATE 42P01)`,
	"SQLSTATE[HY000] [2002] Connection refused",
	"pq: deadlock detected (40P01)",
	"Error 1062 (23000): Duplicate entry '{1062}' for key 'PRIMARY'",
	`OperationalError: (2006, "MySQL server has gone away")`,
	"ORA-00942: table or view does not exist",
	"E11000 duplicate key error",
	"rpc error: code = Unavailable desc = no answer in {500ms}",
	"Error: 14 UNAVAILABLE: connect ECONNREFUSED {127.0.0.1:50051}",
	"rpc failed with code -32601",
	"[Errno 111] Connection refused",
	"Permission denied (os error 13)",
	"HRESULT: 0x80070005 at {0xc000123abc}",
	"exit status 137",
	"exit status 1: {12} files are missing",
	"exit status 2: ./run.sh: {4}: not found",
	"exit status 22: curl: (22) The requested URL returned error: 404",
	"container exited with 143",
	"Command 'make' returned non-zero exit status 2.",
	"ended by signal 9 (killed)",
	"invalid zip code {94107}",
	"wrong verification code {4821}",
	"error {3f2a9c81d0} at {2030-03-04T05:06:07}",
	"no status {2030-03-04}",
	"port {443} is closed",
	"dial tcp [{2001:db8::abcd]:443}: timeout",
	"x509: sha256 mismatch in /var/cache/{9f86d081884c7d65}",
	"open /tmp/{tmpab_cdxyz}/in.csv: no such file",
	"psycopg2.errors.UniqueViolation: Key (id)=({5}) exists",
}

func TestCodesAreKeptAndIdsAreMasked(t *testing.T) {
	for _, marked := range markedErrors {
		var text, want strings.Builder
		for rest := marked; rest != ""; {
			end := strings.IndexByte(rest, '}')
			if rest[0] == '{' && rest[1] != '"' {
				text.WriteString(rest[1:end])
				want.WriteString("<n>")
				rest = rest[end+1:]
				continue
			}
			text.WriteByte(rest[0])
			want.WriteByte(rest[0])
			rest = rest[1:]
		}
		if got := groupOf(eventlog.CauseError, text.String()).Message; got != want.String() {
			t.Errorf("%q\nbecame %q\n  want %q", &text, got, &want)
		}
	}
}

func TestCountingAnotherErrorOfAGroupAllocatesNothing(t *testing.T) {
	var groups errorgroup.Groups
	failed := &eventlog.Event{Error: "Mail to a@example.com for 123e4567-e89b-12d3-a456-426614174000: StatusCode 503 from 10.0.0.1:443"}
	if n := testing.AllocsPerRun(10, func() { groups.Add("task", failed, false) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzAnyErrorHasAGroup(f *testing.F) {
	for _, text := range markedErrors[:5] {
		f.Add(text)
	}
	for text := range tracebacks {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if group := groupOf(eventlog.CauseError, text); len(group.Message) > 400 || len(group.SampleError) > 400 {
			t.Errorf("got %+v", group)
		}
	})
}
