package errorgroup_test

import (
	"strings"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
)

// tracebacks maps what a program prints to the message of its group.
var tracebacks = map[string]string{
	`Traceback (most recent call last):
  File "job.py", line 3, in <module>
    user["name"]
    ~~~~^^^^^^^^
KeyError: 'name'`: "KeyError: 'name'",

	`Traceback (most recent call last):
  File "db.py", line 9, in run
psycopg2.errors.UndefinedTable: relation "t" does not exist
LINE 1: SELECT * FROM t
                      ^`: `psycopg2.errors.UndefinedTable: relation "t" does not exist`,

	`Traceback (most recent call last):
  File "job.py", line 2, in call
TimeoutError: timed out

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "job.py", line 4, in <module>
RuntimeError: gave up`: "RuntimeError: gave up … TimeoutError: timed out",

	`Traceback (most recent call last):
  File "job.py", line 2, in <module>
KeyError: 7

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "job.py", line 4, in <module>
OSError: [Errno 28] No space left on device`: "OSError: [Errno 28] No space left on device",

	`Exception in thread "pool-1-thread-4" java.lang.IllegalStateException: no stock
for this order
	at shop.Order.place(Order.java:41)
	Suppressed: java.io.IOException: closed
		at shop.Pool.close(Pool.java:7)`: "java.lang.IllegalStateException: no stock",

	`java.lang.RuntimeException: job failed
	at shop.Main.main(Main.java:5)
Caused by: java.net.ConnectException: Connection refused
	at java.base/sun.nio.ch.Net.connect0(Native Method)
	... 12 more`: "java.net.ConnectException: Connection refused",

	`/app/job.js:2
  throw new Error(user.name);
                       ^

TypeError: Cannot read properties of undefined (reading 'name')
    at run (/app/job.js:2:24)
    at node:internal/main/run_main_module:28:49

Node.js v20.11.0`: "TypeError: Cannot read properties of undefined (reading 'name')",

	`TypeError: fetch failed
    at async run (/app/job.js:1:1) {
  [cause]: Error: getaddrinfo ENOTFOUND api
      at GetAddrInfoReqWrap.onlookupall (node:dns:120:26) {
    errno: -3008
  }
}`: "Error: getaddrinfo ENOTFOUND api",

	`Error: spawn convert ENOENT
    at onErrorNT (node:internal/child_process:484:16)
Emitted 'error' event on ChildProcess instance at:
    at onErrorNT (node:internal/child_process:484:16)`: "Error: spawn convert ENOENT",

	"job.rb:2:in `run': undefined method `name' for nil (NoMethodError)\n\n  user.name\n      ^^^^^\n\tfrom job.rb:5:in `<main>'": "undefined method `name' for nil (NoMethodError)",
	"job.rb:2:in 'Job#run': no stock (RuntimeError)\n\tfrom job.rb:5:in '<main>'":                                                 "no stock (RuntimeError)",

	`starting
panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x47a3f1]

goroutine 1 [running]:
main.main()
	/app/main.go:8 +0x11
exit status 2`: "panic: runtime error: invalid memory address or nil pointer dereference",

	`fatal error: concurrent map writes

goroutine 7 [running]:
main.add()
	/app/main.go:8 +0x11

goroutine 1 [sleep]:
main.main()
	/app/main.go:12 +0x1d`: "fatal error: concurrent map writes",

	`thread 'main' panicked at src/main.rs:2:5:
no stock
note: run with RUST_BACKTRACE=1 to display a backtrace`: "no stock",
}

func TestATracebackIsNamedByItsCause(t *testing.T) {
	for text, want := range tracebacks {
		last := strings.TrimSpace(text[strings.LastIndexByte(text, '\n'):])
		for _, test := range []struct {
			cause      eventlog.Cause
			text, want string
		}{
			{eventlog.CauseError, text, want},
			{eventlog.CausePanic, text, want},
			{eventlog.CauseError, "exit status 1: " + last + "\na warning\n" + text, "exit status 1: " + want},
		} {
			if got := groupOf(test.cause, test.text).Message; got != test.want {
				t.Errorf("%s\nbecame %q\n  want %q", test.text, got, test.want)
			}
		}
	}
}

func TestOtherOutputOfACommandIsNamedByItsLastLine(t *testing.T) {
	for _, before := range []string{
		"ValueError: skipped a row\n  at most one is\n",
		"Traceback (most recent call last):\n  File \"job.py\", line 3\nKeyError: 7\n" + strings.Repeat("went on\n", 30),
	} {
		const want = "exit status 1: disk full"
		if got := groupOf(eventlog.CauseError, want+"\n"+before+"disk full").Message; got != want {
			t.Errorf("got %q", got)
		}
	}
}
