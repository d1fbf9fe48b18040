//go:build unix

package cluster_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func (r *rig) expectLogin(env ...string) {
	p := r.serve(env...)
	r.expectServing(p)
	p.Signal(syscall.SIGINT)
	p.AwaitSuccess()
}

// certify writes a certificate for loopback that is its own authority.
func (r *rig) certify(name string) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	expect.OK(r.t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = name
	cert := &pem.Block{Type: "CERTIFICATE", Bytes: expect.Must(x509.CreateCertificate(rand.Reader, template, template, public, private))}
	key := &pem.Block{Type: "PRIVATE KEY", Bytes: expect.Must(x509.MarshalPKCS8PrivateKey(private))}
	return r.write(name+".pem", pem.EncodeToMemory(cert)), r.write(name+".key", pem.EncodeToMemory(key))
}

func serverTLS(certFile, keyFile string) *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{expect.Must(tls.LoadX509KeyPair(certFile, keyFile))}}
}

func TestServeLogsInOverTLSAsNATSToolsDo(t *testing.T) {
	r := newRig(t)
	cert, key := r.certify("nats")
	user := expect.Must(nkeys.CreateUser())
	r.restartNATS(func(o *natsserver.Options) {
		o.TLSConfig, o.TLSTimeout = serverTLS(cert, key), expect.HangAfter.Seconds()
		o.Users = []*natsserver.User{{Username: "queue", Password: "open-sesame"}}
		o.Nkeys = []*natsserver.NkeyUser{{Nkey: expect.Must(user.PublicKey())}}
	})
	trust := "NATS_CA=" + cert
	r.expectFailure(r.serve("NATS_USER=queue", "NATS_PASSWORD=open-sesame"), "certificate")
	r.expectFailure(r.serve(trust, "NATS_USER=queue", "NATS_PASSWORD=shut-sesame"), "Authorization Violation")
	r.expectLogin(trust, "NATS_USER=queue", "NATS_PASSWORD=open-sesame")
	r.expectLogin(trust, "NATS_NKEY="+r.write("user.nk", expect.Must(user.Seed())))
}

func TestServeLogsInWithAToken(t *testing.T) {
	r := newRig(t)
	r.restartNATS(func(o *natsserver.Options) { o.Authorization = "open-sesame" })
	r.expectFailure(r.serve("NATS_TOKEN=shut-sesame"), "Authorization Violation")
	r.expectLogin("NATS_TOKEN=open-sesame")
}

func TestServeLogsInWithACertificate(t *testing.T) {
	r := newRig(t)
	natsCert, natsKey := r.certify("nats")
	cert, key := r.certify("queue")
	strangersCert, strangersKey := r.certify("stranger")
	r.restartNATS(func(o *natsserver.Options) {
		o.TLSConfig, o.TLSTimeout, o.TLSVerify = serverTLS(natsCert, natsKey), expect.HangAfter.Seconds(), true
		o.TLSConfig.ClientAuth, o.TLSConfig.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		o.TLSConfig.ClientCAs.AppendCertsFromPEM(expect.Must(os.ReadFile(cert)))
	})
	trust := "NATS_CA=" + natsCert
	r.expectFailure(r.serve(trust), "the TLS settings")
	r.expectFailure(r.serve(trust, "NATS_CERT="+strangersCert, "NATS_KEY="+strangersKey), "the TLS settings")
	r.expectLogin(trust, "NATS_CERT="+cert, "NATS_KEY="+key)
}

func TestServeLogsInWithACredentialsFile(t *testing.T) {
	r := newRig(t)
	account := r.operator(func(l *jwt.OperatorLimits) { l.DiskStorage = jwt.NoLimit })
	r.expectFailure(r.serve("NATS_CREDS="+r.credentials(expect.Must(nkeys.CreateAccount()))), "Authorization Violation")
	r.expectLogin("NATS_CREDS=" + r.credentials(account))
}

func TestASecretGivenInPlaceOfItsFileIsNotShown(t *testing.T) {
	r := newRig(t)
	cert, key := r.certify("queue")
	for _, variable := range []string{"NATS_CREDS", "NATS_NKEY", "NATS_KEY"} {
		r.expectFailure(r.serve("NATS_CERT="+cert, "NATS_KEY="+key, variable+"=open-sesame"), variable+" must be the path of a file")
	}
}
