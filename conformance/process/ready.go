package process

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/simulator"
)

// DefaultStartTimeout is how long a receiver gets to come up.
const DefaultStartTimeout = time.Minute

// Readiness says when a receiver is up.
type Readiness struct {
	// Replicas are up once each gives any answer to a GET of /, other than a gateway's 502 or 504.
	Replicas []*url.URL
	// Health, if set, must also answer 2xx.
	Health  string
	RootCAs *x509.CertPool
	Timeout time.Duration
}

// Await polls until the receiver is up. It gives up early if ended returns an error.
func (r Readiness) Await(ctx context.Context, ended func() error) error {
	if r.Timeout == 0 {
		r.Timeout = DefaultStartTimeout
	}
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	for pause := 2 * time.Millisecond; ; pause = min(pause+pause/4, 100*time.Millisecond) {
		err := r.check(limited)
		if err == nil {
			return nil
		}
		if err := ended(); err != nil {
			return err
		}
		if simulator.Sleep(limited, pause) != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return fmt.Errorf("it did not answer within %s (%w); check that it listens on the URL's port, or raise receiver.start_timeout", r.Timeout, err)
		}
	}
}

func (r Readiness) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, u := range r.Replicas {
		_, err := probe.Call{URL: u.Scheme + "://" + u.Host + "/", RootCAs: r.RootCAs}.Do(ctx, nil)
		status, answered := errors.AsType[*probe.StatusError](err)
		if err != nil && (!answered || status.Status == http.StatusBadGateway || status.Status == http.StatusGatewayTimeout) {
			return err
		}
	}
	if r.Health == "" {
		return nil
	}
	_, err := probe.Call{URL: r.Health, RootCAs: r.RootCAs}.Do(ctx, nil)
	return err
}

// listening returns the address of a replica that takes connections, or "".
func (r Readiness) listening() string {
	for _, u := range r.Replicas {
		if conn, err := net.DialTimeout("tcp", simulator.Address(u), time.Second); err == nil {
			conn.Close()
			return simulator.Address(u)
		}
	}
	return ""
}

// CheckFree refuses to start beside a process that already has the port, which would be judged in
// the receiver's place. One that was just killed gets a moment to let go.
func (r Readiness) CheckFree(ctx context.Context) error {
	for deadline := time.Now().Add(2 * time.Second); ; {
		address := r.listening()
		if address == "" {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("something else listens on %s; stop it, and keep the receiver in the foreground", address)
		}
		if err := simulator.Sleep(ctx, 2*time.Millisecond); err != nil {
			return err
		}
	}
}
