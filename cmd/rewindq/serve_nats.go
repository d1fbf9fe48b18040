package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/spf13/pflag"

	"github.com/rewindq/rewindq/internal/files"
)

// natsLogin holds the credentials and TLS settings of NATS's own tools, under their names.
type natsLogin struct {
	user, password, token, creds, nkey, ca, cert, key string
}

type natsSetting struct {
	value                 *string
	flag, variable, usage string
}

func (l *natsLogin) settings() []natsSetting {
	return []natsSetting{
		{&l.user, "nats-user", "NATS_USER", "log in to NATS under this `NAME`"},
		{&l.password, "nats-password", "NATS_PASSWORD", "that user's `PASSWORD`"},
		{&l.token, "nats-token", "NATS_TOKEN", "log in to NATS with this `TOKEN`"},
		{&l.creds, "nats-creds", "NATS_CREDS", "log in to NATS with this credentials `FILE`"},
		{&l.nkey, "nats-nkey", "NATS_NKEY", "log in to NATS with the seed in this `FILE`"},
		{&l.ca, "nats-ca", "NATS_CA", "trust the authorities in this PEM `FILE` for NATS"},
		{&l.cert, "nats-cert", "NATS_CERT", "show NATS the certificate in this PEM `FILE`"},
		{&l.key, "nats-key", "NATS_KEY", "that certificate's private key, a PEM `FILE`"},
	}
}

// addTo gives the flags no defaults, which the help would print.
func (l *natsLogin) addTo(flags *pflag.FlagSet) {
	for _, s := range l.settings() {
		flags.StringVar(s.value, s.flag, "", s.usage+" (default $"+s.variable+")")
	}
}

func (l *natsLogin) options() (options []nats.Option, _ error) {
	for _, s := range l.settings() {
		*s.value = cmp.Or(*s.value, os.Getenv(s.variable))
	}
	switch {
	case (l.cert == "") != (l.key == ""):
		return nil, usageErrorf("a certificate for NATS needs both --nats-cert and --nats-key")
	case l.password != "" && l.user == "":
		return nil, usageErrorf("a password for NATS needs --nats-user")
	case l.password != "":
		options = append(options, nats.UserInfo(l.user, l.password))
	case l.token != "" || l.user != "": // To NATS's tools, a user without a password is a token.
		options = append(options, nats.Token(cmp.Or(l.token, l.user)))
	}
	if err := l.checkFiles(); err != nil {
		return nil, err
	}
	if l.creds != "" {
		options = append(options, nats.UserCredentials(l.creds))
	}
	if l.ca != "" {
		options = append(options, nats.RootCAs(l.ca))
	}
	if l.cert != "" {
		options = append(options, nats.ClientCert(l.cert, l.key))
	}
	if l.nkey != "" {
		option, err := nats.NkeyOptionFromSeed(l.nkey)
		if err != nil {
			return nil, fmt.Errorf("--nats-nkey: %w", err)
		}
		options = append(options, option)
	}
	return options, nil
}

// checkFiles shows only a value that ends like a file's name, since another may be the secret itself.
func (l *natsLogin) checkFiles() error {
	for _, s := range l.settings() {
		if *s.value == "" || !strings.Contains(s.usage, "`FILE`") {
			continue
		}
		if _, err := os.Stat(*s.value); err != nil {
			if ext := filepath.Ext(*s.value); ext == "" || len(ext) > len(".creds") {
				err = files.Reason(err)
			}
			return fmt.Errorf("--%s or $%s must be the path of a file: %w", s.flag, s.variable, err)
		}
	}
	return nil
}
