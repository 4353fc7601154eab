package simulator

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// Target is a receiver, as the vendor knows it.
type Target struct {
	// URLs holds one address for each replica.
	URLs   []string
	Secret string
	// Headers are added to every request, and override the vendor's.
	Headers []Header
	// RootCAs replaces the system's certificate authorities.
	RootCAs *x509.CertPool
	// AllowRemote permits addresses outside loopback and the private ranges.
	AllowRemote bool
	// Dial replaces the network, as tests on fake time must.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Sender signs events and makes single attempts. It is safe for concurrent use.
type Sender struct {
	profile *Profile
	urls    []*url.URL
	key     key
	// oldKey also signs, until oldKeyUntil, after a rotation.
	oldKey      key
	oldKeyUntil time.Time
	headers     []Header
	rootCAs     *x509.CertPool
	dial        func(ctx context.Context, network, address string) (net.Conn, error)
}

// Message is what one attempt sends, and how.
type Message struct {
	Event *Event
	// More holds the other events of a batch.
	More  []*Event
	Fault Fault
	// Replica picks the URL; it wraps around.
	Replica int
	// Start, if set, holds the attempt until the others in its race are ready.
	Start *Barrier
	// HangUpAfter is how long the HangUp fault leaves the connection open.
	HangUpAfter time.Duration
	// Reset makes HangUp end the connection with a reset.
	Reset bool
	// Grace keeps listening past the timeout. The attempt has failed by then, but the caller
	// learns how late the answer was and when the receiver is free again.
	Grace time.Duration

	retry  int
	reason string
}

// ErrRemote is the refusal to reach an address outside loopback and the private ranges.
var ErrRemote = errors.New("it is outside loopback and the private ranges, and these events look like money; pass --allow-remote if it is a test system")

// NewSender checks the target against the profile.
func NewSender(p *Profile, t Target) (*Sender, error) {
	s := &Sender{profile: p, headers: t.Headers, rootCAs: t.RootCAs, dial: t.Dial}
	if s.dial == nil {
		dialer := &net.Dialer{}
		if !t.AllowRemote {
			// Checked on the address being dialled, so that no name can resolve around it.
			dialer.Control = func(_, address string, _ syscall.RawConn) error { return checkLocal(address) }
		}
		s.dial = dialer.DialContext
	}
	if len(t.URLs) == 0 {
		return nil, errors.New("the receiver has no URL")
	}
	for _, text := range t.URLs {
		u, err := ParseURL(text)
		if err != nil {
			return nil, err
		}
		s.urls = append(s.urls, u)
	}
	for _, h := range t.Headers {
		if err := h.Check(); err != nil {
			return nil, err
		}
	}
	var err error
	s.key, err = p.Signature.key(t.Secret)
	return s, err
}

// ParseURL reads an http or https URL. Its errors do not quote the URL, which can hold a token.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return nil, errors.New("not an http:// or https:// URL; write it like http://127.0.0.1:8080/hook")
	}
	return u, nil
}

// Address returns the host and port that u is reached at.
func Address(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}

func checkLocal(address string) error {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	if ip := parsed.Addr().Unmap(); !ip.IsLoopback() && !ip.IsPrivate() && !ip.IsUnspecified() {
		return ErrRemote
	}
	return nil
}

// Profile returns the vendor that s imitates.
func (s *Sender) Profile() *Profile { return s.profile }

// Replicas returns the number of URLs.
func (s *Sender) Replicas() int { return len(s.urls) }

// Where returns a replica's URL without the credentials and query that could hold a secret.
func (s *Sender) Where(replica int) string {
	u := s.urls[replica%len(s.urls)]
	return fmt.Sprintf("%s://%s%s", u.Scheme, u.Host, u.EscapedPath())
}

// Reach opens a connection to a replica and closes it again.
func (s *Sender) Reach(ctx context.Context, replica int) error {
	conn, err := s.connect(ctx, s.urls[replica%len(s.urls)])
	if err == nil {
		_ = conn.Close() // it was reached, whatever closing says
		return nil
	}
	return plain(err)
}

func (s *Sender) connect(ctx context.Context, u *url.URL) (net.Conn, error) {
	conn, err := s.dial(ctx, "tcp", Address(u))
	if err != nil || u.Scheme == "http" {
		return conn, err
	}
	secure := tls.Client(conn, &tls.Config{ServerName: u.Hostname(), RootCAs: s.rootCAs})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, fmt.Errorf("%w: %w", ErrTLS, err)
	}
	return secure, nil
}

// ErrTLS marks a failed handshake.
var ErrTLS = errors.New("TLS failed")
